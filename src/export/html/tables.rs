//! Tables, trees and groups.

use std::io::{self, Write};

use super::escaped;
use crate::export::line::{Kind, Line, Speller};
use crate::export::outline;
use crate::export::walk::{Entry, Walk};
use crate::report::{Column, Table, Tone};
use crate::text;

/// A flat table scrolls and sorts, so it has more rows than its text form.
const FLAT_ROWS: usize = 200;
/// The most lines of one tree, and of the members of one group, unless `--limit` asks for more.
const MAX_LINES: usize = 400;
/// Groups after these start folded.
const OPEN_GROUPS: usize = 3;
const TREE_STEP: &str = "\u{2003}";

pub fn write(table: &Table, limit: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    let Some(groups) = outline::groups(table, limit) else { return write_rows(table, limit, out) };
    for (index, group) in groups.enumerate() {
        writeln!(
            out,
            "<details{}><summary>{}</summary>",
            if index < OPEN_GROUPS { " open" } else { "" },
            escaped(&group.title)
        )?;
        write_rows(&group, limit, out)?;
        writeln!(out, "</details>")?;
    }
    outline::omitted_groups(table, limit).map_or(Ok(()), |note| writeln!(out, "<p class=\"note\">{note}</p>"))
}

fn write_rows(table: &Table, limit: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    if table.is_empty() {
        return writeln!(out, "<p class=\"note\">{}</p>", escaped(&table.when_empty));
    }
    let is_tree = table.export_depth > 0 && table.children(0).is_some();
    let (rows, closing) = shown_rows(table, limit, is_tree);
    let of_column = |index: usize| rows.iter().filter_map(move |(_, line)| Some(line.get(index)?.0));
    let columns = table.columns_for_people().map(|(_, column)| column).enumerate();
    let columns: Vec<_> = columns.filter(|&(index, _)| of_column(index).any(|cell| cell != Kind::Absent)).collect();

    write!(out, "<div class=\"rows\"><table class=\"{}\"><thead><tr>", if is_tree { "tree" } else { "sortable" })?;
    for &(index, column) in &columns {
        let class = match of_column(index).any(|cell| cell.amount().is_some()) {
            true if column.share_of.is_some() => " class=\"number shared\"",
            true => " class=\"number\"",
            false => "",
        };
        write!(out, "<th{class}>{}", escaped(column.title))?;
    }
    writeln!(out, "<tbody>")?;
    for (tone, line) in &rows {
        write!(out, "<tr{}>", tone_class(*tone))?;
        columns.iter().try_for_each(|&(index, column)| write_cell(column, &line[index], out))?;
        writeln!(out)?;
    }
    writeln!(out, "</table></div>")?;
    closing.map_or(Ok(()), |note| writeln!(out, "<p class=\"note\">{note}</p>"))
}

/// Each row's tone and cells, and what to say of the rows that are left out.
fn shown_rows(table: &Table, limit: Option<usize>, is_tree: bool) -> (Vec<(Tone, Line)>, Option<String>) {
    let mut walk = Walk::new(table, limit.or((!is_tree).then_some(FLAT_ROWS)));
    let (mut speller, mut rows, mut closing) = (Speller::new(table, TREE_STEP), Vec::new(), None);
    while closing.is_none() {
        let visit = |entry: Entry| match entry {
            Entry::Row { .. } if limit.is_none() && rows.len() == MAX_LINES => {
                closing = Some("… and more (--limit N shows more)".to_owned());
            }
            Entry::Row { table, row, depth, .. } => {
                speller.read_row(table, row, depth);
                rows.push((table.tone(row), speller.line()));
            }
            Entry::End { omitted: omitted @ 1.., depth: 0, .. } => closing = Some(outline::omission(omitted)),
            Entry::End { .. } => {}
        };
        let Some(()) = walk.next(visit) else { break };
    }
    (rows, closing)
}

fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Strong => " class=\"strong\"",
        Tone::Faint => " class=\"faint\"",
        Tone::Alarm => " class=\"alarm\"",
    }
}

fn write_cell(column: &Column, (kind, text): &(Kind, String), out: &mut dyn Write) -> io::Result<()> {
    let shown = escaped(text);
    match kind {
        Kind::Amount(amount) => write!(out, "<td class=\"number\" data-amount=\"{amount}\">{shown}")?,
        Kind::Reference | Kind::Private => write!(out, "<td class=\"code\">{shown}")?,
        _ => write!(out, "<td>{shown}")?,
    }
    let Some(percent) = column.share(kind.amount()).map(text::percent) else { return Ok(()) };
    write!(out, "<span class=\"share\" style=\"--share:{percent}\">{percent}</span>")
}
