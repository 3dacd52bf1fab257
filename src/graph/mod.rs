//! A heap as columns of nodes and edges, and what follows from them, wherever it came from.

mod analysis;
mod classes;
pub mod column;
mod columns;
mod condition;
pub mod diff;
mod distances;
mod dominators;
mod ids;
pub mod leaks;
mod ownership;
mod paths;
mod phrasing;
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
pub use ids::Ids;
pub use paths::Path;
pub use phrasing::Detail;
pub use reference::{Origin, Reference, Step, quoted, write_quoted};
pub use source::{ClassName, EdgeName, Location, NodeTest, Placement, Source, TextTest};
pub use tag::{EdgeFlag, EdgeKind, EdgeTag, NodeFlag, NodeKind, NodeTag};
pub use totals::{ClassTotal, Statistics, class_table};
