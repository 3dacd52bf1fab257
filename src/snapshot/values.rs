//! As much of a value as a snapshot tells: the start of a string, and the objects that an object points to.

use std::borrow::Cow;
use std::fmt::Write;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Snapshot;
use crate::graph::{EdgeKind, EdgeName, NodeIndex, NodeKind, Source, column, write_quoted};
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
const PREFETCHED_EDGES: usize = 6;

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
        let (mut text, mut pending) = (String::with_capacity(2 * PREVIEW_WIDTH), SmallVec::<_, 8>::from([node]));
        for _ in 0..max_pieces {
            let Some(piece) = pending.pop() else { return (text.into(), true) };
            if self.graph.kind(piece) == NodeKind::ConsString {
                pending.extend(self.field(piece, "second"));
                pending.extend(self.field(piece, "first"));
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

    fn write_literal(&self, out: &mut String, node: NodeIndex, width: usize) {
        if self.graph.kind(node) != NodeKind::SlicedString {
            let (text, is_whole) = self.text_within(node, MAX_PIECES_PREVIEWED);
            return write_quoted(out, &text::clipped(&if is_whole { text } else { text + "…" }, width));
        }
        match self.field(node, "parent").filter(|&parent| self.graph.kind(parent) == NodeKind::String) {
            Some(parent) => {
                *out += "a slice of ";
                self.write_literal(out, parent, width);
            }
            None => *out += &self.name(node),
        }
    }

    /// A value as it stands inside another's preview.
    pub(super) fn brief(&self, node: NodeIndex) -> String {
        let mut brief = String::new();
        self.write_brief(&mut brief, node);
        brief
    }

    fn write_brief(&self, out: &mut String, node: NodeIndex) {
        let kind = self.graph.kind(node);
        if kind.is_string() {
            return self.write_literal(out, node, BRIEF_WIDTH);
        }
        let name = self.name(node);
        let spelled = match kind {
            NodeKind::Closure if name.is_empty() => return *out += "function",
            NodeKind::Closure => return out.extend(["function ", &name]),
            NodeKind::RegExp => return out.extend(["/", &name, "/"]),
            // Numbers have their value only in snapshots taken with `exposeNumericValues`.
            NodeKind::Number => self.field(node, "value"),
            NodeKind::Hidden if name == "system / Oddball" => {
                self.graph.edges(node).find(|edge| edge.tag.is(EdgeKind::Hidden)).map(|edge| edge.target)
            }
            _ if name.is_empty() => return out.extend(["(", kind.name(), ")"]),
            _ => None,
        };
        *out += &text::clipped(&spelled.map_or(name, |text| self.name(text)), PREVIEW_WIDTH);
    }

    /// `out` is empty.
    pub(super) fn describe(&self, out: &mut String, node: NodeIndex) {
        let kind = self.graph.kind(node);
        if kind.is_string() {
            self.write_literal(out, node, PREVIEW_WIDTH)
        } else {
            self.write_brief(out, node)
        }
        match kind {
            NodeKind::Closure if let Some(location) = self.location(node) => {
                write!(out, " at {location}").unwrap_or_default()
            }
            NodeKind::Object => self.write_members(out, node),
            _ => {}
        }
    }

    /// From a node to the text of a member is a chain of five reads. Each is started for all nodes before the next.
    pub(super) fn prefetch_previews(&self, nodes: &[NodeIndex]) {
        let graph = &self.graph;
        nodes.iter().for_each(|node| column::prefetch(&graph.names, node.get()));
        for &node in nodes {
            graph.prefetch_edges(node);
            column::prefetch(&self.edge_names, graph.edge_range(node).start);
        }
        let mut named = Vec::with_capacity(nodes.len() * (1 + PREFETCHED_EDGES));
        named.extend_from_slice(nodes);
        for &node in nodes {
            // The last edge leads to the hidden class.
            let edges = graph.edge_range(node);
            let members =
                graph.targets[edges.clone()].iter().copied().take(edges.len().saturating_sub(1).min(PREFETCHED_EDGES));
            named.extend(members.inspect(|member| {
                column::prefetch(&graph.node_tags, member.get());
                column::prefetch(&graph.names, member.get());
            }));
        }
        named.retain(|&node| graph.tag(node).is(NodeKind::String));
        self.strings.prefetch(named.iter().map(|node| graph.names[node.get()].0));
    }

    /// `out` holds the object's name.
    fn write_members(&self, out: &mut String, node: NodeIndex) {
        let is_small = self.graph.edges(node).len() <= MAX_PREVIEW_EDGES;
        let table = is_small.then(|| self.field(node, "table")).flatten();
        let (name_length, is_set) = (out.len(), out.ends_with("Set"));
        let edges = |from| self.graph.edges(from).take(MAX_PREVIEW_EDGES).map(move |edge| (from, edge));
        // The object's own internal edges are many, and none is a member.
        let own = edges(node).filter(|(_, edge)| !edge.tag.is(EdgeKind::Internal) || edge.tag.is_weak_map_half());
        for (from, edge) in own.chain(table.into_iter().flat_map(edges)) {
            let name = self.name_edge(from, edge);
            let label = match &name {
                EdgeName::Property(name) if name == "__proto__" => continue,
                EdgeName::Property(name) | EdgeName::Variable(name) => [name, ": "],
                EdgeName::Index(_) if edge.tag.is(EdgeKind::Element) => ["", ""],
                EdgeName::Entry(key) => [if key.is_empty() { "?" } else { key }, " => "],
                EdgeName::Key if is_set => ["", ""],
                _ => continue,
            };
            let (start, is_first) = (out.len(), out.len() == name_length);
            *out += if is_first { " {" } else { ", " };
            out.extend(label);
            self.write_brief(out, edge.target);
            if !is_first && out.len() - name_length - " {, ".len() > PREVIEW_WIDTH {
                out.truncate(start);
                *out += ", …";
                break;
            }
        }
        let (opening, closing) = match &out[..name_length] {
            // Numbers have no edges, so an object without any need not be empty.
            _ if out.len() == name_length => return,
            "Array" => (Some("["), ']'),
            "Object" => (Some("{"), '}'),
            _ => (None, '}'),
        };
        if let Some(opening) = opening {
            out.replace_range(..name_length + " {".len(), opening);
        }
        out.push(closing);
    }
}
