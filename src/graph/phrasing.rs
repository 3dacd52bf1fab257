//! A path as a person would write it: `globalThis.app.sessions → Map entry "k1" → Session.user`.

use super::{Analysis, EdgeKind, EdgeName, NodeIndex, NodeKind, Path, Step};
use crate::text;

/// The longest run of phrases that is folded when it repeats.
const MAX_PERIOD: usize = 6;
const MIN_REPEATS: usize = 3;
/// A longer path loses its middle.
const MAX_PHRASES: usize = 40;
const MAX_NAME_WIDTH: usize = 60;
/// What a sentence has room for.
const END_LENGTH: usize = 72;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Full,
    /// Without the keys of Map entries, which are the process's data.
    WithoutKeys,
}

#[derive(Clone, PartialEq)]
struct Phrase {
    text: String,
    /// Written straight after the one before, as `.name` is.
    is_attached: bool,
}

impl Phrase {
    fn apart(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_attached: false }
    }
}

impl Path {
    pub fn describe(&self, analysis: &Analysis, detail: Detail) -> String {
        let mut phrases = fold_repeats(&self.phrases(analysis, detail));
        if phrases.len() > MAX_PHRASES {
            let middle = MAX_PHRASES / 2..phrases.len() - MAX_PHRASES / 2;
            let gap = Phrase::apart(format!("… {} more steps …", text::count(middle.len() as u64)));
            phrases.splice(middle, [gap]);
        }
        join(&phrases)
    }

    /// As much of the end as fits in a sentence.
    pub fn describe_end(&self, analysis: &Analysis, detail: Detail) -> String {
        let phrases = fold_repeats(&self.phrases(analysis, detail));
        let starts = (0..phrases.len()).rev().filter(|&start| !phrases[start].is_attached).enumerate();
        let fitting = starts.take_while(|&(taken, start)| taken == 0 || join(&phrases[start..]).len() <= END_LENGTH);
        match fitting.last() {
            Some((_, start @ 1..)) => format!("… → {}", join(&phrases[start..])),
            _ => join(&phrases),
        }
    }

    fn phrases(&self, analysis: &Analysis, detail: Detail) -> Vec<Phrase> {
        let graph = analysis.graph();
        let label = |node| label(analysis, node);
        let global = analysis.global();
        let start = self.hops.iter().position(|hop| Some(hop.node) == global).unwrap_or(0);
        let Some(first) = self.hops.get(start) else { return vec![Phrase::apart("the root")] };
        let origin = match graph.kind(first.node) {
            _ if Some(first.node) == global => "globalThis".to_owned(),
            // Its bare name would read as a REF, and lead to the main context.
            NodeKind::Object => format!("({} of another context)", label(first.node)),
            _ => label(first.node),
        };
        let mut phrases = vec![Phrase::apart(origin)];
        // The last object that the program can see, and whether the last phrase is an expression for it.
        let (mut owner, mut is_expression) = (first.node, true);
        for (index, hop) in self.hops.iter().enumerate().skip(start + 1) {
            let (Some(edge), Some(name)) = (hop.edge, self.edge_name(analysis, index)) else { continue };
            let from = self.hops[index - 1].node;
            let is_on_the_way = is_plumbing(analysis, hop.node) && index + 1 < self.hops.len();
            // The field through which the owner holds the array that this edge leaves: only `elements` has `[3]`.
            let store = match self.edge_name(analysis, index - 1) {
                Some(EdgeName::Internal(field)) if graph.kind(from) == NodeKind::Array => Some(field),
                _ => None,
            };
            let is_from_store = from == owner || store.as_deref() == Some("elements");
            let step = |step: Step| match is_expression {
                true => Phrase { text: step.to_string(), is_attached: true },
                false => Phrase::apart(format!("{}{step}", label(owner))),
            };
            let (phrase, names_target) = match name {
                _ if graph.kind(owner) == NodeKind::Synthetic => (Phrase::apart(label(hop.node)), true),
                EdgeName::Internal(_) | EdgeName::Index(_) if is_on_the_way => continue,
                EdgeName::Property(name) => (step(Step::Property(short(&name))), true),
                EdgeName::Variable(name) if graph.kind(owner) == NodeKind::Closure => {
                    (Phrase::apart(format!("{} captures {name}", label(owner))), true)
                }
                EdgeName::Variable(name) => (Phrase::apart(format!("variable {name}")), true),
                EdgeName::Index(index) if is_from_store && !graph.edge(edge).tag.is(EdgeKind::Hidden) => {
                    (step(Step::Index(index)), true)
                }
                EdgeName::Index(_) if let Some(field) = store.filter(|field| field.parse::<u64>().is_err()) => {
                    (Phrase::apart(format!("{} ({field})", label(owner))), false)
                }
                EdgeName::Internal(name) if name.parse::<u64>().is_err() => {
                    (Phrase::apart(format!("{} ({name})", label(from))), false)
                }
                EdgeName::Index(_) | EdgeName::Internal(_) => (Phrase::apart(format!("inside {}", label(from))), false),
                EdgeName::Key if label(owner).ends_with("Set") => (Phrase::apart(label(owner) + " member"), false),
                EdgeName::Entry(_) if detail == Detail::WithoutKeys => (Phrase::apart(label(owner) + " entry"), false),
                EdgeName::Entry(_) | EdgeName::Key => (Phrase::apart(format!("{} {name}", label(owner))), false),
            };
            phrases.push(phrase);
            (owner, is_expression) = (hop.node, names_target);
        }
        phrases
    }
}

fn label(analysis: &Analysis, node: NodeIndex) -> String {
    let name = match analysis.graph().kind(node) {
        NodeKind::Closure | NodeKind::Synthetic | NodeKind::Hidden => analysis.source().name(node),
        _ => analysis.classes().name_of(node).into(),
    };
    match (analysis.graph().kind(node), name.trim_start_matches("system / ")) {
        (NodeKind::Closure, "") => "a closure".to_owned(),
        (NodeKind::Closure, name) => format!("{}()", short(name)),
        (_, "") => analysis.classes().name_of(node).to_owned(),
        (_, name) => short(name),
    }
}

fn short(name: &str) -> String {
    text::clipped(name, MAX_NAME_WIDTH).into_owned()
}

pub(super) fn is_plumbing(analysis: &Analysis, node: NodeIndex) -> bool {
    analysis.classes().is_plumbing(analysis.classes().of(node))
}

fn join(phrases: &[Phrase]) -> String {
    let separator = |index: usize| if phrases[index].is_attached || index == 0 { "" } else { " → " };
    phrases.iter().enumerate().flat_map(|(index, phrase)| [separator(index), &phrase.text]).collect()
}

/// `.next.next.next` as `(.next ×3)`.
fn fold_repeats(mut phrases: &[Phrase]) -> Vec<Phrase> {
    let mut folded = Vec::new();
    while let Some(first) = phrases.first() {
        let repeats = |period| phrases.chunks(period).take_while(|&run| Some(run) == phrases.get(..period)).count();
        let mut runs = (1..=MAX_PERIOD).map(|period| (period, repeats(period)));
        let (period, count) = runs.find(|&(_, count)| count >= MIN_REPEATS).unwrap_or((1, 1));
        folded.push(match count {
            1 => first.clone(),
            _ => Phrase { text: format!("({} ×{})", join(&phrases[..period]), text::count(count as u64)), ..*first },
        });
        phrases = &phrases[period * count..];
    }
    folded
}
