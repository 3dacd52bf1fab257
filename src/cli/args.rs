//! The command line's grammar.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use super::commands::{calls, graph, heap, process, setup};
use crate::export::Format;
use crate::report::OpenOptions;

const EXAMPLES: &str = "\
Examples:
  heapgrok core                           Explore it in the terminal UI
  heapgrok core --export markdown         A summary to paste into a ticket
  heapgrok classes app.heapsnapshot       What holds the memory
  heapgrok objects core --class Session   The instances of one class
  heapgrok inspect core globalThis.app    One object and its properties";

/// Why a V8 process died and what holds its memory, from its core, minidump or heap snapshot
#[derive(Debug, Parser)]
#[command(name = "heapgrok", version, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(override_usage = "heapgrok FILE [LATER] [OPTIONS]\n       heapgrok COMMAND FILE [OPTIONS]")]
pub struct Arguments {
    /// A core, minidump, heap snapshot or profile, compressed or not; - for standard input
    pub file: Option<PathBuf>,
    /// A later heap or profile of the same program, to compare with the first
    #[arg(value_name = "LATER")]
    pub later_file: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub output: OutputOptions,
    #[command(flatten)]
    pub open: OpenOptions,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// Write this format in place of opening the terminal UI [default: text]
    #[arg(long, value_name = "FORMAT", global = true)]
    pub export: Option<Format>,
    /// Write to this file, whole or not at all, in place of standard output
    #[arg(short, long, value_name = "PATH", global = true)]
    pub output: Option<PathBuf>,
    /// The most rows of each table [default: the top rows for people, all in JSON and CSV]
    #[arg(long, value_name = "N", global = true)]
    pub limit: Option<usize>,
    /// Leave out the process's strings and other values, and keep names, sizes and structure
    #[arg(long, global = true)]
    pub redact: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Why the process died, and where its memory is
    Summary {
        /// A core, minidump, heap snapshot or profile
        file: PathBuf,
    },

    #[command(flatten)]
    Graph(graph::Command),
    #[command(flatten)]
    Heap(heap::Command),
    #[command(flatten)]
    Process(process::Command),
    #[command(flatten)]
    Calls(calls::Command),
    #[command(flatten)]
    Setup(setup::Command),
}
