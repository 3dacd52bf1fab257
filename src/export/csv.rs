//! CSV: a report's main table, or `field,value` pairs for a report that has none.

use std::borrow::Cow;
use std::io::{self, Write};

use super::walk::{Entry, Walk};
use crate::report::{Cell, Content, Report, Section, Table, Value};
use crate::text;

pub fn write(report: &Report, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let Some(table) = report.main_table() else { return write_fields(report, limit, out) };
    let mut rows = 0..table.len().min(limit);
    let below = match table.export_depth {
        // A path's steps are all in one of its cells, which JSON can nest and CSV cannot.
        0 => rows.next().and_then(|row| table.children(row)).filter(|members| column_of(table, members).is_some()),
        _ => rows.find_map(|row| table.children(row)),
    };
    match below {
        Some(members) if !table.is_continued_by(&members) => write_groups(table, &members, limit, out),
        _ => write_rows(table, below.is_some(), limit, out),
    }
}

fn write_rows(table: &Table, is_tree: bool, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    write_records(out, [is_tree.then(|| "depth".to_owned()).into_iter().chain(keys(table)).collect()])?;
    Walk::new(table, Some(limit)).write(out, |batch, bytes| {
        let mut cells: Vec<Cell> = table.columns_for_scripts().map(|_| Cell::default()).collect();
        batch.for_each(|entry| {
            let Entry::Row { table, row, depth, .. } = entry else { return Ok(()) };
            table.read(row, &table.columns.for_scripts, &mut cells);
            Record::write(bytes, |record| {
                if is_tree {
                    record.push_amount(depth as u64);
                }
                cells.iter().for_each(|cell| record.push_cell(cell));
            });
            Ok(())
        })
    })
}

/// A line of RFC 4180. With the `csv` crate, writing it would be a quarter of the work of a row.
struct Record<'a>(&'a mut Vec<u8>);

impl<'a> Record<'a> {
    fn write(out: &'a mut Vec<u8>, fill: impl FnOnce(&mut Self)) {
        let (start, mut record) = (out.len(), Self(out));
        fill(&mut record);
        record.0.pop_if(|last| *last == b',');
        // An empty line is no record.
        record.0.extend_from_slice(if record.0.len() == start { b"\"\"\n" } else { b"\n" });
    }

    #[inline(always)]
    fn push_cell(&mut self, cell: &Cell) {
        match cell.content() {
            Content::Amount(amount, _) => self.push_amount(amount),
            Content::Reference(origin) => {
                origin.push_to(self.0);
                self.0.push(b',');
            }
            Content::Text { text, .. } => self.push(&defused(text)),
            Content::Other(value) => self.push(&field(value)),
        }
    }

    #[inline(always)]
    fn push_amount(&mut self, amount: u64) {
        text::push_decimal(self.0, amount);
        self.0.push(b',');
    }

    /// `field` has no line break.
    #[inline]
    fn push(&mut self, field: &str) {
        if !text::has_either(field, *b",\"") {
            self.0.extend_from_slice(field.as_bytes());
            return self.0.push(b',');
        }
        self.0.push(b'"');
        let mut copied = 0;
        for quote in memchr::memchr_iter(b'"', field.as_bytes()) {
            // The quote both ends this piece and starts the next.
            self.0.extend_from_slice(&field.as_bytes()[copied..=quote]);
            copied = quote;
        }
        self.0.extend_from_slice(&field.as_bytes()[copied..]);
        self.0.extend_from_slice(b"\",");
    }
}

/// Which of a row's cells for scripts holds the same as the table below it, if any does.
fn column_of(table: &Table, members: &Table) -> Option<usize> {
    keys(table).position(|key| key == members.key)
}

/// A line for each member of each group, which repeats the group's cells.
fn write_groups(table: &Table, example: &Table, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let repeated = column_of(table, example);
    let own = |cells: Vec<String>| {
        cells.into_iter().enumerate().filter(|&(index, _)| Some(index) != repeated).map(|(_, cell)| cell)
    };
    let header: Vec<String> = own(keys(table).collect()).chain(keys(example)).collect();
    write_records(out, [header.clone()])?;
    // No limit cuts a cell short in JSON either.
    let most_members = if repeated.is_some() { usize::MAX } else { limit };
    for row in 0..table.len().min(limit) {
        let group: Vec<String> = own(cells(table, row)).collect();
        match table.children(row).filter(|members| !members.is_empty()) {
            Some(members) => {
                let line = |member| [group.clone(), cells(&members, member)].concat();
                write_records(out, (0..members.len().min(most_members)).map(line))?;
            }
            None => write_records(out, [[&group[..], &vec![String::new(); header.len() - group.len()]].concat()])?,
        }
    }
    Ok(())
}

fn write_fields(report: &Report, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut lines = vec![vec!["field".to_owned(), "value".to_owned()]];
    for section in &report.sections {
        match section {
            Section::Headline { key, text } => lines.push(vec![(*key).to_owned(), owned_field(text)]),
            Section::Listing { key, text, .. } => lines.push(vec![(*key).to_owned(), defused(text).into()]),
            Section::Facts(facts) => {
                let prefix = facts.key.map_or(String::new(), |key| format!("{key}."));
                let entries = facts.entries.iter().filter(|fact| fact.audience.includes_scripts());
                lines.extend(
                    entries
                        .map(|fact| vec![defused(&format!("{prefix}{}", fact.key)).into(), owned_field(&fact.value)]),
                );
            }
            Section::Table(table) => {
                for row in 0..table.len().min(limit) {
                    let named = |(key, cell)| vec![format!("{}[{row}].{key}", table.key), cell];
                    lines.extend(keys(table).zip(cells(table, row)).map(named));
                }
            }
        }
    }
    write_records(out, lines)
}

fn write_records(out: &mut dyn Write, records: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    records.into_iter().try_for_each(|fields| {
        let mut line = Vec::new();
        Record::write(&mut line, |record| fields.iter().for_each(|field| record.push(field)));
        out.write_all(&line)
    })
}

fn keys(table: &Table) -> impl Iterator<Item = String> {
    table.columns_for_scripts().map(|(_, column)| column.key.to_owned())
}

fn cells(table: &Table, row: usize) -> Vec<String> {
    table.columns_for_scripts().map(|(column, _)| owned_field(&table.cell(row, column))).collect()
}

fn owned_field(value: &Value) -> String {
    field(value).into()
}

fn field(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Absent | Value::Unknown => "".into(),
        Value::Flag(flag) => flag.to_string().into(),
        Value::Address(_) | Value::Reference(_) => value.shown(),
        Value::Text(text) | Value::Private { text, .. } => defused(text),
        Value::Number(number) | Value::Worded(number, _) => number.to_string().into(),
        Value::Count(amount) | Value::Bytes(amount) | Value::Microseconds(amount) => amount.to_string().into(),
        Value::List(_) | Value::Record(_) => defused(&value.shown()).into_owned().into(),
    }
}

/// A leading apostrophe keeps a spreadsheet from running the text as a formula.
#[inline]
fn defused(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{}", text::printable(text)).into() } else { text::printable(text) }
}
