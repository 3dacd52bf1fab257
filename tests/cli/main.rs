//! The binary, run on the checked-in samples.

#[path = "../support/mod.rs"]
mod support;

mod calls;
mod damage;
mod heap;
mod manual;
mod process;
mod refusals;
mod snapshots;
mod tui;
