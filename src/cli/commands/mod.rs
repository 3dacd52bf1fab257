//! The commands, grouped as the views are.

pub mod calls;
pub mod graph;
pub mod heap;
pub mod process;
pub mod setup;
