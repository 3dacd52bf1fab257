//! One page that needs nothing else, and stays small however large the report is.

mod pictures;
mod squarify;
mod tables;

use std::io::{self, Write};

use crate::report::{Facts, Report, Section};
use crate::text;

const MAX_TEXT_WIDTH: usize = 400;
const MAX_SENTENCE_WIDTH: usize = 4000;
const MAX_LISTING_LINES: usize = 200;
/// The page loads nothing, whatever may have slipped into it.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub fn write(report: &Report, limit: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    let title = escaped(&report.title);
    writeln!(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
    writeln!(out, "<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">")?;
    writeln!(out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
    writeln!(out, "<title>{title} · heapgrok</title>\n<style>\n{}</style>", include_str!("page.css"))?;
    writeln!(
        out,
        "<header><p class=\"brand\">heapgrok {}</p><h1>{title}</h1></header>\n<main>",
        env!("CARGO_PKG_VERSION")
    )?;
    for warning in &report.warnings {
        writeln!(out, "<p class=\"warning\">{}</p>", sentence(&warning.message))?;
    }
    for section in &report.sections {
        match section {
            Section::Headline { text, .. } => {
                writeln!(out, "<p class=\"headline\">{}</p>", sentence(&text.to_string()))?;
            }
            Section::Facts(facts) => write_facts(facts, out)?,
            Section::Listing { title, text, .. } => write_listing(title, text, out)?,
            Section::Table(table) => {
                begin_section("", if table.title == report.title { "" } else { &table.title }, out)?;
                pictures::write(table, out)?;
                tables::write(table, limit, out)?;
                writeln!(out, "</section>")?;
            }
        }
    }
    let privacy = match report.is_redacted {
        true => "The process's values were left out of this page.",
        false => "This page may hold strings from the process's memory. <code>--redact</code> leaves them out.",
    };
    writeln!(out, "</main>\n<footer>{privacy}</footer>\n<script>\n{}</script>\n</html>", include_str!("page.js"))
}

fn begin_section(class: &str, title: &str, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "<section class=\"{class}\">")?;
    if title.is_empty() { writeln!(out) } else { writeln!(out, "<h2>{}</h2>", escaped(title)) }
}

fn write_facts(facts: &Facts, out: &mut dyn Write) -> io::Result<()> {
    if facts.shown().next().is_none() {
        return Ok(());
    }
    begin_section("facts", &facts.title, out)?;
    writeln!(out, "<dl>")?;
    for fact in facts.shown() {
        writeln!(
            out,
            "<dt>{}<dd>{}",
            escaped(&fact.label),
            escaped_up_to(&fact.value.to_string(), MAX_SENTENCE_WIDTH)
        )?;
    }
    writeln!(out, "</dl></section>")
}

fn write_listing(title: &str, text: &str, out: &mut dyn Write) -> io::Result<()> {
    begin_section("", title, out)?;
    write!(out, "<pre>")?;
    let mut lines = text::listing_lines(text);
    lines.by_ref().take(MAX_LISTING_LINES).try_for_each(|line| writeln!(out, "{}", escaped(&line)))?;
    writeln!(out, "{}</pre></section>", if lines.next().is_some() { "…" } else { "" })
}

/// What stands between backticks is set as code.
fn sentence(text: &str) -> String {
    let text = escaped_up_to(text, MAX_SENTENCE_WIDTH);
    if text.matches('`').count() % 2 == 1 {
        return text;
    }
    let set =
        |(index, part): (usize, &str)| if index % 2 == 1 { format!("<code>{part}</code>") } else { part.to_owned() };
    text.split('`').enumerate().map(set).collect()
}

/// For an element's text or a quoted attribute.
fn escaped(text: &str) -> String {
    escaped_up_to(text, MAX_TEXT_WIDTH)
}

fn escaped_up_to(text: &str, width: usize) -> String {
    let text = text::printable(text);
    text::clipped(&text, width).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
