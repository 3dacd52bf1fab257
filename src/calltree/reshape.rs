//! Trees made from other trees: focused, without some functions, with their stacks cut or merged, and spliced.

use std::collections::BTreeMap;

use super::{Builder, CallTree, Function, FunctionIndex, Node, Weight};
use crate::error::{Error, Result};
use crate::stack::StackShape;

/// Stacks are merged this many frames at a time. Those that have become equal then go on as one, which keeps a deep
/// recursion linear. V8 records fewer frames than this.
const STRETCH: u32 = 256;
/// Shaping may handle this many frames for each node of the tree, and no tree gets less than `MIN_WORK`.
const WORK_PER_NODE: usize = 4 * STRETCH as usize;
const MIN_WORK: usize = 200_000_000;

impl CallTree {
    /// Only the subtrees of the functions that match, each outermost one hung on the root.
    pub fn focused(&self, matches: impl Fn(&Function) -> bool) -> Self {
        let matches: Vec<bool> = self.functions.iter().map(matches).collect();
        self.rebuilt(None, |builder, parent, function| {
            let parent = parent.or(matches[function.get()].then_some(Node::ROOT))?;
            Some(builder.child(parent, function))
        })
    }

    /// Gives the own weight and the callees of the functions that match to their callers.
    pub fn without(&self, matches: impl Fn(&Function) -> bool) -> Self {
        let matches: Vec<bool> = self.functions.iter().map(matches).collect();
        self.rebuilt(Some(Node::ROOT), |builder, parent, function| match matches[function.get()] {
            true => parent,
            false => Some(builder.child(parent?, function)),
        })
    }

    /// `place` says where a call goes in the new tree, given where its parent went.
    fn rebuilt(
        &self,
        root: Option<Node>,
        place: impl Fn(&mut Builder, Option<Node>, FunctionIndex) -> Option<Node>,
    ) -> Self {
        let mut builder = Builder::like(self);
        let mut places = Vec::with_capacity(self.calls.len());
        for (index, call) in self.calls.iter().enumerate() {
            places.push(if index == 0 { root } else { place(&mut builder, places[call.parent.get()], call.function) });
            places[index].into_iter().for_each(|node| builder.add(node, call.own));
        }
        builder.finish()
    }

    /// Applies `shape` to the stack of every sample. A profile has no call sites, so frames of one function are equal.
    pub fn shaped(&self, shape: &StackShape) -> Result<Self> {
        let mut skipped = self.calls.clone();
        skipped.iter_mut().for_each(|call| call.own = Weight::default());
        for node in self.nodes() {
            skipped[self.stack(node).nth(shape.skip).unwrap_or(Node::ROOT).get()].own += self.own(node);
        }
        let tree = Self::new(self.unit, self.functions.clone(), skipped);
        match (shape.merge_recursive_frames.unwrap_or(0), shape.depth) {
            (0, None) => Ok(tree),
            (distance, depth) => tree.merged(distance, depth.unwrap_or(usize::MAX)),
        }
    }

    fn merged(&self, distance: usize, depth: usize) -> Result<Self> {
        let merge = StackShape { merge_recursive_frames: Some(distance), ..StackShape::default() };
        // Without merging, frames beyond the depth cannot matter.
        let needed = if distance == 0 { depth } else { usize::MAX };
        let (depths, mut builder) = (self.depths(), Builder::like(self));
        let mut budget = MIN_WORK.max(WORK_PER_NODE * self.calls.len());
        // The frames kept so far, innermost first, by the node at which their stack goes on.
        let mut unfinished: BTreeMap<(Node, Vec<FunctionIndex>), Weight> = BTreeMap::new();
        for node in self.nodes().rev() {
            let mut stacks = unfinished.split_off(&(node, Vec::new()));
            stacks.extend(Some(((node, Vec::new()), self.own(node))).filter(|(_, own)| !own.is_zero()));
            for ((_, kept), weight) in stacks {
                let stretch = (depths[node.get()].saturating_sub(1) % STRETCH + 1) as usize;
                let frames =
                    kept.iter().copied().chain(self.stack(node).take(stretch).map(|node| self.function_index(node)));
                let kept: Vec<_> =
                    merge.apply(frames.take(needed), PartialEq::eq).into_iter().map(|merged| merged.frame).collect();
                budget = budget.checked_sub(kept.len() + stretch).ok_or_else(too_deep)?;
                match self.stack(node).nth(stretch).filter(|_| kept.len() < needed) {
                    Some(rest) => *unfinished.entry((rest, kept)).or_default() += weight,
                    None => builder.add_stack(kept.into_iter().take(depth).rev(), weight),
                }
            }
        }
        Ok(builder.finish())
    }

    /// One tree of several, each under a node with its name.
    pub fn spliced(parts: &[(String, &Self)]) -> Result<Self> {
        let (first_name, first) = parts.first().ok_or_else(|| Error::usage("name a profile"))?;
        let mut builder = Builder::new(first.unit);
        for (name, tree) in parts {
            first.check_unit(first_name, tree, name)?;
            let function = builder.function(Function::named(name));
            let node = builder.child(Node::ROOT, function);
            builder.graft(node, tree, Function::clone);
        }
        Ok(builder.finish())
    }

    pub fn check_unit(&self, name: &str, other: &Self, other_name: &str) -> Result<()> {
        let cause = format!("{name} measures {} and {other_name} {}", self.unit.name(), other.unit.name());
        if self.unit == other.unit { Ok(()) } else { Err(Error::input(cause, "give profiles of one kind")) }
    }
}

fn too_deep() -> Error {
    Error::input(
        "the stacks are thousands of frames deep and do not merge into shorter ones",
        "raise --merge-recursive-frames, or give a small --depth without it",
    )
}
