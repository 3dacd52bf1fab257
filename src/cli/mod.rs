//! The command line: turns arguments into a view, and a report into output and an exit status.

mod args;
mod commands;
mod invocation;
mod manual;
mod meter;
mod tools;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use self::args::{Arguments, Command};
use self::invocation::Invocation;
use crate::error::{Error, Result};
use crate::platform::{self, Ending};
use crate::report::View;
use crate::{interruption, text};

const UNUSABLE_INPUT: u8 = 1;
const WRONG_CALL: u8 = 2;
const EXCEEDED: u8 = 3;

pub fn main() -> ExitCode {
    // Where signals cannot be caught they end the process as they always do, which is no reason not to start.
    let _ = platform::before_a_signal_ends_us(last_words);
    let outcome = run(Arguments::parse());
    // The user may have left the terminal UI while it was writing an export.
    clean_up();
    match outcome {
        Ok(()) | Err(Error::OutputClosed) => ExitCode::SUCCESS,
        Err(error) => {
            tell("error", &error.to_string());
            ExitCode::from(match error {
                Error::Usage(_) => WRONG_CALL,
                Error::Exceeded(_) => EXCEEDED,
                _ => UNUSABLE_INPUT,
            })
        }
    }
}

fn clean_up() {
    interruption::undo_all().iter().for_each(|note| tell("interrupted", note));
}

fn last_words(ending: Ending) {
    clean_up();
    let cause = match ending {
        Ending::Interrupted => return,
        Ending::FileShrank => {
            "an input became shorter or unreadable while it was being read; wait until it is whole, and try again"
        }
        Ending::Aborted => "heapgrok was aborted, most likely for lack of memory; a heap needs about twice its size",
    };
    tell("error", cause);
    std::process::exit(UNUSABLE_INPUT.into());
}

fn run(Arguments { file, later_file, command, output, open }: Arguments) -> Result<()> {
    let invocation = Invocation { open, output, call: None };
    match (file, command) {
        (None, Some(command)) => command.run(&invocation),
        (Some(file), None) => invocation.overview([file].into_iter().chain(later_file).collect()),
        (Some(_), Some(_)) => Err(Error::usage("the command comes first: heapgrok COMMAND FILE")),
        (None, None) => Err(Error::usage("name a file to open; see heapgrok --help")),
    }
}

impl Command {
    fn run(self, invocation: &Invocation) -> Result<()> {
        match self {
            Self::Summary { file } => invocation.show(&file, &View::Summary),
            Self::Graph(command) => command.run(invocation),
            Self::Heap(command) => command.run(invocation),
            Self::Process(command) => command.run(invocation),
            Self::Calls(command) => command.run(invocation),
            Self::Setup(command) => command.run(invocation),
        }
    }
}

fn tell(severity: &str, message: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{severity}: {}", text::printable(message));
}
