//! The commands that give a report, run for an MCP client.

use std::cell::Cell;
use std::sync::Arc;

use clap::{CommandFactory, Parser};

use super::args::Arguments;
use super::invocation::{Invocation, ToolCall};
use crate::error::{Error, Result};
use crate::mcp::{self, Shelf};
use crate::report::{OpenOptions, Report};

/// These give something other than a report, or the secrets that an environment holds.
const NOT_TOOLS: [&str; 6] = ["consts", "extract", "environment", "mcp", "completions", "man"];
/// The options that a call may set. The others hold for all calls, as the server was started.
const OPTIONS_OF_A_CALL: [&str; 2] = ["exe", "isolate"];

pub fn serve(server: &Invocation) -> Result<()> {
    let grammar = Arguments::command();
    let options =
        || grammar.get_arguments().filter(|option| OPTIONS_OF_A_CALL.contains(&option.get_id().as_str())).cloned();
    let commands = grammar.get_subcommands().filter(|command| !NOT_TOOLS.contains(&command.get_name()));
    let (open, redact, shelf) = (server.open.clone(), server.output.redact, Arc::new(Shelf::default()));
    mcp::serve(commands.map(|command| command.clone().args(options())).collect(), move |line| {
        run(line, &open, shelf.clone()).map(|report| if redact { report.redacted() } else { report })
    })
}

fn run(line: &[String], defaults: &OpenOptions, shelf: Arc<Shelf>) -> Result<Report> {
    let parsed = Arguments::try_parse_from([env!("CARGO_PKG_NAME")].into_iter().chain(line.iter().map(String::as_str)));
    let Arguments { command, output, open, .. } =
        parsed.map_err(|error| Error::usage(error.to_string().split("\n\n").next().unwrap_or_default()))?;
    let open = OpenOptions { exe: open.exe.or(defaults.exe.clone()), isolate: open.isolate, ..defaults.clone() };
    let invocation = Invocation { open, output, call: Some(ToolCall { shelf, answer: Cell::new(None) }) };
    command.into_iter().try_for_each(|command| command.run(&invocation))?;
    invocation.call.and_then(|call| call.answer.take()).ok_or_else(|| Error::usage("that command gives no report"))
}
