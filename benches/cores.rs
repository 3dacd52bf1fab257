//! Cores, beside llnode and beside V8's own snapshot writer.
//!
//! `cargo bench --bench cores` takes about three minutes. `-- large` adds a core with a 3 GB heap.

#[path = "../tests/support/mod.rs"]
mod fixtures;
mod support;

use std::process::Command;

use fixtures::runtime::{Run, node, peer, program};
use fixtures::{heapgrok, json};
use support::{compare, measure};

/// The newest for which llnode still finds objects.
const NODE: &str = "20.20.2";
const SESSIONS: u64 = 500_000;
const LARGE_SESSIONS: u64 = 13_000_000;

fn session_leak(sessions: u64, more: &[&str]) -> Run {
    let (script, sessions) = (program("session-leak.js"), sessions.to_string());
    Run::crash(&node(NODE), &[&["--max-old-space-size=8192", &script, &sessions], more].concat())
}

fn main() {
    let run = session_leak(SESSIONS, &[]);
    let ours = |command: &str, arguments: &[&str]| {
        measure(&format!("heapgrok {command} {}", arguments.join(" ")), 10, &heapgrok(command, run.core(), arguments))
    };
    let llnode = |step: &str| {
        let mut command = Command::new(peer("llnode", "llnode"));
        measure(&format!("llnode {step}"), 1, command.arg(node(NODE)).arg(run.core()).arg(step))
    };

    let histogram = llnode("v8 findjsobjects");
    compare("types against findjsobjects", ours("types", &[]), histogram);
    let classes = ours("classes", &[]);
    compare("classes against findjsobjects", classes, histogram);

    let needle = json("inspect", run.core(), &["globalThis.holder.needle"]);
    let address =
        u64::from_str_radix(&needle["ref"].as_str().expect("it has a REF")[2..], 16).expect("it is an address");
    let tagged = format!("{:#x}", address + 1);
    compare("paths against findrefs", ours("paths", &[&tagged]), llnode(&format!("v8 findrefs {tagged}")));

    let output = run.file("out.heapsnapshot").display().to_string();
    let export = measure(
        "heapgrok --export heapsnapshot",
        3,
        &heapgrok("summary", run.core(), &["--export", "heapsnapshot", "-o", &output]),
    );
    let v8_seconds =
        session_leak(SESSIONS, &["own.heapsnapshot"]).json("snapshot-time.json").as_f64().expect("it is a number");
    println!("=> against {v8_seconds:.2} s for v8.writeHeapSnapshot: {:.1}x as fast\n", v8_seconds / export.seconds);

    for (command, arguments) in [
        ("summary", &[][..]),
        ("spaces", &[]),
        ("inspect", &["globalThis.cache"]),
        ("classes", &["--garbage"]),
        ("objects", &["--class", "Session"]),
        ("objects", &["--class", "Session", "--export", "json"]),
        ("objects", &["--where", "user=user-77"]),
        ("retainers", &[&tagged]),
        ("dominators", &[]),
        ("strings", &[]),
        ("leaks", &[]),
        ("summary", &["--export", "html"]),
    ] {
        ours(command, arguments);
    }

    if std::env::args().any(|argument| argument == "large") {
        let large = session_leak(LARGE_SESSIONS, &[]);
        let (types, small_types) = (json("types", large.core(), &[]), json("types", run.core(), &[]));
        let large_classes = measure(
            &format!("heapgrok classes, heap of {} bytes", types["total_size"]),
            3,
            &heapgrok("classes", large.core(), &[]),
        );
        let per_object = |seconds: f64, types: &serde_json::Value| {
            seconds * 1e9 / types["total_count"].as_f64().expect("it is a number")
        };
        let (small, large) = (per_object(classes.seconds, &small_types), per_object(large_classes.seconds, &types));
        println!(
            "=> {small:.0} ns an object in the small core and {large:.0} ns in the large one: {:.2}x",
            large / small
        );
    }
}
