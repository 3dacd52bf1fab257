//! Commands on a dump as a process.

use std::path::PathBuf;

use crate::cli::Invocation;
use crate::error::Result;
use crate::report::dump::ProcessView;
use crate::report::{View, parse_address};
use crate::stack::StackShape;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Every thread's frames
    Stacks {
        file: PathBuf,
        #[command(flatten)]
        shape: StackShape,
    },
    /// The executable and libraries that were loaded
    Modules { file: PathBuf },
    /// The words at an address, each with what it points to; without one, the dump's memory regions
    Memory {
        file: PathBuf,
        #[arg(value_parser = parse_address)]
        address: Option<u64>,
    },
}

impl Command {
    pub(in crate::cli) fn run(self, invocation: &Invocation) -> Result<()> {
        let (file, view) = match self {
            Self::Stacks { file, shape } => (file, ProcessView::Stacks(shape)),
            Self::Modules { file } => (file, ProcessView::Modules),
            Self::Memory { file, address } => (file, ProcessView::Memory { address }),
        };
        invocation.show(&file, &View::Process(view))
    }
}
