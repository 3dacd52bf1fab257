//! A core against the snapshot that its process wrote just before, as DevTools' own engine reads it.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::{KNOWN_COUNTS, known_objects, total};
use crate::support::runtime::{LATEST_NODES, peer};
use crate::support::{heapgrok, json, stdout};

fn devtools(snapshot: &Path) -> Value {
    serde_json::from_str(&stdout(Command::new(peer("devtools", "devtools-oracle")).arg(snapshot).args(["--top", "0"])))
        .unwrap()
}

#[test]
fn counts_and_retained_sizes_match_the_snapshot_and_survive_the_export() {
    for version in LATEST_NODES {
        let run = known_objects(version, "snapshot");
        let exported = run.file("exported.heapsnapshot");
        stdout(heapgrok("summary", run.core(), &["--export", "heapsnapshot", "-o"]).arg(&exported));
        let (ours, theirs, from_export) =
            (json("classes", run.core(), &[]), devtools(&run.file("heap.heapsnapshot")), devtools(&exported));
        for (name, count) in KNOWN_COUNTS {
            assert_eq!(
                [&ours, &theirs, &from_export].map(|classes| total(classes, name, "count")),
                [count; 3],
                "{version}: {name}"
            );
            let [ours, theirs, from_export] =
                [&ours, &theirs, &from_export].map(|classes| total(classes, name, "retained_size"));
            assert!(ours.abs_diff(theirs) * 50 <= theirs, "{version}: {name} retains {ours}, and in DevTools {theirs}");
            assert_eq!(ours, from_export, "{version}: {name}");
        }
    }
}
