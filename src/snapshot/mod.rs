//! `.heapsnapshot` and `.heaptimeline` files, in and out.

mod digits;
mod edge_names;
mod header;
mod lookup;
mod marks;
mod members;
mod names;
mod numbers;
mod read;
mod records;
mod source;
mod strings;
mod values;
mod write;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub use header::Header;
pub use write::write;

use crate::error::Warning;
use crate::graph::{Graph, NodeIndex, WideColumn};
use crate::input::Input;

/// More than any machine can address. Sums of sizes below it cannot overflow.
const MAX_SIZE: u64 = 1 << 57;

/// A snapshot's graph, and the names that go with it.
pub struct Snapshot {
    input: Arc<Input>,
    header: Arc<Header>,
    graph: Arc<Graph>,
    ids: WideColumn,
    /// A string's index, or for element and hidden edges a plain number.
    edge_names: Vec<u32>,
    trace_nodes: Vec<u32>,
    strings: strings::Strings,
    names: names::Names,
    /// Where the members are that the graph has no use for.
    others: FxHashMap<String, Range<usize>>,
    warnings: Vec<Warning>,
    global: OnceLock<Option<NodeIndex>>,
    table_maps: OnceLock<edge_names::TableMaps>,
}

impl Snapshot {
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub fn id(&self, node: NodeIndex) -> u64 {
        self.ids.get(node.get())
    }

    /// The id of the node in `trace_tree` that allocated the object, or 0.
    pub fn trace_node(&self, node: NodeIndex) -> u32 {
        self.trace_nodes[node.get()]
    }

    pub fn string(&self, index: u32) -> Cow<'_, str> {
        self.strings.get(index)
    }

    /// The JSON of `trace_function_infos`, `trace_tree` or `samples`.
    pub fn member(&self, name: &str) -> Option<&[u8]> {
        self.others.get(name).map(|range| &self.input.bytes()[range.clone()])
    }
}
