//! Commands on call trees.

use std::path::PathBuf;

use crate::cli::Invocation;
use crate::error::Result;
use crate::report::View;
use crate::report::calls::CallView;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Where time or allocations go, by call
    Calltree { file: PathBuf },
}

impl Command {
    pub(in crate::cli) fn run(self, invocation: &Invocation) -> Result<()> {
        let Self::Calltree { file } = self;
        invocation.show(&file, &View::Calls(CallView::Calls))
    }
}
