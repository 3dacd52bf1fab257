//! What the formats for people share: groups, a tree's indentation, and the notes on rows that are left out.

use std::io::{self, Write};

use super::walk::shown_rows;
use crate::report::Table;
use crate::text;

/// Deeper rows say their depth instead of moving further right, or a deep tree's text would grow quadratically.
pub const MAX_INDENT: usize = 40;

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

#[inline]
pub fn push_indentation(text: &mut String, depth: usize, step: &str) {
    text.extend(std::iter::repeat_n(step, depth.min(MAX_INDENT)));
    if depth > MAX_INDENT {
        *text += &format!("[{depth}] ");
    }
}

pub fn omission(count: usize) -> String {
    format!("… and {} more (--limit N shows more)", text::count(count as u64))
}

/// What to say after the groups of `table`, if some were left out.
pub fn omitted_groups(table: &Table, limit: Option<usize>) -> Option<String> {
    Some(table.len() - shown_rows(table, limit)).filter(|&count| count > 0).map(omission)
}
