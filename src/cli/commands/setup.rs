//! Commands that fit heapgrok into other programs.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::args::Arguments;
use crate::cli::{Invocation, manual, tools};
use crate::error::Result;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Serve the commands as tools for a coding agent, by the Model Context Protocol on standard input and output
    Mcp,
    /// Write the script that completes heapgrok's commands in a shell
    Completions { shell: Shell },
    /// Write the manual page
    Man,
}

impl Command {
    pub(in crate::cli) fn run(self, invocation: &Invocation) -> Result<()> {
        let mut grammar = Arguments::command();
        match self {
            Self::Mcp => tools::serve(invocation),
            Self::Completions { shell } => {
                // The generator panics when a write fails, so it writes to memory.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut grammar, env!("CARGO_PKG_NAME"), &mut script);
                invocation.destination(&[])?.write(|out| out.write_all(&script))
            }
            Self::Man => invocation.destination(&[])?.write(|out| manual::write(grammar, out)),
        }
    }
}
