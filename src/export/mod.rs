//! Reports as text, JSON, CSV, Markdown and HTML, and call trees in the formats of other tools.

mod csv;
mod destination;
mod html;
mod json;
mod markdown;
mod outline;
mod stacks;
mod text;

use std::io::{self, Write};

use clap::ValueEnum;
use rayon::prelude::*;

pub use destination::Destination;

use crate::report::Report;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Markdown,
    /// One page to attach to a ticket
    Html,
    /// A dump's heap, for DevTools
    Heapsnapshot,
    /// Stacks, for flamegraph.pl and inferno
    Folded,
    /// Stacks, for speedscope
    Speedscope,
    /// Stacks, as macOS's `sample` prints them
    Sample,
}

impl Format {
    /// The formats that can hold `report`.
    pub fn all_for(report: &Report) -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied().filter(|format| format.can_hold(report))
    }

    pub fn can_hold(self, report: &Report) -> bool {
        self != Self::Heapsnapshot && (!self.holds_stacks() || report.call_tree.is_some())
    }

    pub fn holds_stacks(self) -> bool {
        matches!(self, Self::Folded | Self::Speedscope | Self::Sample)
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Text | Self::Sample => "txt",
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Markdown => "md",
            Self::Html => "html",
            Self::Heapsnapshot => "heapsnapshot",
            Self::Folded => "folded",
            Self::Speedscope => "speedscope.json",
        }
    }
}

/// As `--export` takes it.
impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

/// `limit` caps the rows of each table. Without it people get the top rows and scripts get all.
pub fn write(report: &Report, format: Format, limit: Option<usize>, out: &mut dyn Write) -> io::Result<()> {
    let unfit = || io::Error::other(format!("this report cannot be written as {format}"));
    let calls = || report.call_tree.as_deref().ok_or_else(unfit);
    match format {
        Format::Html => html::write(&report.for_people(), limit, out),
        Format::Folded => stacks::folded(calls()?, out),
        Format::Speedscope => stacks::speedscope(calls()?, &report.title, out),
        Format::Sample => stacks::sample(calls()?, out),
        Format::Heapsnapshot => Err(unfit()),
        Format::Text => text::write(&report.for_people(), limit, out),
        Format::Json => json::write(report, limit.unwrap_or(usize::MAX), out),
        Format::Csv => csv::write(report, limit.unwrap_or(usize::MAX), out),
        Format::Markdown => markdown::write(&report.for_people(), limit, out),
    }
}

/// Renders rows on all cores and writes them in order, holding only a few batches at a time.
fn write_rows(
    out: &mut dyn Write,
    count: usize,
    render: impl Fn(std::ops::Range<usize>, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    const BATCH: usize = 1024;
    const WAVE: usize = 32 * BATCH;
    let batch = |start: usize| {
        let mut bytes = Vec::new();
        render(start..count.min(start + BATCH), &mut bytes).map(|()| bytes)
    };
    for wave in (0..count).step_by(WAVE) {
        let batches: Vec<_> = (wave..count.min(wave + WAVE)).into_par_iter().step_by(BATCH).map(batch).collect();
        batches.into_iter().try_for_each(|bytes| out.write_all(&bytes?))?;
    }
    Ok(())
}
