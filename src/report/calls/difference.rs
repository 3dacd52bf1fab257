//! Two profiles compared by function.

use std::sync::Arc;

use super::{Listing, tables};
use crate::calltree::{Change, Node, Unit};
use crate::error::{Error, Result};
use crate::report::graph::GraphView;
use crate::report::session::Subject;
use crate::report::{Facts, Report, Session, Table, Value, View};

const TITLE: &str = "Change by function";

/// Views other than the comparison are about the last profile.
pub struct Comparison {
    pub earlier: Vec<Session>,
    pub last: Session,
}

impl Subject for Comparison {
    fn described(&self) -> &'static str {
        "a profile"
    }

    fn tabs(&self) -> Vec<View> {
        self.last.tabs()
    }

    fn first_look(&self) -> Report {
        Report::new(TITLE)
    }

    fn report(&self, view: &View) -> Result<Option<Report>> {
        let before = self.earlier.first().unwrap_or(&self.last);
        match *view {
            View::Summary => difference(before, &self.last, None),
            View::Graph(GraphView::Diff { fail_above }) => difference(before, &self.last, fail_above),
            _ => self.last.report(view),
        }
        .map(Some)
    }

    fn locate(&self, text: &str) -> Result<View> {
        self.last.locate(text)
    }
}

fn difference(before: &Session, after: &Session, fail_above: Option<u64>) -> Result<Report> {
    let reports = [before.report(&Listing::TopDown.into())?, after.report(&Listing::TopDown.into())?];
    let (Some(old), Some(new)) = (&reports[0].call_tree, &reports[1].call_tree) else {
        return Err(Error::usage("give two profiles"));
    };
    old.check_unit(&before.path().to_string_lossy(), new, &after.path().to_string_lossy())?;
    let (unit, totals) = (old.unit, [old, new].map(|tree| tree.total(Node::ROOT).amount));
    if fail_above.is_some() && unit != Unit::Bytes {
        return Err(Error::usage("--fail-above takes a size, and these profiles measure time"));
    }
    let facts = Facts::new("")
        .for_scripts("unit", unit.name())
        .fact("total_before", "Before", tables::amount(unit, totals[0]))
        .fact("total_after", "After", tables::amount(unit, totals[1]))
        .fact("total_delta", "Change", delta(unit, totals));
    let table = Table::of("functions", "", old.changes_to(new))
        .column("self_delta", "Δ Self", move |change: &Change| delta(unit, change.own))
        .column("total_delta", "Δ Total", move |change| delta(unit, change.total))
        .column("self_before", "Self before", move |change| tables::amount(unit, change.own[0]))
        .column("self_after", "Self after", move |change| tables::amount(unit, change.own[1]));
    let table = tables::function_columns(table, &Arc::new(()), |(), change| &change.function);
    let warnings = reports.iter().flat_map(|report| &report.warnings);
    let mut report = Report::new(TITLE).with(facts).with_main(table).with_warnings(warnings);
    let exceeded = fail_above.filter(|&limit| totals[1].saturating_sub(totals[0]) > limit);
    report.exceeded =
        exceeded.map(|limit| format!("the change of {} is above {}", delta(unit, totals), Value::Bytes(limit)));
    Ok(report)
}

fn delta(unit: Unit, [before, after]: [u64; 2]) -> Value {
    let sign = match after.cmp(&before) {
        std::cmp::Ordering::Less => "-",
        std::cmp::Ordering::Equal => "",
        std::cmp::Ordering::Greater => "+",
    };
    let number = (after as i64).saturating_sub(before as i64);
    Value::worded(number, format!("{sign}{}", tables::amount(unit, after.abs_diff(before))))
}
