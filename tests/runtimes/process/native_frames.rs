//! Native frames, against elfutils, and from each writer of dumps.

use std::process::Command;

use super::{address, frames, js_functions};
use crate::support::runtime::{LATEST_NODES, Run, Running, node, program};
use crate::support::{json, rows, stdout};

/// `syscall` leaves its return address in rcx, and `clone` returns 0 to the new thread, which has no frame yet.
fn is_just_cloned(run: &Run, thread: &str) -> bool {
    let registers = json("registers", run.core(), &["--thread", thread]);
    let value = |name| address(&rows(&registers["registers"]).iter().find(|row| row["name"] == name).unwrap()["value"]);
    value("rax") == 0 && value("rcx") == value("rip")
}

#[test]
fn every_thread_agrees_with_eu_stack() {
    for version in LATEST_NODES {
        let run = Run::crash(&node(version), &[&program("deaths.js"), "abort"]);
        let mut eu_stack = Command::new("eu-stack");
        let output = eu_stack
            .args(["-q", "--core"])
            .arg(run.core())
            .arg("-e")
            .arg(node(version))
            .env("DEBUGINFOD_URLS", "")
            .output()
            .unwrap();
        let (theirs, ours) = (String::from_utf8(output.stdout).unwrap(), json("stacks", run.core(), &[]));
        let threads: Vec<&str> = theirs.split("TID ").skip(1).collect();
        assert_eq!(threads.len(), rows(&ours["threads"]).len(), "{version}");
        for thread in threads {
            let (id, listing) = thread.split_once(':').unwrap();
            let expected: Vec<u64> = listing
                .split_whitespace()
                .filter(|word| word.starts_with("0x"))
                .map(|word| address(&word.into()))
                .collect();
            let own = rows(&ours["threads"]).iter().find(|thread| thread["id"] == id.parse::<u64>().unwrap()).unwrap();
            let found: Vec<u64> = rows(&own["frames"])
                .iter()
                .filter(|frame| frame["inlined"] == false)
                .map(|frame| address(&frame["address"]))
                .collect();
            // On a busy machine a thread may still be in `clone`. It has no caller, but eu-stack guesses one.
            if found.len() == 1 && expected.starts_with(&found) && is_just_cloned(&run, id) {
                continue;
            }
            assert!(
                !expected.is_empty() && found.starts_with(&expected),
                "{version} {id}: {found:x?}, not {expected:x?}"
            );
        }
    }
}

#[test]
fn a_core_from_gcore_is_no_crash() {
    let run = Run::new();
    let process = Running::start(&run, &node("20.20.2"), &[&program("deaths.js"), "spin"]);
    stdout(Command::new("gcore").arg("-o").arg(run.core()).arg(process.id()));
    let core = run.file(&format!("core.{}", process.id()));
    drop(process);
    assert_eq!(json("summary", &core, &[])["crash"]["cause"], "on_request");
    let stacks = json("stacks", &core, &[]);
    assert!(
        js_functions(frames(&stacks)).windows(3).any(|calls| calls == ["spin", "handleRequest", "onTimer"]),
        "{stacks}"
    );
    assert_eq!(frames(&stacks).last().unwrap()["function"], "_start");
}

#[test]
fn lldbs_minidumps_unwind() {
    let (run, node) = (Run::new(), node("24.24.0"));
    let save = |style| format!("process save-core --plugin-name=minidump --style={style} {style}.dmp");
    let steps = ["-x", "-b", "-o", "run", "-k", &save("stack"), "-k", &save("full"), "-k", "kill", "--"];
    let arguments = [&steps[..], &[node.to_str().unwrap(), &program("deaths.js"), "abort"]].concat().join("\n");
    run.command("/usr/bin/lldb-19".as_ref(), &arguments.lines().collect::<Vec<_>>()).output().unwrap();

    let (stack, full) = (json("stacks", run.file("stack.dmp"), &[]), json("stacks", run.file("full.dmp"), &[]));
    let addresses = |stacks| frames(stacks).iter().map(|frame| address(&frame["address"])).collect::<Vec<_>>();
    assert_eq!(addresses(&stack), addresses(&full));
    assert_eq!(frames(&stack).last().unwrap()["function"], "_start");
    assert!(frames(&stack).iter().all(|frame| frame["trust"] != "scan"));
    assert_eq!(js_functions(frames(&full))[..3], ["abort", "handleRequest", "onTimer"]);
}
