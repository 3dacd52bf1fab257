//! The nodes and edges themselves.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{EdgeTag, NodeKind, NodeTag, WideColumn};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct NodeIndex(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct EdgeIndex(pub u32);

/// A name that only the graph's source can spell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct NameId(pub u32);

impl NodeIndex {
    pub const ROOT: Self = Self(0);

    #[inline]
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

impl EdgeIndex {
    #[inline]
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

/// A heap's objects and the pointers between them, as columns that a reader fills.
///
/// Node 0 is the root. A node's edges are next to each other, in the order of the nodes. The reader answers for the
/// columns' lengths, and for every target being a node.
#[derive(Debug, Default)]
pub struct Graph {
    pub node_tags: Vec<NodeTag>,
    /// Read only for nodes of kind `Object`, `Native` and `Other`.
    pub names: Vec<NameId>,
    /// As allocated: backing stores are not yet counted towards their owners.
    pub sizes: WideColumn,
    /// One more than there are nodes: the last is the number of edges.
    pub first_edges: Vec<u32>,
    pub edge_tags: Vec<EdgeTag>,
    pub targets: Vec<NodeIndex>,
    /// Native memory that no node stands for. It counts towards the total.
    pub extra_native_bytes: u64,
}

impl Graph {
    /// The most nodes, and the most edges. The analyses keep the numbers above it for their marks.
    pub const MAX_COUNT: usize = 4_000_000_000;

    #[inline]
    pub fn node_count(&self) -> usize {
        self.node_tags.len()
    }

    #[inline]
    pub fn tag(&self, node: NodeIndex) -> NodeTag {
        self.node_tags[node.get()]
    }

    #[inline]
    pub fn kind(&self, node: NodeIndex) -> NodeKind {
        self.tag(node).kind()
    }

    #[inline]
    pub fn edge_range(&self, node: NodeIndex) -> Range<usize> {
        self.first_edges[node.get()] as usize..self.first_edges[node.get() + 1] as usize
    }

    #[inline]
    pub fn edges(&self, node: NodeIndex) -> impl DoubleEndedIterator<Item = Edge> + ExactSizeIterator + Clone + '_ {
        let range = self.edge_range(node);
        let fields = self.edge_tags[range.clone()].iter().zip(&self.targets[range.clone()]);
        range.zip(fields).map(|(index, (&tag, &target))| Edge { index: EdgeIndex(index as u32), tag, target })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub index: EdgeIndex,
    pub tag: EdgeTag,
    pub target: NodeIndex,
}
