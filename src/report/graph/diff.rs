//! Two heaps, class by class.

use super::{ClassFilter, GraphReports, GraphView, ObjectFilter, cells};
use crate::error::Warning;
use crate::graph::diff::{self, ClassChange};
use crate::graph::{Analysis, Ids, NodeIndex};
use crate::report::{Facts, Report, Table, Value, View};
use crate::text;

fn signed(delta: i64, spell: fn(u64) -> String) -> Value {
    let sign = ["-", "", "+"][(delta.signum() + 1) as usize];
    Value::worded(delta, format!("{sign}{}", spell(delta.unsigned_abs())))
}

/// For heaps that share no ids: a warning if they might have been expected to.
pub(super) fn different_processes(heaps: &[&Analysis]) -> Option<Warning> {
    let message = "the snapshots are of different processes, so only counts and sizes can be compared, not objects";
    let are_snapshots = heaps.iter().all(|heap| heap.source().stable_id(NodeIndex::ROOT).is_some());
    are_snapshots.then(|| Warning::new("different_processes", message))
}

impl GraphReports {
    pub(super) fn diff_since(&self, earlier: &GraphReports, fail_above: Option<u64>) -> Report {
        let heaps = [earlier.analysis(), self.analysis()];
        let ids = Ids::shared(&heaps);
        let [before, after] = heaps.map(Analysis::total_size);
        let growth = after.saturating_sub(before);
        let totals = Facts::new("")
            .fact("total_size_before", "Before", Value::Bytes(before))
            .fact("total_size_after", "After", Value::Bytes(after))
            .fact("total_size_delta", "Change", signed(after as i64 - before as i64, text::bytes))
            .for_scripts("same_process", ids.is_some());

        let new_ids = ids.as_ref().map(|ids| ids[0].highest().saturating_add(1)..u64::MAX);
        let table = Table::of("classes", "Classes that changed", diff::by_class(heaps[0], heaps[1], ids.as_deref()))
            .column("name", "Class", |row| row.name.name.clone())
            .column("count_delta", "Count Δ", |row| signed(row.count_delta(), text::count))
            .column("size_delta", "Size Δ", |row| signed(row.size_delta(), text::bytes))
            .column("new_count", "New", |row| row.turnover.map(|all| Value::Count(all.new.count)))
            .column("freed_count", "Freed", |row| row.turnover.map(|all| Value::Count(all.freed.count)))
            .for_scripts("new_size", |row| row.turnover.map(|all| Value::Bytes(all.new.size)))
            .for_scripts("freed_size", |row| row.turnover.map(|all| Value::Bytes(all.freed.size)))
            .for_scripts("count_before", |row| Value::Count(row.before.count))
            .for_scripts("size_before", |row| Value::Bytes(row.before.size))
            .column("count_after", "Count", |row| Value::Count(row.after.count))
            .column("size_after", "Size", |row| Value::Bytes(row.after.size))
            .column("location", "Defined at", |row| cells::location(row.name.location.as_ref()))
            .link(move |row: &ClassChange| {
                let has_new = row.turnover.is_some_and(|all| all.new.count > 0);
                let among = ClassFilter { ids: new_ids.clone().filter(|_| has_new), ..ClassFilter::default() };
                let (class, class_id) = (Some(row.name.name.clone()), Some(row.class?));
                Some(View::from(GraphView::Objects(ObjectFilter { class, class_id, among, ..ObjectFilter::default() })))
            })
            .when_empty("No class changed.");
        let mut report = Report::new("Comparison").with(totals).with_main(table);
        report.exceeded = fail_above
            .filter(|&limit| growth > limit)
            .map(|limit| format!("the heap grew by {}, which is above {}", text::bytes(growth), text::bytes(limit)));
        report.with_warnings(&different_processes(&heaps).filter(|_| ids.is_none()))
    }
}
