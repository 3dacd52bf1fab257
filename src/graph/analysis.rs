//! A graph with what follows from it, each part computed when first needed and then kept.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::dominators::Dominators;
use super::{
    Classes, Distances, Graph, NodeIndex, Origin, Reference, Retention, Source, WideColumn, column, ownership,
};
use crate::progress::Stage;

/// The parts are computed in parallel, so a part must first be asked for outside of rayon's threads: one that waits for
/// its helpers takes other work meanwhile, and that work might ask for the same part.
pub struct Analysis {
    graph: Arc<Graph>,
    source: Arc<dyn Source>,
    own_sizes: OnceLock<WideColumn>,
    classes: OnceLock<Classes>,
    distances: OnceLock<Distances>,
    distances_from_global: OnceLock<Distances>,
    retention: OnceLock<Retention>,
    total_size: OnceLock<u64>,
}

impl Analysis {
    pub fn new(graph: Arc<Graph>, source: Arc<dyn Source>) -> Self {
        Self {
            graph,
            source,
            own_sizes: OnceLock::new(),
            classes: OnceLock::new(),
            distances: OnceLock::new(),
            distances_from_global: OnceLock::new(),
            retention: OnceLock::new(),
            total_size: OnceLock::new(),
        }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn source(&self) -> &dyn Source {
        &*self.source
    }

    /// What DevTools calls shallow sizes.
    pub fn own_sizes(&self) -> &WideColumn {
        self.own_sizes.get_or_init(|| ownership::own_sizes(&self.graph))
    }

    pub fn own_size(&self, node: NodeIndex) -> u64 {
        self.own_sizes().get(node.get())
    }

    pub fn classes(&self) -> &Classes {
        self.classes.get_or_init(|| Classes::new(&self.graph, self.source()))
    }

    pub fn distances(&self) -> &Distances {
        self.distances
            .get_or_init(|| Distances::new(&self.graph, self.source(), self.graph.user_roots().map(|root| root.target)))
    }

    /// The tree that paths are taken from. Where a file has no user roots its distances are counted from V8's own, but a
    /// path from the global object still says more.
    pub fn routes(&self) -> &Distances {
        if self.graph.user_roots().next().is_some() {
            return self.distances();
        }
        self.distances_from_global.get_or_init(|| Distances::new(&self.graph, self.source(), self.global().into_iter()))
    }

    pub fn global(&self) -> Option<NodeIndex> {
        self.source.find(&Reference { origin: Origin::Global, steps: Vec::new() }).ok()
    }

    /// What every view with retained sizes shows too. Threads that ask in this one order wait for each other, rather than
    /// take a core from the dominators.
    pub(super) fn companions(&self) -> (&WideColumn, &Classes, &Distances) {
        (self.own_sizes(), self.classes(), self.distances())
    }

    pub fn retention(&self) -> &Retention {
        self.retention.get_or_init(|| {
            let _stage = Stage::begin("Computing retained sizes", 0);
            let (tree, (own_sizes, ..)) = side_by_side(|| Dominators::new(&self.graph), || self.companions());
            Retention::new(tree, own_sizes)
        })
    }

    /// Computes all that it takes to look up any one node's class, sizes and distance.
    pub fn prepare_lookups(&self) {
        self.beside_lookups(|| ());
    }

    /// The same, and `work` too.
    pub fn beside_lookups<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.beside_retention(Retention::positions, work)
    }

    /// The same with another `index` of the retained sizes. The dominators take longest and use one core, so work that can
    /// do without them is free.
    pub fn beside_retention<T: Send>(&self, index: fn(&Retention) -> &[u32], work: impl FnOnce() -> T + Send) -> T {
        let others = || {
            self.companions().2.position(NodeIndex::ROOT);
            work()
        };
        side_by_side(|| index(self.retention()), others).1
    }

    /// What the rows of the dominator tree show, which need no index.
    pub fn prepare_tree(&self) {
        self.beside_retention(|_| &[], || ());
    }

    /// Starts to fetch what rows about `nodes` show. Each part is in a column of its own, and waiting for them one by one
    /// takes longer than writing a row.
    pub fn prefetch(&self, nodes: &[NodeIndex]) {
        let (own_sizes, classes, distances) = self.companions();
        for &node in nodes {
            column::prefetch(&self.graph.node_tags, node.get());
            column::prefetch(&self.graph.first_edges, node.get());
            own_sizes.prefetch(node.get());
            classes.prefetch(node);
            distances.prefetch(node);
        }
        self.source.prefetch(nodes);
    }

    pub fn total_size(&self) -> u64 {
        *self.total_size.get_or_init(|| {
            let sizes = self.graph.par_nodes().map(|node| self.graph.sizes.get(node.get()));
            sizes.sum::<u64>() + self.graph.extra_native_bytes
        })
    }
}

/// Like `rayon::join`, but outside of rayon's threads, so that both sides may ask an `Analysis` for its parts.
pub(super) fn side_by_side<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
