//! JSON, streamed: a row a line, and no recursion however deep a tree is.

use std::io::{self, Write};
use std::sync::Arc;

use json_escape_simd::escape_into;
use serde::Serialize;

use super::walk::{Entry, Walk};
use crate::report::{Cell, Column, Columns, Content, Facts, Report, Section, Shape, Table};
use crate::text::{self, Snippet};

const SCHEMA: u32 = 1;

pub fn write(report: &Report, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{{\n\"schema\":{SCHEMA}")?;
    member(out, ",\n", "warnings", &report.warnings)?;
    for section in &report.sections {
        match section {
            Section::Headline { key, text } => member(out, ",\n", key, text)?,
            Section::Listing { key, text, .. } => member(out, ",\n", key, text)?,
            Section::Facts(facts) => write_facts(facts, out)?,
            Section::Table(table) => write_table(table, limit, out)?,
        }
    }
    out.write_all(b"\n}\n")
}

fn member<W: Write + ?Sized>(out: &mut W, separator: &str, key: &str, value: &impl Serialize) -> io::Result<()> {
    out.write_all(separator.as_bytes())?;
    write_value(out, key)?;
    out.write_all(b":")?;
    write_value(out, value)
}

pub fn write_value(out: &mut (impl Write + ?Sized), value: &(impl Serialize + ?Sized)) -> io::Result<()> {
    let mut json = serde_json::to_vec(value)?;
    make_printable(&mut json);
    out.write_all(&json)
}

/// Escapes what JSON allows in a string as it is, but a terminal would obey.
fn make_printable(json: &mut Vec<u8>) {
    let found: Vec<(usize, char)> = text::unprintable_above_tilde(json).collect();
    if found.is_empty() {
        return;
    }
    let (raw, mut copied) = (std::mem::take(json), 0);
    for (at, character) in found {
        json.extend_from_slice(&raw[copied..at]);
        json.extend_from_slice(format!("\\u{:04x}", u32::from(character)).as_bytes());
        copied = at + character.len_utf8();
    }
    json.extend_from_slice(&raw[copied..]);
}

fn write_facts(facts: &Facts, out: &mut dyn Write) -> io::Result<()> {
    let mut entries = facts.entries.iter().filter(|fact| fact.audience.includes_scripts());
    let Some(key) = facts.key else {
        return entries.try_for_each(|fact| member(out, ",\n", &fact.key, &fact.value));
    };
    write!(out, ",\n\"{key}\":{{")?;
    for (index, fact) in entries.enumerate() {
        member(out, comma(index), &fact.key, &fact.value)?;
    }
    out.write_all(b"}")
}

fn write_table(table: &Table, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let is_one_object = matches!(table.shape, Shape::Calls | Shape::Flame) && table.len() == 1;
    write!(out, ",\n\"{}\":{}", table.key, if is_one_object { "" } else { "[" })?;
    let write_entry = |entry: Entry, cells: &mut RowWriter, out: &mut Vec<u8>| match entry {
        Entry::Row { table: rows, row, depth, below } => {
            if depth > 0 || !is_one_object {
                out.extend_from_slice(if row == 0 { b"\n" } else { b",\n" });
            }
            cells.write(rows, row, out);
            match below {
                Some(below) => {
                    out.push(b',');
                    escape_into(below.key, out);
                    out.write_all(b":[")
                }
                None if depth < table.export_depth && rows.shape != Shape::Rows => out.write_all(b",\"children\":[]}"),
                None => out.write_all(b"}"),
            }
        }
        Entry::End { depth: 0, .. } if is_one_object => Ok(()),
        Entry::End { table, omitted, depth } => {
            out.push(b']');
            if omitted > 0 {
                member(out, if depth == 0 { ",\n" } else { "," }, &format!("{}_omitted", table.key), &omitted)?;
            }
            out.write_all(if depth == 0 { b"" } else { b"}" })
        }
    };
    // The one object is no array, so no limit cuts it away.
    let walk = Walk::new(table, Some(limit)).with_groups();
    let walk = if is_one_object { walk.with_all_top_rows() } else { walk };
    walk.write(out, |batch, bytes| {
        let mut cells = RowWriter::default();
        batch.for_each(|entry| write_entry(entry, &mut cells, bytes))?;
        make_printable(bytes);
        Ok(())
    })
}

/// Keeps what rows with the same columns have in common.
#[derive(Default)]
struct RowWriter {
    of: Option<Arc<Columns>>,
    /// What comes before each value.
    keys: Vec<Snippet>,
    cells: Vec<Cell>,
}

impl RowWriter {
    /// Leaves the row's object open.
    #[inline]
    fn write(&mut self, table: &Table, row: usize, out: &mut Vec<u8>) {
        if !self.of.as_ref().is_some_and(|columns| Arc::ptr_eq(columns, &table.columns)) {
            self.turn_to(table);
        }
        table.read(row, &table.columns.for_scripts, &mut self.cells);
        out.push(b'{');
        for (key, cell) in self.keys.iter().zip(&self.cells) {
            key.push_to(out);
            push_cell(cell, out);
        }
    }

    #[cold]
    fn turn_to(&mut self, table: &Table) {
        let key = |(index, (_, column)): (_, (_, &Column))| {
            Snippet::new([comma(index), "\"", column.key, "\":"].concat().as_bytes())
        };

        self.keys = table.columns_for_scripts().enumerate().map(key).collect();
        self.cells.resize_with(self.keys.len(), Cell::default);
        self.of = Some(table.columns.clone());
    }
}

#[inline(always)]
fn push_cell(cell: &Cell, out: &mut Vec<u8>) {
    match cell.content() {
        Content::Amount(amount, _) => text::push_decimal(out, amount),
        Content::Reference(origin) => {
            out.push(b'"');
            origin.push_to(out);
            out.push(b'"');
        }
        Content::Text { text, .. } => escape_into(text, out),
        Content::Other(value) => serde_json::to_writer(out, value).expect("a value can be written to memory"),
    }
}

fn comma(index: usize) -> &'static str {
    if index == 0 { "" } else { "," }
}
