//! Plain text in aligned columns.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::line::{Kind, Line, Part, Speller};
use super::outline;
use super::walk::{Entry, Walk};
use crate::report::{Column, Facts, Report, Section, Shape, Table};
use crate::text;

const MARGIN: &str = "  ";
const TREE_STEP: &str = "  ";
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
    let write_entry = |entry: Entry, speller: &mut Speller, out: &mut Vec<u8>| {
        let (line, depth) = match entry {
            Entry::Row { table, row, depth, .. } => {
                speller.read_row(table, row, 0);
                let cells = speller.line().into_iter().filter(|&(kind, _)| kind != Kind::Absent);
                (cells.map(|(_, shown)| shown).collect::<Vec<_>>().join(": "), depth)
            }
            Entry::End { omitted: 0, .. } => return Ok(()),
            Entry::End { omitted, depth, .. } => (outline::omission(omitted), depth),
        };
        writeln!(out, "{}{line}", "  ".repeat(depth.min(MAX_OUTLINE_DEPTH)))
    };
    Walk::new(table, limit).write(out, |batch, bytes| {
        let mut speller = Speller::new(table, "");
        batch.for_each(|entry| write_entry(entry, &mut speller, bytes))
    })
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
    let (mut walk, mut speller, mut measured, mut closing) =
        (Walk::new(table, limit), Speller::new(table, TREE_STEP), Vec::new(), None);
    while measured.len() < MEASURED_ROWS {
        match walk.next(|entry| speller.read(entry)) {
            Some(Part::Line) => measured.push(speller.line()),
            Some(part @ Part::Closing(_)) => closing = Some(part),
            Some(Part::Nothing) => {}
            None => break,
        }
    }
    let (slots, mut first_lines) = (Slot::all_fitting(table, &measured), Vec::new());
    let titles = table.columns_for_people().map(|(_, column)| (Kind::Other, column.title.to_owned())).collect();
    for line in [titles].iter().chain(&measured) {
        let start = first_lines.len();
        slots.iter().zip(line).for_each(|(slot, (kind, shown))| slot.write(*kind, shown, &mut first_lines));
        finish(Part::Line, start, &mut first_lines);
    }
    finish(closing.unwrap_or(Part::Nothing), 0, &mut first_lines);
    out.write_all(&first_lines)?;
    walk.write(out, |batch, out| {
        let mut speller = Speller::new(table, TREE_STEP);
        batch.for_each(|entry| {
            let (start, part) = (out.len(), speller.read(entry));
            if matches!(part, Part::Line) {
                speller.write(&slots, out, Slot::write);
            }
            finish(part, start, out);
            Ok(())
        })
    })
}

/// The cells of a line are in `out` from `start`.
#[inline]
fn finish(part: Part, start: usize, out: &mut Vec<u8>) {
    match part {
        Part::Line => out.truncate(start + out[start..].trim_ascii_end().len()),
        Part::Closing(note) => out.extend([MARGIN, &note].concat().bytes()),
        Part::Nothing => return,
    }
    out.push(b'\n');
}

struct Slot<'a> {
    column: &'a Column,
    /// `None` for a column with nothing in it, which is left out.
    width: Option<usize>,
    is_numeric: bool,
    has_bar: bool,
    max_width: usize,
}

impl<'a> Slot<'a> {
    fn all_fitting(table: &'a Table, lines: &[Line]) -> Vec<Self> {
        let indented = table.label_column().filter(|_| table.export_depth > 0 && table.children(0).is_some());
        let slot = |(index, (key, column)): (usize, (usize, &'a Column))| {
            let cells = lines.iter().filter_map(|line| line.get(index)).filter(|(kind, _)| *kind != Kind::Absent);
            let widest = cells.clone().map(|(_, shown)| shown.width()).max();
            let is_sampled = lines.len() == MEASURED_ROWS;
            // A tree's names get room for their indentation too.
            let max_width = MAX_COLUMN_WIDTH + if indented == Some(key) { 2 * outline::MAX_INDENT } else { 0 };
            let width = widest.or(is_sampled.then_some(0)).map(|width| width.max(column.title.width()).min(max_width));
            Slot {
                column,
                width,
                is_numeric: cells.clone().any(|(kind, _)| kind.amount().is_some()),
                has_bar: table.weight_column() == Some(key),
                max_width,
            }
        };
        let mut columns: Vec<Slot> = table.columns_for_people().enumerate().map(slot).collect();
        if let Some(last) = columns.iter_mut().rfind(|slot| slot.width.is_some()) {
            last.max_width = usize::MAX;
            // Nothing comes after it to be lined up.
            last.width = last.width.filter(|_| last.is_numeric || last.column.share_of.is_some()).or(Some(0));
        }
        columns
    }

    #[inline(always)]
    fn write(&self, kind: Kind, shown: &str, out: &mut Vec<u8>) {
        let Some(width) = self.width else { return };
        push_padded(out, MARGIN.len(), &text::clipped(shown, self.max_width), width, self.is_numeric);
        if self.column.share_of.is_some() {
            let share = self.column.share(kind.amount());
            push_padded(out, 0, &share.map(text::percent).unwrap_or_default(), " 100.0%".len(), true);
            if self.has_bar {
                push_padded(out, 1, &text::filled_part(share.unwrap_or(0.0), BAR_WIDTH), BAR_WIDTH, false);
            }
        }
    }
}

#[inline(always)]
fn push_padded(out: &mut Vec<u8>, margin: usize, shown: &str, width: usize, is_aligned_right: bool) {
    let used = if width == 0 { 0 } else { text::ascii(shown.as_bytes()).map_or_else(|| shown.width(), str::len) };
    let padding = width.saturating_sub(used);
    push_spaces(out, margin + if is_aligned_right { padding } else { 0 });
    out.extend_from_slice(shown.as_bytes());
    if !is_aligned_right {
        push_spaces(out, padding);
    }
}

/// Copies of fixed length need no call.
#[inline(always)]
fn push_spaces(out: &mut Vec<u8>, count: usize) {
    let end = out.len() + count;
    while out.len() < end {
        out.extend_from_slice(&[b' '; 32]);
    }
    out.truncate(end);
}
