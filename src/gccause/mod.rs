//! Which functions can cause a garbage collection, and through which calls.

mod calls;
mod causes;
mod gcmole;
mod imports;
mod program;

pub use causes::{Cause, CauseTree, Causes};
