//! Times every command, export format and view of the terminal UI, beside the other tools, and prints one table.
//! `docs/performance.md` has the method, and `cargo bench -- --help` the options.

mod commands;
#[path = "../../tests/support/mod.rs"]
mod fixtures;
mod inference;
mod inputs;
mod keys;
mod mcp;
mod peers;
mod subjects;
mod table;
mod terminal;
mod timing;

use std::path::PathBuf;

use clap::Parser;
use regex::Regex;

use self::table::Table;

#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
struct Options {
    /// Only the rows whose input and task match, such as `^core` or `classes beside`
    filter: Option<Regex>,
    /// Time this snapshot or core in place of the usual inputs; may be repeated
    #[arg(long, value_name = "PATH")]
    file: Vec<PathBuf>,
    /// Run everything once, and leave out the tenfold inputs
    #[arg(long)]
    quick: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    fn wants(&self, input: &str, task: &str) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.is_match(&format!("{input} {task}")))
    }

    fn runs(&self, usual: usize) -> usize {
        if self.quick { 1 } else { usual }
    }
}

fn main() {
    let options = Options::parse();
    let mut subjects = match options.file.is_empty() {
        true => subjects::all(),
        false => options.file.iter().map(|file| subjects::given(file)).collect(),
    };
    let mut table = Table::begin();
    for subject in &mut subjects {
        subject.tenfold.take_if(|_| options.quick);
        peers::time(subject, &options, &mut table);
        commands::time(subject, &options, &mut table);
        terminal::time(subject, &options, &mut table);
        keys::time(subject, &options, &mut table);
    }
    inference::time(&options, &mut table);
    table.end();
}
