//! The shortest ways from a root to an object.

use std::sync::Arc;

use super::{GraphReports, GraphView, cells};
use crate::graph::{Analysis, NodeIndex, Path};
use crate::report::{Report, Table, Value, View};

const MAX_PATHS: usize = 5;

pub fn view(heap: &Analysis, node: NodeIndex) -> View {
    GraphView::Paths { reference: heap.source().reference(node).into() }.into()
}

impl GraphReports {
    pub(super) fn paths(&self, node: NodeIndex) -> Report {
        self.analysis.prepare_lookups();
        let mut paths: Vec<_> = Path::several(&self.analysis, node, MAX_PATHS).into_iter().map(Arc::new).collect();
        // A path from one of V8's roots is often the shortest and seldom the one to read first.
        let from_global = paths.iter().take_while(|path| !path.is_system).count();
        let from_system = if from_global > 0 { paths.split_off(from_global) } else { Vec::new() };
        let first = paths.first().map(|path| self.steps("Steps of the first path", path.clone()));

        let mut report = Report::new("Paths").with(self.identity(node));
        report = report.with_main(self.path_table("paths", "Shortest paths", paths));
        if !from_system.is_empty() {
            report = report.with(self.path_table("system_paths", "From V8's and the embedder's roots", from_system));
        }
        first.into_iter().fold(report, Report::with)
    }

    fn path_table(&self, key: &'static str, title: &str, paths: Vec<Arc<Path>>) -> Table {
        let reports = self.clone();
        let described = |(number, path): (i64, Arc<Path>)| (number, cells::path(&self.analysis, &path), path);
        Table::of(key, title, (1..).zip(paths).map(described).collect())
            .for_scripts("number", |&(number, ..)| Value::Number(number))
            .column("text", "Path", |(_, text, _)| text.clone())
            .for_scripts("steps", self.cell(|heap, (.., path): &(_, _, Arc<Path>)| step_records(heap, path)))
            .children(move |(.., path)| Some(reports.steps("Steps", path.clone())))
            .export_depth(0)
            .when_empty("No root holds it: it is garbage, or held only weakly.")
            .build()
    }

    fn steps(&self, title: &str, path: Arc<Path>) -> Table {
        let node = |(path, hop): &(Arc<Path>, usize)| path.hops[*hop].node;
        let edge = |heap: &Analysis, (path, hop): &(Arc<Path>, usize)| path.edge_name(heap, *hop).map(cells::edge);
        let retained = move |heap: &Analysis, row: &_| Value::Bytes(heap.retention().retained(node(row)));
        Table::lazy("steps", title, path.hops.len(), move |hop| (path.clone(), hop))
            .column("edge", "Edge", self.cell(edge))
            .column("ref", "REF", self.cell(move |heap, row| cells::reference(heap, node(row))))
            .filled_column(
                "class",
                "Class",
                self.filler(move |heap, row, cell| cells::fill_class(heap, node(row), cell)),
            )
            .column("retained_size", "Retained", self.cell(retained))
            .link(self.cell(move |heap, row| View::inspect(heap.source().reference(node(row)))))
            .build()
    }
}

fn step_records(heap: &Analysis, path: &Path) -> Value {
    let records = path.hops.iter().enumerate().map(|(index, hop)| {
        Value::Record(vec![
            ("edge", path.edge_name(heap, index).map(cells::edge).into()),
            ("ref", cells::reference(heap, hop.node)),
            ("class", Value::from(&*cells::class(heap, hop.node))),
        ])
    });
    Value::List(records.collect())
}
