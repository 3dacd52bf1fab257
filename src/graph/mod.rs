//! A heap as columns of nodes and edges, and what follows from them, wherever it came from.

mod analysis;
mod classes;
pub mod column;
mod columns;
mod condition;
mod distances;
mod dominators;
mod ownership;
mod paths;
mod reference;
mod shapes;
mod source;
pub mod subsets;
mod tag;
mod totals;

pub use analysis::Analysis;
pub use classes::{ClassId, Classes};
pub use column::WideColumn;
pub use columns::{Edge, EdgeIndex, Graph, NameId, NodeIndex};
pub use condition::Condition;
pub use distances::{Distance, Distances};
pub use dominators::Retention;
pub use paths::{Detail, Path};
pub use reference::{Origin, Reference, Step, quoted};
pub use source::{ClassName, EdgeName, Location, NodeTest, Placement, Source};
pub use tag::{EdgeFlag, EdgeKind, EdgeTag, NodeFlag, NodeKind, NodeTag};
pub use totals::{ClassTotal, Statistics, class_table};
