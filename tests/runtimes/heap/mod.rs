//! The heap in fresh dumps of programs whose objects are known.

mod builds;
mod counts;
mod devtools;
mod hard_cores;
mod inference;
mod other_runtimes;
mod values;

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use heapgrok::dump::{Address, Dump, FileSearch};
use heapgrok::input::Input;
use heapgrok::v8::{Engine, Heap};
use serde_json::Value;

use crate::support::runtime::{Run, node, program};
use crate::support::{json, rows, warning_codes};

/// What `known-objects.js` and `any-runtime.js` keep, and what they have dropped. Only the first has `WeaklyHeld`.
const KNOWN_COUNTS: [(&str, u64); 8] = [
    ("Kept", 100_000),
    ("InMap", 1000),
    ("OfLiveKey", 300),
    ("WithBuffer", 5),
    ("Captured", 1),
    ("Dropped", 0),
    ("OfDeadKey", 0),
    ("WeaklyHeld", 0),
];

fn known_objects(version: &str, mode: &str) -> Run {
    let flags: &[&str] = match mode {
        "oom" => &["--max-old-space-size=32"],
        // V8's statistics count as used what its other threads have claimed and not filled.
        "gc" => &["--expose-gc", "--single-threaded"],
        _ => &[],
    };
    Run::crash(&node(version), &[flags, &[&program("known-objects.js"), mode]].concat())
}

fn stale_words(version: &str) -> Run {
    Run::crash(&node(version), &["--expose-gc", &program("stale-words.js")])
}

fn heap_of(core: &Path) -> Arc<Heap> {
    let dump = Arc::new(Dump::open(Arc::new(Input::open(core).unwrap()), &FileSearch::default()).unwrap());
    Engine::find(&dump, None).unwrap().heaps.remove(0)
}

fn overwrite(run: &Run, heap: &Heap, address: Address, bytes: &[u8]) {
    let core = File::options().write(true).open(run.core()).unwrap();
    core.write_all_at(bytes, heap.memory().file_offset(address).unwrap() as u64).unwrap();
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("not a number: {value}"))
}

/// The sum of `field` over the classes of that name.
fn total(classes: &Value, name: &str, field: &str) -> u64 {
    rows(&classes["classes"]).iter().filter(|class| class["name"] == name).map(|class| number(&class[field])).sum()
}

/// Returns the document that `classes` gave.
fn assert_known_counts(dump: &Path, context: &str) -> Value {
    let classes = json("classes", dump, &[]);
    let counts = KNOWN_COUNTS.map(|(name, _)| (name, total(&classes, name, "count")));
    assert_eq!(counts, KNOWN_COUNTS, "{context}: {:?}", warning_codes(&classes));
    classes
}

/// The edges of the shortest path to the first instance of `class`, joined by spaces.
fn path_to(dump: &Path, class: &str) -> String {
    let objects = json("objects", dump, &["--class", class, "--limit", "1"]);
    let paths = json("paths", dump, &[objects["objects"][0]["ref"].as_str().expect("the class has an instance")]);
    let steps = rows(&paths["paths"][0]["steps"]).iter();
    steps.map(|step| step["edge"].as_str().or(step["class"].as_str()).unwrap_or_default()).collect::<Vec<_>>().join(" ")
}
