//! Commands on a dump as a process.

use std::path::PathBuf;

use super::DUMP_HELP;
use crate::cli::Invocation;
use crate::error::Result;
use crate::report::dump::{Inventory, ProcessView};
use crate::report::{View, parse_address};
use crate::stack::StackShape;
use crate::stack::search::Pattern;

const MAX_INSTRUCTIONS: i64 = 1_000_000;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Every thread's JavaScript and native frames
    Stacks {
        #[arg(help = DUMP_HELP)]
        file: PathBuf,
        #[command(flatten)]
        shape: StackShape,
    },
    /// One frame's receiver, arguments and source, or its words on the stack
    Frame {
        #[arg(help = DUMP_HELP)]
        file: PathBuf,
        /// The number that `stacks` gives it
        number: usize,
        /// The thread's id [default: the one that crashed]
        #[arg(long, value_name = "ID")]
        thread: Option<u64>,
    },
    /// A thread's registers, each with what it points to
    Registers {
        #[arg(help = DUMP_HELP)]
        file: PathBuf,
        /// The thread's id [default: the one that crashed]
        #[arg(long, value_name = "ID")]
        thread: Option<u64>,
    },
    /// The executable and libraries that were loaded
    Modules {
        #[arg(help = DUMP_HELP)]
        file: PathBuf,
    },
    /// The words at an address, each with what it points to; without one, the dump's memory regions
    Memory {
        #[arg(help = DUMP_HELP)]
        file: PathBuf,
        /// In hexadecimal
        #[arg(value_parser = parse_address)]
        address: Option<u64>,
        /// How many words to show
        #[arg(long, value_name = "N", default_value_t = 32)]
        words: usize,
    },
    /// The machine code around an address, or around the crash
    #[command(alias = "disasm")]
    Disassemble {
        #[arg(help = DUMP_HELP)]
        file: PathBuf,
        /// In hexadecimal
        #[arg(value_parser = parse_address)]
        address: Option<u64>,
        /// How many instructions to show
        #[arg(long, value_name = "N", default_value_t = 24, value_parser = clap::value_parser!(u32).range(1..=MAX_INSTRUCTIONS))]
        instructions: u32,
    },
    /// Find a word, bytes or text in all of a dump's memory
    Search {
        #[arg(help = DUMP_HELP)]
        file: PathBuf,
        /// A word (0x7f3a2c001234), bytes (hex:deadbeef) or a regular expression
        pattern: Pattern,
    },
    /// Sort many dumps into buckets by how they died; any option that shapes stacks buckets them by stack instead
    Triage {
        /// Dumps, and folders of them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        shape: StackShape,
    },
}

impl Command {
    pub(in crate::cli) fn run(self, invocation: &Invocation) -> Result<()> {
        let (file, view) = match self {
            Self::Stacks { file, shape } => (file, ProcessView::Stacks(shape)),
            Self::Frame { file, number, thread } => (file, ProcessView::Frame { thread, frame: number }),
            Self::Registers { file, thread } => (file, ProcessView::Registers { thread }),
            Self::Modules { file } => (file, ProcessView::Modules),
            Self::Memory { file, address: None, .. } => (file, ProcessView::Memory { address: None }),
            Self::Memory { file, address: Some(address), words } => {
                (file, ProcessView::Words { address, count: words })
            }
            Self::Disassemble { file, address, instructions } => {
                (file, ProcessView::Disassembly { address, count: instructions as usize })
            }
            Self::Search { file, pattern } => (file, ProcessView::Search(pattern)),
            Self::Triage { paths, shape } => {
                let inventory = Inventory::of(&paths);
                return invocation.publish(&inventory.files(), || inventory.triage(&invocation.open, &shape));
            }
        };
        invocation.show(&file, &View::Process(view))
    }
}
