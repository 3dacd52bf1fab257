//! GitHub-flavoured Markdown, to paste into a ticket.

use std::io::{self, Write};

use super::line::{Kind, Line};
use super::outline;
use super::walk::{Entry, Walk};
use crate::report::{Column, Report, Section, Table};
use crate::text;

/// An em space, which unlike a plain one survives at the start of a cell.
const TREE_STEP: &str = "\u{2003}";

/// By byte: whether it can be part of markup.
const IS_SPECIAL: [bool; 256] = {
    let (mut table, mut rest) = ([false; 256], b"<>&:.\\`*_[]|~#$@".as_slice());
    while let [byte, others @ ..] = rest {
        (table[*byte as usize], rest) = (true, others);
    }
    table
};

pub fn write(report: &Report, limit: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# {}", escaped(&report.title))?;
    for warning in &report.warnings {
        writeln!(out, "\n> **Warning:** {}", escaped(&warning.message))?;
    }
    for section in &report.sections {
        match section {
            Section::Headline { text, .. } => writeln!(out, "\n**{}**", escaped(&text.to_string()))?,
            Section::Facts(facts) if facts.shown().next().is_none() => {}
            Section::Facts(facts) => {
                heading(&facts.title, out)?;
                for fact in facts.shown() {
                    writeln!(out, "- **{}:** {}", escaped(&fact.label), escaped(&fact.value.to_string()))?;
                }
            }
            Section::Table(table) => {
                outline::write_groups(table, limit, out, &|table, out| write_table(table, &report.title, limit, out))?
            }
            Section::Listing { title, text, .. } => {
                heading(title, out)?;
                // Indented code, unlike fenced code, cannot be ended by anything in it.
                text::listing_lines(text).try_for_each(|line| writeln!(out, "    {line}"))?;
            }
        }
    }
    Ok(())
}

fn heading(title: &str, out: &mut dyn Write) -> io::Result<()> {
    if title.is_empty() { writeln!(out) } else { writeln!(out, "\n## {}\n", escaped(title)) }
}

fn write_table(table: &Table, report_title: &str, limit: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    heading(if table.title == report_title { "" } else { &table.title }, out)?;
    if table.is_empty() {
        return writeln!(out, "{}", escaped(&table.when_empty));
    }
    let columns = || table.columns_for_people();
    let mut text = String::new();
    write_line(out, &mut text, columns().map(|(_, column)| column.title), String::push_str)?;
    let rules = columns().map(|(index, _)| table.cell(0, index).amount().map_or("---", |_| "--:"));
    write_line(out, &mut text, rules, String::push_str)?;
    Walk::new(table, limit).write(out, |batch, out| {
        let (mut line, mut text) = (Line::default(), String::new());
        batch.for_each(|entry| {
            match entry {
                Entry::Row { table, row, depth, .. } => line.fill(table, row, depth, TREE_STEP),
                Entry::End { omitted: 0, .. } => return Ok(()),
                Entry::End { omitted, depth: 0, .. } => return writeln!(out, "\n{}", outline::omission(omitted)),
                Entry::End { omitted, depth, .. } => line = Line::omission(table, omitted, depth, TREE_STEP),
            }
            write_line(out, &mut text, columns().zip(line.cells()), |text, ((_, column), cell)| {
                push_cell(text, column, cell)
            })
        })
    })
}

/// `text` is only room to work in.
fn write_line<T>(
    out: &mut dyn Write,
    text: &mut String,
    cells: impl Iterator<Item = T>,
    push: impl Fn(&mut String, T),
) -> io::Result<()> {
    text.clear();
    for cell in cells {
        *text += "| ";
        push(text, cell);
        text.push(' ');
    }
    *text += "|\n";
    out.write_all(text.as_bytes())
}

fn push_cell(line: &mut String, column: &Column, (kind, shown): (Kind, &str)) {
    match (kind, column.share(kind.amount())) {
        (_, Some(share)) => line.extend([shown, " (", &text::percent(share), ")"]),
        (Kind::Reference, _) => line.extend(["`", shown, "`"]),
        _ => push_escaped(line, shown),
    }
}

/// Text that makes no markup, link, mention or formula.
fn escaped(text: &str) -> String {
    let mut safe = String::new();
    push_escaped(&mut safe, &text::printable(text));
    safe
}

fn push_escaped(safe: &mut String, text: &str) {
    let (bytes, mut copied, mut next) = (text.as_bytes(), 0, 0);
    while let Some(plain) = bytes[next..].iter().position(|&byte| IS_SPECIAL[usize::from(byte)]) {
        let index = next + plain;
        next = index + 1;
        let (escape, resume) = match bytes[index] {
            b'<' => ("&lt;", next),
            b'>' => ("&gt;", next),
            b'&' => ("&amp;", next),
            b':' if !text[index..].starts_with("://") => continue,
            b'.' if !text[..index].ends_with("www") => continue,
            _ => ("\\", index),
        };
        safe.extend([&text[copied..index], escape]);
        copied = resume;
    }
    *safe += &text[copied..];
}
