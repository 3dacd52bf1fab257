//! `stacks` beside llnode, and `triage` beside minidump-stackwalk.

#[path = "../tests/support/mod.rs"]
mod fixtures;
mod support;

use std::fs;
use std::process::Command;

use fixtures::runtime::{Run, node, peer, program};
use fixtures::{heapgrok, stdout};
use support::{compare, measure};

/// The last release whose JavaScript frames llnode can read.
const NODE: &str = "20.20.2";
const MINIDUMPS: usize = 1000;

fn main() {
    stacks_of_a_core();
    triage_of_minidumps();
}

fn stacks_of_a_core() {
    let node = node(NODE);
    let run = Run::crash(&node, &[&program("session-leak.js")]);
    let ours = measure("heapgrok stacks", 10, &heapgrok("stacks", run.core(), &[]));
    let llnode =
        measure("llnode v8 bt", 3, Command::new(peer("llnode", "llnode")).arg(&node).arg(run.core()).arg("v8 bt"));
    compare("stacks", ours, llnode);
}

fn triage_of_minidumps() {
    let run = Run::new();
    let (original, folder) = (run.file("renderer.dmp"), run.file("dumps"));
    stdout(Command::new(program("renderer-minidump")).arg(program("leaking-page.html")).arg(&original));
    fs::create_dir(&folder).expect("the folder can be made");
    for number in 0..MINIDUMPS {
        fs::copy(&original, folder.join(format!("{number}.dmp"))).expect("the dump can be copied");
    }
    let ours =
        measure(&format!("heapgrok triage, {MINIDUMPS} renderer minidumps"), 5, &heapgrok("triage", &folder, &[]));
    let mut each = Command::new("/bin/sh");
    each.args(["-ec", r#"for dump in "$1"/*; do "$0" --json "$dump"; done"#])
        .arg(peer("stackwalk", "minidump-stackwalk"))
        .arg(&folder);
    compare("triage", ours, measure("minidump-stackwalk on each", 1, &each));
}
