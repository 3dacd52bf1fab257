//! Commands on the object graph of a dump or snapshot.

use std::path::PathBuf;

use crate::cli::Invocation;
use crate::error::Result;
use crate::report::View;
use crate::report::graph::{ClassFilter, GraphView, ObjectFilter};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Live objects by class, with the memory that they retain
    Classes {
        file: PathBuf,
        #[command(flatten)]
        filter: ClassFilter,
    },
    /// Single objects, largest first
    Objects {
        file: PathBuf,
        #[command(flatten)]
        filter: ObjectFilter,
    },
    /// One object and what it points to
    Inspect {
        file: PathBuf,
        /// An address (0x3f2a0041), a snapshot id (@1234) or a path (globalThis.app.users[3])
        #[arg(value_name = "REF")]
        reference: String,
    },
}

impl Command {
    pub(in crate::cli) fn run(self, invocation: &Invocation) -> Result<()> {
        let (file, view) = match self {
            Self::Classes { file, filter } => (file, GraphView::Classes(filter)),
            Self::Objects { file, filter } => (file, GraphView::Objects(filter)),
            Self::Inspect { file, reference } => (file, GraphView::Inspect { reference }),
        };
        invocation.show(&file, &View::Graph(view))
    }
}
