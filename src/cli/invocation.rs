//! Opens files as the shared options say, and sends the answer to the terminal UI or to an export.

use std::cell::Cell;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::OutputOptions;
use super::{meter, tell};
use crate::error::{Error, Result, Warning};
use crate::export::{self, Destination, Format};
use crate::mcp::Shelf;
use crate::report::{OpenOptions, Report, Session, View};
use crate::{snapshot, tui};

pub struct Invocation {
    pub open: OpenOptions,
    pub output: OutputOptions,
    /// Present while the command answers a call of an MCP tool.
    pub call: Option<ToolCall>,
}

pub struct ToolCall {
    pub shelf: Arc<Shelf>,
    /// Takes the report, in place of the output.
    pub answer: Cell<Option<Report>>,
}

impl Invocation {
    pub fn format(&self) -> Format {
        self.output.export.unwrap_or_default()
    }

    /// What `heapgrok FILE` does, or with two files their comparison.
    pub fn overview(&self, files: Vec<PathBuf>) -> Result<()> {
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        if self.output.export.is_none() && self.output.output.is_none() && io::stdout().is_terminal() && !is_dumb {
            return self.explore(files);
        }
        self.answer(&files, &View::Summary)
    }

    fn explore(&self, files: Vec<PathBuf>) -> Result<()> {
        let name = |file: &PathBuf| file.file_name().unwrap_or(file.as_os_str()).to_string_lossy().into_owned();
        let settings = tui::Settings {
            name: files.iter().map(name).collect::<Vec<_>>().join(" → "),
            isolate: self.open.isolate,
            redact: self.output.redact,
            monochrome: std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()),
        };
        let options = self.open.clone();
        tui::run(tui::App::new(settings, move || Ok(Arc::new(Session::of_files(&files, &options)?))))
    }

    pub fn show(&self, file: &Path, view: &View) -> Result<()> {
        self.answer(&[file.to_owned()], view)
    }

    pub fn answer(&self, files: &[PathBuf], view: &View) -> Result<()> {
        let paths: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
        if let (Format::Heapsnapshot, View::Summary, [file]) = (self.format(), view, files) {
            return self.write_heapsnapshot(file);
        }
        self.publish(&paths, || {
            if let Some(call) = &self.call {
                return call.shelf.session(files, &self.open)?.report(view);
            }
            let session = Session::of_files(files, &self.open)?;
            let report = match (self.format(), view.as_call_tree()) {
                (Format::Html, _) if matches!(view, View::Summary) => session.dossier(),
                (format, Some(calls)) if format.holds_stacks() => session.report(&calls),
                _ => session.report(view),
            };
            // The process is about to end, which frees gigabytes faster than their destructors do.
            std::mem::forget(session);
            report
        })
    }

    fn write_heapsnapshot(&self, file: &Path) -> Result<()> {
        if self.output.redact {
            return Err(Error::usage("a heap snapshot is made of the process's strings, and cannot be redacted"));
        }
        let destination = self.destination(&[file])?;
        let graph = meter::during(|| Session::open(file, &self.open)?.graph())?;
        warn(graph.warnings());
        let heap = graph.analysis();
        meter::during(|| destination.write(|out| snapshot::write(heap.graph(), heap.source(), out)))
    }

    /// Computes a report behind a progress bar and writes it where the options say. A bad destination is refused first.
    pub fn publish(&self, files: &[&Path], compute: impl FnOnce() -> Result<Report>) -> Result<()> {
        if let Some(call) = &self.call {
            return compute().map(|report| call.answer.set(Some(report)));
        }
        let (destination, format) = (self.destination(files)?, self.format());
        let report = meter::during(compute)?;
        if !format.can_hold(&report) {
            let formats: Vec<_> = Format::all_for(&report).map(|format| format.to_string()).collect();
            return Err(Error::usage(format!("this command has no {format} form; it has {}", formats.join(", "))));
        }
        let report = if self.output.redact { report.redacted() } else { report };
        warn(&report.warnings);
        let written = destination.write(|out| export::write(&report, format, self.output.limit, out));
        let exceeded = report.exceeded.clone();
        std::mem::forget(report);
        match (written, exceeded) {
            (Ok(()) | Err(Error::OutputClosed), Some(message)) => Err(Error::Exceeded(message)),
            (written, _) => written,
        }
    }

    /// Where `-o` points, unless that is one of `files` or another input.
    pub fn destination(&self, files: &[&Path]) -> Result<Destination> {
        let inputs: Vec<&Path> =
            files.iter().copied().chain(self.open.exe.as_deref()).chain(self.open.consts.as_deref()).collect();
        Destination::new(self.output.output.as_deref(), &inputs)
    }
}

fn warn(warnings: &[Warning]) {
    warnings.iter().for_each(|warning| tell("warning", &warning.message));
}
