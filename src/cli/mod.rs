//! The command line: turns arguments into a view, and a report into output and an exit status.

mod args;
mod commands;
mod meter;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;

use self::args::{Arguments, Command, OutputOptions};
use crate::error::{Error, Result};
use crate::export::Destination;
use crate::platform::{self, Ending};
use crate::report::{OpenOptions, Report, Session, View};
use crate::{export, interruption, text, tui};

const UNUSABLE_INPUT: u8 = 1;
const WRONG_CALL: u8 = 2;
const EXCEEDED: u8 = 3;

pub fn main() -> ExitCode {
    // Where signals cannot be caught they end the process as they always do, which is no reason not to start.
    let _ = platform::before_a_signal_ends_us(last_words);
    match run(Arguments::parse()) {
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

fn last_words(ending: Ending) {
    interruption::undo_all();
    if ending == Ending::FileShrank {
        tell(
            "error",
            "an input became shorter or unreadable while it was being read; wait until it is whole, and try again",
        );
        std::process::exit(UNUSABLE_INPUT.into());
    }
}

fn run(Arguments { file, command, output, open }: Arguments) -> Result<()> {
    let invocation = Invocation { open, output };
    let command = match (file, command) {
        (None, Some(command)) => command,
        (Some(file), None) if invocation.is_interactive() => {
            return invocation.explore(&[&file.clone()], move |options| Session::open(&file, options));
        }
        (Some(file), None) => Command::Summary { file },
        (Some(_), Some(_)) => return Err(Error::usage("the command comes first: heapgrok COMMAND FILE")),
        (None, None) => return Err(Error::usage("name a file to open; see heapgrok --help")),
    };
    match command {
        Command::Summary { file } => invocation.show(&file, &View::Summary),
        Command::Graph(command) => command.run(&invocation),
        Command::Heap(command) => command.run(&invocation),
        Command::Process(command) => command.run(&invocation),
        Command::Calls(command) => command.run(&invocation),
    }
}

/// The options that all commands share.
struct Invocation {
    open: OpenOptions,
    output: OutputOptions,
}

impl Invocation {
    fn is_interactive(&self) -> bool {
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        self.output.export.is_none() && self.output.output.is_none() && io::stdout().is_terminal() && !is_dumb
    }

    fn explore(
        &self,
        files: &[&Path],
        open: impl FnOnce(&OpenOptions) -> Result<Session> + Send + 'static,
    ) -> Result<()> {
        let names: Vec<_> =
            files.iter().map(|file| file.file_name().unwrap_or(file.as_os_str()).to_string_lossy()).collect();
        let settings = tui::Settings {
            name: names.join(" → "),
            isolate: self.open.isolate,
            redact: self.output.redact,
            monochrome: std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()),
        };
        let options = self.open.clone();
        tui::run(tui::App::new(settings, move || Ok(Arc::new(open(&options)?))))
    }

    fn show(&self, file: &Path, view: &View) -> Result<()> {
        self.publish(&[file], || {
            let session = Session::open(file, &self.open)?;
            let report = session.report(view);
            // The process is about to end, which frees gigabytes faster than their destructors do.
            std::mem::forget(session);
            report
        })
    }

    /// Computes a report behind a progress bar and writes it where the options say. A bad destination is refused first.
    fn publish(&self, files: &[&Path], compute: impl FnOnce() -> Result<Report>) -> Result<()> {
        let destination = self.destination(files)?;
        let report = meter::during(compute)?;
        let report = if self.output.redact { report.redacted() } else { report };
        report.warnings.iter().for_each(|warning| tell("warning", &warning.message));
        let written = destination
            .write(|out| export::write(&report, self.output.export.unwrap_or_default(), self.output.limit, out));
        let exceeded = report.exceeded.clone();
        std::mem::forget(report);
        match (written, exceeded) {
            (Ok(()) | Err(Error::OutputClosed), Some(message)) => Err(Error::Exceeded(message)),
            (written, _) => written,
        }
    }

    /// Where `-o` points, unless that is one of `files` or another input.
    fn destination(&self, files: &[&Path]) -> Result<Destination> {
        let inputs: Vec<&Path> =
            files.iter().copied().chain(self.open.exe.as_deref()).chain(self.open.consts.as_deref()).collect();
        Destination::new(self.output.output.as_deref(), &inputs)
    }
}

fn tell(severity: &str, message: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{severity}: {}", text::printable(message));
}
