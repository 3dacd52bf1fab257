//! One object and what it points to, as far as the graph tells.

use super::{GraphReports, cells};
use crate::graph::{Edge, EdgeIndex, EdgeKind, NodeIndex};
use crate::report::{Report, Section, Table, Tone, Value, View};

impl GraphReports {
    pub(super) fn inspect(&self, node: NodeIndex) -> Report {
        self.analysis.prepare_lookups();
        let source = self.analysis.source();
        let facts = self.identity(node).fact("location", "Defined at", cells::location(source.location(node).as_ref()));
        let mut report = Report::new("Inspect").with(self.standing(facts, node));
        if self.analysis.graph().kind(node).is_string() {
            let title = if source.is_string_cut(node) { "Text, as far as the file holds it" } else { "Text" };
            report = report.with(Section::Listing {
                key: "text",
                title: title.into(),
                text: source.string_text(node).into(),
            });
        }
        report.with_main(self.fields(node))
    }

    fn fields(&self, node: NodeIndex) -> Table {
        let edges = self.analysis.graph().edge_range(node);
        let edge = self.cell(move |heap, row: &usize| heap.graph().edge(EdgeIndex((edges.start + row) as u32)));
        let reports = self.clone();
        let is_visible =
            |edge: &Edge| matches!(edge.tag.kind(), EdgeKind::Property | EdgeKind::Element | EdgeKind::Context);
        Table::lazy("children", "Fields", self.analysis.graph().edges(node).len(), move |row| edge(&row))
            .column(
                "name",
                "Name",
                self.cell(move |heap, edge: &Edge| cells::edge(heap.source().edge_name(node, edge.index))),
            )
            .for_scripts("edge_kind", |edge| edge.tag.kind().name())
            .for_people("Weak", |edge| edge.tag.is(EdgeKind::Weak).then_some("weak"))
            .column("ref", "REF", self.cell(|heap, edge: &Edge| cells::reference(heap, edge.target)))
            .column(
                "retained_size",
                "Retained",
                self.cell(|heap, edge: &Edge| Value::Bytes(heap.retention().retained(edge.target))),
            )
            .column("preview", "Value", self.cell(|heap, edge: &Edge| cells::preview(heap, edge.target)))
            .tone(move |edge| if is_visible(edge) { Tone::default() } else { Tone::Faint })
            .link(self.cell(|heap, edge: &Edge| View::inspect(heap.source().reference(edge.target))))
            .children(move |edge| Some(reports.fields(edge.target)).filter(|fields| !fields.is_empty()))
            .export_depth(0)
            .when_empty("It points to nothing.")
            .build()
    }
}
