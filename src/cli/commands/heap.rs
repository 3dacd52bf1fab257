//! Commands on the pages of a dump's heap.

use std::path::PathBuf;

use crate::cli::Invocation;
use crate::error::Result;
use crate::report::View;
use crate::report::heap::HeapView;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// The heap's spaces, or the pages of one
    Spaces {
        file: PathBuf,
        /// List the pages of this space
        #[arg(long, value_name = "NAME")]
        space: Option<String>,
    },
    /// Every object in a dump's pages, live or dead, by V8's instance type
    Types { file: PathBuf },
}

impl Command {
    pub(in crate::cli) fn run(self, invocation: &Invocation) -> Result<()> {
        let (file, view) = match self {
            Self::Spaces { file, space } => (file, space.map_or(HeapView::Spaces, |space| HeapView::Pages { space })),
            Self::Types { file } => (file, HeapView::Types),
        };
        invocation.show(&file, &View::Heap(view))
    }
}
