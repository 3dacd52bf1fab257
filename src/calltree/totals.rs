//! Weights by function, and how they differ between two trees.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Builder, CallTree, Function, FunctionIndex, Node, Step, Weight};

#[derive(Clone, Copy)]
pub struct Totals {
    pub function: FunctionIndex,
    pub own: Weight,
    /// Of the stacks that hold the function, each counted once however often it recurses.
    pub total: Weight,
    /// How many nodes of the tree are calls of it.
    pub nodes: u64,
}

/// One function's own and total amounts, before and after.
pub struct Change {
    pub function: Function,
    pub own: [u64; 2],
    pub total: [u64; 2],
}

impl CallTree {
    /// By own weight, largest first. The root is among them only if it has weight of its own.
    pub fn totals(&self) -> Vec<Totals> {
        let nothing = |index| Totals {
            function: FunctionIndex(index),
            own: Weight::default(),
            total: Weight::default(),
            nodes: 0,
        };
        let mut totals: Vec<Totals> = (0..self.functions.len() as u32).map(nothing).collect();
        let mut on_stack = vec![0u32; totals.len()];
        for step in self.walk() {
            match step {
                Step::Enter(node) => {
                    let index = self.function_index(node).get();
                    totals[index].own += self.own(node);
                    totals[index].nodes += 1;
                    if on_stack[index] == 0 {
                        totals[index].total += self.total(node);
                    }
                    on_stack[index] += 1;
                }
                Step::Leave(node) => on_stack[self.function_index(node).get()] -= 1,
            }
        }
        let root = self.function_index(Node::ROOT);
        totals.retain(|totals| !if totals.function == root { totals.own } else { totals.total }.is_zero());
        totals.sort_by_key(|totals| Reverse((totals.own.amount, totals.total.amount)));
        totals
    }

    /// By how much own weight changed, most first. Lines move between two versions of a program, so a function with a
    /// name is known by that and its file.
    pub fn changes_to(&self, after: &Self) -> Vec<Change> {
        let identity = |function: &Function| match function.name.as_str() {
            Function::ANONYMOUS => function.clone(),
            _ => Function { line: None, column: None, ..function.clone() },
        };
        let mut amounts: FxHashMap<Function, [[u64; 2]; 2]> = FxHashMap::default();
        for (side, tree) in [self, after].into_iter().enumerate() {
            let mut builder = Builder::new(tree.unit);
            builder.graft(Node::ROOT, tree, identity);
            let tree = builder.finish();
            for totals in tree.totals() {
                let [own, total] = amounts.entry(tree.functions[totals.function.get()].clone()).or_default();
                (own[side], total[side]) = (totals.own.amount, totals.total.amount);
            }
        }
        let mut changes: Vec<_> =
            amounts.into_iter().map(|(function, [own, total])| Change { function, own, total }).collect();
        changes
            .sort_by_key(|Change { own, total, .. }| Reverse((own[0].abs_diff(own[1]), total[0].abs_diff(total[1]))));
        changes
    }
}
