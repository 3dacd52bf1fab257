//! Reports on an object graph, wherever it came from.

mod cells;
mod classes;
mod diff;
mod dominators;
mod explanation;
mod inspect;
mod leaks;
mod objects;
mod paths;
mod series;
mod strings;
mod view;

use std::sync::{Arc, OnceLock};

pub(super) use series::Series;
pub use view::{ClassFilter, DEFAULT_DEPTH, GraphView, ObjectFilter, Part};

use super::{Report, Section, View};
use crate::error::{Error, Result, Warning};
use crate::graph::leaks::Suspect;
use crate::graph::{Analysis, Graph, NodeIndex, Source};

/// Cheap to make and to clone. What a report needs is computed once, when it is first asked for.
#[derive(Clone)]
pub struct GraphReports {
    analysis: Arc<Analysis>,
    suspects: Arc<OnceLock<Arc<[Suspect]>>>,
    warnings: Arc<[Warning]>,
}

impl GraphReports {
    pub fn new(graph: Arc<Graph>, source: Arc<dyn Source>) -> Self {
        Self { analysis: Arc::new(Analysis::new(graph, source)), suspects: Arc::default(), warnings: Arc::new([]) }
    }

    /// What every report on this graph must say.
    pub fn with_warnings<'a>(self, warnings: impl IntoIterator<Item = &'a Warning>) -> Self {
        Self { warnings: self.warnings.iter().cloned().chain(warnings.into_iter().cloned()).collect(), ..self }
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    pub fn tabs() -> Vec<View> {
        let dominators = GraphView::Dominators { reference: None, depth: DEFAULT_DEPTH };
        [
            GraphView::Leaks { fail_above: None },
            GraphView::Classes(ClassFilter::default()),
            dominators,
            GraphView::Strings,
        ]
        .map(View::from)
        .into()
    }

    pub fn report(&self, view: &GraphView) -> Result<Report> {
        let report = match view {
            GraphView::Classes(filter) => self.classes(filter),
            GraphView::Objects(filter) => self.objects(filter)?,
            GraphView::Inspect { reference } => self.inspect(self.find(reference)?),
            GraphView::Retainers { reference } => self.retainers(self.find(reference)?),
            GraphView::Dominators { reference, depth } => {
                self.dominators(reference.as_deref().map_or(Ok(NodeIndex::ROOT), |text| self.find(text))?, *depth)
            }
            GraphView::Paths { reference } => self.paths(self.find(reference)?),
            GraphView::Strings => self.strings(),
            GraphView::Leaks { fail_above } => self.leaks(*fail_above),
            GraphView::Diff { .. } => return Err(Error::usage("a comparison takes two files")),
        };
        Ok(report.with_warnings(&*self.warnings))
    }

    /// Adds what a summary says about the objects.
    pub fn summarise(&self, summary: Report) -> Report {
        // Why a process died comes before what it leaked.
        let has_headline = summary.sections.iter().any(|section| matches!(section, Section::Headline { .. }));
        let summary = match self.top_suspect() {
            Some(suspect) if has_headline => summary.with(suspect),
            Some(suspect) => summary.with_first(suspect),
            None => summary,
        };
        let classes = self.top_classes();
        summary.with(self.top_suspects()).with(self.statistics()).with_main(classes).with_warnings(&*self.warnings)
    }

    fn find(&self, reference: &str) -> Result<NodeIndex> {
        self.analysis.source().find(&reference.parse()?)
    }
}
