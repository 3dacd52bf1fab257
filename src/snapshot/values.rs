//! As much of a value as a snapshot tells: the start of a string, and the objects that an object points to.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Snapshot;
use crate::graph::{EdgeKind, EdgeName, NodeIndex, NodeKind, Source, quoted};
use crate::text;

/// V8 writes this many characters of a string, unless told otherwise.
const STRING_LIMIT: usize = 1024;
/// The pieces of a concatenation that are visited. Each link of a long chain is a string too, so what is done for
/// every string must not go far.
const MAX_PIECES_SHOWN: usize = 1_000_000;
const MAX_PIECES_PREVIEWED: usize = 64;
const MAX_PIECES_COMPARED: usize = 24;
const PREVIEW_WIDTH: usize = 100;
const BRIEF_WIDTH: usize = 64;
/// The edges that a preview looks at.
const MAX_PREVIEW_EDGES: usize = 64;

impl Snapshot {
    /// The start of a string, and whether that is all of it.
    fn text_within(&self, node: NodeIndex, max_pieces: usize) -> (Cow<'_, str>, bool) {
        let flat = |node| {
            let text = self.name(node);
            let is_whole = self.graph.kind(node) == NodeKind::String && !self.is_cut(node, &text);
            (text, is_whole)
        };
        if self.graph.kind(node) != NodeKind::ConsString {
            return flat(node);
        }
        let (mut text, mut pending) = (String::new(), vec![node]);
        for _ in 0..max_pieces {
            let Some(piece) = pending.pop() else { return (text.into(), true) };
            if self.graph.kind(piece) == NodeKind::ConsString {
                pending.extend(["second", "first"].into_iter().filter_map(|half| self.field(piece, half)));
                continue;
            }
            let (part, is_whole) = flat(piece);
            text += &part;
            if !is_whole || text.len() > STRING_LIMIT {
                break;
            }
        }
        (text.into(), false)
    }

    /// The limit is on bytes of UTF-8 in some versions, and on characters in others.
    fn is_cut(&self, node: NodeIndex, text: &str) -> bool {
        const LONGEST_CHARACTER: usize = 4;
        let is_at_limit = match text.len() {
            length @ ..=STRING_LIMIT => length + LONGEST_CHARACTER > STRING_LIMIT,
            _ => text.encode_utf16().count() == STRING_LIMIT,
        };
        is_at_limit || self.graph.edges(node).len() > 1 && self.field(node, "truncated").is_some()
    }

    pub(super) fn text(&self, node: NodeIndex) -> (Cow<'_, str>, bool) {
        self.text_within(node, MAX_PIECES_SHOWN)
    }

    pub(super) fn identity(&self, node: NodeIndex) -> Option<u64> {
        let kind = self.graph.kind(node);
        let is_flattened = || self.field(node, "second").is_some_and(|second| self.name(second).is_empty());
        let is_copy = match kind {
            NodeKind::String => self.strings.has(self.graph.names[node.get()].0),
            _ => kind == NodeKind::ConsString && !is_flattened(),
        };
        let (text, is_whole) = is_copy.then(|| self.text_within(node, MAX_PIECES_COMPARED))?;
        if is_whole {
            return Some(FxBuildHasher.hash_one(text));
        }
        // The rest of a long string is not in the file. Its size is, and in new files a hash of it.
        let hash = self.field(node, "hash").map(|hash| self.brief(hash));
        (kind == NodeKind::String).then(|| FxBuildHasher.hash_one((text, self.graph.sizes.get(node.get()), hash)))
    }

    fn literal(&self, node: NodeIndex, width: usize) -> String {
        if self.graph.kind(node) == NodeKind::SlicedString {
            let parent = self.field(node, "parent").filter(|&parent| self.graph.kind(parent) == NodeKind::String);
            return parent.map_or_else(
                || self.name(node).into(),
                |parent| format!("a slice of {}", self.literal(parent, width)),
            );
        }
        let (text, is_whole) = self.text_within(node, MAX_PIECES_PREVIEWED);
        quoted(&text::clipped(&if is_whole { text } else { text + "…" }, width))
    }

    /// A value as it stands inside another's preview.
    pub(super) fn brief(&self, node: NodeIndex) -> String {
        let name = self.name(node);
        let spelled = match self.graph.kind(node) {
            kind if kind.is_string() => return self.literal(node, BRIEF_WIDTH),
            NodeKind::Closure if name.is_empty() => return "function".to_owned(),
            NodeKind::Closure => return format!("function {name}"),
            NodeKind::RegExp => return format!("/{name}/"),
            // Numbers have their value only in snapshots taken with `exposeNumericValues`.
            NodeKind::Number => self.field(node, "value"),
            NodeKind::Hidden if name == "system / Oddball" => {
                self.graph.edges(node).find(|edge| edge.tag.is(EdgeKind::Hidden)).map(|edge| edge.target)
            }
            kind if name.is_empty() => return ["(", kind.name(), ")"].concat(),
            _ => None,
        };
        text::clipped(&spelled.map_or(name, |text| self.name(text)), PREVIEW_WIDTH).into_owned()
    }

    pub(super) fn describe(&self, node: NodeIndex) -> String {
        match self.graph.kind(node) {
            kind if kind.is_string() => self.literal(node, PREVIEW_WIDTH),
            NodeKind::Closure => match self.location(node) {
                Some(location) => format!("{} at {location}", self.brief(node)),
                None => self.brief(node),
            },
            NodeKind::Object => self.describe_object(node),
            _ => self.brief(node),
        }
    }

    fn describe_object(&self, node: NodeIndex) -> String {
        let is_small = self.graph.edges(node).len() <= MAX_PREVIEW_EDGES;
        let table = is_small.then(|| self.field(node, "table")).flatten();
        let name = self.brief(node);
        let edges = |from| self.graph.edges(from).take(MAX_PREVIEW_EDGES).map(move |edge| (from, edge));
        let items = edges(node).chain(table.into_iter().flat_map(edges)).filter_map(|(from, edge)| {
            let value = || self.brief(edge.target);
            match self.name_edge(from, edge) {
                EdgeName::Property(name) if name == "__proto__" => None,
                EdgeName::Property(name) | EdgeName::Variable(name) => Some([&name, ": ", &value()].concat()),
                EdgeName::Index(_) if edge.tag.is(EdgeKind::Element) => Some(value()),
                EdgeName::Entry(key) => Some(format!("{} => {}", if key.is_empty() { "?" } else { &key }, value())),
                EdgeName::Key if name.ends_with("Set") => Some(value()),
                _ => None,
            }
        });
        let mut inside = String::with_capacity(2 * PREVIEW_WIDTH);
        for item in items {
            let separator = if inside.is_empty() { "" } else { ", " };
            if inside.len() + item.len() > PREVIEW_WIDTH && !inside.is_empty() {
                inside += ", …";
                break;
            }
            inside.extend([separator, &item]);
        }
        match name.as_str() {
            // Numbers have no edges, so an object without any need not be empty.
            _ if inside.is_empty() => name,
            "Array" => ["[", &inside, "]"].concat(),
            "Object" => ["{", &inside, "}"].concat(),
            _ => [&name, " {", &inside, "}"].concat(),
        }
    }
}
