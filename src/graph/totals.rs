//! Counts and sizes by class, and by kind of memory.

use std::cmp::Reverse;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::analysis::side_by_side;
use super::classes::BUFFER_DATA;
use super::{Analysis, ClassId, Classes, Distance, EdgeName, NodeIndex, NodeKind, column};

#[derive(Clone, Copy, Debug)]
pub struct ClassTotal {
    pub class: ClassId,
    pub count: u64,
    pub own_size: u64,
    /// Of the members that no other member dominates.
    pub retained_size: u64,
}

impl ClassTotal {
    fn empty(class: ClassId) -> Self {
        Self { class, count: 0, own_size: 0, retained_size: 0 }
    }
}

/// By class: its total so far, and where in the dominator tree the last of its topmost members ends.
struct Tally(Vec<(ClassTotal, usize)>);

impl Tally {
    fn new(classes: &Classes) -> Self {
        Self(classes.ids().map(|class| (ClassTotal::empty(class), 0)).collect())
    }

    /// `positions` come in order. As in DevTools, a node without a size of its own is not counted.
    fn add(&mut self, heap: &Analysis, positions: impl Iterator<Item = usize>, counts: impl Fn(NodeIndex) -> bool) {
        let (retention, classes) = (heap.retention(), heap.classes());
        positions.for_each(|position| {
            retention.nodes().get(position + column::LOOKAHEAD).into_iter().for_each(|&soon| classes.prefetch(soon));
            let (node, own_size) = (retention.node_at(position), retention.own_size_at(position));
            if own_size == 0 || !counts(node) {
                return;
            }
            let (total, covered_until) = &mut self.0[classes.of(node).get()];
            total.count += 1;
            total.own_size += own_size;
            if position >= *covered_until {
                total.retained_size += retention.retained_at(position);
                *covered_until = retention.run(position).end;
            }
        });
    }

    /// Of any stretch of the tree's positions. What its first node's dominators cover is counted with them.
    fn of_stretch(heap: &Analysis, stretch: Range<usize>, counts: impl Fn(NodeIndex) -> bool) -> Self {
        let mut tally = Self::new(heap.classes());
        tally.add(heap, heap.retention().dominators_at(stretch.start), &counts);
        tally.0.iter_mut().for_each(|(total, _)| *total = ClassTotal::empty(total.class));
        tally.add(heap, stretch, &counts);
        tally
    }

    fn merged(mut self, other: Self) -> Self {
        for ((total, _), (more, _)) in self.0.iter_mut().zip(other.0) {
            total.count += more.count;
            total.own_size += more.own_size;
            total.retained_size += more.retained_size;
        }
        self
    }

    /// The most retained first.
    fn ranked(self, classes: &Classes) -> Vec<ClassTotal> {
        let mut totals: Vec<_> = self.0.into_iter().map(|(total, _)| total).filter(|total| total.count > 0).collect();
        totals.sort_unstable_by_key(|total| (Reverse(total.retained_size), classes.name(total.class)));
        totals
    }
}

/// The classes of the nodes in `runs` of the dominator tree, the most retained first. The runs are in order and apart.
pub(super) fn by_class(heap: &Analysis, runs: impl Iterator<Item = Range<usize>>) -> Vec<ClassTotal> {
    let mut tally = Tally::new(heap.classes());
    tally.add(heap, runs.flatten(), |_| true);
    tally.ranked(heap.classes())
}

/// The same for all nodes that pass `counts`, on all threads.
fn all_by_class(heap: &Analysis, counts: impl Fn(NodeIndex) -> bool + Sync) -> Vec<ClassTotal> {
    let count = heap.retention().nodes().len();
    let length = count.div_ceil(rayon::current_num_threads()).max(column::BATCH);
    let stretches = (0..count).into_par_iter().step_by(length).map(|start| start..count.min(start + length));
    let tallies = stretches.map(|stretch| Tally::of_stretch(heap, stretch, &counts));
    tallies.reduce_with(Tally::merged).map_or_else(Vec::new, |tally| tally.ranked(heap.classes()))
}

