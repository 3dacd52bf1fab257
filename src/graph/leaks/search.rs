//! Where memory accumulates: many objects of one class that hang on one kind of path.
//!
//! The search goes down the tree of shortest paths, where each object has one place even if several collections hold
//! it. At each level it merges the objects of one class, and follows only the groups that weigh enough.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::graph::{Analysis, ClassId, Distances, NodeIndex, NodeKind, column};

/// A group this large is a collection's content. A smaller one may just be a few fields of one type.
const MANY: usize = 20;
/// A group this large is reported if nothing below it is.
const FEW: usize = 5;
/// A member with over one part in this many of its group's weight is followed on its own.
const OUTLIER_SHARE: u64 = 4;
/// Deeper than any path that is not a chain.
const MAX_DEPTH: usize = 64;
/// A chain's class comes back at least this often, each time after the same number of steps and no more than so many.
const CHAIN_REPEATS: usize = 3;
const MAX_CHAIN_PERIOD: usize = 8;
/// Every program has many of these, and they keep its code.
const MODULE_CLASSES: [&str; 5] = ["Module", "BuiltinModule", "NativeModule", "ModuleJob", "ModuleWrap"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Side by side in a collection.
    Members,
    /// Each holding the next: a list or a tree.
    Chain,
    /// One object that is large by itself.
    Single,
}

pub struct Finding {
    pub form: Form,
    /// Positions in the tree of shortest paths.
    pub members: Vec<usize>,
    /// Where a chain starts, which is its first member unless that is older than what is counted.
    pub head: Option<usize>,
    pub weight: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Likeness {
    Class(ClassId),
    Function(u64),
    PlainObject,
    String,
    /// Not like any other.
    Alone(usize),
}

pub struct Search<'a> {
    heap: &'a Analysis,
    tree: &'a Distances,
    /// The only nodes that weigh anything, where that is not all of them.
    counted: Option<&'a FixedBitSet>,
    /// By position: the size of the node and of all below it.
    weights: Vec<u64>,
    /// By class; `None` for those whose instances are never grouped.
    likeness: Vec<Option<Likeness>>,
    /// By class: whether its instances are looked through.
    is_transparent: Vec<bool>,
}

impl<'a> Search<'a> {
    pub fn new(heap: &'a Analysis, counted: Option<&'a FixedBitSet>) -> Self {
        let (tree, classes, own_sizes) = (heap.routes(), heap.classes(), heap.own_sizes());
        let mut weights = column::zeroed::<u64>(tree.nodes().len());
        weights.par_iter_mut().zip(tree.nodes()).with_min_len(column::BATCH).for_each(|(weight, node)| {
            if counted.is_none_or(|counted| counted.contains(node.get())) {
                *weight = own_sizes.get(node.get());
            }
        });
        for position in (0..weights.len()).rev() {
            weights[position] += weights[tree.children(position)].iter().sum::<u64>();
        }
        let likeness = classes.ids().map(|class| match classes.name(class).name.as_str() {
            name if MODULE_CLASSES.contains(&name) => None,
            name if is_plain(name) => Some(Likeness::PlainObject),
            _ => Some(Likeness::Class(class)),
        });
        let is_transparent = classes.ids().map(|class| classes.is_transparent(class));
        Self { heap, tree, counted, weights, likeness: likeness.collect(), is_transparent: is_transparent.collect() }
    }

    pub fn total_weight(&self) -> u64 {
        self.tree.tops().map(|top| self.weights[top]).sum()
    }

    /// What weighs at least `least`.
    pub fn run(&self, least: u64) -> Vec<Finding> {
        self.tree.tops().flat_map(|top| self.below(&[top], least, 0)).collect()
    }

    pub fn node(&self, position: usize) -> NodeIndex {
        self.tree.nodes()[position]
    }

    pub fn weight(&self, position: usize) -> u64 {
        self.weights[position]
    }

