//! The tree itself. A node's parent always comes before it, so most passes are plain loops.

use std::cmp::Reverse;
use std::ops::AddAssign;

use rayon::slice::ParallelSliceMut;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Microseconds,
    Bytes,
    Threads,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Microseconds => "microseconds",
            Self::Bytes => "bytes",
            Self::Threads => "threads",
        }
    }
}

/// What tells one child of a node from another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Function {
    pub name: String,
    /// Empty where it is not known.
    pub file: String,
    pub line: Option<u32>,
    pub column: Option<u32>,
}

impl Function {
    pub const ROOT: &str = "(root)";
    pub const ANONYMOUS: &str = "(anonymous)";

    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// `line` and `column` start at 1; anything less means unknown.
    pub fn at(name: &str, file: &str, line: i64, column: i64) -> Self {
        let position = |number| u32::try_from(number).ok().filter(|&number| number > 0);
        let name = if name.is_empty() { Self::ANONYMOUS } else { name };
        Self { name: name.to_owned(), file: file.to_owned(), line: position(line), column: position(column) }
    }

    /// `app.js:41`
    pub fn location(&self) -> Option<String> {
        let file = Some(self.file.strip_prefix("file://").unwrap_or(&self.file)).filter(|file| !file.is_empty())?;
        Some(self.line.map_or_else(|| file.to_owned(), |line| format!("{file}:{line}")))
    }

    /// Whether it is the runtime's own, such as `(garbage collector)` or what is in `node:fs`.
    pub fn is_runtime(&self) -> bool {
        self.file.is_empty() || self.file.starts_with("node:")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weight {
    /// In the tree's unit.
    pub amount: u64,
    /// The samples or objects that make up the amount, where the file counts them.
    pub count: u64,
}

impl Weight {
    pub fn one(amount: u64) -> Self {
        Self { amount, count: 1 }
    }

    pub fn is_zero(self) -> bool {
        self == Self::default()
    }
}

impl AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.amount = self.amount.saturating_add(other.amount);
        self.count = self.count.saturating_add(other.count);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionIndex(pub(super) u32);

impl Node {
    pub const ROOT: Self = Self(0);

    pub(super) fn get(self) -> usize {
        self.0 as usize
    }
}

impl FunctionIndex {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub(super) struct Call {
    pub parent: Node,
    pub function: FunctionIndex,
    pub own: Weight,
}

pub struct CallTree {
    pub unit: Unit,
    pub(super) functions: Vec<Function>,
    pub(super) calls: Vec<Call>,
    totals: Vec<Weight>,
    /// Each node's children, heaviest first, without those that weigh nothing.
    children: Vec<Node>,
    first_children: Vec<u32>,
}

#[derive(Clone, Copy)]
pub enum Step {
    Enter(Node),
    Leave(Node),
}

impl CallTree {
    pub(super) fn new(unit: Unit, functions: Vec<Function>, calls: Vec<Call>) -> Self {
        let mut totals: Vec<Weight> = calls.iter().map(|call| call.own).collect();
        for (index, call) in calls.iter().enumerate().skip(1).rev() {
            let total = totals[index];
            totals[call.parent.get()] += total;
        }
        let mut children: Vec<Node> =
            (1..calls.len() as u32).map(Node).filter(|node| !totals[node.get()].is_zero()).collect();
        children.par_sort_by_key(|node| (calls[node.get()].parent, Reverse(totals[node.get()].amount)));
        let mut first_children = vec![0; calls.len() + 1];
        children.iter().for_each(|child| first_children[calls[child.get()].parent.get() + 1] += 1);
        (1..first_children.len()).for_each(|index| first_children[index] += first_children[index - 1]);
        Self { unit, functions, calls, totals, children, first_children }
    }

    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    pub fn function_index(&self, node: Node) -> FunctionIndex {
        self.calls[node.get()].function
    }

    pub fn function(&self, node: Node) -> &Function {
        &self.functions[self.function_index(node).get()]
    }

    pub fn own(&self, node: Node) -> Weight {
        self.calls[node.get()].own
    }

    pub fn total(&self, node: Node) -> Weight {
        self.totals[node.get()]
    }

    pub fn children(&self, node: Node) -> &[Node] {
        &self.children[self.first_children[node.get()] as usize..self.first_children[node.get() + 1] as usize]
    }

    pub(super) fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + use<> {
        (0..self.calls.len() as u32).map(Node)
    }

    /// `node` and its callers, without the root.
    pub fn stack(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        std::iter::successors(Some(node), |node| Some(self.calls[node.get()].parent))
            .take_while(|&node| node != Node::ROOT)
    }

    /// How many calls lie between the root and each node, the node included.
    pub(super) fn depths(&self) -> Vec<u32> {
        let mut depths = vec![0; self.calls.len()];
        (1..depths.len()).for_each(|index| depths[index] = depths[self.calls[index].parent.get()] + 1);
        depths
    }

    pub fn height(&self) -> usize {
        self.depths().into_iter().max().unwrap_or(0) as usize
    }

    /// Depth first, heaviest first, from the root.
    pub fn walk(&self) -> impl Iterator<Item = Step> {
        let mut pending = vec![Step::Enter(Node::ROOT)];
        std::iter::from_fn(move || {
            let step = pending.pop()?;
            if let Step::Enter(node) = step {
                pending.push(Step::Leave(node));
                pending.extend(self.children(node).iter().rev().map(|&child| Step::Enter(child)));
            }
            Some(step)
        })
    }
}
