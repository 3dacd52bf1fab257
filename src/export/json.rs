//! JSON, streamed: a row a line, and no recursion however deep a tree is.

use std::io::{self, Write};

use serde::Serialize;

use crate::report::{Facts, Report, Section, Shape, Table};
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
        const DELETE: u8 = 0x7f;
        if fragment.bytes().fold(0, u8::max) < DELETE {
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
    if matches!(table.shape, Shape::Calls | Shape::Flame) && table.len() == 1 {
        write!(out, ",\n\"{}\":", table.key)?;
        return write_row_and_descendants(table, 0, limit, out);
    }
    write!(out, ",\n\"{}\":[", table.key)?;
    let write_row = |row, out: &mut dyn Write| {
        writeln!(out, "{}", comma(row))?;
        write_row_and_descendants(table, row, limit, out)
    };
    match table.shape {
        Shape::Rows => super::write_rows(out, table.len().min(limit), |mut rows, bytes| {
            rows.try_for_each(|row| write_row(row, bytes))
        })?,
        // One row of these can have millions below it, which must not wait in memory.
        _ => (0..table.len().min(limit)).try_for_each(|row| write_row(row, out))?,
    }
    out.write_all(b"]")?;
    write_omitted(table, limit, ",\n", out)
}

fn write_omitted(table: &Table, limit: usize, separator: &str, out: &mut dyn Write) -> io::Result<()> {
    match table.len().saturating_sub(limit) {
        0 => Ok(()),
        omitted => member(out, separator, &format!("{}_omitted", table.key), &omitted),
    }
}

fn write_row_and_descendants(table: &Table, row: usize, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut open: Vec<(Table, usize)> = Vec::new();
    open.extend(begin_row(table, row, table.export_depth > 0, out)?.map(|children| (children, 0)));
    loop {
        let descend = open.len() < table.export_depth;
        let Some((siblings, next)) = open.last_mut() else { return Ok(()) };
        if *next == siblings.len().min(limit) {
            out.write_all(b"]")?;
            write_omitted(siblings, limit, ",", out)?;
            out.write_all(b"}")?;
            open.pop();
            continue;
        }
        writeln!(out, "{}", comma(*next))?;
        let children = begin_row(siblings, *next, descend, out)?;
        *next += 1;
        open.extend(children.map(|children| (children, 0)));
    }
}

/// Writes a row's own cells. If it has children, their array is left open and they are returned.
fn begin_row(table: &Table, row: usize, descend: bool, out: &mut dyn Write) -> io::Result<Option<Table>> {
    out.write_all(b"{")?;
    for (index, (column, heading)) in table.columns_for_scripts().enumerate() {
        member(out, comma(index), heading.key, &table.cell(row, column))?;
    }
    let children = if descend { table.children(row) } else { None };
    match &children {
        Some(children) => write!(out, ",\"{}\":[", children.key)?,
        None if descend && table.shape != Shape::Rows => out.write_all(b",\"children\":[]}")?,
        None => out.write_all(b"}")?,
    }
    Ok(children)
}

fn comma(index: usize) -> &'static str {
    if index == 0 { "" } else { "," }
}
