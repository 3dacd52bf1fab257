//! An open file, and the one place that decides what reads it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::graph::{GraphReports, Series};
use super::{Report, View, calls, dump, snapshot};
use crate::dump::FileSearch;
use crate::error::{Error, Result};
use crate::input::{Input, Kind};

/// How to read a dump.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Reading a dump")]
pub struct OpenOptions {
    /// The executable that was running, if it is not at the path that the dump names
    #[arg(long, value_name = "PATH", global = true)]
    pub exe: Option<PathBuf>,
    /// A copy of the dumped process's root folder, in which to find its executable and libraries
    #[arg(long, value_name = "DIR", global = true)]
    pub sysroot: Option<PathBuf>,
    /// A folder of Breakpad symbol files or debug files; may be repeated
    #[arg(long, value_name = "DIR", global = true)]
    pub symbols: Vec<PathBuf>,
    /// A table from `heapgrok consts generate` or `import`, in place of the bundled ones
    #[arg(long, value_name = "FILE", global = true)]
    pub consts: Option<PathBuf>,
    /// Which isolate to read: 0 is the main thread's, and workers follow
    #[arg(long, value_name = "N", default_value_t = 0, global = true)]
    pub isolate: usize,
}

impl OpenOptions {
    pub(super) fn file_search(&self) -> FileSearch {
        FileSearch { exe: self.exe.clone(), sysroot: self.sysroot.clone(), symbols: self.symbols.clone() }
    }
}

/// One kind of file, which answers the views that make sense for it. Opening one is quick; what is slow is computed
/// when a view first needs it, and kept.
pub(super) trait Subject: Send + Sync {
    /// "a core", for messages.
    fn described(&self) -> &'static str;
    /// The views that the TUI offers as tabs, the summary first.
    fn tabs(&self) -> Vec<View>;
    /// As much of the summary as is known without slow work.
    fn first_look(&self) -> Report;
    /// `None` where this kind of file has no such view.
    fn report(&self, view: &View) -> Result<Option<Report>>;
    /// The view for what was typed at the TUI's "go to" prompt.
    fn locate(&self, text: &str) -> Result<View> {
        Ok(View::inspect(text))
    }
    /// The live objects, where this kind of file has any.
    fn graph(&self) -> Result<Option<GraphReports>> {
        Ok(None)
    }
    fn isolate_count(&self) -> usize {
        1
    }
}

/// Shared between threads: the TUI asks for reports from a worker while it draws.
pub struct Session {
    input: Arc<Input>,
    options: OpenOptions,
    subject: Box<dyn Subject>,
}

impl Session {
    pub fn open(path: &Path, options: &OpenOptions) -> Result<Self> {
        Self::of(Arc::new(Input::open_known(path)?), options)
    }

    fn of(input: Arc<Input>, options: &OpenOptions) -> Result<Self> {
        let subject = match input.kind()? {
            Kind::Core | Kind::Minidump => dump::open(input.clone(), options)?,
            Kind::Json if calls::is_profile(&input) => calls::open(input.clone(), options)?,
            Kind::Json => snapshot::open(input.clone(), options)?,
        };
        Ok(Self { input, options: options.clone(), subject })
    }

    /// One file as it is, and several as their comparison.
    pub fn of_files(files: &[PathBuf], options: &OpenOptions) -> Result<Self> {
        match files.split_last().ok_or_else(|| Error::usage("name a file"))? {
            (only, []) => Self::open(only, options),
            (last, earlier) => Self::compare(earlier, last, options),
        }
    }

    /// Heaps of one program, the oldest first. The summary is the comparison of the first with the last.
    pub fn compare(earlier: &[PathBuf], last: &Path, options: &OpenOptions) -> Result<Self> {
        let earlier = earlier.iter().map(|path| Self::open(path, options)).collect::<Result<_>>()?;
        let last = Self::open(last, options)?;
        let input = last.input.clone();
        let subject: Box<dyn Subject> = match calls::is_profile(&input) {
            true => Box::new(calls::Comparison { earlier, last }),
            false => Box::new(Series { earlier, last }),
        };
        Ok(Self { input, options: options.clone(), subject })
    }

    pub fn isolate_count(&self) -> usize {
        self.subject.isolate_count()
    }

    /// The same file, which is not read or unpacked again.
    pub fn with_isolate(&self, isolate: usize) -> Result<Self> {
        Self::of(self.input.clone(), &OpenOptions { isolate, ..self.options.clone() })
    }

    pub fn graph(&self) -> Result<GraphReports> {
        let graph = self.subject.graph()?.ok_or_else(|| {
            let cause = format!("{} is {}, which holds no heap", self.path().display(), self.subject.described());
            Error::input(cause, "give a heap snapshot or a core")
        })?;
        Ok(graph.with_warnings(self.input.warnings()))
    }

    pub fn path(&self) -> &Path {
        self.input.path()
    }

    pub fn tabs(&self) -> Vec<View> {
        self.subject.tabs()
    }

    pub fn first_look(&self) -> Report {
        self.subject.first_look().with_warnings(self.input.warnings())
    }

    pub fn report(&self, view: &View) -> Result<Report> {
        let report = self.subject.report(view)?.ok_or_else(|| {
            let (path, kind) = (self.path().display(), self.subject.described());
            let tabs: Vec<_> = self.tabs().iter().map(|tab| tab.name().to_lowercase()).collect();
            let cause = format!("{path} is {kind}, which has no {} view", view.name().to_lowercase());
            Error::input(cause, format!("it has {}", tabs.join(", ")))
        })?;
        Ok(report.with_warnings(self.input.warnings()))
    }

    pub fn locate(&self, text: &str) -> Result<View> {
        self.subject.locate(text.trim())
    }
}
