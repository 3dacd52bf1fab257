//! What the formats for people share: groups, a tree's indentation, and the notes on rows that are left out.

use std::io::{self, Write};

use super::walk::shown_rows;
use crate::report::{Table, Value};
use crate::text;

/// Deeper rows say their depth instead of moving further right, or a deep tree's text would grow quadratically.
pub const MAX_INDENT: usize = 40;
pub const USUAL_LINE_LENGTH: usize = 256;

/// The tables below the shown rows, if they are of another kind than `table`: the frames of each thread, say.
/// Each carries its own title.
pub fn groups(table: &Table, limit: Option<usize>) -> Option<impl Iterator<Item = Table>> {
    let rows = 0..if table.export_depth > 0 { shown_rows(table, limit) } else { 0 };
    let mut groups = rows.filter_map(|row| table.children(row)).peekable();
    let is_tree = table.is_continued_by(groups.peek()?);
    (!is_tree).then_some(groups)
}

/// Has `write` write `table`, or each of its groups and then a note on those that are left out.
pub fn write_groups(
    table: &Table,
    limit: Option<usize>,
    out: &mut dyn Write,
    write: &impl Fn(&Table, &mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let Some(mut groups) = groups(table, limit) else { return write(table, out) };
    groups.try_for_each(|group| write_groups(&group, limit, out, write))?;
    omitted_groups(table, limit).map_or(Ok(()), |note| writeln!(out, "\n{note}"))
}

/// A row's cells for people, with the tree's indentation on the first one that holds text.
pub fn cells(table: &Table, row: usize, depth: usize, step: &str) -> Vec<Value> {
    let mut cells = Vec::with_capacity(table.columns.len());
    cells.extend(table.columns_for_people().map(|(column, _)| table.cell(row, column)));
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