    /// From `position` down through the heaviest child of each.
    pub fn heavy_path(&self, position: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(position), |&above| {
            self.tree.children(above).max_by_key(|&child| self.weights[child])
        })
    }

    /// The runs of the dominator tree that the members retain, in order.
    pub fn retained_runs(&self, members: &[usize]) -> Vec<Range<usize>> {
        let retention = self.heap.retention();
        let mut runs: Vec<_> =
            members.iter().map(|&member| retention.run(retention.position(self.node(member)))).collect();
        runs.par_sort_unstable_by_key(|run| run.start);
        runs.dedup_by(|inner, outer| inner.start < outer.end);
        runs
    }

    fn kind(&self, position: usize) -> NodeKind {
        self.heap.graph().kind(self.node(position))
    }

    fn class(&self, position: usize) -> ClassId {
        self.heap.classes().of(self.node(position))
    }

    fn is_context(&self, position: usize) -> bool {
        self.heap.classes().is_context(self.class(position))
    }

    fn is_counted(&self, position: usize) -> bool {
        self.counted.is_none_or(|counted| counted.contains(self.node(position).get()))
    }

    fn total(&self, members: &[usize]) -> u64 {
        members.iter().map(|&member| self.weights[member]).sum()
    }

    fn likeness(&self, position: usize) -> Likeness {
        let node = self.node(position);
        match self.kind(position) {
            NodeKind::Closure => Likeness::Function(self.heap.source().function_identity(node)),
            NodeKind::Synthetic => Likeness::Alone(position),
            kind if kind.is_string() => Likeness::String,
            _ => self.likeness[self.class(position).get()].unwrap_or(Likeness::Alone(position)),
        }
    }

    /// What `holders` hold, seen through backing stores and V8's own objects, in groups that weigh enough.
    fn groups(&self, holders: &[usize], least: u64) -> Vec<Vec<usize>> {
        let mut groups = FxHashMap::<(Likeness, bool), Vec<usize>>::default();
        // The strings that hang on a root are V8's tables and caches.
        let is_root = self.kind(holders[0]) == NodeKind::Synthetic;
        // The variables of one scope are no collection, however many there are.
        let is_scope = holders.len() == 1 && self.is_context(holders[0]);
        let mut pending = holders.to_vec();
        while let Some(above) = pending.pop() {
            for child in self.tree.children(above).filter(|&child| self.weights[child] > 0) {
                match self.kind(child) {
                    _ if self.is_transparent[self.class(child).get()] => pending.push(child),
                    kind if kind == NodeKind::Code || is_root && kind.is_string() => {}
                    _ => {
                        let likeness = if is_scope { Likeness::Alone(child) } else { self.likeness(child) };
                        groups.entry((likeness, self.is_counted(child))).or_default().push(child);
                    }
                }
            }
        }
        groups.into_values().filter(|members| self.total(members) >= least).collect()
    }

    fn below(&self, holders: &[usize], least: u64, depth: usize) -> Vec<Finding> {
        let groups = if depth < MAX_DEPTH { self.groups(holders, least) } else { Vec::new() };
        let mut findings = Vec::new();
        for mut members in groups {
            if let Some(chain) = (members.len() < MANY).then(|| self.chain(&members)).flatten() {
                findings.push(chain);
                continue;
            }
            let outliers = self.take_outliers(&mut members, least).into_iter().map(|outlier| vec![outlier]);
            for group in outliers.chain([members]).filter(|group| self.total(group) >= least) {
                findings.extend(self.judge(group, least, depth + 1));
            }
        }
        findings
    }

    fn take_outliers(&self, members: &mut Vec<usize>, least: u64) -> Vec<usize> {
        let (mut outliers, mut rest) = (Vec::new(), self.total(members));
        while let Some(heaviest) = (0..members.len()).max_by_key(|&at| self.weights[members[at]]) {
            let weight = self.weights[members[heaviest]];
            if rest < least || weight <= rest / OUTLIER_SHARE {
                break;
            }
            outliers.push(members.remove(heaviest));
            rest -= weight;
        }
        outliers
    }

    /// The group itself, or what is below it if that explains its weight better.
    fn judge(&self, members: Vec<usize>, least: u64, depth: usize) -> Vec<Finding> {
        let (count, weight) = (members.len(), self.total(&members));
        let is_counted = self.is_counted(members[0]);
        let retention = self.heap.retention();
        let retained: u64 = members.iter().map(|&member| retention.retained(self.node(member))).sum();
        let is_convincing =
            is_counted && count >= MANY && retained >= least.max(weight / 2) && !self.is_context(members[0]);
        // Thirty rooms with ten thousand messages each are a pile of messages.
        let more_in_each = count.saturating_mul(count);
        let deeper = match is_convincing && more_in_each > self.weights.len() {
            true => Vec::new(),
            false => self.below(&members, least, depth),
        };
        let is_better = |finding: &Finding| finding.members.len() >= more_in_each && finding.weight >= weight / 2;
        if deeper.iter().any(|finding| !is_convincing || is_better(finding)) || !is_counted || retained < least {
            return deeper;
        }
        let form = match count {
            1 if self.size_with_stores(members[0]) >= least.max(weight / 2) => Form::Single,
            FEW.. if count >= MANY || self.are_instances(&members) => Form::Members,
            _ => return deeper,
        };
        vec![Finding { form, members, head: None, weight }]
    }

    /// Not every file counts a backing store towards its owner.
    fn size_with_stores(&self, position: usize) -> u64 {
        let stores = self.tree.children(position).filter(|&child| self.kind(child) == NodeKind::Array);
        stores.chain([position]).map(|part| self.heap.own_size(self.node(part))).sum()
    }

    /// A handful of plain objects or scopes have nothing in common but that.
    fn are_instances(&self, members: &[usize]) -> bool {
        let class = self.class(members[0]);
        let is_vague = self.heap.classes().name(class).name == "Object" || self.is_context(members[0]);
        !is_vague && members.iter().all(|&member| self.class(member) == class)
    }

    /// The list or tree that starts at `heads`, if its weight is spread over its links.
    fn chain(&self, heads: &[usize]) -> Option<Finding> {
        let head = *heads.iter().max_by_key(|&&head| self.weights[head])?;
        let (class, likeness) = (self.class(head), self.likeness(head));
        let is_link = |position| self.class(position) == class && self.likeness(position) == likeness;
        let path: Vec<bool> = self.heavy_path(head).take(CHAIN_REPEATS * MAX_CHAIN_PERIOD + 1).map(is_link).collect();
        let recurs = |period: usize| (1..=CHAIN_REPEATS).all(|repeat| path.get(repeat * period) == Some(&true));
        if self.is_context(head) || !(1..=MAX_CHAIN_PERIOD).any(recurs) {
            return None;
        }

        // Each link with its weight, less that of the links below it.
        let mut links: Vec<(usize, u64)> = Vec::new();
        let mut pending: Vec<(usize, Option<usize>)> = heads.iter().rev().map(|&head| (head, None)).collect();
        while let Some((position, mut above)) = pending.pop() {
            if is_link(position) && self.is_counted(position) {
                if let Some(above) = above {
                    links[above].1 -= self.weights[position];
                }
                above = Some(links.len());
                links.push((position, self.weights[position]));
            }
            // Code holds templates of object literals, which look like links.
            let children = self.tree.children(position).filter(|&child| self.kind(child) != NodeKind::Code);
            pending.extend(children.map(|child| (child, above)));
        }
        let weight: u64 = links.iter().map(|link| link.1).sum();
        let is_spread = links.len() >= FEW && links.iter().all(|link| link.1 <= weight / 2);
        (is_spread && weight >= self.total(heads) / 2).then(|| Finding {
            form: Form::Chain,
            head: Some(head),
            members: links.into_iter().map(|link| link.0).collect(),
            weight,
        })
    }
}

pub fn is_plain(class_name: &str) -> bool {
    class_name == "Object" || class_name.starts_with('{')
}
