//! Plain text in aligned columns.

use std::borrow::Cow;
use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::outline;
use super::walk::{Entry, Walk};
use crate::report::{Column, Facts, Report, Section, Shape, Table, Value};
use crate::text;

const MARGIN: &str = "  ";
const BAR_WIDTH: usize = 10;
/// Any column but the last is cut here, so that one long name does not push the others off the screen.
const MAX_COLUMN_WIDTH: usize = 56;
/// Column widths come from this many rows, so that a long table streams.
const MEASURED_ROWS: usize = 1000;

/// Deeper than the calls of any real program go. Past it, the text would grow with the square of the depth.
const MAX_OUTLINE_DEPTH: usize = 2000;

pub fn write(report: &Report, limit: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    if let [Section::Table(table @ Table { shape: Shape::Outline, .. })] = &report.sections[..] {
        return write_outline(table, limit, out);
    }
    writeln!(out, "{}", text::printable(&report.title))?;
    for section in &report.sections {
        match section {
            Section::Headline { text, .. } => writeln!(out, "\n{text}")?,
            Section::Facts(facts) => write_facts(facts, out)?,
            Section::Table(table) => {
                outline::write_groups(table, limit, out, &|table, out| write_table(table, &report.title, limit, out))?
            }
            Section::Listing { title, text, .. } => {
                heading(title, out)?;
                text::listing_lines(text).try_for_each(|line| writeln!(out, "{MARGIN}{line}"))?;
            }
        }
    }
    Ok(())
}

fn write_outline(table: &Table, limit: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    let write_entry = |entry: Entry, out: &mut Vec<u8>| {
        let (line, depth) = match entry {
            Entry::Row { table, row, depth, .. } => {
                let cells = outline::cells(table, row, 0, "").into_iter().filter(|cell| *cell != Value::Absent);
                (cells.map(|cell| cell.to_string()).collect::<Vec<_>>().join(": "), depth)
            }
            Entry::End { omitted: 0, .. } => return Ok(()),
            Entry::End { omitted, depth, .. } => (outline::omission(omitted), depth),
        };
        writeln!(out, "{}{line}", "  ".repeat(depth.min(MAX_OUTLINE_DEPTH)))
    };
    Walk::new(table, limit).write(out, |batch, bytes| batch.for_each(|entry| write_entry(entry, bytes)))
}

fn heading(title: &str, out: &mut dyn Write) -> io::Result<()> {
    if title.is_empty() { writeln!(out) } else { writeln!(out, "\n{}", text::printable(title)) }
}

fn write_facts(facts: &Facts, out: &mut dyn Write) -> io::Result<()> {
    let Some(width) = facts.shown().map(|fact| text::printable(&fact.label).width()).max() else { return Ok(()) };
    heading(&facts.title, out)?;
    facts.shown().try_for_each(|fact| {
        let label = text::printable(&fact.label);
        writeln!(
            out,
            "{MARGIN}{label}{:pad$}  {}",
            "",
            fact.value,
            pad = width.min(MAX_COLUMN_WIDTH).saturating_sub(label.width())
        )
    })
}

fn write_table(table: &Table, report_title: &str, limit: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    heading(if table.title == report_title { "" } else { &table.title }, out)?;
    if table.is_empty() {
        return writeln!(out, "{MARGIN}{}", text::printable(&table.when_empty));
    }
    let line_of = |entry: Entry| match entry {
        Entry::Row { table, row, depth, .. } => Some(Line::Cells(outline::cells(table, row, depth, "  "))),
        Entry::End { omitted: 0, .. } => None,
        Entry::End { omitted, depth: 0, .. } => Some(Line::Note(outline::omission(omitted))),
        Entry::End { omitted, depth, .. } => Some(Line::Cells(outline::omission_cells(table, omitted, depth, "  "))),
    };
    let mut walk = Walk::new(table, limit);
    let measured: Vec<Line> = std::iter::from_fn(|| walk.next(line_of)).flatten().take(MEASURED_ROWS).collect();
    let grid = Grid::fitting(table, &measured);
    let write_line = |line: Line, out: &mut dyn Write| match line {
        Line::Cells(cells) => writeln!(out, "{}", grid.line(&cells).trim_end()),
        Line::Note(note) => writeln!(out, "{MARGIN}{note}"),
    };
    let titles = table.columns_for_people().map(|(_, column)| column.title.into()).collect();
    std::iter::once(Line::Cells(titles)).chain(measured).try_for_each(|line| write_line(line, out))?;
    walk.write(out, |batch, bytes| {
        batch.for_each(|entry| line_of(entry).map_or(Ok(()), |line| write_line(line, bytes)))
    })
}

enum Line {
    Cells(Vec<Value>),
    Note(String),
}

struct Grid<'a> {
    columns: Vec<Slot<'a>>,
}

struct Slot<'a> {
    column: &'a Column,
    /// `None` for a column with nothing in it, which is left out.
    width: Option<usize>,
    is_numeric: bool,
    has_bar: bool,
    /// A tree's names get room for their indentation too.
    max_width: usize,
}

impl<'a> Grid<'a> {
    fn fitting(table: &'a Table, lines: &[Line]) -> Self {
        let indented = table.label_column().filter(|_| table.export_depth > 0 && table.children(0).is_some());
        let slot = |(index, (key, column)): (usize, (usize, &'a Column))| {
            let cells = lines.iter().filter_map(|line| match line {
                Line::Cells(cells) => Some(&cells[index]).filter(|&cell| *cell != Value::Absent),
                Line::Note(_) => None,
            });
            let widest = cells.clone().map(|cell| cell.to_string().width()).max();
            let is_sampled = lines.len() == MEASURED_ROWS;
            let width = widest.or(is_sampled.then_some(0)).map(|width| width.max(column.title.width()));
            Slot {
                column,
                width,
                is_numeric: cells.clone().any(|cell| cell.amount().is_some()),
                has_bar: table.weight_column() == Some(key),
                max_width: MAX_COLUMN_WIDTH + if indented == Some(key) { 2 * outline::MAX_INDENT } else { 0 },
            }
        };
        Self { columns: table.columns_for_people().enumerate().map(slot).collect() }
    }

    fn line(&self, cells: &[Value]) -> String {
        let last = self.columns.iter().rposition(|slot| slot.width.is_some());
        let mut line = String::with_capacity(outline::USUAL_LINE_LENGTH);
        for (index, (slot, cell)) in self.columns.iter().zip(cells).enumerate() {
            let Some(width) = slot.width else { continue };
            let whole = cell.shown();
            let shown = if Some(index) == last { Cow::from(&*whole) } else { text::clipped(&whole, slot.max_width) };
            let used = if shown.is_ascii() { shown.len() } else { shown.width() };
            let padding = std::iter::repeat_n(' ', width.min(slot.max_width).saturating_sub(used));
            line += MARGIN;
            line.extend(padding.clone().filter(|_| slot.is_numeric));
            line += &shown;
            line.extend(padding.filter(|_| !slot.is_numeric));
            let share = slot.column.share(cell);
            if slot.column.share_of.is_some() {
                line += &format!(" {:>6}", share.map_or(String::new(), |share| format!("{:.1}%", share * 100.0)));
            }
            if slot.has_bar {
                line += &format!(" {}", text::bar(share.unwrap_or(0.0), BAR_WIDTH));
            }
        }
        line
    }
}
