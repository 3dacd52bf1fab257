//! Grows a tree, in which calls of one function from one node are one child.

use rustc_hash::FxHashMap;

use super::tree::Call;
use super::{CallTree, Function, FunctionIndex, Node, Unit, Weight};
use crate::platform::prefer_huge_pages;

pub struct Builder {
    unit: Unit,
    functions: Vec<Function>,
    indexes: FxHashMap<Function, FunctionIndex>,
    calls: Vec<Call>,
    children: FxHashMap<(Node, FunctionIndex), Node>,
    /// The nodes of the stack that was added last. The next mostly starts the same way, and then needs no lookups.
    last_stack: Vec<Node>,
}

impl Builder {
    pub fn new(unit: Unit) -> Self {
        let root = Call { parent: Node::ROOT, function: FunctionIndex(0), own: Weight::default() };
        Self {
            unit,
            functions: vec![Function::named(Function::ROOT)],
            indexes: FxHashMap::default(),
            calls: vec![root],
            children: FxHashMap::default(),
            last_stack: Vec::new(),
        }
    }

    /// For a tree with the functions of `tree`, under the same indexes.
    pub(super) fn like(tree: &CallTree) -> Self {
        Self { functions: tree.functions.clone(), ..Self::new(tree.unit) }
    }

    pub(super) fn reserve(&mut self, calls: usize) {
        self.calls.reserve(calls);
        prefer_huge_pages(self.calls.spare_capacity_mut());
        self.children.reserve(calls);
    }

    pub fn function(&mut self, function: Function) -> FunctionIndex {
        *self.indexes.entry(function).or_insert_with_key(|function| {
            self.functions.push(function.clone());
            FunctionIndex(self.functions.len() as u32 - 1)
        })
    }

    pub fn child(&mut self, parent: Node, function: FunctionIndex) -> Node {
        *self.children.entry((parent, function)).or_insert_with(|| {
            self.calls.push(Call { parent, function, own: Weight::default() });
            Node(self.calls.len() as u32 - 1)
        })
    }

    pub fn add(&mut self, node: Node, weight: Weight) {
        self.calls[node.get()].own += weight;
    }

    pub fn add_stack(&mut self, outermost_first: impl IntoIterator<Item = FunctionIndex>, weight: Weight) {
        let mut leaf = Node::ROOT;
        for (depth, function) in outermost_first.into_iter().enumerate() {
            if self.last_stack.get(depth).is_none_or(|node| self.calls[node.get()].function != function) {
                let child = self.child(leaf, function);
                self.last_stack.truncate(depth);
                self.last_stack.push(child);
            }
            leaf = self.last_stack[depth];
        }
        self.add(leaf, weight);
    }

    /// Copies `tree` so that its root becomes `node`, with each function as `rename` gives it.
    pub fn graft(&mut self, node: Node, tree: &CallTree, rename: impl Fn(&Function) -> Function) {
        let functions: Vec<_> = tree.functions.iter().map(|function| self.function(rename(function))).collect();
        let mut copies = vec![node];
        self.add(node, tree.own(Node::ROOT));
        for call in &tree.calls[1..] {
            let copy = self.child(copies[call.parent.get()], functions[call.function.get()]);
            self.add(copy, call.own);
            copies.push(copy);
        }
    }

    pub fn finish(self) -> CallTree {
        CallTree::new(self.unit, self.functions, self.calls)
    }
}
