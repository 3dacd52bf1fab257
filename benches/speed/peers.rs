//! The other tools that do one of heapgrok's jobs, timed in the same run.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::Options;
use crate::fixtures::json;
use crate::fixtures::runtime::{Run, node, peer, program};
use crate::inputs::{HEAP_LIMIT, NODE_OF_CORES};
use crate::subjects::{SESSIONS, Subject};
use crate::table::{Finding, Row, Table, duration};
use crate::timing::{Cost, cost, heapgrok};

const RUNS: usize = 5;
const RUNS_OF_A_PEER: usize = 3;
/// Long enough for a virtual machine to give its free memory back to its host.
const PAUSE: Duration = Duration::from_secs(3);
const MAX_SHARE_OF_MEMORY: f64 = 0.5;
const NEEDLE: &str = "globalThis.holder.needle";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Peer {
    HeapSnapshot,
    Memlab,
    LlnodeObjects,
    LlnodeReferences,
    LlnodeStack,
    SnapshotWriter,
    Stackwalk,
    Objdump,
}

/// Our command, and how many times as fast as the peer it is meant to be.
type Contest = (&'static str, f64);

impl Peer {
    fn contests(self) -> (&'static str, &'static [Contest]) {
        match self {
            Self::HeapSnapshot => ("heap-snapshot summary", &[("classes", 7.0)]),
            Self::Memlab => ("memlab find-leaks", &[("leaks", 10.0)]),
            Self::LlnodeObjects => ("llnode findjsobjects", &[("types", 100.0), ("classes", 20.0)]),
            Self::LlnodeReferences => ("llnode findrefs", &[("paths globalThis.holder.needle", 50.0)]),
            Self::LlnodeStack => ("llnode bt", &[("stacks", 10.0)]),
            Self::SnapshotWriter => ("v8.writeHeapSnapshot", &[("summary --export heapsnapshot", 5.0)]),
            Self::Stackwalk => ("minidump-stackwalk on each", &[("triage", 10.0)]),
            Self::Objdump => ("objdump -d", &[("gccause Factory::NewJSObject$", 10.0)]),
        }
    }

    fn run(self, files: &[PathBuf]) -> Cost {
        let file = &files[0];
        let llnode =
            |step: &str| cost(Command::new(peer("llnode", "llnode")).arg(node(NODE_OF_CORES)).arg(file).arg(step));
        match self {
            Self::HeapSnapshot => cost(Command::new(peer("heap-snapshot", "heap-snapshot")).arg("summary").arg(file)),
            Self::Memlab => memlab(files),
            Self::LlnodeObjects => llnode("v8 findjsobjects"),
            Self::LlnodeReferences => llnode(&format!("v8 findrefs {:#x}", tagged_needle(file))),
            Self::LlnodeStack => llnode("v8 bt"),
            Self::SnapshotWriter => snapshot_writer(),
            Self::Stackwalk => {
                let mut each = Command::new("/bin/sh");
                each.args(["-ec", r#"for dump in "$1"/*; do "$0" --json "$dump"; done"#]);
                cost(each.arg(peer("stackwalk", "minidump-stackwalk")).arg(file))
            }
            Self::Objdump => cost(Command::new("objdump").arg("-d").arg(file)),
        }
    }
}

pub fn time(subject: &Subject, options: &Options, table: &mut Table) {
    for &peer in subject.peers {
        let (name, contests) = peer.contests();
        let theirs = LazyCell::new(|| peer.run(&(subject.large)()));
        for &(task, least) in contests {
            let title = format!("{task} beside {name}");
            if !options.wants(&subject.name, &title) {
                continue;
            }
            let row =
                Row { input: &subject.name, task: &title, small: None, large: None, tenfold: None, findings: vec![] };
            if peer == Peer::HeapSnapshot {
                table.add(close_race(subject, peer, (task, least), options.runs(RUNS), row));
                continue;
            }
            // The others are far behind, and too slow to repeat.
            let (files, theirs) = ((subject.large)(), *theirs);
            let (_, ours) = Cost::first_and_median(options.runs(RUNS), || cost(&heapgrok(task, &files)));
            let findings = [speed("", ours, theirs, least)].into_iter().chain(memory(ours, theirs, f64::INFINITY));
            table.add(Row { large: Some(ours), findings: findings.collect(), ..row });
        }
    }
}

/// Both tools are run alike, and are also compared on the small input and on a first run after a pause.
fn close_race<'a>(subject: &Subject, peer: Peer, (task, least): Contest, runs: usize, row: Row<'a>) -> Row<'a> {
    let race = |files: &[PathBuf], pause: Duration| {
        let series = |runs, run: &dyn Fn() -> Cost| {
            std::thread::sleep(pause);
            Cost::first_and_median(runs, run)
        };
        (series(runs, &|| cost(&heapgrok(task, files))), series(runs.min(RUNS_OF_A_PEER), &|| peer.run(files)))
    };
    let files = (subject.large)();
    // For the page cache.
    cost(&heapgrok(task, &files));
    let ((our_first, ours), (their_first, theirs)) = race(&files, PAUSE);
    let small = subject.small.as_ref().map(|files| race(&files(), Duration::ZERO));
    let mut findings = vec![speed("", ours, theirs, least)];
    findings.extend(memory(ours, theirs, MAX_SHARE_OF_MEMORY));
    findings.push(speed("after a pause: ", our_first, their_first, 1.0));
    findings.extend(small.map(|((_, ours), (_, theirs))| speed("small: ", ours, theirs, 1.0)));
    Row { small: small.map(|((_, ours), _)| ours), large: Some(ours), findings, ..row }
}

fn speed(label: &str, ours: Cost, theirs: Cost, least: f64) -> Finding {
    let times = theirs.seconds / ours.seconds;
    let text = format!("{label}{times:.1}x as fast as its {}", duration(theirs.seconds));
    Finding { text, is_in_line: times >= least }
}

fn memory(ours: Cost, theirs: Cost, most: f64) -> Option<Finding> {
    let share = ours.times_the_memory_of(theirs)?;
    Some(Finding { text: format!("{share:.2} of its memory"), is_in_line: share <= most })
}

fn memlab(files: &[PathBuf]) -> Cost {
    let work = tempfile::tempdir().expect("a temporary folder can be made");
    let mut memlab = Command::new(peer("memlab", "memlab"));
    memlab.arg("find-leaks").arg("--work-dir").arg(work.path());
    for (role, file) in ["--baseline", "--target", "--final"].into_iter().zip(files) {
        memlab.arg(role).arg(file);
    }
    cost(&memlab)
}

fn tagged_needle(core: &Path) -> u64 {
    let needle = json("inspect", core, &[NEEDLE]);
    let address = needle["ref"].as_str().and_then(|text| u64::from_str_radix(text.strip_prefix("0x")?, 16).ok());
    address.expect("an object's REF is its address") + 1
}

/// The program of the large core times its own snapshot.
fn snapshot_writer() -> Cost {
    let arguments = [HEAP_LIMIT, &program("session-leak.js"), &SESSIONS.to_string(), "own.heapsnapshot"];
    let seconds = Run::crash(&node(NODE_OF_CORES), &arguments).json("snapshot-time.json").as_f64();
    Duration::from_secs_f64(seconds.expect("it is a number")).into()
}
