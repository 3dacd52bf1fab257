//! The tree of shortest paths from the roots, and the distances that it gives.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::{Edge, EdgeFlag, EdgeKind, Graph, NodeIndex, Source, column};

/// How many positions share an entry in the index of levels.
const BLOCK: usize = 1024;

/// How many edges lie between the root and a node, in DevTools' numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance(pub i64);

impl Distance {
    pub const UNREACHABLE: Self = Self(-5);
    /// Added for a node that only V8's or the embedder's roots reach.
    const SYSTEM: i64 = 100_000_000;

    pub fn is_system(self) -> bool {
        self.0 >= Self::SYSTEM
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UNREACHABLE => f.write_str("unreachable"),
            Self(distance) if self.is_system() => write!(f, "system {}", distance - Self::SYSTEM),
            Self(distance) => write!(f, "{distance}"),
        }
    }
}

/// The reachable nodes in breadth-first order, so that a node's children are one run of positions. What the user roots
/// reach comes first, then the root and what only it reaches.
pub struct Distances {
    nodes: Vec<NodeIndex>,
    /// By position: where the node's children end, and those of the next begin.
    children_ends: Vec<u32>,
    /// The first position at each distance.
    levels: Vec<(u32, Distance)>,
    /// By block of positions, the level that its first is on. A linked list makes millions of levels.
    level_of_block: Vec<u32>,
    user_roots: usize,
    root_position: usize,
    reached: FixedBitSet,
    positions: OnceLock<Vec<u32>>,
}

impl Distances {
    pub fn new(graph: &Graph, source: &dyn Source, user_roots: impl Iterator<Item = NodeIndex>) -> Self {
        let count = graph.node_count();
        let mut tree = Self {
            nodes: column::reserved(count),
            children_ends: column::reserved(count),
            levels: Vec::new(),
            level_of_block: Vec::new(),
            user_roots: 0,
            root_position: 0,
            reached: FixedBitSet::with_capacity(count),
            positions: OnceLock::new(),
        };
        // A WeakMap's value is reached once both its key and its table are.
        let mut half_met = FxHashSet::default();
        let mut follows = |edge: Edge| {
            if edge.tag.is(EdgeKind::Weak) || edge.tag.has(EdgeFlag::NoDistance) {
                return false;
            }
            if !edge.tag.is_weak_map_half() {
                return true;
            }
            let entry = source.weak_map_entry(edge.index).unwrap_or(edge.target.0.into());
            !half_met.insert(entry)
        };

        tree.reached.insert(NodeIndex::ROOT.get());
        tree.nodes.extend(user_roots.filter(|root| !tree.reached.put(root.get())));
        tree.user_roots = tree.nodes.len();
        tree.spread(graph, 1, &mut follows);
        tree.root_position = tree.nodes.len();
        tree.nodes.push(NodeIndex::ROOT);
        tree.spread(graph, if tree.user_roots > 0 { Distance::SYSTEM } else { 0 }, &mut follows);
        let blocks = (0..tree.nodes.len() + BLOCK).step_by(BLOCK);
        tree.level_of_block = blocks.map(|start| level_among(&tree.levels, start) as u32).collect();
        tree
    }

    fn spread(&mut self, graph: &Graph, mut distance: i64, follows: &mut impl FnMut(Edge) -> bool) {
        while self.children_ends.len() < self.nodes.len() {
            let level = self.children_ends.len()..self.nodes.len();
            self.levels.push((level.start as u32, Distance(distance)));
            for position in level {
                graph.prefetch_ahead(|steps| self.nodes.get(position + steps).copied());
                for edge in graph.edges(self.nodes[position]) {
                    if !self.reached.contains(edge.target.get()) && (edge.tag.is_ordinary() || follows(edge)) {
                        self.reached.insert(edge.target.get());
                        self.nodes.push(edge.target);
                    }
                }
                self.children_ends.push(self.nodes.len() as u32);
            }
            distance += 1;
        }
    }

    pub fn reached(&self) -> &FixedBitSet {
        &self.reached
    }

    pub fn nodes(&self) -> &[NodeIndex] {
        &self.nodes
    }

    /// The nodes at each distance, in the order of their positions.
    pub fn levels(&self) -> impl Iterator<Item = (Distance, &[NodeIndex])> {
        let ends = self.levels.iter().skip(1).map(|&(start, _)| start as usize).chain([self.nodes.len()]);
        self.levels.iter().zip(ends).map(|(&(start, distance), end)| (distance, &self.nodes[start as usize..end]))
    }

    /// `None` for an unreachable node.
    #[inline]
    pub fn position(&self, node: NodeIndex) -> Option<usize> {
        let position = self.positions.get_or_init(|| column::inverse(&self.nodes, self.reached.len()))[node.get()];
        (position != column::NOWHERE).then_some(position as usize)
    }

    pub(super) fn prefetch(&self, node: NodeIndex) {
        self.positions.get().into_iter().for_each(|positions| column::prefetch(positions, node.get()));
    }

    #[inline]
    pub fn of(&self, node: NodeIndex) -> Distance {
        self.position(node).map_or(Distance::UNREACHABLE, |position| {
            let [first, last] = [0, 1].map(|next| self.level_of_block[position / BLOCK + next] as usize);
            self.levels[if first == last { first } else { first + level_among(&self.levels[first..=last], position) }].1
        })
    }

    /// The positions without a parent: the user roots, and the root.
    pub fn tops(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.user_roots).chain([self.root_position])
    }

    #[inline]
    pub fn children(&self, position: usize) -> Range<usize> {
        let start = match position {
            _ if position == self.root_position => position + 1,
            0 => self.user_roots,
            _ => self.children_ends[position - 1] as usize,
        };
        start..self.children_ends[position] as usize
    }

    pub fn parent(&self, position: usize) -> Option<usize> {
        let has_parent = position >= self.user_roots && position != self.root_position;
        has_parent.then(|| self.children_ends.partition_point(|&end| end as usize <= position))
    }
}

fn level_among(levels: &[(u32, Distance)], position: usize) -> usize {
    levels.partition_point(|&(start, _)| start as usize <= position) - 1
}
