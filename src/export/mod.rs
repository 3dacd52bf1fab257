//! Reports as text, JSON, CSV, Markdown and HTML, and call trees in the formats of other tools.

mod csv;
mod destination;
mod html;
mod json;
mod line;
mod markdown;
mod memo;
mod outline;
mod stacks;
mod text;
mod walk;

use std::io::{self, Write};

use clap::ValueEnum;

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
