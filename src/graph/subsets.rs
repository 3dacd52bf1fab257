//! Parts of a heap that are worth a look of their own.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::{Analysis, EdgeKind, NodeFlag, NodeIndex};

/// Strings with the same text.
pub struct Duplicates {
    pub copies: Vec<NodeIndex>,
    /// What all copies but the largest take up.
    pub wasted: u64,
}

/// The strings among `nodes` that are there more than once, the most wasteful first.
pub fn duplicate_strings(analysis: &Analysis, nodes: impl ParallelIterator<Item = NodeIndex>) -> Vec<Duplicates> {
    let (graph, source, own_sizes) = (analysis.graph(), analysis.source(), analysis.own_sizes());
    let strings = nodes.filter(|&node| graph.kind(node).is_string() && own_sizes.get(node.get()) > 0);
    let mut strings: Vec<_> = strings.filter_map(|node| Some((source.string_identity(node)?, node))).collect();
    strings.par_sort_unstable();
    let repeated = strings.par_chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1).map(|same| {
        let sizes = same.iter().map(|(_, node)| own_sizes.get(node.get()));
        let wasted = sizes.clone().sum::<u64>() - sizes.max().unwrap_or(0);
        Duplicates { copies: same.iter().map(|&(_, node)| node).collect(), wasted }
    });
    let mut repeated: Vec<_> = repeated.collect();
    repeated.par_sort_unstable_by_key(|duplicates| (Reverse(duplicates.wasted), duplicates.copies[0]));
    repeated
}

pub fn duplicated(analysis: &Analysis) -> FixedBitSet {
    let groups = duplicate_strings(analysis, analysis.graph().par_nodes());
    groups.iter().flat_map(|group| &group.copies).map(|node| node.get()).collect()
}

pub fn unreachable(analysis: &Analysis) -> FixedBitSet {
    analysis.distances().reached().zeroes().collect()
}

/// Detached DOM nodes, and what is reachable only through them.
pub fn held_by_detached_dom(analysis: &Analysis) -> FixedBitSet {
    let graph = analysis.graph();
    let mut held = analysis.distances().reached().clone();
    let mut seen = FixedBitSet::with_capacity(graph.node_count());
    let mut pending = vec![NodeIndex::ROOT];
    while let Some(node) = pending.pop() {
        held.remove(node.get());
        let targets = graph.edges(node).filter(|edge| !edge.tag.is(EdgeKind::Weak)).map(|edge| edge.target);
        pending.extend(targets.filter(|&target| !seen.put(target.get()) && !graph.tag(target).has(NodeFlag::Detached)));
    }
    held
}
