//! The other tools that do one of heapgrok's jobs, timed in turn with it.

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

/// Our command, the peer's name, and how many times as fast ours is meant to be.
struct Contest(&'static str, &'static str, f64);

impl Peer {
    fn contests(self) -> &'static [Contest] {
        match self {
            Self::HeapSnapshot => &[Contest("classes", "heap-snapshot summary", 7.0)],
            Self::Memlab => &[Contest("leaks", "memlab find-leaks", 10.0)],
            Self::LlnodeObjects => {
                &[Contest("types", "llnode findjsobjects", 100.0), Contest("classes", "llnode findjsobjects", 20.0)]
            }
            Self::LlnodeReferences => &[Contest("paths globalThis.holder.needle", "llnode findrefs", 50.0)],
            Self::LlnodeStack => &[Contest("stacks", "llnode bt", 10.0)],
            Self::SnapshotWriter => &[Contest("summary --export heapsnapshot", "v8.writeHeapSnapshot", 5.0)],
            Self::Stackwalk => &[Contest("triage", "minidump-stackwalk on each", 10.0)],
            Self::Objdump => &[Contest("gccause Factory::NewJSObject$", "objdump -d", 10.0)],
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
        let title = |Contest(task, name, _): &Contest| format!("{task} beside {name}");
        if !peer.contests().iter().any(|contest| options.wants(&subject.name, &title(contest))) {
            continue;
        }
        // The closest rival is also held to a small file and to twice our memory. The others take too long to repeat.
        let is_close = peer == Peer::HeapSnapshot;
        let peer_runs = if is_close { options.runs(RUNS) } else { 1 };
        let small = subject.small.as_ref().filter(|_| is_close).map(|files| race(peer, &files(), peer_runs));
        let (ours, theirs) = race(peer, &(subject.large)(), peer_runs);
        for (index, contest @ &Contest(.., least)) in peer.contests().iter().enumerate() {
            let mut findings = vec![speed(ours[index], theirs, least)];
            findings.extend(ours[index].times_the_memory_of(theirs).map(|memory| Finding {
                text: format!("{memory:.2} of its memory"),
                is_in_line: memory <= 0.5 || !is_close,
            }));
            findings.extend(small.as_ref().map(|(ours, theirs)| {
                let Finding { text, is_in_line } = speed(ours[index], *theirs, 1.0);
                Finding { text: format!("small: {text}"), is_in_line }
            }));
            let (small, large) = (small.as_ref().map(|(ours, _)| ours[index]), Some(ours[index]));
            table.add(Row { input: &subject.name, task: &title(contest), small, large, tenfold: None, findings });
        }
    }
}

/// Our median in each contest, and the peer's. They take turns, so that a slow spell of the machine meets both.
fn race(peer: Peer, files: &[PathBuf], peer_runs: usize) -> (Vec<Cost>, Cost) {
    let (mut ours, mut theirs) = (vec![Vec::new(); peer.contests().len()], Vec::new());
    for run in 0..RUNS {
        for (runs, Contest(task, ..)) in ours.iter_mut().zip(peer.contests()) {
            runs.push(cost(&heapgrok(task, files)));
        }
        theirs.extend((run < peer_runs).then(|| peer.run(files)));
    }
    (ours.into_iter().map(Cost::median).collect(), Cost::median(theirs))
}

fn speed(ours: Cost, theirs: Cost, least: f64) -> Finding {
    let times = theirs.seconds / ours.seconds;
    Finding { text: format!("{times:.1}x as fast as its {}", duration(theirs.seconds)), is_in_line: times >= least }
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
