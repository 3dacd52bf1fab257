//! The summary and the views that explain it as one report, for a page that has to stand alone.

use super::calls::{CallView, Listing};
use super::dump::ProcessView;
use super::graph::GraphView;
use super::heap::HeapView;
use super::{Report, Section, Session, View};
use crate::error::{Result, Warning};

impl Session {
    pub fn dossier(&self) -> Result<Report> {
        let summary = self.report(&View::Summary)?;
        let mut dossier = Report::new(&summary.title).with_warnings(&summary.warnings);
        dossier.sections = summary.sections;
        for view in self.tabs().into_iter().filter(belongs) {
            match self.report(&view) {
                Ok(report) => append(&mut dossier, report),
                Err(error) => dossier.warnings.push(Warning::new("view_missing", format!("{}: {error}", view.name()))),
            }
        }
        Ok(dossier)
    }
}

fn belongs(view: &View) -> bool {
    match view {
        View::Calls(CallView::Tree(options)) => matches!(options.listing, Listing::TopDown | Listing::Flat),
        View::Calls(CallView::Timeline(_))
        | View::Process(ProcessView::Stacks(_))
        | View::Heap(HeapView::Spaces)
        | View::Graph(GraphView::Classes(_) | GraphView::Leaks { .. } | GraphView::Dominators { .. }) => true,
        _ => false,
    }
}

/// The report's main table takes the place of the summary's excerpt of it, or else goes at the end.
fn append(dossier: &mut Report, report: Report) {
    *dossier = std::mem::take(dossier).with_warnings(&report.warnings);
    let Some(mut table) = report.main_table().cloned() else { return };
    table.title = report.title;
    let is_excerpt = |section: &&mut Section| matches!(section, Section::Table(excerpt) if excerpt.key == table.key);
    match dossier.sections.iter_mut().find(is_excerpt) {
        Some(excerpt) => *excerpt = table.into(),
        None => dossier.sections.push(table.into()),
    }
}
