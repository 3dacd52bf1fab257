//! A part of a report as JSON, small enough for a model's context.

use std::io::{self, Write};

use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::export::{self, Format};
use crate::report::{self, Facts, Report, Section};
use crate::text;

const DEFAULT_ROWS: usize = 25;
/// About eight thousand tokens.
const MAX_BYTES: usize = 24_000;
const MAX_TEXT_WIDTH: usize = 2000;
const MAX_DEPTH: usize = 64;
/// A tree gives up its depth before its breadth, down to this.
const MIN_DEPTH: usize = 1;
/// The rows below a row get this many times the limit: a stack is of little use without its middle.
const MEMBERS_PER_ROW: usize = 4;

pub struct Page {
    offset: usize,
    limit: usize,
}

impl Page {
    pub fn schema() -> [(String, Value); 2] {
        let number = |description: &str| json!({ "type": "integer", "minimum": 0, "description": description });
        [
            ("offset".to_owned(), number("Rows to skip; an answer's `next_offset` continues it")),
            (
                "limit".to_owned(),
                number(&format!("The most rows to give; {DEFAULT_ROWS} by default, and fewer if they are long")),
            ),
        ]
    }

    pub fn take_from(arguments: &mut JsonObject) -> Result<Self> {
        let mut number = |name: &str| {
            let value = arguments.remove(name).unwrap_or_default();
            serde_json::from_value::<Option<usize>>(value)
                .map_err(|_| Error::usage(format!("`{name}` is a whole number")))
        };
        Ok(Self {
            offset: number("offset")?.unwrap_or(0),
            limit: number("limit")?.unwrap_or(DEFAULT_ROWS).clamp(1, MAX_BYTES),
        })
    }

    pub fn of(&self, report: &Report) -> Result<String> {
        let report = report.clone().with_values(abridged);
        let (mut rows, mut depth) = (self.limit, MAX_DEPTH);
        loop {
            let mut out = Bounded(Vec::new());
            if export::write(&self.part(&report, rows, depth), Format::Json, Some(rows * MEMBERS_PER_ROW), &mut out)
                .is_ok()
            {
                return Ok(String::from_utf8_lossy(&out.0).into_owned());
            }
            match (rows, depth) {
                (_, deep) if deep > MIN_DEPTH => depth /= 2,
                (2.., _) => rows /= 2,
                _ => return Err(Error::input("one row of the answer is too long", "ask with the command line")),
            }
        }
    }

    /// The offset counts in the main table; other tables give their first rows.
    fn part(&self, report: &Report, rows: usize, depth: usize) -> Report {
        let (mut part, mut paging) = (report.clone(), Facts::under("page", ""));
        for (index, section) in part.sections.iter_mut().enumerate() {
            let Section::Table(table) = section else { continue };
            let offset = if report.main_index() == Some(index) { self.offset } else { 0 };
            let end = offset.saturating_add(rows);
            paging = paging.fact(format!("total_{}", table.key), "", count(table.len()));
            if report.main_index() == Some(index) {
                paging = paging.for_scripts("next_offset", (end < table.len()).then(|| count(end)));
            }
            *table = table.rows_in(offset..end);
            table.export_depth = table.export_depth.min(depth);
        }
        part.with(paging.for_scripts("max_depth", count(depth)))
    }
}

fn abridged(value: report::Value) -> report::Value {
    match value {
        report::Value::Text(text) | report::Value::Private { text, .. } => {
            text::clipped(&text, MAX_TEXT_WIDTH).as_ref().into()
        }
        other => other,
    }
}

fn count(number: usize) -> report::Value {
    report::Value::Count(number as u64)
}

/// Fails as soon as the answer is too long, so that a huge one is never made.
struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_BYTES {
            Err(io::ErrorKind::FileTooLarge.into())
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
