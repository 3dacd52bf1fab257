//! A call tree as a tree of rows, and as a list of functions.

use std::sync::Arc;

use super::{CallOptions, Listing, count, count_title};
use crate::calltree::{Branch, CallTree, Function, Node, Totals, Unit};
use crate::error::Warning;
use crate::report::{Branches, Shape, Table, TableBuilder, Tone, Value, View};

/// Text shows a call if it has one part in this many of the whole.
const SHOWN_SHARE: u64 = 200;
/// Turning a tree over costs its size for each level. V8 records no deeper stacks than this.
const MAX_BOTTOM_UP_DEPTH: usize = 256;

pub fn amount(unit: Unit, amount: u64) -> Value {
    match unit {
        Unit::Microseconds => Value::Microseconds(amount),
        Unit::Bytes => Value::Bytes(amount),
        Unit::Threads => Value::Count(amount),
    }
}

pub fn calls(tree: &Arc<CallTree>, listing: Listing) -> (TableBuilder<Branch>, Option<Warning>) {
    if listing != Listing::BottomUp {
        return (table(tree, tree.top_down(), listing), None);
    }
    let message = format!("exports follow callers for {MAX_BOTTOM_UP_DEPTH} levels, and some stacks are deeper");
    let warning = (tree.height() > MAX_BOTTOM_UP_DEPTH).then(|| Warning::new("depth_limited", message));
    (table(tree, tree.bottom_up(), listing).export_depth(MAX_BOTTOM_UP_DEPTH), warning)
}

fn table(tree: &Arc<CallTree>, root: Branch, listing: Listing) -> TableBuilder<Branch> {
    let (unit, whole) = (tree.unit, tree.total(Node::ROOT).amount);
    let own = move |branch: &Branch| amount(unit, branch.own.amount);
    let total = move |branch: &Branch| amount(unit, branch.total.amount);
    let table = Table::of("root", "", vec![root]);
    let table = match listing {
        Listing::BottomUp => table.column("self", "Self", own).share_of(whole).for_scripts("total", total),
        _ => table.column("total", "Total", total).share_of(whole).column("self", "Self", own).share_of(whole),
    };
    let (counted, parent) = (tree.clone(), tree.clone());
    let table = match unit {
        Unit::Bytes => table.column("count", count_title(unit), move |branch| count(&counted, branch.total)),
        _ => table.for_scripts("count", move |branch| count(&counted, branch.total)),
    };
    function_columns(table, tree, |tree, branch| &tree.functions()[branch.function.get()])
        .branches(move |branch| {
            let branches = parent.branches(branch);
            let shown = branches.partition_point(|branch| branch.total.amount >= whole / SHOWN_SHARE);
            (!branches.is_empty()).then(|| Branches::of(branches).top_rows(shown))
        })
        .shape(if listing == Listing::Flame { Shape::Flame } else { Shape::Calls })
}

pub fn functions(tree: &Arc<CallTree>, options: &CallOptions) -> TableBuilder<Totals> {
    let (unit, whole) = (tree.unit, tree.total(Node::ROOT).amount);
    let (counted, linked, options) = (tree.clone(), tree.clone(), options.clone());
    let table = Table::of("functions", "", tree.totals())
        .column("self", "Self", move |totals| amount(unit, totals.own.amount))
        .share_of(whole)
        .column("total", "Total", move |totals| amount(unit, totals.total.amount))
        .share_of(whole)
        .column("count", count_title(unit), move |totals| count(&counted, totals.own));
    function_columns(table, tree, |tree, totals| &tree.functions()[totals.function.get()])
        .link(move |totals| {
            let function = Some(linked.functions()[totals.function.get()].clone());
            View::from(CallOptions { listing: Listing::TopDown, function, ..options.clone() })
        })
        .when_empty("No function has any weight.")
}

/// The name and the place of the function that `function` finds for a row in `source`.
pub fn function_columns<S: Send + Sync + 'static, T: Send + Sync + 'static>(
    table: TableBuilder<T>,
    source: &Arc<S>,
    function: for<'a> fn(&'a S, &'a T) -> &'a Function,
) -> TableBuilder<T> {
    let cell = |value: fn(&Function) -> Value| {
        let source = source.clone();
        move |row: &T| value(function(&source, row))
    };
    let toned = source.clone();
    table
        .column("name", "Function", cell(|function| function.name.as_str().into()))
        .for_people("Location", cell(|function| function.location().into()))
        .for_scripts("file", cell(|function| Some(function.file.as_str()).filter(|file| !file.is_empty()).into()))
        .for_scripts("line", cell(|function| function.line.map(|line| Value::Number(line.into())).into()))
        .for_scripts("column", cell(|function| function.column.map(|column| Value::Number(column.into())).into()))
        .tone(move |row| if function(&toned, row).is_runtime() { Tone::Faint } else { Tone::Plain })
}
