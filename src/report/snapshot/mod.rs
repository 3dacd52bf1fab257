//! Reports on a heap snapshot.

use std::sync::{Arc, OnceLock};

use super::calls::AllocationReports;
use super::graph::GraphReports;
use super::session::{OpenOptions, Subject};
use super::{Facts, Report, Value, View};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::snapshot::{Header, Snapshot};

struct SnapshotSubject {
    input: Arc<Input>,
    header: Arc<Header>,
    reports: OnceLock<Result<(GraphReports, AllocationReports)>>,
}

pub(super) fn open(input: Arc<Input>, _options: &OpenOptions) -> Result<Box<dyn Subject>> {
    let header = Arc::new(Header::read(&input)?);
    Ok(Box::new(SnapshotSubject { input, header, reports: OnceLock::new() }))
}

impl SnapshotSubject {
    fn reports(&self) -> Result<&GraphReports> {
        self.read().map(|(graph, _)| graph)
    }

    fn read(&self) -> Result<&(GraphReports, AllocationReports)> {
        let read = || {
            let snapshot = Arc::new(Snapshot::read(self.input.clone(), self.header.clone())?);
            let graph =
                GraphReports::new(snapshot.graph().clone(), snapshot.clone()).with_warnings(snapshot.warnings());
            Ok((graph.clone(), AllocationReports::new(snapshot, graph)))
        };
        self.reports.get_or_init(read).as_ref().map_err(Error::clone)
    }
}

impl Subject for SnapshotSubject {
    fn described(&self) -> &'static str {
        "a heap snapshot"
    }

    fn tabs(&self) -> Vec<View> {
        // Whether allocations were tracked shows only near the end of the file.
        let allocations = self.reports.get().into_iter().flatten().flat_map(|(_, allocations)| allocations.tabs());
        std::iter::once(View::Summary).chain(GraphReports::tabs()).chain(allocations).collect()
    }

    fn first_look(&self) -> Report {
        let facts = Facts::of_file("heapsnapshot", self.input.bytes().len())
            .fact("node_count", "Nodes", Value::Count(self.header.node_count as u64))
            .fact("edge_count", "Edges", Value::Count(self.header.edge_count as u64));
        Report::new("Heap snapshot").with(facts)
    }

    fn graph(&self) -> Result<Option<GraphReports>> {
        self.reports().cloned().map(Some)
    }

    fn report(&self, view: &View) -> Result<Option<Report>> {
        match view {
            View::Summary => Ok(Some(self.reports()?.summarise(self.first_look()))),
            View::Graph(view) if view.is_about_garbage() => Err(Error::input(
                "a snapshot is taken after a GC, so it holds no dead objects",
                "try --only unreachable, or give a core",
            )),
            View::Graph(graph_view) => Ok(Some(self.read()?.1.with_stack(self.reports()?.report(graph_view)?, view))),
            View::Calls(view) => self.read()?.1.report(view),
            _ => Ok(None),
        }
    }
}
