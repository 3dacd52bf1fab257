//! Threads' stacks: unwinding, symbols, merging, and what they say about why the process died.

mod shape;

pub use shape::{MAX_MERGE_DISTANCE, Merged, StackShape};
