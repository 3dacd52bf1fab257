//! Where and when the objects of a snapshot were allocated.

use std::sync::{Arc, OnceLock};

use super::{CallView, Listing, Span, tables};
use crate::calltree::{Allocations, Interval};
use crate::error::{Error, Result};
use crate::report::graph::{ClassFilter, GraphReports, GraphView};
use crate::report::{Facts, Report, Section, Table, Value, View};
use crate::snapshot::Snapshot;

/// A longer timeline is shown in coarser steps, each of which unfolds into finer ones.
const MAX_ROWS: usize = 40;
const MICROSECONDS_PER_SECOND: f64 = 1e6;

pub struct AllocationReports {
    snapshot: Arc<Snapshot>,
    graph: GraphReports,
    allocations: OnceLock<Result<Allocations>>,
}

impl AllocationReports {
    pub fn new(snapshot: Arc<Snapshot>, graph: GraphReports) -> Self {
        Self { snapshot, graph, allocations: OnceLock::new() }
    }

    pub fn tabs(&self) -> Vec<View> {
        let has = |member| self.snapshot.member(member).is_some_and(|json| json.contains(&b','));
        let timeline = has("samples").then(|| View::Calls(CallView::Timeline(Span::default())));
        let calls = has("trace_function_infos").then_some([Listing::TopDown, Listing::Flat]);
        timeline.into_iter().chain(calls.into_iter().flatten().map(View::from)).collect()
    }

    fn allocations(&self) -> Result<&Allocations> {
        let read = || Allocations::read(&self.snapshot, self.graph.analysis().own_sizes());
        self.allocations.get_or_init(read).as_ref().map_err(Error::clone)
    }

    pub fn report(&self, view: &CallView) -> Result<Option<Report>> {
        let report = match view {
            CallView::Tree(options) => {
                let Allocations { tree, untracked, .. } = self.allocations()?;
                let untracked =
                    Facts::new("").fact("untracked_size", "Live without a stack", Value::Bytes(untracked.amount));
                super::of_tree(tree, options)?.with_first(untracked)
            }
            CallView::Timeline(span) => self.timeline(*span)?,
            CallView::Causes { .. } => return Ok(None),
        };
        Ok(Some(report.with_warnings(self.snapshot.warnings())))
    }

    /// Adds the stack that allocated the object that `view` inspects, where the snapshot has it.
    pub fn with_stack(&self, report: Report, view: &View) -> Report {
        self.stack(view).into_iter().fold(report, Report::with_before_main)
    }

    fn stack(&self, view: &View) -> Option<Section> {
        let node = self.graph.analysis().source().find(&view.reference()?.parse().ok()?).ok()?;
        if self.snapshot.trace_node(node) == 0 {
            return None;
        }
        let frames =
            Table::of("allocation_stack", "Allocated in", self.allocations().ok()?.stack_of(&self.snapshot, node));
        let frames = tables::function_columns(frames, &Arc::new(()), |(), function| function);
        Some(frames.top_rows(5).when_empty("No JavaScript was running.").into())
    }

    fn timeline(&self, span: Span) -> Result<Report> {
        let intervals = Interval::all_of(&self.snapshot, self.graph.analysis().own_sizes())?;
        if span.from.is_none() && span.to.is_none() {
            let whole = Interval::joining(&intervals).map_or(0, |whole| whole.live.amount);
            let facts =
                Facts::new("").fact("total_size", "Allocated while tracking, and still live", Value::Bytes(whole));
            return Ok(Report::new("Timeline").with(facts).with_main(rows("intervals", &intervals, whole)));
        }
        let overlaps = |interval: &Interval| {
            span.from.is_none_or(|from| seconds(interval.time.end) > from)
                && span.to.is_none_or(|to| seconds(interval.time.start) < to)
        };
        let length = intervals.last().map_or(0.0, |last| seconds(last.time.end));
        let chosen = Interval::joining(&intervals.into_iter().filter(overlaps).collect::<Vec<_>>());
        let chosen = chosen.ok_or_else(|| {
            Error::input("no part of the timeline is in that range", format!("it is {length:.2} s long"))
        })?;
        let facts =
            Facts::new("").fact("start", "From", moment(chosen.time.start)).fact("end", "To", moment(chosen.time.end));
        Ok(self.graph.report(&classes(&chosen))?.with_first(facts))
    }
}

fn rows(key: &'static str, intervals: &[Interval], whole: u64) -> Table {
    let steps = intervals.chunks(intervals.len().div_ceil(MAX_ROWS).max(1));
    let steps = steps.filter_map(|parts| Some((Interval::joining(parts)?, parts.to_vec()))).collect();
    Table::of(key, "", steps)
        .for_people("Time", |(step, _): &(Interval, Vec<Interval>)| {
            format!("{:.2} – {}", seconds(step.time.start), moment(step.time.end))
        })
        .for_scripts("start", |(step, _)| moment(step.time.start))
        .for_scripts("end", |(step, _)| moment(step.time.end))
        .column("count", "Objects", |(step, _)| Value::Count(step.live.count))
        .column("size", "Still live", |(step, _)| Value::Bytes(step.live.amount))
        .share_of(whole)
        .link(|(step, _)| View::from(classes(step)))
        .children(move |(_, parts)| (parts.len() > 1).then(|| rows("children", parts, whole)))
        .top_rows(MAX_ROWS)
        .export_depth(0)
        .build()
}

fn classes(interval: &Interval) -> GraphView {
    GraphView::Classes(ClassFilter { ids: Some(interval.ids.clone()), ..ClassFilter::default() })
}

fn seconds(microseconds: u64) -> f64 {
    microseconds as f64 / MICROSECONDS_PER_SECOND
}

fn moment(microseconds: u64) -> Value {
    Value::worded(microseconds as i64, format!("{:.2} s", seconds(microseconds)))
}
