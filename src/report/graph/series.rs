//! Several files of one program, the oldest first. Views of single objects are about the last.

use std::path::Path;

use super::{GraphReports, GraphView};
use crate::error::{Result, Warning};
use crate::report::session::Subject;
use crate::report::{Report, Session, View};

pub(in crate::report) struct Series {
    pub earlier: Vec<Session>,
    pub last: Session,
}

impl Series {
    /// Each warning says which file it is about.
    fn compare(&self, report: impl FnOnce(&GraphReports, &[GraphReports]) -> Report) -> Result<Report> {
        let earlier: Vec<GraphReports> = self.earlier.iter().map(Session::graph).collect::<Result<_>>()?;
        let last = self.last.graph()?;
        let about = |path: &Path, warning: &Warning| {
            Warning::new(warning.code, format!("{}: {}", path.display(), warning.message))
        };
        let files = self.earlier.iter().zip(&earlier).chain([(&self.last, &last)]);
        let warnings: Vec<Warning> =
            files.flat_map(|(file, heap)| heap.warnings.iter().map(|warning| about(file.path(), warning))).collect();
        Ok(report(&last, &earlier).with_warnings(&warnings))
    }
}

impl Subject for Series {
    fn described(&self) -> &'static str {
        "one side of a comparison"
    }

    fn tabs(&self) -> Vec<View> {
        std::iter::once(View::Summary).chain(GraphReports::tabs()).collect()
    }

    fn first_look(&self) -> Report {
        Report::new("Comparison")
    }

    fn report(&self, view: &View) -> Result<Option<Report>> {
        let diff =
            |fail_above| self.compare(|last, earlier| last.diff_since(earlier.first().unwrap_or(last), fail_above));
        let report = match *view {
            View::Summary => diff(None),
            View::Graph(GraphView::Diff { fail_above }) => diff(fail_above),
            View::Graph(GraphView::Leaks { fail_above }) if !self.earlier.is_empty() => {
                self.compare(|last, earlier| last.leaks_since(earlier, fail_above))
            }
            _ => self.last.report(view),
        };
        report.map(Some)
    }

    fn locate(&self, text: &str) -> Result<View> {
        self.last.locate(text)
    }

    fn graph(&self) -> Result<Option<GraphReports>> {
        self.last.graph().map(Some)
    }
}
