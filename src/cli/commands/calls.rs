//! Commands on call trees.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::cli::Invocation;
use crate::error::{Error, Result};
use crate::gccause::Causes;
use crate::report::calls::{self, CallOptions, CallView, Listing, Span};
use crate::report::{Session, View};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Where time, allocations or threads are, by call
    Calltree {
        /// CPU or allocation profiles, snapshots with allocation stacks, or dumps; several make one tree
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// Start from the functions that have the weight, and show their callers
        #[arg(long, conflicts_with = "flat")]
        bottom_up: bool,
        /// List the functions, with recursion counted once
        #[arg(long)]
        flat: bool,
        #[command(flatten)]
        options: Box<CallOptions>,
    },
    /// When the live objects of an allocation timeline were allocated
    Timeline {
        /// A .heaptimeline
        file: PathBuf,
        #[command(flatten)]
        span: Span,
    },
    /// The calls through which native functions can cause a garbage collection
    Gccause {
        /// An unstripped executable, library or addon (whose runtime is --exe), or gcmole's gccauses file
        input: PathBuf,
        /// A regex for the functions' names, which are without parameters
        pattern: Regex,
        /// Show one shortest path for each function
        #[arg(long)]
        shortest: bool,
    },
}

impl Command {
    pub(in crate::cli) fn run(self, invocation: &Invocation) -> Result<()> {
        match self {
            Self::Calltree { bottom_up: true, .. } if invocation.format().holds_stacks() => Err(Error::usage(format!(
                "{} holds whole stacks, which have no direction; leave out --bottom-up",
                invocation.format()
            ))),
            Self::Calltree { files, bottom_up, flat, options } => {
                let listing = match (bottom_up, flat) {
                    (true, _) => Listing::BottomUp,
                    (_, true) => Listing::Flat,
                    _ => Listing::TopDown,
                };
                show_calls(invocation, &files, CallOptions { listing, ..*options })
            }
            Self::Timeline { file, span } => invocation.show(&file, &View::Calls(CallView::Timeline(span))),
            Self::Gccause { input, pattern, shortest } => invocation.publish(&[&input], || {
                calls::of_causes(Causes::open(&input, invocation.open.exe.as_deref())?, &pattern, shortest)
            }),
        }
    }
}

fn show_calls(invocation: &Invocation, files: &[PathBuf], options: CallOptions) -> Result<()> {
    let (view, files): (View, Vec<&Path>) = (options.clone().into(), files.iter().map(PathBuf::as_path).collect());
    if let [file] = files[..] {
        return invocation.show(file, &view);
    }
    let named = |file: &&Path| Ok((file.display().to_string(), Session::open(file, &invocation.open)?.report(&view)?));
    invocation.publish(&files, || calls::spliced(&files.iter().map(named).collect::<Result<Vec<_>>>()?, &options))
}
