//! A heap as columns of nodes and edges, and what follows from them, wherever it came from.

pub mod column;
mod columns;
mod reference;
mod source;
mod tag;

pub use column::WideColumn;
pub use columns::{Edge, EdgeIndex, Graph, NameId, NodeIndex};
pub use reference::{Origin, Reference, Step, quoted};
pub use source::{ClassName, EdgeName, Location, NodeTest, Placement, Source};
pub use tag::{EdgeFlag, EdgeKind, EdgeTag, NodeFlag, NodeKind, NodeTag};
