//! Immediate dominators by Georgiadis' semi-NCA algorithm, without recursion.

use bytemuck::Zeroable;
use fixedbitset::FixedBitSet;

use super::search::Number;
use crate::graph::{Graph, NodeIndex, column};

/// The sources of the edges that are not in the spanning tree, by the number of their target.
struct Predecessors {
    starts: Vec<u32>,
    sources: Vec<Number>,
}

impl Predecessors {
    /// This is when memory peaks, so the edges are gone through twice rather than listed.
    fn new(graph: &Graph, nodes: &[NodeIndex], edges: &FixedBitSet) -> Self {
        let numbers = column::inverse(nodes, nodes.len());
        let target = |edge: usize| numbers[graph.targets[edge].get()] as usize;
        let mut starts = column::zeroed::<u32>(nodes.len() + 1);
        edges.ones().for_each(|edge| starts[target(edge)] += 1);
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut sources = column::zeroed(end as usize);
        let mut origin = 0;
        edges.ones().for_each(|edge| {
            while graph.first_edges[origin + 1] as usize <= edge {
                origin += 1;
            }
            let start = &mut starts[target(edge)];
            *start -= 1;
            sources[*start as usize] = numbers[origin];
        });
        Self { starts, sources }
    }

    #[inline]
    fn of(&self, number: usize) -> &[Number] {
        &self.sources[self.starts[number] as usize..self.starts[number + 1] as usize]
    }
}

/// A node's shortcut up the spanning tree, and the least semidominator on the way there.
#[derive(Clone, Copy, Zeroable)]
struct Link {
    ancestor: Number,
    least: Number,
}

/// Turns each node's parent in the spanning tree into its immediate dominator.
pub fn dominators(
    graph: &Graph,
    nodes: &[NodeIndex],
    mut parents: Vec<Number>,
    other_edges: &FixedBitSet,
) -> Vec<Number> {
    let semidominators = semidominators(&parents, Predecessors::new(graph, nodes, other_edges));
    for number in 1..parents.len() {
        let mut dominator = parents[number];
        while dominator > semidominators[number] {
            dominator = parents[dominator as usize];
        }
        parents[number] = dominator;
    }
    parents
}

fn semidominators(parents: &[Number], mut predecessors: Predecessors) -> Vec<Number> {
    let mut links = column::zeroed::<Link>(parents.len());
    let mut path = Vec::new();
    for number in (1..parents.len()).rev() {
        let mut least = parents[number];
        for &source in predecessors.of(number) {
            let is_linked = source as usize > number;
            let reach = if is_linked { least_above(&mut links, source, number as Number, &mut path) } else { source };
            least = least.min(reach);
        }
        links[number] = Link { ancestor: parents[number], least };
        // This slot has been read for the last time, which saves a column.
        predecessors.starts[number + 1] = least;
    }
    predecessors.starts.remove(0);
    predecessors.starts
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
