//! Snapshots, beside the fastest other analyser and memlab.
//!
//! `cargo bench --bench snapshots` makes its files once, 5.5 GB of them, and keeps them with the runtimes.
//! `cargo bench --bench snapshots -- FILE…` times those files instead.

#[path = "../tests/support/mod.rs"]
mod fixtures;
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;

use fixtures::runtime::{cache, installed, node, packages, peer};
use fixtures::{heapgrok, project_file};
use support::{Measurement, compare, measure};

/// A virtual machine is slow to hand out memory that it has not used lately, which slows the first few runs.
const RUNS: usize = 7;

/// Runs `program` with `arguments` and then the names of the `files` that it writes, unless the last is there.
fn made<const N: usize>(program: &str, arguments: &[&str], files: [&str; N]) -> [PathBuf; N] {
    let folder = cache().join("snapshots");
    std::fs::create_dir_all(&folder).expect("the cache is writable");
    let mut command = Command::new(node("24.24.0"));
    command.env("NODE_PATH", packages()).current_dir(&folder).arg("--max-old-space-size=12000");
    installed(folder.join(files[N - 1]), command.arg(project_file(program)).args(arguments).args(files));
    files.map(|file| folder.join(file))
}

fn time(command: &str, file: &Path) -> Measurement {
    let megabytes = file.metadata().expect("the file is there").len() / 1_000_000;
    let label = format!("heapgrok {command}, {} ({megabytes} MB)", file.file_stem().unwrap_or_default().display());
    measure(&label, RUNS, &heapgrok(command, file, &[]))
}

fn beside_peer(file: &Path) -> Measurement {
    let (classes, leaks) = (time("classes", file), time("leaks", file));
    println!("=> leaks takes {:.2} of the time of classes", leaks.seconds / classes.seconds);
    let mut summary = Command::new(peer("heap-snapshot", "heap-snapshot"));
    compare("classes", classes, measure("heap-snapshot summary", RUNS, summary.arg("summary").arg(file)));
    classes
}

fn beside_memlab([first, second, third]: &[PathBuf; 3]) {
    let ours = measure("heapgrok leaks, three snapshots", RUNS, heapgrok("leaks", first, &[]).args([second, third]));
    let work = tempfile::tempdir().expect("a temporary folder can be made");
    let mut memlab = Command::new(peer("memlab", "memlab"));
    memlab.arg("find-leaks").arg("--work-dir").arg(work.path());
    memlab.arg("--baseline").arg(first).arg("--target").arg(second).arg("--final").arg(third);
    compare("leaks", ours, measure("memlab find-leaks", 1, &memlab));
}

fn main() {
    let files: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    for file in &files {
        beside_peer(Path::new(file));
    }
    if !files.is_empty() {
        return;
    }
    const SERVER: &str = "benches/programs/server-heap.js";
    let [small] = made(SERVER, &["300"], ["small.heapsnapshot"]);
    let [server] = made(SERVER, &["175000"], ["server.heapsnapshot"]);
    let [compiler] = made("benches/programs/compiler-heap.js", &["6"], ["compiler.heapsnapshot"]);
    let [list] = made("tests/runtimes/programs/odd-heaps.js", &["list", "1000000"], ["list.heapsnapshot"]);
    let [huge] = made("benches/programs/repeat-snapshot.js", &["server.heapsnapshot", "11"], ["huge.heapsnapshot"]);
    let series = made(SERVER, &["10000"], ["1.heapsnapshot", "2.heapsnapshot", "3.heapsnapshot"]);

    beside_peer(&small);
    beside_peer(&compiler);
    beside_peer(&list);
    let (one, eleven) = (beside_peer(&server), time("classes", &huge));
    let (time, memory) = (eleven.seconds / one.seconds, eleven.megabytes / one.megabytes);
    println!("=> 11 times the nodes take {time:.1} times as long, in {memory:.1} times the memory\n");
    beside_memlab(&series);
}
