//! Immediate dominators by Georgiadis' semi-NCA algorithm, without recursion and without lists of predecessors.
//!
//! The nodes are gone through from the last number to the first. A predecessor that is numbered after `v` offers it the
//! least semidominator of itself and of its ancestors that are numbered after `v`. The textbook asks each predecessor
//! on coming to `v`, which takes the graph turned round. Here `v` remembers only the predecessor `p` that was met last.
//! When the next one, `q`, is met, the ancestors of `p` that are numbered after `q` are finished and can be asked now,
//! and the others are `q` or its ancestors too. So `q` can take the place of `p`.

use bytemuck::Zeroable;

use super::search::{self, Number, ROOT, Spanning, Step};
use crate::graph::{Graph, NodeIndex, column};

/// A finished node's shortcut up the spanning tree, and the least semidominator on the way there.
#[derive(Clone, Copy, Zeroable)]
struct Link {
    ancestor: Number,
    least: Number,
}

/// What is known of the edges into a node that is not yet finished.
#[derive(Clone, Copy)]
struct Inflow {
    /// The source that was met last, or the root for none.
    source: Number,
    /// The least semidominator that the other sources give.
    least: Number,
}

impl Inflow {
    const NONE: Self = Self { source: ROOT, least: Number::MAX };
}

/// By number, the nodes and their immediate dominators.
pub fn dominators(graph: &Graph) -> (Vec<NodeIndex>, Vec<Number>) {
    let mut inflows = column::filled(graph.node_count(), Inflow::NONE);
    // The source of a forward edge comes too late for its target, but it is a candidate as it is.
    let tree = search::span(graph, |Step { source, target }| {
        let least = &mut inflows[target.get()].least;
        *least = source.min(*least);
    });
    let semidominators = semidominators(graph, &tree, inflows);
    let Spanning { nodes, parents: mut dominators, .. } = tree;
    for number in 1..dominators.len() {
        let mut dominator = dominators[number];
        while dominator > semidominators[number] {
            dominator = dominators[dominator as usize];
        }
        dominators[number] = dominator;
    }
    (nodes, dominators)
}

fn semidominators(graph: &Graph, tree: &Spanning, mut inflows: Vec<Inflow>) -> Vec<Number> {
    let Spanning { nodes, parents, .. } = tree;
    let (mut links, mut semidominators) = (column::zeroed::<Link>(nodes.len()), column::zeroed(nodes.len()));
    links[ROOT as usize].least = Number::MAX;
    let mut path = column::reserved(nodes.len());
    for number in (1..tree.first_inert).rev() {
        let (node, parent) = (nodes[number as usize], parents[number as usize]);
        let ahead = |steps| nodes.get((number as usize).wrapping_sub(steps)).copied();
        graph.prefetch_ahead(ahead);
        ahead(column::LOOKAHEAD).into_iter().for_each(|node| column::prefetch(&inflows, node.get()));

        let own = std::mem::replace(&mut inflows[node.get()], Inflow::NONE);
        let least = parent.min(own.least).min(least_above(&mut links, own.source, number, &mut path));
        semidominators[number as usize] = least;
        links[number as usize] = Link { ancestor: parent, least };
        let is_retained = tree.retention_by(number);
        for edge in graph.edges(node).filter(|&edge| is_retained(edge)) {
            let inflow = &mut inflows[edge.target.get()];
            let least = inflow.least.min(least_above(&mut links, inflow.source, number, &mut path));
            *inflow = Inflow { source: number, least };
        }
    }
    semidominators
}

/// The least semidominator of `from` and its ancestors that are numbered above `limit`. Shortens the way for next time.
#[inline]
fn least_above(links: &mut [Link], from: Number, limit: Number, path: &mut Vec<Number>) -> Number {
    let mut number = from;
    let mut top = links[number as usize];
    while top.ancestor > limit {
        path.push(number);
        number = top.ancestor;
        top = links[number as usize];
    }
    while let Some(below) = path.pop() {
        top.least = top.least.min(links[below as usize].least);
        links[below as usize] = top;
    }
    top.least
}