/// By class, the least distance of a member that passes `counts`. As in DevTools, unreachable is the least of all.
pub(super) fn least_distances(analysis: &Analysis, counts: impl Fn(NodeIndex) -> bool) -> Vec<Distance> {
    let (own_sizes, classes, distances) = analysis.companions();
    let mut least = vec![Distance(i64::MAX); classes.ids().len()];
    let mut meet = |node: NodeIndex, distance: Distance| {
        let least = &mut least[classes.of(node).get()];
        if distance < *least && own_sizes.get(node.get()) > 0 && counts(node) {
            *least = distance;
        }
    };
    distances.levels().for_each(|(distance, nodes)| nodes.iter().for_each(|&node| meet(node, distance)));
    distances.reached().zeroes().for_each(|index| meet(NodeIndex(index as u32), Distance::UNREACHABLE));
    least
}

/// The rows of a class table.
pub fn class_table(analysis: &Analysis, only: Option<&FixedBitSet>) -> Vec<(ClassTotal, Distance)> {
    let counts = |node: NodeIndex| only.is_none_or(|only| only.contains(node.get()));
    let (totals, distances) = side_by_side(|| all_by_class(analysis, counts), || least_distances(analysis, counts));
    totals.into_iter().map(|total| (total, distances[total.class.get()])).collect()
}

/// The heap by kind of memory, as in DevTools' statistics.
#[derive(Clone, Copy, Debug)]
pub struct Statistics {
    pub total: u64,
    /// Outside V8's heap.
    pub native: u64,
    /// Part of `native`.
    pub typed_arrays: u64,
    pub code: u64,
    pub strings: u64,
    pub arrays: u64,
    pub system: u64,
}

impl Statistics {
    pub fn new(analysis: &Analysis) -> Self {
        let (graph, classes, own_sizes) = (analysis.graph(), analysis.classes(), analysis.own_sizes());
        let sum = |kinds: &[NodeKind], name: Option<&str>| -> u64 {
            let is_named: Vec<bool> =
                classes.ids().map(|class| name.is_none_or(|name| classes.name(class).name == name)).collect();
            let mask = kinds.iter().fold(0u32, |mask, &kind| mask | 1 << kind as u8);
            let counts =
                |&node: &NodeIndex| mask >> graph.kind(node) as u8 & 1 == 1 && is_named[classes.of(node).get()];
            graph.par_nodes().filter(counts).map(|node| own_sizes.get(node.get())).sum()
        };
        Self {
            total: analysis.total_size(),
            native: sum(&[NodeKind::Native], None) + graph.extra_native_bytes,
            typed_arrays: sum(&[NodeKind::Native], Some(BUFFER_DATA)),
            code: sum(&[NodeKind::Code], None),
            strings: sum(&[NodeKind::String, NodeKind::ConsString, NodeKind::SlicedString], None),
            arrays: sum(&[NodeKind::Object], Some("Array")) + elements_of_arrays(analysis),
            system: sum(&[NodeKind::Hidden], None),
        }
    }

    /// What is in V8's heap and in none of the other parts.
    pub fn other_objects(&self) -> u64 {
        self.total - self.native - self.code - self.strings - self.arrays - self.system
    }
}

/// Without user roots no backing store counts towards its owner, so arrays get theirs here.
fn elements_of_arrays(analysis: &Analysis) -> u64 {
    let (graph, classes, own_sizes) = (analysis.graph(), analysis.classes(), analysis.own_sizes());
    if graph.user_roots().next().is_some() {
        return 0;
    }
    let is_store = |node: NodeIndex| graph.kind(node) == NodeKind::Array;
    let mut edges = graph.edges_into(is_store);
    edges.par_sort_unstable_by_key(|edge| edge.target);
    let sole_edges = edges.par_chunk_by(|a, b| a.target == b.target).filter(|same| same.len() == 1).map(|same| same[0]);
    let elements = sole_edges.filter(|edge| {
        let owner = graph.origin(edge.index);
        classes.name_of(owner) == "Array"
            && analysis.source().edge_name(owner, edge.index) == EdgeName::Internal("elements".into())
    });
    elements.map(|edge| own_sizes.get(edge.target.get())).sum()
}
