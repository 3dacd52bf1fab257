//! Immediate dominators by Georgiadis' semi-NCA algorithm, without recursion.

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::search::Number;
use crate::graph::{NodeIndex, column};

const EDGES_FREED_AT_ONCE: usize = 1 << 20;

/// The sources of the edges that are not in the spanning tree, by the number of their target.
struct Predecessors {
    starts: Vec<u32>,
    sources: Vec<Number>,
}

impl Predecessors {
    fn new(nodes: &[NodeIndex], mut edges: Vec<(u32, Number)>) -> Self {
        let mut numbers = column::zeroed::<Number>(nodes.len() + 1);
        nodes.iter().zip(0..).for_each(|(node, number)| numbers[node.get()] = number);
        edges.par_iter_mut().with_min_len(column::BATCH).for_each(|(target, _)| *target = numbers[*target as usize]);

        let mut starts = numbers;
        starts.fill(0);
        edges.iter().for_each(|&(target, _)| starts[target as usize] += 1);
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut sources = column::zeroed(edges.len());
        // This is when memory peaks, so one list is given back as the other fills.
        while !edges.is_empty() {
            for (target, source) in edges.drain(edges.len().saturating_sub(EDGES_FREED_AT_ONCE)..).rev() {
                let start = &mut starts[target as usize];
                *start -= 1;
                sources[*start as usize] = source;
            }
            edges.shrink_to_fit();
        }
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
pub fn dominators(nodes: &[NodeIndex], mut parents: Vec<Number>, other_edges: Vec<(u32, Number)>) -> Vec<Number> {
    let semidominators = semidominators(&parents, Predecessors::new(nodes, other_edges));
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
