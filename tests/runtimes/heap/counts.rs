//! Counts and sizes, against what the program made and what V8 says of itself.

use super::{assert_known_counts, heap_of, known_objects, number, overwrite, path_to, stale_words, total};
use crate::support::runtime::{LATEST_NODES, Run, node, program};
use crate::support::{json, named, rows, text, warning_codes};

/// With the latest, at least one release for each bundled table.
const EARLIER_NODES: [&str; 14] = [
    "14.0.0", "14.5.0", "14.6.0", "16.0.0", "16.3.0", "16.4.0", "16.6.0", "16.9.0", "18.0.0", "18.19.0", "20.0.0",
    "22.0.0", "24.0.0", "26.0.0",
];

#[test]
fn kept_objects_are_counted_exactly_and_every_page_walks_to_its_end() {
    let mut found_dead = 0;
    for version in LATEST_NODES.into_iter().chain(EARLIER_NODES) {
        let run = known_objects(version, "plain");
        let classes = assert_known_counts(&run.core(), version);
        assert_eq!(warning_codes(&classes), [""; 0], "{version}");
        let garbage = json("classes", run.core(), &["--garbage"]);
        assert_eq!(total(&garbage, "Kept", "count"), 0, "{version}");
        found_dead += usize::from(total(&garbage, "Dropped", "count") > 0);
    }
    // Now and then V8 collects by itself just before the dump.
    assert!(found_dead > EARLIER_NODES.len(), "the dropped objects were among the garbage only {found_dead} times");
}

#[test]
fn what_is_left_over_in_an_untagged_field_holds_nothing() {
    for version in LATEST_NODES.into_iter().chain(["21.7.3", "22.0.0"]) {
        let run = stale_words(version);
        if version.starts_with("24.") {
            // Half of this word is left over, which makes a pointer only where a page lies below 4 GB.
            let heap = heap_of(&run.core());
            let bait = heap.find_object(&"globalThis.bait".parse().unwrap()).unwrap().pointer();
            for vector in heap.addresses(|_| true, Some("FEEDBACK_VECTOR_TYPE")) {
                overwrite(&run, &heap, vector + 16, &bait.0.to_le_bytes());
            }
        }
        let retainers = json("retainers", run.core(), &["globalThis.bait"]);
        let edges: Vec<_> = rows(&retainers["objects"]).iter().map(|row| &row["edge"]).collect();
        // The second is the global property's cell.
        assert_eq!(edges, ["bait", "(value)"], "{version}");
        assert_eq!(warning_codes(&retainers), [""; 0], "{version}");
    }
}

#[test]
fn after_a_gc_the_spaces_agree_with_v8_and_nearly_all_is_reached() {
    // The program goes on allocating a little after it has taken the statistics.
    const SLACK: u64 = 40_000;
    // V8 also counts as used the empty rest of the page that its collector was last filling.
    const PAGE: u64 = 256 * 1024;
    for version in LATEST_NODES.into_iter().chain(["20.0.0", "22.0.0", "24.0.0", "26.0.0"]) {
        let run = known_objects(version, "gc");
        let spaces = json("spaces", run.core(), &[]);
        // V8 leaves the read-only space, which isolates share, out of its figures.
        for theirs in rows(&run.json("spaces.json")).iter().filter(|space| space["space_name"] != "read_only_space") {
            let ours = named(&spaces["spaces"], theirs["space_name"].as_str().unwrap());
            let (used, size) = (number(&theirs["space_used_size"]), number(&theirs["space_size"]));
            let unfilled = if ours["name"] == "old_space" { PAGE + SLACK } else { SLACK };
            assert!(
                (used.saturating_sub(unfilled)..=used + SLACK).contains(&number(&ours["used"])),
                "{version}: {ours} against {theirs}"
            );
            assert_eq!(number(&ours["size"]), size, "{version}: {ours} against {theirs}");
        }
        let used: u64 = rows(&spaces["spaces"]).iter().map(|space| number(&space["used"])).sum();
        let unreached = number(&assert_known_counts(&run.core(), version)["garbage_size"]);
        assert!(unreached * 200 < used, "{version}: {unreached} of {used} bytes are unreached");
    }
}

#[test]
fn paths_name_variables_keys_and_each_kind_of_root() {
    for version in LATEST_NODES {
        let run = known_objects(version, "plain");
        assert!(path_to(&run.core(), "Captured").ends_with("app reveal (context) secret"), "{version}");
        let in_map = text("paths", run.core(), &[r#"globalThis.app.map.get("k7")"#]);
        assert!(in_map.contains(r#"globalThis.app.map → Map entry "k7""#), "{version}: {in_map}");

        let run = Run::crash(&node(version), &[&program("roots.js")]);
        let classes = json("classes", run.core(), &[]);
        assert_eq!(
            ["OnStack", "InMicrotask", "InNativeHandle", "InTimer"].map(|name| total(&classes, name, "count")),
            [1; 4],
            "{version}"
        );
        for (class, root) in
            [("OnStack", "(Stack roots)"), ("InMicrotask", "(Micro tasks)"), ("InNativeHandle", "(Global handles)")]
        {
            let object = json("objects", run.core(), &["--class", class]);
            let paths = text("paths", run.core(), &[object["objects"][0]["ref"].as_str().unwrap()]);
            assert!(paths.contains(root), "{version}: {paths}");
        }
    }
}

#[test]
fn each_worker_is_an_isolate_of_its_own() {
    for version in LATEST_NODES {
        let run = Run::crash(&node(version), &[&program("workers.js")]);
        let summary = json("summary", run.core(), &[]);
        let roles: Vec<_> =
            rows(&summary["isolates"]).iter().map(|isolate| isolate["role"].as_str().unwrap()).collect();
        assert_eq!(roles, ["main", "worker", "worker"], "{version}");
        assert_eq!(summary["node_version"], version);
        let kept = ["0", "1", "2"]
            .map(|isolate| total(&json("classes", run.core(), &["--isolate", isolate]), "Kept", "count"));
        assert_eq!(kept, [5000, 777, 888], "{version}");
    }
}
