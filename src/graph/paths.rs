//! Paths from a root to an object.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Analysis, Edge, EdgeIndex, EdgeKind, EdgeName, Graph, NodeIndex};

/// Bounds the work on an object with very many retainers whose own shortest paths lead through it.
const MAX_RETAINERS_TRIED: usize = 1000;
/// How far above an object with one retainer to look for a fork.
const MAX_FORK_HEIGHT: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    /// How the previous hop leads here. The first hop has none.
    pub edge: Option<EdgeIndex>,
    pub node: NodeIndex,
}

/// From a child of the root to an object.
#[derive(Clone, Debug)]
pub struct Path {
    pub hops: Vec<Hop>,
    /// Whether it starts at one of V8's or the embedder's roots, rather than at a global object.
    pub is_system: bool,
}

impl Path {
    /// The shortest path to the node at `position` in the tree of distances.
    pub fn to_position(analysis: &Analysis, position: usize) -> Self {
        let distances = analysis.routes();
        let upwards = std::iter::successors(Some(position), |&position| distances.parent(position));
        let mut nodes: Vec<NodeIndex> = upwards.map(|position| distances.nodes()[position]).collect();
        let is_system = nodes.pop_if(|top| *top == NodeIndex::ROOT).is_some();
        nodes.reverse();
        Self { is_system, ..Self::along(analysis.graph(), nodes) }
    }

    /// Through nodes of which each points to the next.
    pub(super) fn along(graph: &Graph, nodes: Vec<NodeIndex>) -> Self {
        let above = std::iter::once(None).chain(nodes.iter().copied().map(Some));
        let hop = |(&node, above): (&NodeIndex, Option<NodeIndex>)| {
            let leads_here = |edge: &Edge| edge.target == node && !edge.tag.is(EdgeKind::Weak);
            Hop { edge: above.and_then(|above| graph.edges(above).find(leads_here)).map(|edge| edge.index), node }
        };
        Self { hops: nodes.iter().zip(above).map(hop).collect(), is_system: false }
    }

    /// `None` for the path to the root itself.
    pub fn target(&self) -> Option<NodeIndex> {
        self.hops.last().map(|hop| hop.node)
    }

    /// Up to `most` paths that reach `target` through different retainers, those from a global object first and the
    /// shortest first. Where it has one retainer, they part at the nearest object above it that has several.
    pub fn several(analysis: &Analysis, target: NodeIndex, most: usize) -> Vec<Self> {
        let Some(position) = analysis.routes().position(target) else { return Vec::new() };
        let shortest = Self::to_position(analysis, position);
        let forks = (1..shortest.hops.len()).rev().take(MAX_FORK_HEIGHT);
        let mut forks = forks.take_while(|&fork| Some(shortest.hops[fork].node) != analysis.global());
        let others = forks.find_map(|fork| Some(shortest.detours(analysis, fork, most)).filter(|all| !all.is_empty()));
        let mut paths: Vec<Self> = std::iter::once(shortest).chain(others.into_iter().flatten()).collect();
        paths.sort_by_key(|path| (path.is_system, path.hops.len()));
        paths.truncate(most);
        paths
    }

    /// Paths that end as this one does from the hop `fork` on, and reach that hop through other retainers.
    fn detours(&self, analysis: &Analysis, fork: usize, most: usize) -> Vec<Self> {
        let (graph, distances) = (analysis.graph(), analysis.routes());
        let tail = &self.hops[fork..];
        let retention = analysis.retention();
        let inside = retention.run(retention.position(tail[0].node));
        let edges = graph.edges_into(|node| node == tail[0].node).into_par_iter();
        let from_outside = edges.filter(|edge| !edge.tag.is(EdgeKind::Weak)).filter_map(|edge| {
            let retainer =
                Some(graph.origin(edge.index)).filter(|&node| !inside.contains(&retention.position(node)))?;
            Some((distances.position(retainer)?, edge.index))
        });
        let mut retainers: Vec<(usize, EdgeIndex)> = from_outside.collect();
        retainers.par_sort_unstable();

        // An array and its backing store both point at each element, yet are one retainer.
        let classes = analysis.classes();
        let holder =
            |hops: &[Hop]| hops.iter().map(|hop| hop.node).rfind(|&node| !classes.is_transparent(classes.of(node)));
        let mut holders = FxHashSet::from_iter([holder(&self.hops[..fork])]);
        let detour = |(position, edge)| {
            let mut path = Self::to_position(analysis, position);
            let loops = path.hops.iter().any(|hop| tail.iter().any(|later| later.node == hop.node));
            (!loops && holders.insert(holder(&path.hops))).then(|| {
                path.hops.push(Hop { edge: (!path.hops.is_empty()).then_some(edge), node: tail[0].node });
                path.hops.extend(&tail[1..]);
                path
            })
        };
        retainers.into_iter().take(MAX_RETAINERS_TRIED).filter_map(detour).take(most).collect()
    }

    pub fn edge_name<'a>(&self, analysis: &'a Analysis, hop: usize) -> Option<EdgeName<'a>> {
        let edge = self.hops[hop].edge?;
        Some(analysis.source().edge_name(self.hops[hop - 1].node, edge))
    }
}
