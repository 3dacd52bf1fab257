//! How an object appears in a row or a list of facts, the same in every view.

use std::borrow::Cow;

use compact_str::ToCompactString;

use super::{DEFAULT_DEPTH, GraphReports, GraphView};
use crate::graph::{Analysis, Detail, Distance, EdgeName, Location, NodeIndex, NodeKind, Path};
use crate::report::{Cell, Facts, REDACTED, TableBuilder, Value, View};

pub fn reference(analysis: &Analysis, node: NodeIndex) -> Value {
    Value::reference(analysis.source().reference(node))
}

#[inline]
pub fn fill_reference(analysis: &Analysis, node: NodeIndex, cell: &mut Cell) {
    cell.set_reference(analysis.source().origin(node));
}

/// Roots go by their own names, which say more than `(synthetic)`.
#[inline]
pub fn class(analysis: &Analysis, node: NodeIndex) -> Cow<'_, str> {
    let name = analysis.graph().tag(node).is(NodeKind::Synthetic).then(|| analysis.source().name(node));
    name.filter(|name| !name.is_empty()).unwrap_or_else(|| analysis.classes().name_of(node).into())
}

#[inline]
pub fn fill_class(analysis: &Analysis, node: NodeIndex, cell: &mut Cell) {
    if analysis.graph().tag(node).is(NodeKind::Synthetic) {
        return *cell.new_text(None) += &class(analysis, node);
    }
    let class = analysis.classes().of(node);
    cell.set_name(class.get(), &analysis.classes().name(class).name);
}

pub fn preview(analysis: &Analysis, node: NodeIndex) -> Value {
    Value::given_by(|cell| fill_preview(analysis, node, cell))
}

#[inline]
pub fn fill_preview(analysis: &Analysis, node: NodeIndex, cell: &mut Cell) {
    analysis.source().write_preview(node, cell.new_text(Some(REDACTED)));
}

#[inline]
pub fn distance(distance: Distance) -> Value {
    match distance.is_system() || distance == Distance::UNREACHABLE {
        true => Value::Worded(distance.0, distance.to_compact_string()),
        false => Value::Number(distance.0),
    }
}

pub fn edge(name: EdgeName) -> Value {
    Value::given_by(|cell| fill_edge(&name, cell))
}

#[inline]
pub fn fill_edge(name: &EdgeName, cell: &mut Cell) {
    name.write(cell.new_text(matches!(name, EdgeName::Entry(_)).then_some("entry")));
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

    /// The same for a cell that is filled in place.
    pub(super) fn filler<T, F>(&self, fill: F) -> impl Fn(&T, &mut Cell) + use<T, F>
    where
        F: Fn(&Analysis, &T, &mut Cell),
    {
        let analysis = self.analysis.clone();
        move |row, cell| fill(&analysis, row, cell)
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
            .filled_column("ref", "REF", self.filler(move |heap, row, cell| fill_reference(heap, node(row), cell)))
            .filled_column("class", "Class", self.filler(move |heap, row, cell| fill_class(heap, node(row), cell)))
            .column("self_size", "Self", self.cell(move |heap, row| Value::Bytes(heap.own_size(node(row)))))
            .column("retained_size", "Retained", self.cell(move |heap, row| Value::Bytes(retained(heap, row))))
            .column("distance", "Distance", self.cell(move |heap, row| distance(heap.distances().of(node(row)))))
            .filled_column(
                "preview",
                "Preview",
                self.filler(move |heap, row, cell| fill_preview(heap, node(row), cell)),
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
