//! The depth-first search that numbers the nodes, over the edges that DevTools lets retain.
//!
//! One of its rules is that nothing outside the page's own objects retains one of them. Searching from the page's roots
//! first finds those objects on the way, which spares a walk of its own.

use fixedbitset::FixedBitSet;

use crate::graph::{Edge, EdgeFlag, EdgeKind, EdgeTag, Graph, NodeFlag, NodeIndex, column};

/// A node's place in the order of the search.
pub type Number = u32;
const ROOT: Number = 0;

pub struct Spanning {
    /// By number.
    pub nodes: Vec<NodeIndex>,
    /// By number.
    pub parents: Vec<Number>,
    /// The retaining edges that are not in the tree.
    pub other_edges: FixedBitSet,
}

struct Search<'a> {
    graph: &'a Graph,
    tree: Spanning,
    seen: FixedBitSet,
    /// Empty while the page itself is being searched.
    page: FixedBitSet,
    /// Targets of edges that make a node part of the page without retaining it.
    passed_over: Vec<NodeIndex>,
    stack: Vec<Frame>,
}

#[derive(Clone, Copy)]
struct Frame {
    number: Number,
    next_edge: u32,
    end_edge: u32,
}

pub fn span(graph: &Graph) -> Spanning {
    let count = graph.node_count();
    let tree = Spanning {
        nodes: column::reserved(count),
        parents: column::reserved(count),
        other_edges: FixedBitSet::with_capacity(graph.targets.len()),
    };
    let (seen, page) = (FixedBitSet::with_capacity(count), FixedBitSet::new());
    let mut search = Search { graph, tree, seen, page, passed_over: Vec::new(), stack: Vec::new() };
    search.number(NodeIndex::ROOT, ROOT);

    let (page_roots, other_roots): (Vec<_>, Vec<_>) =
        graph.edges(NodeIndex::ROOT).filter(|edge| !edge.tag.is(EdgeKind::Weak)).partition(|edge| {
            edge.tag.is(EdgeKind::Shortcut)
                || edge.tag.is(EdgeKind::Element) && graph.tag(edge.target).has(NodeFlag::DocumentTrees)
        });
    page_roots.into_iter().for_each(|edge| search.follow_from_root(edge));
    search.close_page();
    other_roots.into_iter().for_each(|edge| search.follow_from_root(edge));
    search.adopt_unreached();
    search.tree
}

#[inline]
fn retains(tag: EdgeTag) -> bool {
    !(tag.is(EdgeKind::Weak) || tag.is(EdgeKind::Shortcut) || tag.has(EdgeFlag::WeakMapTable))
}

impl Search<'_> {
    #[inline(always)]
    fn number(&mut self, node: NodeIndex, parent: Number) -> Frame {
        let number = self.tree.nodes.len() as Number;
        self.seen.insert(node.get());
        self.tree.nodes.push(node);
        self.tree.parents.push(parent);
        let edges = self.graph.edge_range(node);
        Frame { number, next_edge: edges.start as u32, end_edge: edges.end as u32 }
    }

    fn follow_from_root(&mut self, edge: Edge) {
        match self.seen.contains(edge.target.get()) {
            true => self.tree.other_edges.insert(edge.index.get()),
            false => self.hang_on_root(edge.target),
        }
    }

    fn hang_on_root(&mut self, node: NodeIndex) {
        let graph = self.graph;
        let mut frame = self.number(node, ROOT);
        loop {
            if frame.next_edge == frame.end_edge {
                let Some(outer) = self.stack.pop() else { return };
                frame = outer;
                continue;
            }
            let edge = frame.next_edge as usize;
            let (tag, target) = (graph.edge_tags[edge], graph.targets[edge]);
            frame.next_edge += 1;
            if !tag.is_ordinary() && !retains(tag) {
                if !tag.is(EdgeKind::Weak) {
                    self.passed_over.push(target);
                }
            } else if self.page.contains(target.get()) && !self.is_in_page(frame.number) {
                continue;
            } else if self.seen.contains(target.get()) {
                self.tree.other_edges.insert(edge);
            } else {
                if frame.next_edge < frame.end_edge {
                    self.stack.push(frame);
                }
                frame = self.number(target, frame.number);
            }
        }
    }

    #[inline]
    fn is_in_page(&self, number: Number) -> bool {
        self.page.contains(self.tree.nodes[number as usize].get())
    }

    /// The page is what the search has seen, and what can be reached from there over any edge that is not weak.
    fn close_page(&mut self) {
        self.page = self.seen.clone();
        while let Some(node) = self.passed_over.pop() {
            if !self.page.put(node.get()) {
                let strong = self.graph.edges(node).filter(|edge| !edge.tag.is(EdgeKind::Weak));
                self.passed_over.extend(strong.map(|edge| edge.target));
            }
        }
    }

    /// Nodes that nothing retains hang on the root with what they retain. What is left are cycles, which hang on it
    /// node by node and retain nothing.
    fn adopt_unreached(&mut self) {
        let unseen = |search: &Self| search.seen.zeroes().map(|index| NodeIndex(index as u32)).collect::<Vec<_>>();
        let unreached = unseen(self);
        let mut retained = FixedBitSet::with_capacity(self.graph.node_count());
        for &node in &unreached {
            let may_retain = |target: NodeIndex| self.page.contains(node.get()) || !self.page.contains(target.get());
            let edges = self.graph.edges(node).filter(|edge| retains(edge.tag) && edge.target != node);
            retained.extend(edges.filter(|edge| may_retain(edge.target)).map(|edge| edge.target.get()));
        }
        unreached.iter().filter(|node| !retained.contains(node.get())).for_each(|&node| self.hang_on_root(node));
        for node in unseen(self) {
            self.number(node, ROOT);
        }
    }
}
