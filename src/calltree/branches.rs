//! A tree read downwards, from callers to callees, or upwards from where the weight is. Turning a whole tree over can
//! multiply its size by its depth, so that is done a branch at a time.

use std::sync::Arc;

use super::{CallTree, FunctionIndex, Node, Weight};

#[derive(Clone)]
pub struct Branch {
    pub function: FunctionIndex,
    pub own: Weight,
    pub total: Weight,
    below: Below,
}

#[derive(Clone)]
enum Below {
    Callees(Node),
    /// The next frame of each stack that came this way, with that stack's weight.
    Callers(Arc<[(Node, Weight)]>),
    /// The first level upwards, which takes a pass over the whole tree and so is found only once.
    Tops(Arc<[Branch]>),
}

impl CallTree {
    pub fn top_down(&self) -> Branch {
        self.branch(Node::ROOT)
    }

    /// Its branches are the functions with weight of their own, and theirs are their callers.
    pub fn bottom_up(&self) -> Branch {
        let stacks = self.nodes().skip(1).map(|node| (node, self.own(node))).filter(|(_, own)| !own.is_zero());
        Branch {
            own: self.total(Node::ROOT),
            below: Below::Tops(self.callers(&stacks.collect::<Vec<_>>()).into()),
            ..self.top_down()
        }
    }

    fn branch(&self, node: Node) -> Branch {
        Branch {
            function: self.function_index(node),
            own: self.own(node),
            total: self.total(node),
            below: Below::Callees(node),
        }
    }

    /// Heaviest first.
    pub fn branches(&self, branch: &Branch) -> Vec<Branch> {
        match &branch.below {
            Below::Callees(node) => self.children(*node).iter().map(|&child| self.branch(child)).collect(),
            Below::Callers(stacks) => self.callers(stacks),
            Below::Tops(branches) => branches.to_vec(),
        }
    }

    fn callers(&self, stacks: &[(Node, Weight)]) -> Vec<Branch> {
        let mut stacks: Vec<_> = stacks.iter().map(|&(node, weight)| (self.calls[node.get()], weight)).collect();
        stacks.sort_by_key(|(call, _)| call.function);
        let mut branches = Vec::new();
        for group in stacks.chunk_by(|(a, _), (b, _)| a.function == b.function) {
            let mut total = Weight::default();
            group.iter().for_each(|&(_, weight)| total += weight);
            let callers =
                group.iter().map(|&(call, weight)| (call.parent, weight)).filter(|&(node, _)| node != Node::ROOT);
            branches.push(Branch {
                function: group[0].0.function,
                own: total,
                total,
                below: Below::Callers(callers.collect()),
            });
        }
        branches.sort_by_key(|branch| std::cmp::Reverse(branch.total.amount));
        branches
    }
}
