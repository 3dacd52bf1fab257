//! A table and the tables below its rows, in reading order.

use crate::report::{Table, Value};
use crate::text;

/// Deeper rows say their depth instead of moving further right, or a deep tree's text would grow quadratically.
pub const MAX_INDENT: usize = 40;

pub enum Entry {
    Row {
        table: Table,
        row: usize,
        depth: usize,
    },
    /// The rest of a table, beyond the limit.
    Omitted {
        count: usize,
        depth: usize,
    },
}

/// The rows of `table` and of the trees that continue it. Without a `limit`, each table gives its top rows.
pub fn entries(table: &Table, limit: Option<usize>) -> impl Iterator<Item = Entry> + use<> {
    let export_depth = table.export_depth;
    let mut open = vec![(table.clone(), 0)];
    std::iter::from_fn(move || {
        loop {
            let depth = open.len().checked_sub(1)?;
            let (table, next) = &mut open[depth];
            if *next == shown_rows(table, limit) {
                let count = table.len() - *next;
                open.pop();
                if count == 0 {
                    continue;
                }
                return Some(Entry::Omitted { count, depth });
            }
            let (table, row) = (table.clone(), *next);
            *next += 1;
            let children = if depth < export_depth { table.children(row) } else { None };
            open.extend(children.filter(|children| table.is_continued_by(children)).map(|children| (children, 0)));
            return Some(Entry::Row { table, row, depth });
        }
    })
}

fn shown_rows(table: &Table, limit: Option<usize>) -> usize {
    table.len().min(limit.unwrap_or(table.top_rows))
}

/// The tables below the shown rows, if they are of another kind than `table`: the frames of each thread, say.
/// Each carries its own title.
pub fn groups(table: &Table, limit: Option<usize>) -> Option<impl Iterator<Item = Table>> {
    let rows = 0..if table.export_depth > 0 { shown_rows(table, limit) } else { 0 };
    let mut groups = rows.filter_map(|row| table.children(row)).peekable();
    let is_tree = table.is_continued_by(groups.peek()?);
    (!is_tree).then_some(groups)
}

/// A row's cells for people, with the tree's indentation on the first one that holds text.
pub fn cells(table: &Table, row: usize, depth: usize, step: &str) -> Vec<Value> {
    let mut cells: Vec<Value> = table.columns_for_people().map(|(column, _)| table.cell(row, column)).collect();
    if depth > 0
        && let Some(Value::Text(name) | Value::Private { text: name, .. }) =
            cells.iter_mut().find(|cell| matches!(cell, Value::Text(_) | Value::Private { .. }))
    {
        name.insert_str(0, &indentation(depth, step));
    }
    cells
}

pub fn indentation(depth: usize, step: &str) -> String {
    if depth <= MAX_INDENT { step.repeat(depth) } else { format!("{}[{depth}] ", step.repeat(MAX_INDENT)) }
}

pub fn omission(count: usize) -> String {
    format!("… and {} more (--limit N shows more)", text::count(count as u64))
}

/// The row that stands for those left out of a tree's branch.
pub fn omission_cells(tree: &Table, count: usize, depth: usize, step: &str) -> Vec<Value> {
    let label = tree.label_column().or(tree.columns_for_people().next().map(|(first, _)| first));
    let note = || format!("{}… {} more", indentation(depth, step), text::count(count as u64));
    tree.columns_for_people().map(|(column, _)| (label == Some(column)).then(note).into()).collect()
}

/// What to say after the groups of `table`, if some were left out.
pub fn omitted_groups(table: &Table, limit: Option<usize>) -> Option<String> {
    Some(table.len() - shown_rows(table, limit)).filter(|&count| count > 0).map(omission)
}
