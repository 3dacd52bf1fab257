//! Threads' stacks: unwinding, symbols, merging, and what they say about why the process died.

mod diagnosis;
pub mod disassembly;
mod frame;
mod js;
mod scraps;
pub mod search;
mod shape;
mod signature;
mod symbols;
mod threads;
mod unwind;
mod words;

pub use diagnosis::{Cause, Diagnosis};
pub use frame::{Frame, FrameKind, Site, Trust};
pub use js::JsCall;
pub use shape::{MAX_MERGE_DISTANCE, Merged, StackShape};
pub use signature::signature;
pub use symbols::{Symbols, demangle, short_name};
pub use threads::{Stack, Stacks};
pub use words::Meaning;
