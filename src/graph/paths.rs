//! Paths from a root to an object, and how a person would write them.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::{Analysis, Edge, EdgeIndex, EdgeKind, EdgeName, Graph, NodeIndex, NodeKind, Origin, Reference, Step};
use crate::text;

/// Bounds the work on an object with very many retainers that it holds itself.
const MAX_RETAINERS_TRIED: usize = 1000;
/// How far above an object with one retainer to look for a fork.
const MAX_FORK_HEIGHT: usize = 16;
/// The longest run of phrases that is folded when it repeats.
const MAX_PERIOD: usize = 6;
const MIN_REPEATS: usize = 3;
/// A longer path loses its middle.
const MAX_PHRASES: usize = 40;
const MAX_NAME_WIDTH: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    /// How the previous hop leads here. The first hop has none.
    pub edge: Option<EdgeIndex>,
    pub node: NodeIndex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Full,
    /// Without the keys of Map entries, which are the process's data.
    WithoutKeys,
}

/// From a child of the root to an object.
#[derive(Clone, Debug)]
pub struct Path {
    pub hops: Vec<Hop>,
    /// Whether it starts at one of V8's or the embedder's roots, rather than at a global object.
    pub is_system: bool,
}

impl Path {
    /// The shortest path to the node at `position` in the tree of distances.
    pub fn to_position(analysis: &Analysis, position: usize) -> Self {
        let distances = analysis.distances();
        let upwards = std::iter::successors(Some(position), |&position| distances.parent(position));
        let mut nodes: Vec<NodeIndex> = upwards.map(|position| distances.nodes()[position]).collect();
        let is_system = nodes.pop_if(|top| *top == NodeIndex::ROOT).is_some();
        nodes.reverse();
        Self { is_system, ..Self::along(analysis.graph(), nodes) }
    }

    /// Through nodes of which each points to the next.
    pub(super) fn along(graph: &Graph, nodes: Vec<NodeIndex>) -> Self {
        let above = std::iter::once(None).chain(nodes.iter().copied().map(Some));
        let hop = |(&node, above): (&NodeIndex, Option<NodeIndex>)| {
            let leads_here = |edge: &Edge| edge.target == node && !edge.tag.is(EdgeKind::Weak);
            Hop { edge: above.and_then(|above| graph.edges(above).find(leads_here)).map(|edge| edge.index), node }
        };
        Self { hops: nodes.iter().zip(above).map(hop).collect(), is_system: false }
    }

    /// `None` for the path to the root itself.
    pub fn target(&self) -> Option<NodeIndex> {
        self.hops.last().map(|hop| hop.node)
    }

    /// Up to `most` paths that reach `target` through different retainers, those from a global object first and the
    /// shortest first. Where it has one retainer, they part at the nearest object above it that has several.
    pub fn several(analysis: &Analysis, target: NodeIndex, most: usize) -> Vec<Self> {
        let Some(position) = analysis.distances().position(target) else { return Vec::new() };
        let shortest = Self::to_position(analysis, position);
        let forks = (1..shortest.hops.len()).rev().take(MAX_FORK_HEIGHT);
        let mut forks = forks.take_while(|&fork| Some(shortest.hops[fork].node) != global(analysis));
        let others = forks.find_map(|fork| Some(shortest.detours(analysis, fork, most)).filter(|all| !all.is_empty()));
        let mut paths: Vec<Self> = std::iter::once(shortest).chain(others.into_iter().flatten()).collect();
        paths.sort_by_key(|path| (path.is_system, path.hops.len()));
        paths.truncate(most);
        paths
    }

    /// Paths that end as this one does from the hop `fork` on, and reach that hop through other retainers.
    fn detours(&self, analysis: &Analysis, fork: usize, most: usize) -> Vec<Self> {
        let (graph, distances) = (analysis.graph(), analysis.distances());
        let tail = &self.hops[fork..];
        let strong = graph.edges_into(|node| node == tail[0].node).into_iter().filter(|e| !e.tag.is(EdgeKind::Weak));
        let mut retainers: Vec<(usize, EdgeIndex)> =
            strong.filter_map(|edge| Some((distances.position(graph.origin(edge.index))?, edge.index))).collect();
        retainers.sort_unstable();

        // An array and its backing store both point at each element, yet are one retainer.
        let holder = |hops: &[Hop]| hops.iter().map(|hop| hop.node).rfind(|&node| graph.kind(node) != NodeKind::Array);
        let mut holders = FxHashSet::from_iter([holder(&self.hops[..fork])]);
        let detour = |(position, edge)| {
            let mut path = Self::to_position(analysis, position);
            let loops = path.hops.iter().any(|hop| tail.iter().any(|later| later.node == hop.node));
            (!loops && holders.insert(holder(&path.hops))).then(|| {
                path.hops.push(Hop { edge: Some(edge).filter(|_| !path.hops.is_empty()), node: tail[0].node });
                path.hops.extend(&tail[1..]);
                path
            })
        };
        retainers.into_iter().take(MAX_RETAINERS_TRIED).filter_map(detour).take(most).collect()
    }

