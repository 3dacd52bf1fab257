//! The dominator tree: what would be freed if an object were.

mod search;
mod semi_nca;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Graph, NodeIndex, WideColumn, column};

/// The tree in preorder, so that a node and all that it dominates are one run of positions.
pub struct Dominators {
    nodes: Vec<NodeIndex>,
    /// By position: where the node's run ends.
    ends: Vec<u32>,
    positions: OnceLock<Vec<u32>>,
}

impl Dominators {
    pub fn new(graph: &Graph) -> Self {
        let (found, dominators) = semi_nca::dominators(graph);
        let count = dominators.len();

        // A dominator is numbered before all that it dominates.
        let mut below = column::zeroed::<u32>(count);
        for number in (1..count).rev() {
            below[dominators[number] as usize] += below[number] + 1;
        }
        let (mut nodes, mut ends) = (column::zeroed(count), column::zeroed(count));
        ends[0] = count as u32;
        // Once a node has its position, its count makes way for the position of its next child.
        below[0] = 1;
        for number in 1..count {
            let length = below[number] + 1;
            let next_child = &mut below[dominators[number] as usize];
            let position = *next_child;
            *next_child += length;
            below[number] = position + 1;
            nodes[position as usize] = found[number];
            ends[position as usize] = position + length;
        }
        Self { nodes, ends, positions: OnceLock::new() }
    }
}

/// The dominator tree with its sizes.
pub struct Retention {
    tree: Dominators,
    /// By position: the sum of the own sizes before it. One more than there are nodes.
    sizes_before: Vec<u64>,
    retained_sizes: OnceLock<Vec<u32>>,
}

impl Retention {
    pub fn new(tree: Dominators, own_sizes: &WideColumn) -> Self {
        let mut sizes_before = column::zeroed::<u64>(tree.nodes.len() + 1);
        let sizes = sizes_before[1..].par_iter_mut().zip(&tree.nodes).with_min_len(column::BATCH);
        sizes.for_each(|(size, node)| *size = own_sizes.get(node.get()));
        let mut sum = 0;
        for size in &mut sizes_before {
            sum += *size;
            *size = sum;
        }
        Self { tree, sizes_before, retained_sizes: OnceLock::new() }
    }

    /// By position.
    #[inline]
    pub fn nodes(&self) -> &[NodeIndex] {
        &self.tree.nodes
    }

    #[inline]
    pub fn node_at(&self, position: usize) -> NodeIndex {
        self.tree.nodes[position]
    }

    pub fn position(&self, node: NodeIndex) -> usize {
        if node == NodeIndex::ROOT {
            return 0;
        }
        self.positions()[node.get()] as usize
    }

    /// By node.
    pub(super) fn positions(&self) -> &[u32] {
        self.tree.positions.get_or_init(|| column::inverse(&self.tree.nodes, self.tree.nodes.len()))
    }

    /// The node at `position`, and all that it dominates.
    #[inline]
    pub fn run(&self, position: usize) -> Range<usize> {
        position..self.tree.ends[position] as usize
    }

    #[inline]
    pub fn size_of_run(&self, run: Range<usize>) -> u64 {
        self.sizes_before[run.end] - self.sizes_before[run.start]
    }

    #[inline]
    pub fn own_size_at(&self, position: usize) -> u64 {
        self.size_of_run(position..position + 1)
    }

    #[inline]
    pub fn retained_at(&self, position: usize) -> u64 {
        self.size_of_run(self.run(position))
    }

    pub fn retained(&self, node: NodeIndex) -> u64 {
        self.retained_at(self.position(node))
    }

    /// By node, with `u32::MAX` for that many bytes or more. Asking `retained` for millions of nodes takes longer.
    pub fn retained_sizes(&self) -> &[u32] {
        self.retained_sizes.get_or_init(|| {
            let mut sizes = column::zeroed(self.nodes().len());
            for (position, node) in self.nodes().iter().enumerate() {
                sizes[node.get()] = self.retained_at(position).try_into().unwrap_or(u32::MAX);
            }
            sizes
        })
    }

    /// The positions of the nodes that the one at `position` dominates immediately.
    pub fn children(&self, position: usize) -> impl Iterator<Item = usize> + '_ {
        let run = self.run(position);
        let inside = move |child: usize| Some(child).filter(|&child| child < run.end);
        std::iter::successors(inside(position + 1), move |&child| inside(self.run(child).end))
    }

    /// The positions of all that dominate the node at `position`, from the root down.
    pub(super) fn dominators_at(&self, position: usize) -> impl DoubleEndedIterator<Item = usize> + '_ {
        let ends = self.tree.ends[..position].iter().enumerate();
        ends.filter(move |&(_, &end)| end as usize > position).map(|(above, _)| above)
    }

    /// The immediate dominator, which the root alone lacks.
    pub fn dominator(&self, node: NodeIndex) -> Option<NodeIndex> {
        self.dominators_at(self.position(node)).next_back().map(|above| self.node_at(above))
    }
}
