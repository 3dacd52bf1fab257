//! JSON, streamed: a row a line, and no recursion however deep a tree is.

use std::io::{self, Write};

use serde::Serialize;

use super::walk::{Entry, Walk};
use crate::report::{Facts, Report, Section, Shape, Table, Value};
use crate::text;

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
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Printable))?)
}

/// Also escapes what JSON allows as it is, but a terminal would obey.
struct Printable;

impl serde_json::ser::Formatter for Printable {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        if text::all_bytes(fragment, |byte| byte <= b'~') {
            return out.write_all(fragment.as_bytes());
        }
        fragment.chars().try_for_each(|character| match text::is_unprintable(character) {
            true => write!(out, "\\u{:04x}", u32::from(character)),
            false => write!(out, "{character}"),
        })
    }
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
    let write_entry = |entry: Entry, out: &mut Vec<u8>| match entry {
        Entry::Row { table: rows, row, depth, below } => {
            if depth > 0 || !is_one_object {
                out.extend_from_slice(if row == 0 { b"\n" } else { b",\n" });
            }
            write_cells(rows, row, out)?;
            match below {
                Some(below) => {
                    out.push(b',');
                    write_plain(out, below.key);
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
    walk.write(out, |batch, bytes| batch.for_each(|entry| write_entry(entry, bytes)))
}

/// Leaves the row's object open.
fn write_cells(table: &Table, row: usize, out: &mut Vec<u8>) -> io::Result<()> {
    out.push(b'{');
    for (index, (column, heading)) in table.columns_for_scripts().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write_plain(out, heading.key);
        out.push(b':');
        match &table.cell(row, column) {
            Value::Reference(text) | Value::Text(text) | Value::Private { text, .. }
                if text::is_plain_within(text, b'"') =>
            {
                write_plain(out, text)
            }
            Value::Count(amount) | Value::Bytes(amount) => text::push_decimal(out, *amount),
            value => write_value(out, value)?,
        }
    }
    Ok(())
}

#[inline]
fn write_plain(out: &mut Vec<u8>, text: &str) {
    out.push(b'"');
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
}

fn comma(index: usize) -> &'static str {
    if index == 0 { "" } else { "," }
}
