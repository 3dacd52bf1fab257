//! Commands on the object graph of a dump or snapshot.

use std::path::PathBuf;

use super::HEAP_HELP;
use crate::cli::Invocation;
use crate::error::Result;
use crate::report::graph::{ClassFilter, DEFAULT_DEPTH, GraphView, ObjectFilter};
use crate::report::{View, parse_size};

const REF_HELP: &str = "An address (0x3f2a0041), a snapshot id (@1234) or a path (globalThis.app.users[3])";

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Live objects by class, with the memory that they retain
    Classes {
        #[arg(help = HEAP_HELP)]
        file: PathBuf,
        #[command(flatten)]
        filter: ClassFilter,
    },
    /// Single objects, largest first
    Objects {
        #[arg(help = HEAP_HELP)]
        file: PathBuf,
        #[command(flatten)]
        filter: ObjectFilter,
    },
    /// One object and what it points to
    Inspect {
        #[arg(help = HEAP_HELP)]
        file: PathBuf,
        #[arg(value_name = "REF", help = REF_HELP)]
        reference: String,
    },
    /// What points to an object
    Retainers {
        #[arg(help = HEAP_HELP)]
        file: PathBuf,
        #[arg(value_name = "REF", help = REF_HELP)]
        reference: String,
    },
    /// The shortest paths from a root to an object: why it is alive
    Paths {
        #[arg(help = HEAP_HELP)]
        file: PathBuf,
        #[arg(value_name = "REF", help = REF_HELP)]
        reference: String,
    },
    /// The tree of what would be freed with each object, for the whole heap or below one object
    Dominators {
        #[arg(help = HEAP_HELP)]
        file: PathBuf,
        #[arg(value_name = "REF", help = REF_HELP)]
        reference: Option<String>,
        /// How many levels to show below the first
        #[arg(long, value_name = "N", default_value_t = DEFAULT_DEPTH)]
        depth: usize,
    },
    /// Strings that are there more than once, by the bytes that they waste
    Strings {
        #[arg(help = HEAP_HELP)]
        file: PathBuf,
    },
    /// Leak suspects: where memory accumulates in one heap, or what survives or grows in a series
    Leaks {
        /// One heap, or several of one program with the oldest first
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Exit with status 3 if the suspects account for more than this, such as 10MB
        #[arg(long, value_name = "SIZE", value_parser = parse_size)]
        fail_above: Option<u64>,
    },
    /// How the count and size of each class changed from one heap to another
    Diff {
        #[arg(help = HEAP_HELP)]
        before: PathBuf,
        /// A later one of the same program. Two profiles can be compared too
        after: PathBuf,
        /// Exit with status 3 if the heap grew by more than this, such as 10MB
        #[arg(long, value_name = "SIZE", value_parser = parse_size)]
        fail_above: Option<u64>,
    },
}

impl Command {
    pub(in crate::cli) fn run(self, invocation: &Invocation) -> Result<()> {
        let (file, view) = match self {
            Self::Classes { file, filter } => (file, GraphView::Classes(filter)),
            Self::Objects { file, filter } => (file, GraphView::Objects(filter)),
            Self::Inspect { file, reference } => (file, GraphView::Inspect { reference }),
            Self::Retainers { file, reference } => (file, GraphView::Retainers { reference }),
            Self::Paths { file, reference } => (file, GraphView::Paths { reference }),
            Self::Dominators { file, reference, depth } => (file, GraphView::Dominators { reference, depth }),
            Self::Strings { file } => (file, GraphView::Strings),
            Self::Leaks { files, fail_above } => {
                return invocation.answer(&files, &GraphView::Leaks { fail_above }.into());
            }
            Self::Diff { before, after, fail_above } => {
                return invocation.answer(&[before, after], &GraphView::Diff { fail_above }.into());
            }
        };
        invocation.show(&file, &View::Graph(view))
    }
}
