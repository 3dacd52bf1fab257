//! Each view of a file, computed once as typed rows and trees.

mod adjustments;
pub mod calls;
mod dossier;
pub mod dump;
pub mod graph;
pub mod heap;
mod model;
mod session;
mod snapshot;
pub mod tables;
mod view;

pub use model::*;
pub use session::{OpenOptions, Session};
pub use view::{View, parse_address, parse_size};
