//! Reports on call trees, allocation timelines, and the calls that lead to a collection.

mod allocations;
mod causes;
mod difference;
mod profile;
mod tables;
mod view;

use std::sync::Arc;

pub(super) use allocations::AllocationReports;
pub use causes::{CauseReports, of_causes};
pub(super) use difference::Comparison;
pub(super) use profile::open;
use regex::Regex;
pub use view::{CallOptions, CallView, Listing, Span};

use super::{Facts, Report, Value};
pub(super) use crate::calltree::is_profile;
use crate::calltree::{Builder, CallTree, Function, Node, Unit, Weight};
use crate::error::Result;

/// The calls of a dump, in which each thread weighs one. Frames come innermost first.
pub(super) fn of_threads(stacks: impl IntoIterator<Item = Vec<Function>>, options: &CallOptions) -> Result<Report> {
    let mut builder = Builder::new(Unit::Threads);
    for stack in stacks {
        let functions: Vec<_> = stack.into_iter().map(|function| builder.function(function)).collect();
        builder.add_stack(functions.into_iter().rev(), Weight { amount: 1, count: 0 });
    }
    of_tree(&Arc::new(builder.finish()), options)
}

/// One report for those of several files, each under its name.
pub fn spliced(reports: &[(String, Report)], options: &CallOptions) -> Result<Report> {
    let trees: Vec<_> =
        reports.iter().filter_map(|(name, report)| Some((name.clone(), report.call_tree.as_deref()?))).collect();
    let report = presented(Arc::new(CallTree::spliced(&trees)?), None, options);
    Ok(report.with_warnings(reports.iter().flat_map(|(_, report)| &report.warnings)))
}

fn of_tree(whole: &Arc<CallTree>, options: &CallOptions) -> Result<Report> {
    let matches = |pattern: &Regex, function: &Function| {
        pattern.is_match(&function.name) || function.location().is_some_and(|location| pattern.is_match(&location))
    };
    let mut tree = whole.clone();
    if let Some(pattern) = &options.exclude {
        tree = tree.without(|function| matches(pattern, function)).into();
    }
    if let Some(pattern) = &options.focus {
        tree = tree.focused(|function| matches(pattern, function)).into();
    }
    if let Some(wanted) = &options.function {
        tree = tree.focused(|function| function == wanted).into();
    }
    if options.shape != Default::default() {
        tree = tree.shaped(&options.shape)?.into();
    }
    let is_focused = options.focus.is_some() || options.function.is_some();
    Ok(presented(tree, is_focused.then(|| whole.total(Node::ROOT).amount), options))
}

/// Scripts get both the tree and the list of functions, and people the one that they asked for.
fn presented(tree: Arc<CallTree>, unfocused: Option<u64>, options: &CallOptions) -> Report {
    let title = match &options.function {
        Some(function) => format!("{} in {}", options.listing.name(), function.name),
        None => options.listing.name().to_owned(),
    };
    let whole = unfocused.map(|amount| tables::amount(tree.unit, amount));
    let facts = Facts::new("").for_scripts("unit", tree.unit.name()).fact("unfocused_total", "Whole profile", whole);
    let (calls, warning) = tables::calls(&tree, options.listing);
    let functions = tables::functions(&tree, options);
    let mut report = Report::new(title).with(facts).with_warnings(&warning);
    report.call_tree = Some(tree);
    match options.listing {
        Listing::Flat => report.with(calls.only_for_scripts(|_| true)).with_main(functions),
        _ => report.with_main(calls).with(functions.only_for_scripts(|_| true)),
    }
}

fn count_title(unit: Unit) -> &'static str {
    if unit == Unit::Bytes { "Objects" } else { "Samples" }
}

/// Blank where the file counts nothing.
fn count(tree: &CallTree, weight: Weight) -> Option<Value> {
    (tree.total(Node::ROOT).count > 0).then_some(Value::Count(weight.count))
}
