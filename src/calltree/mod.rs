//! Weighted call trees, from CPU profiles, allocation profiles and traces, and threads.

mod allocations;
mod branches;
mod builder;
mod by_id;
mod cpu_profile;
mod heap_profile;
mod json;
mod profile;
mod reshape;
mod timeline;
mod totals;
mod tree;

pub use allocations::Allocations;
pub use branches::Branch;
pub use builder::Builder;
pub use profile::{Profile, is_profile};
pub use timeline::Interval;
pub use totals::{Change, Totals};
pub use tree::{CallTree, Function, FunctionIndex, Node, Step, Unit, Weight};
