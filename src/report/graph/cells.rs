//! How an object appears in a row or a list of facts, the same in every view.

use std::borrow::Cow;
use std::cell::Cell;

use compact_str::ToCompactString;

use super::{DEFAULT_DEPTH, GraphReports, GraphView};
use crate::graph::{Analysis, Detail, Distance, EdgeName, Location, NodeIndex, NodeKind, Path};
use crate::report::{CellReader, Facts, REDACTED, TableBuilder, Value, View};

pub fn reference(analysis: &Analysis, node: NodeIndex) -> Value {
    Value::reference(analysis.source().reference(node))
}

pub fn lend_reference(analysis: &Analysis, node: NodeIndex, reader: &mut dyn CellReader) {
    reader.reference(analysis.source().origin(node));
}

/// Roots go by their own names, which say more than `(synthetic)`.
#[inline]
pub fn class(analysis: &Analysis, node: NodeIndex) -> Cow<'_, str> {
    let name = analysis.graph().tag(node).is(NodeKind::Synthetic).then(|| analysis.source().name(node));
    name.filter(|name| !name.is_empty()).unwrap_or_else(|| analysis.classes().name_of(node).into())
}

pub fn lend_class(analysis: &Analysis, node: NodeIndex, reader: &mut dyn CellReader) {
    reader.text(&class(analysis, node), None);
}

pub fn preview(analysis: &Analysis, node: NodeIndex) -> Value {
    Value::given_by(|reader| lend_preview(analysis, node, reader))
}

pub fn lend_preview(analysis: &Analysis, node: NodeIndex, reader: &mut dyn CellReader) {
    with_buffer(|text| {
        analysis.source().write_preview(node, text);
        reader.text(text, Some(REDACTED));
    });
}

#[inline]
pub fn distance(distance: Distance) -> Value {
    match distance.is_system() || distance == Distance::UNREACHABLE {
        true => Value::Worded(distance.0, distance.to_compact_string()),
        false => Value::Number(distance.0),
    }
}

pub fn edge(name: EdgeName) -> Value {
    Value::given_by(|reader| lend_edge(&name, reader))
}

pub fn lend_edge(name: &EdgeName, reader: &mut dyn CellReader) {
    let redacted = match name {
        EdgeName::Property(name) => return reader.text(name, None),
        EdgeName::Entry(_) => Some("entry"),
        _ => None,
    };
    with_buffer(|text| {
        name.write(text);
        reader.text(text, redacted);
    });
}

/// Gives `fill` an empty text that has room.
fn with_buffer(fill: impl FnOnce(&mut String)) {
    thread_local!(static BUFFER: Cell<String> = const { Cell::new(String::new()) });
    let mut text = BUFFER.take();
    text.clear();
    fill(&mut text);
    BUFFER.set(text);
}

pub fn path(analysis: &Analysis, path: &Path) -> Value {
    Value::partly_private(path.describe(analysis, Detail::Full), path.describe(analysis, Detail::WithoutKeys))
}

pub fn location(location: Option<&Location>) -> Value {
    location.map(Location::to_string).into()
}

impl GraphReports {
    /// Wraps a cell so that it can outlive this call.
    pub(super) fn cell<T, V, F: Fn(&Analysis, &T) -> V>(&self, cell: F) -> impl Fn(&T) -> V + use<T, V, F> {
        let analysis = self.analysis.clone();
        move |row| cell(&analysis, row)
    }

    /// The same for a cell that lends its text.
    pub(super) fn lent<T, F>(&self, cell: F) -> impl Fn(&T, &mut dyn CellReader) + use<T, F>
    where
        F: Fn(&Analysis, &T, &mut dyn CellReader),
    {
        let analysis = self.analysis.clone();
        move |row, reader| cell(&analysis, row, reader)
    }

    pub(super) fn prefetcher(&self) -> impl Fn(&[NodeIndex]) + use<> {
        let analysis = self.analysis.clone();
        move |nodes| analysis.prefetch(nodes)
    }

    /// The columns of a list of objects, each of which leads to its own view.
    pub(super) fn object_columns<T: Send + Sync + 'static>(
        &self,
        table: TableBuilder<T>,
        node: impl Fn(&T) -> NodeIndex + Copy + Send + Sync + 'static,
        retained: impl Fn(&Analysis, &T) -> u64 + Send + Sync + 'static,
    ) -> TableBuilder<T> {
        table
            .lent_column("ref", "REF", self.lent(move |heap, row, reader| lend_reference(heap, node(row), reader)))
            .lent_column("class", "Class", self.lent(move |heap, row, reader| lend_class(heap, node(row), reader)))
            .column("self_size", "Self", self.cell(move |heap, row| Value::Bytes(heap.own_size(node(row)))))
            .column("retained_size", "Retained", self.cell(move |heap, row| Value::Bytes(retained(heap, row))))
            .column("distance", "Distance", self.cell(move |heap, row| distance(heap.distances().of(node(row)))))
            .lent_column(
                "preview",
                "Preview",
                self.lent(move |heap, row, reader| lend_preview(heap, node(row), reader)),
            )
            .prefetch(move |row, nodes| nodes.push(node(row)), self.prefetcher())
            .link(self.cell(move |heap, row| View::inspect(heap.source().reference(node(row)))))
    }

    /// Which object a report is about.
    pub(super) fn identity(&self, node: NodeIndex) -> Facts {
        let heap = self.analysis();
        Facts::new("")
            .fact("ref", "REF", reference(heap, node))
            .leading_to(View::inspect(heap.source().reference(node)))
            .fact("class", "Class", &*class(heap, node))
            .fact("preview", "Preview", preview(heap, node))
    }

    /// Adds an object's place in the heap, with links to what holds it and what it holds.
    pub fn standing(&self, facts: Facts, node: NodeIndex) -> Facts {
        self.analysis.prepare_lookups();
        let heap = self.analysis();
        let own = || heap.source().reference(node).into_string();
        let shortest = heap.routes().position(node).map(|position| Path::to_position(heap, position));
        let retainers = heap.graph().edges_into(|target| target == node).len();
        let dominator = heap.retention().dominator(node);
        facts
            .fact("self_size", "Self size", Value::Bytes(heap.own_size(node)))
            .fact("retained_size", "Retained size", Value::Bytes(heap.retention().retained(node)))
            .leading_to(View::from(GraphView::Dominators { reference: Some(own()), depth: DEFAULT_DEPTH }))
            .fact("distance", "Distance", distance(heap.distances().of(node)))
            .fact("path", "Path", shortest.map(|shortest| path(heap, &shortest)))
            .leading_to(super::paths::view(heap, node))
            .fact("retainers", "Retainers", Value::Count(retainers as u64))
            .leading_to(View::from(GraphView::Retainers { reference: own() }))
            .for_scripts("dominator", dominator.map(|node| reference(heap, node)))
            .for_people(
                "Dominator",
                dominator.map(|node| format!("{} {}", heap.source().reference(node), class(heap, node))),
            )
            .leading_to(dominator.map(|node| View::inspect(heap.source().reference(node))))
    }
}
