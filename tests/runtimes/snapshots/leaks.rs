//! Programs with one known leak each, and healthy ones.

use std::path::PathBuf;

use serde_json::Value;

use super::{NODE, SERIES, page_snapshots};
use crate::support::runtime::{Run, node, packages, program};
use crate::support::{json, named, rows, stdout};

struct Leak {
    program: &'static str,
    kind: &'static str,
    /// How the class's name starts. A snapshot does not see the properties that hold numbers, and a core does.
    class: &'static str,
    /// A part of the path.
    path: &'static str,
    /// How many objects one round leaks.
    per_round: u64,
}

const fn leak(
    program: &'static str,
    kind: &'static str,
    class: &'static str,
    path: &'static str,
    per_round: u64,
) -> Leak {
    Leak { program, kind, class, path, per_round }
}

const LEAKS: [Leak; 10] = [
    leak("express-cache", "collection", "Page", "captures pageCache → Map entry \"/search?q=word", 300),
    leak("listeners", "listeners", "Function", "globalThis.bus._events.tick[", 1000),
    leak("timers", "timers", "Timeout", "[3600000]", 1000),
    leak("promises", "promises", "Promise", "globalThis.shutdown → ", 1000),
    leak("shared-context", "closure_context", "{cells, describe}", "globalThis.store.state", 12),
    leak("sliced-strings", "sliced_string", "(sliced string)", "globalThis.index.ids[", 50),
    leak("duplicate-strings", "duplicate_strings", "Order", "globalThis.ledger → Set member", 1500),
    leak("websockets", "collection", "WebSocket", "captures rooms.lobby[", 200),
    leak("memoize", "collection", "{token, scopes}", "globalThis.permissionsOf.cache.__data__", 1000),
    leak("growing-log", "chain", "(concatenated string)", "globalThis.audit.text", 40_000),
];
const HEALTHY: [&str; 3] = ["healthy-express", "healthy-cache", "healthy-compiler"];

/// Three heaps of a program, after one, two and three rounds of its work.
struct Heaps {
    files: [PathBuf; 3],
    _runs: Vec<Run>,
}

impl Heaps {
    fn command(run: &Run, name: &str, mode: &str) -> std::process::Command {
        let mut command = run.command(&node(NODE), &[&program("leaks/run.js"), name, mode]);
        command.env("NODE_PATH", packages());
        command
    }

    fn snapshots(name: &str) -> Self {
        let run = Run::new();
        stdout(&mut Self::command(&run, name, "snapshots"));
        Self::written_by(run)
    }

    fn cores(name: &str) -> Self {
        let runs = ["1", "2", "3"].map(|rounds| {
            let run = Run::new();
            Self::command(&run, name, rounds).output().unwrap();
            run
        });
        Self { files: runs.each_ref().map(Run::core), _runs: runs.into() }
    }

    fn written_by(run: Run) -> Self {
        Self { files: SERIES.map(|file| run.file(file)), _runs: vec![run] }
    }

    fn in_the_last(&self) -> Value {
        json("leaks", &self.files[2], &[])["suspects"].take()
    }

    fn in_the_series(&self) -> Value {
        let [first, second, third] = &self.files;
        json("leaks", first, &[second.to_str().unwrap(), third.to_str().unwrap()])["suspects"].take()
    }
}

impl Leak {
    #[track_caller]
    fn assert_first_in(&self, suspects: &Value, rounds: u64) {
        let first = &suspects[0];
        let says = |field: &str| first[field].as_str().unwrap_or_default();
        let is_right =
            says("kind") == self.kind && says("class").starts_with(self.class) && says("path").contains(self.path);
        // The ends of a list may be nearer to a root than the rest.
        let miscount = first["count"].as_u64().unwrap_or(0).abs_diff(self.per_round * rounds);
        assert!(is_right && miscount <= self.per_round / 100, "{}: {suspects:#}", self.program);
    }
}

#[test]
fn each_leak_is_the_first_suspect_in_snapshots() {
    for leak in LEAKS {
        let heaps = Heaps::snapshots(leak.program);
        leak.assert_first_in(&heaps.in_the_last(), 3);
        leak.assert_first_in(&heaps.in_the_series(), 1);
    }
}

#[test]
fn each_leak_is_the_first_suspect_in_cores() {
    for leak in LEAKS {
        let heaps = Heaps::cores(leak.program);
        leak.assert_first_in(&heaps.in_the_last(), 3);
        let growing = heaps.in_the_series();
        leak.assert_first_in(&growing, 3);
        assert!(!growing.to_string().contains("mime-db"), "a table that stays the same was blamed: {growing:#}");
    }
}

#[test]
fn cores_are_compared_by_class() {
    let heaps = Heaps::cores("listeners");
    let [first, _, third] = &heaps.files;
    let diff = json("diff", first, &[third.to_str().unwrap()]);
    let telemetry = named(&diff["classes"], "Telemetry");
    assert_eq!((&telemetry["count_delta"], &telemetry["new_count"]), (&2000.into(), &Value::Null));
}

#[test]
fn detached_dom_is_the_first_suspect_in_a_page() {
    let leak = leak("detached.html", "detached_dom", "Detached <section>", "globalThis.toaster.shown[", 700);
    let heaps = Heaps::written_by(page_snapshots());
    leak.assert_first_in(&heaps.in_the_last(), 3);
    leak.assert_first_in(&heaps.in_the_series(), 1);
}

#[test]
fn one_large_object_is_a_suspect_if_it_grows_or_is_pinned() {
    let numbers = leak("numbers", "collection", "Array", "globalThis.metrics.latencies", 1);
    let pinned =
        leak("pinned-buffer", "closure_context", "Buffer", "globalThis.lastUpload → size() captures upload", 1);
    for make in [Heaps::snapshots, Heaps::cores] {
        let heaps = make(numbers.program);
        numbers.assert_first_in(&heaps.in_the_last(), 1);
        numbers.assert_first_in(&heaps.in_the_series(), 1);
        pinned.assert_first_in(&make(pinned.program).in_the_last(), 1);
    }
}

#[test]
fn healthy_programs_have_no_suspects() {
    for name in HEALTHY {
        for heaps in [Heaps::snapshots(name), Heaps::cores(name)] {
            for suspects in [heaps.in_the_last(), heaps.in_the_series()] {
                assert!(rows(&suspects).is_empty(), "{name}, {:?}: {suspects:#}", heaps.files[0]);
            }
        }
    }
}
