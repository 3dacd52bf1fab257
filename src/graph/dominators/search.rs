//! The depth-first search that numbers the nodes, over the edges that DevTools lets retain.
//!
//! One of its rules is that nothing outside the page's own objects retains one of them. Searching from the page's roots
//! first finds those objects on the way, which spares a walk of its own.

use fixedbitset::FixedBitSet;

use crate::graph::{Edge, EdgeFlag, EdgeKind, EdgeTag, Graph, NodeFlag, NodeIndex, column};

/// A node's place in the order of the search.
pub type Number = u32;
pub const ROOT: Number = 0;
/// The search spends most of its time waiting for the edges of the next node, so those of a few are fetched together.
const PREFETCHED_STEPS: usize = 4;

pub struct Spanning {
    /// By number.
    pub nodes: Vec<NodeIndex>,
    /// By number.
    pub parents: Vec<Number>,
    /// The nodes from this number on are in cycles that nothing reaches, and retain nothing.
    pub first_inert: Number,
    /// The nodes before this number were found from the page's roots.
    first_after_page: Number,
    page: FixedBitSet,
}

/// An edge whose source has its number.
#[derive(Clone, Copy)]
pub struct Step {
    pub source: Number,
    pub target: NodeIndex,
}

impl Spanning {
    /// Tells whether the node with this number retains an edge's target.
    #[inline(always)]
    pub fn retention_by(&self, number: Number) -> impl Fn(Edge) -> bool {
        let is_in_page = number < self.first_after_page || self.page.contains(self.nodes[number as usize].get());
        move |edge| retains(edge.tag) && (is_in_page || !self.page.contains(edge.target.get()))
    }
}

struct Search<'a, F> {
    graph: &'a Graph,
    on_forward_edge: F,
    tree: Spanning,
    seen: FixedBitSet,
    /// Targets of edges that make a node part of the page without retaining it.
    passed_over: Vec<NodeIndex>,
    /// The edges that are yet to be followed, in the first slots.
    stack: Vec<Step>,
}

/// `on_forward_edge` is told of each retaining edge that leads down the tree without being part of it.
pub fn span(graph: &Graph, on_forward_edge: impl FnMut(Step)) -> Spanning {
    let count = graph.node_count();
    let tree = Spanning {
        nodes: column::reserved(count),
        parents: column::reserved(count),
        first_inert: Number::MAX,
        first_after_page: Number::MAX,
        page: FixedBitSet::new(),
    };
    let (seen, stack) = (FixedBitSet::with_capacity(count), column::reserved(2 * count));
    let mut search = Search { graph, on_forward_edge, tree, seen, passed_over: Vec::new(), stack };
    search.number(Step { source: ROOT, target: NodeIndex::ROOT });

    let (page_roots, other_roots): (Vec<Edge>, Vec<Edge>) =
        graph.edges(NodeIndex::ROOT).filter(|edge| !edge.tag.is(EdgeKind::Weak)).partition(|edge| {
            edge.tag.is(EdgeKind::Shortcut)
                || edge.tag.is(EdgeKind::Element) && graph.tag(edge.target).has(NodeFlag::DocumentTrees)
        });
    page_roots.into_iter().for_each(|edge| search.hang_on_root(edge.target));
    search.close_page();
    other_roots.into_iter().for_each(|edge| search.hang_on_root(edge.target));
    search.adopt_unreached();
    search.tree
}

#[inline]
fn retains(tag: EdgeTag) -> bool {
    tag.is_ordinary() || !(tag.is(EdgeKind::Weak) || tag.is(EdgeKind::Shortcut) || tag.has(EdgeFlag::WeakMapTable))
}

impl<F: FnMut(Step)> Search<'_, F> {
    #[inline(always)]
    fn number(&mut self, Step { source, target }: Step) -> Number {
        self.seen.insert(target.get());
        self.tree.nodes.push(target);
        self.tree.parents.push(source);
        self.tree.nodes.len() as Number - 1
    }

    fn hang_on_root(&mut self, node: NodeIndex) {
        let (mut step, mut height) = (Step { source: ROOT, target: node }, 0);
        loop {
            if self.seen.contains(step.target.get()) {
                (self.on_forward_edge)(step);
            } else {
                height = self.enter(step, height);
                let next_steps = &self.stack[height.saturating_sub(PREFETCHED_STEPS)..height];
                next_steps.iter().for_each(|next| self.graph.prefetch_edges(next.target));
            }
            let Some(&next) = self.stack[..height].last() else { return };
            (step, height) = (next, height - 1);
        }
    }

    /// Numbers the step's target, and stacks its edges to unseen nodes, the first on top. Returns the stack's new height.
    #[inline(always)]
    fn enter(&mut self, step: Step, mut height: usize) -> usize {
        let (source, edges) = (self.number(step), self.graph.edges(step.target));
        if self.stack.len() < height + edges.len() {
            self.stack.resize(height + edges.len(), step);
        }
        let (stack, is_retained) = (&mut self.stack[..], self.tree.retention_by(source));
        for edge in edges.rev() {
            if is_retained(edge) {
                // Whether a target has been seen cannot be predicted, so that must not take a branch.
                stack[height] = Step { source, target: edge.target };
                height += usize::from(!self.seen.contains(edge.target.get()));
            } else if !edge.tag.is(EdgeKind::Weak) && source < self.tree.first_after_page {
                self.passed_over.push(edge.target);
            }
        }
        height
    }

    /// The page is what the search has seen, and what can be reached from there over any edge that is not weak.
    fn close_page(&mut self) {
        let (graph, mut page) = (self.graph, self.seen.clone());
        let mut pending = std::mem::take(&mut self.passed_over);
        while let Some(node) = pending.pop() {
            if !page.put(node.get()) {
                pending.extend(graph.edges(node).filter(|edge| !edge.tag.is(EdgeKind::Weak)).map(|edge| edge.target));
            }
        }
        (self.tree.page, self.tree.first_after_page) = (page, self.tree.nodes.len() as Number);
    }

    /// Nodes that nothing retains hang on the root with what they retain. What is left are cycles, which hang on it
    /// node by node and retain nothing.
    fn adopt_unreached(&mut self) {
        let unseen = |search: &Self| search.seen.zeroes().map(|index| NodeIndex(index as u32)).collect::<Vec<_>>();
        let unreached = unseen(self);
        let mut retained = FixedBitSet::with_capacity(self.graph.node_count());
        for &node in &unreached {
            let may_retain =
                |target: NodeIndex| self.tree.page.contains(node.get()) || !self.tree.page.contains(target.get());
            let edges = self.graph.edges(node).filter(|edge| retains(edge.tag) && edge.target != node);
            retained.extend(edges.filter(|edge| may_retain(edge.target)).map(|edge| edge.target.get()));
        }
        unreached.iter().filter(|node| !retained.contains(node.get())).for_each(|&node| self.hang_on_root(node));
        self.tree.first_inert = self.tree.nodes.len() as Number;
        for target in unseen(self) {
            self.number(Step { source: ROOT, target });
        }
    }
}
