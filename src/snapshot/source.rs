//! A snapshot's answers to what the analyses ask.

use std::borrow::Cow;
use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::Snapshot;
use super::names::{Extra, Name};
use crate::error::Result;
use crate::graph::{
    ClassName, Edge, EdgeIndex, EdgeKind, EdgeName, Location, NameId, NodeIndex, Origin, Reference, Source, TextTest,
};

impl Snapshot {
    fn properties(&self, node: NodeIndex) -> impl Iterator<Item = Edge> + '_ {
        self.graph.edges(node).filter(|edge| edge.tag.is(EdgeKind::Property))
    }

    fn value_text(&self, value: NodeIndex) -> Cow<'_, str> {
        if self.graph.kind(value).is_string() { self.text(value).0 } else { self.preview(value).into() }
    }

    #[inline(always)]
    fn spell(&self, name: Name) -> Cow<'_, str> {
        match name.extra {
            Extra::Detached => format!("Detached {}", self.strings.get(name.string)).into(),
            _ => self.strings.get(name.string),
        }
    }

    /// Empty if it has none.
    fn script_name(&self, script_id: u32) -> &str {
        let read = |closure| {
            let shared = self.field(closure, "shared")?;
            let script = self.field(shared, "script").or_else(|| self.field(shared, "script_or_debug_info"))?;
            let name = crate::text::script_name(self.text(self.field(script, "name")?).0);
            (name != "undefined" && name != "system / Oddball").then(|| name.into_owned())
        };
        let script = self.names.scripts.get(&script_id);
        script.map_or("", |script| script.name.get_or_init(|| read(script.closure).unwrap_or_default()))
    }

    fn locate(&self, name: Name) -> Option<Location> {
        let Extra::Place(place) = name.extra else { return None };
        Some(Location {
            script: self.script_name(place.script_id).to_owned(),
            script_id: place.script_id,
            line: place.line.wrapping_add(1),
            column: place.column.wrapping_add(1),
        })
    }
}

impl Source for Snapshot {
    fn class_name(&self, name: NameId) -> ClassName {
        let name = self.names.get(name);
        let text = match name.extra {
            Extra::Type(number) => {
                format!("({})", self.header.node_types.get(number as usize).map_or("unknown type", |known| &known.1))
            }
            _ => self.spell(name).into_owned(),
        };
        ClassName { name: text, location: self.locate(name) }
    }

    fn shape(&self, node: NodeIndex) -> u64 {
        // The hasher's steps are linear, so each one's result is mixed before the next.
        self.properties(node).fold(0, |shape, edge| {
            let mut hasher = FxHasher::default();
            hasher.write_u64(shape ^ (u64::from(self.edge_names[edge.index.get()]) + 1));
            hasher.finish()
        })
    }

    fn property_names(&self, node: NodeIndex) -> Vec<Cow<'_, str>> {
        self.properties(node).filter_map(|edge| self.label(edge)).collect()
    }

    fn name(&self, node: NodeIndex) -> Cow<'_, str> {
        self.spell(self.names.get(self.graph.names[node.get()]))
    }

    fn origin(&self, node: NodeIndex) -> Origin {
        Origin::Id(self.id(node))
    }

    fn find(&self, reference: &Reference) -> Result<NodeIndex> {
        self.look_up(reference)
    }

    fn prefetch(&self, nodes: &[NodeIndex]) {
        nodes.iter().for_each(|node| self.ids.prefetch(node.get()));
        self.prefetch_previews(nodes);
    }

    fn write_preview(&self, node: NodeIndex, out: &mut String) {
        self.describe(out, node);
    }

    fn location(&self, node: NodeIndex) -> Option<Location> {
        self.locate(self.names.get(self.graph.names[node.get()]))
    }

    fn function_identity(&self, closure: NodeIndex) -> u64 {
        self.graph.names[closure.get()].0.into()
    }

    fn edge_name(&self, from: NodeIndex, edge: EdgeIndex) -> EdgeName<'_> {
        self.name_edge(from, self.graph.edge(edge))
    }

    fn edge_names<'s>(&'s self, from: NodeIndex, each: &mut dyn FnMut(EdgeName<'s>)) {
        self.graph.edges(from).for_each(|edge| each(self.name_edge(from, edge)));
    }

    fn weak_map_entry(&self, half: EdgeIndex) -> Option<u64> {
        self.strings.weak_map_entry(self.edge_names[half.get()]).map(|entry| entry.identity)
    }

    fn string_identity(&self, node: NodeIndex) -> Option<u64> {
        self.identity(node)
    }

    fn string_text(&self, node: NodeIndex) -> Cow<'_, str> {
        self.text(node).0
    }

    fn is_string_cut(&self, node: NodeIndex) -> bool {
        !self.text(node).1
    }

    fn property_text(&self, node: NodeIndex, property: &str) -> Option<Cow<'_, str>> {
        let value = self.properties(node).find(|&edge| self.is_labelled(edge, property))?.target;
        Some(self.value_text(value))
    }

    fn any_property(&self, node: NodeIndex, chosen: TextTest, passes: TextTest) -> bool {
        let mut candidates = self.properties(node).filter(|&edge| self.label(edge).is_some_and(|name| chosen(&name)));
        candidates.any(|edge| passes(&self.value_text(edge.target)))
    }

    fn stable_id(&self, node: NodeIndex) -> Option<u64> {
        Some(self.id(node))
    }
}
