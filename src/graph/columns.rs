//! The nodes and edges themselves.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::{EdgeTag, NodeFlag, NodeKind, NodeTag, WideColumn, column};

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
/// columns' lengths, for every target being a node, and for the sizes' sum fitting in 63 bits.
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

    /// For a walk that knows its way: `ahead` gives the node that it will visit so many steps from now.
    #[inline]
    pub(super) fn prefetch_ahead(&self, ahead: impl Fn(usize) -> Option<NodeIndex>) {
        if let Some((near, far)) = ahead(column::LOOKAHEAD).zip(ahead(2 * column::LOOKAHEAD)) {
            column::prefetch(&self.first_edges, far.get());
            self.prefetch_edges(near);
        }
    }

    #[inline]
    pub fn prefetch_edges(&self, node: NodeIndex) {
        let Range { start, end } = self.edge_range(node);
        column::prefetch(&self.targets, start);
        column::prefetch(&self.targets, end);
        column::prefetch(&self.edge_tags, start);
    }

    pub fn edge(&self, index: EdgeIndex) -> Edge {
        Edge { index, tag: self.edge_tags[index.get()], target: self.targets[index.get()] }
    }

    /// The node that `edge` leaves.
    pub fn origin(&self, edge: EdgeIndex) -> NodeIndex {
        NodeIndex(self.first_edges.partition_point(|&first| first <= edge.0) as u32 - 1)
    }

    pub fn par_nodes(&self) -> impl IndexedParallelIterator<Item = NodeIndex> + use<> {
        (0..self.node_count() as u32).into_par_iter().with_min_len(column::BATCH).map(NodeIndex)
    }

    /// The nodes that pass `test`.
    pub fn select(&self, test: impl Fn(NodeIndex) -> bool + Sync) -> FixedBitSet {
        const BITS: usize = fixedbitset::Block::BITS as usize;
        let mut selected = FixedBitSet::with_capacity(self.node_count());
        let blocks = selected.as_mut_slice().par_iter_mut().enumerate().with_min_len(column::BATCH / BITS);
        blocks.for_each(|(index, block)| {
            let nodes = index * BITS..self.node_count().min((index + 1) * BITS);
            *block = nodes.rev().fold(0, |bits, node| bits << 1 | usize::from(test(NodeIndex(node as u32))));
        });
        selected
    }

    /// The edges whose target passes `test`. A scan takes milliseconds, where an index would double the graph's size.
    pub fn edges_into(&self, test: impl Fn(NodeIndex) -> bool + Sync) -> Vec<Edge> {
        let batches = self.targets.par_chunks(column::BATCH).enumerate();
        let found = batches.flat_map_iter(|(batch, targets)| {
            let passing = targets.iter().enumerate().filter(|&(_, &target)| test(target));
            passing.map(move |(offset, _)| self.edge(EdgeIndex((batch * column::BATCH + offset) as u32)))
        });
        found.collect()
    }

    /// Where the program's own objects start, as opposed to V8's and the embedder's.
    pub fn user_roots(&self) -> impl Iterator<Item = Edge> + '_ {
        self.edges(NodeIndex::ROOT).filter(|edge| {
            let tag = self.tag(edge.target);
            !tag.is(NodeKind::Synthetic) || tag.has(NodeFlag::DocumentTrees)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub index: EdgeIndex,
    pub tag: EdgeTag,
    pub target: NodeIndex,
}