    pub fn edge_name<'a>(&self, analysis: &'a Analysis, hop: usize) -> Option<EdgeName<'a>> {
        let edge = self.hops[hop].edge?;
        Some(analysis.source().edge_name(self.hops[hop - 1].node, edge))
    }

    /// `globalThis.app.sessions → Map entry "k1" → Session.user`
    pub fn describe(&self, analysis: &Analysis, detail: Detail) -> String {
        let mut phrases = fold_repeats(&self.phrases(analysis, detail));
        if phrases.len() > MAX_PHRASES {
            let middle = MAX_PHRASES / 2..phrases.len() - MAX_PHRASES / 2;
            let gap = Phrase::apart(format!("… {} more steps …", text::count(middle.len() as u64)));
            phrases.splice(middle, [gap]);
        }
        join(&phrases)
    }

    fn phrases(&self, analysis: &Analysis, detail: Detail) -> Vec<Phrase> {
        let (graph, source) = (analysis.graph(), analysis.source());
        let label = |node: NodeIndex| match graph.kind(node) {
            NodeKind::Closure => format!("{}()", short(&function_name(analysis, node))),
            NodeKind::Synthetic | NodeKind::Hidden => short(&source.name(node)),
            _ => short(analysis.classes().name_of(node)),
        };
        let global = global(analysis);
        let start = self.hops.iter().position(|hop| Some(hop.node) == global).unwrap_or(0);
        let Some(first) = self.hops.get(start) else { return vec![Phrase::apart("the root".to_owned())] };
        let mut phrases =
            vec![Phrase::apart(if Some(first.node) == global { "globalThis".into() } else { label(first.node) })];
        // Whether the last phrase is an expression for `owner`, which a property can be appended to.
        let (mut owner, mut is_expression) = (first.node, true);
        for (index, hop) in self.hops.iter().enumerate().skip(start + 1) {
            let Some(name) = self.edge_name(analysis, index) else { continue };
            let is_inside = is_plumbing(analysis, hop.node) && index + 1 < self.hops.len();
            let from_root = graph.kind(owner) == NodeKind::Synthetic;
            let step = |step: Step| match is_expression {
                true => Phrase { text: step.to_string(), is_attached: true },
                false => Phrase::apart(format!("{}{step}", label(owner))),
            };
            let (phrase, names_target) = match name {
                _ if from_root && graph.kind(hop.node) == NodeKind::Closure => (Phrase::apart(label(hop.node)), false),
                _ if from_root => (Phrase::apart(label(hop.node)), true),
                EdgeName::Internal(_) | EdgeName::Index(_) if is_inside => continue,
                EdgeName::Property(name) => (step(Step::Property(short(&name))), true),
                EdgeName::Entry(_) if detail == Detail::WithoutKeys => (Phrase::apart(label(owner) + " entry"), false),
                EdgeName::Index(index) => (step(Step::Index(index)), true),
                EdgeName::Variable(name) if graph.kind(owner) == NodeKind::Closure => {
                    (Phrase::apart(format!("{} captures {name}", label(owner))), true)
                }
                EdgeName::Variable(name) => (Phrase::apart(format!("variable {name}")), true),
                EdgeName::Key if label(owner).ends_with("Set") => (Phrase::apart(label(owner) + " member"), false),
                other => (Phrase::apart(format!("{} {other}", label(owner))), false),
            };
            phrases.push(phrase);
            (owner, is_expression) = (hop.node, names_target);
        }
        phrases
    }
}

fn global(analysis: &Analysis) -> Option<NodeIndex> {
    analysis.source().find(&Reference { origin: Origin::Global, steps: Vec::new() }).ok()
}

fn short(name: &str) -> String {
    text::clipped(name, MAX_NAME_WIDTH).into_owned()
}

pub fn function_name(analysis: &Analysis, closure: NodeIndex) -> String {
    let name = analysis.source().name(closure);
    if name.is_empty() { "(anonymous)".to_owned() } else { name.into_owned() }
}

pub(super) fn is_context(class_name: &str) -> bool {
    class_name.starts_with("system / Context")
}

/// Backing stores and contexts, which a program does not see between an object and what it holds.
pub(super) fn is_plumbing(analysis: &Analysis, node: NodeIndex) -> bool {
    match analysis.graph().kind(node) {
        NodeKind::Array | NodeKind::Hidden => true,
        NodeKind::Object => is_context(analysis.classes().name_of(node)),
        _ => false,
    }
}

#[derive(Clone, PartialEq)]
struct Phrase {
    text: String,
    /// Written straight after the one before, as `.name` is.
    is_attached: bool,
}

impl Phrase {
    fn apart(text: String) -> Self {
        Self { text, is_attached: false }
    }
}

fn join(phrases: &[Phrase]) -> String {
    phrases.iter().enumerate().fold(String::new(), |mut line, (index, phrase)| {
        let _ = write!(line, "{}{}", if phrase.is_attached || index == 0 { "" } else { " → " }, phrase.text);
        line
    })
}

/// `.next.next.next` as `(.next ×3)`.
fn fold_repeats(mut phrases: &[Phrase]) -> Vec<Phrase> {
    let mut folded = Vec::new();
    while let Some(first) = phrases.first() {
        let repeats =
            |period: usize| phrases.chunks(period).take_while(|&run| Some(run) == phrases.get(..period)).count();
        let (period, count) =
            (1..=MAX_PERIOD).map(|period| (period, repeats(period))).find(|&(_, n)| n >= MIN_REPEATS).unwrap_or((1, 1));
        folded.push(match count {
            1 => first.clone(),
            _ => Phrase { text: format!("({} ×{})", join(&phrases[..period]), text::count(count as u64)), ..*first },
        });
        phrases = &phrases[period * count..];
    }
    folded
}
