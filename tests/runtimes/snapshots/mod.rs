//! Snapshots that real runtimes write.

mod devtools;
mod extremes;
mod leaks;

use std::path::Path;

use crate::support::runtime::{Run, node, program};
use crate::support::stdout;

const NODE: &str = "24.24.0";
const SERIES: [&str; 3] = ["1.heapsnapshot", "2.heapsnapshot", "3.heapsnapshot"];

/// Runs a process that is meant to succeed.
fn run(executable: &Path, arguments: &[&str]) -> Run {
    let run = Run::new();
    stdout(run.command(executable, arguments).env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", run.file("")));
    run
}

/// `SERIES`, of a page in Chromium that leaks detached DOM.
fn page_snapshots() -> Run {
    run(&node(NODE), &[&program("page-snapshots.js"), &program("leaks/detached.html"), SERIES[0], SERIES[1], SERIES[2]])
}
