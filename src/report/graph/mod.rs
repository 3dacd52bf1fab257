//! Reports on an object graph, wherever it came from.

mod view;

pub use view::{ClassFilter, GraphView, ObjectFilter};
