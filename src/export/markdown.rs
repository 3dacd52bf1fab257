//! GitHub-flavoured Markdown, to paste into a ticket.

use std::io::{self, Write};

use super::line::{Kind, Part, Speller};
use super::outline;
use super::walk::Walk;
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
    let (indexes, columns): (Vec<_>, Vec<_>) = table.columns_for_people().unzip();
    let rules = indexes.into_iter().map(|index| table.cell(0, index).amount().map_or("---", |_| "--:"));
    for cells in [columns.iter().map(|column| column.title).collect::<Vec<_>>(), rules.collect()] {
        writeln!(out, "| {} |", cells.join(" | "))?;
    }
    Walk::new(table, limit).write(out, |batch, out| {
        let mut speller = Speller::new(table, TREE_STEP);
        batch.for_each(|entry| match speller.read(entry) {
            Part::Line => {
                speller.write(&columns, out, push_cell);
                out.write_all(b"|\n")
            }
            Part::Closing(note) => writeln!(out, "\n{note}"),
            Part::Nothing => Ok(()),
        })
    })
}

#[inline(always)]
fn push_cell(column: &&Column, kind: Kind, shown: &str, out: &mut Vec<u8>) {
    let mut push = |text: &str| out.extend_from_slice(text.as_bytes());
    push("| ");
    match (kind, column.share(kind.amount())) {
        (_, Some(share)) => [shown, " (", &text::percent(share), ")"].into_iter().for_each(push),
        (Kind::Reference, _) => ["`", shown, "`"].into_iter().for_each(push),
        _ => for_each_escaped(shown, push),
    }
    out.push(b' ');
}

/// Text that makes no markup, link, mention or formula.
fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for_each_escaped(&text::printable(text), |piece| safe += piece);
    safe
}

#[inline]
fn for_each_escaped(text: &str, mut push: impl FnMut(&str)) {
    let mut copied = 0;
    for (index, byte) in text.bytes().enumerate().filter(|&(_, byte)| IS_SPECIAL[usize::from(byte)]) {
        let (escape, resume) = match byte {
            b'<' => ("&lt;", index + 1),
            b'>' => ("&gt;", index + 1),
            b'&' => ("&amp;", index + 1),
            b':' if !text.as_bytes()[index..].starts_with(b"://") => continue,
            b'.' if !text.as_bytes()[..index].ends_with(b"www") => continue,
            _ => ("\\", index),
        };
        push(&text[copied..index]);
        push(escape);
        copied = resume;
    }
    push(&text[copied..]);
}
