//! Every number against those of DevTools' own engine.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::{NODE, SERIES, page_snapshots, run};
use crate::support::runtime::{LATEST_NODES, cache, installed, node, peer, program};
use crate::support::{json, named, project_file, rows, stdout, text, warning_codes};

const CLASS_FIELDS: [&str; 5] = ["name", "count", "self_size", "retained_size", "distance"];
const NODE_FIELDS: [&str; 3] = ["self_size", "retained_size", "distance"];
const DIFF_FIELDS: [&str; 6] = ["name", "count_delta", "new_count", "freed_count", "new_size", "freed_size"];

fn oracle(file: &Path, arguments: &[&str]) -> Value {
    peer("devtools", "devtools-oracle");
    let mut oracle = Command::new(node(NODE));
    oracle.env("DEVTOOLS_MCP_DIR", cache().join("peers/devtools/node_modules/chrome-devtools-mcp"));
    oracle.arg(project_file("tests/tools/devtools-oracle.mjs")).arg(file).args(arguments);
    serde_json::from_str(&stdout(&mut oracle)).unwrap()
}

fn line(row: &Value, fields: &[&str]) -> String {
    fields.iter().map(|&field| row[field].to_string()).collect::<Vec<_>>().join(" ")
}

fn lines(table: &Value, fields: &[&str]) -> Vec<String> {
    rows(table).iter().map(|row| line(row, fields)).collect()
}

#[track_caller]
fn assert_same(what: &str, ours: Vec<String>, theirs: Vec<String>) {
    let counts = (ours.len(), theirs.len());
    let (ours, theirs) = (BTreeSet::from_iter(ours), BTreeSet::from_iter(theirs));
    let only_ours: Vec<_> = ours.difference(&theirs).take(8).collect();
    let only_theirs: Vec<_> = theirs.difference(&ours).take(8).collect();
    assert!(
        counts.0 == counts.1 && ours == theirs,
        "{what} {counts:?}\nours: {only_ours:#?}\ntheirs: {only_theirs:#?}"
    );
    assert!(!ours.is_empty(), "{what}: nothing to compare");
}

fn assert_agrees(label: &str, before: &Path, after: &Path) {
    let before = before.to_str().unwrap();
    let truth = oracle(after, &["--top", "all", "--base", before]);

    let classes = json("classes", after, &[]);
    assert_eq!(classes["total_size"], truth["total_size"], "{label}");
    assert_same(label, lines(&classes["classes"], &CLASS_FIELDS), lines(&truth["classes"], &CLASS_FIELDS));

    let objects = json("objects", after, &["--min-size", "0"]);
    let ours = rows(&objects["objects"]).iter().map(|row| format!("{} {}", row["ref"], line(row, &NODE_FIELDS)));
    let theirs = rows(&truth["top"]).iter().map(|row| format!("\"@{}\" {}", row["id"], line(row, &NODE_FIELDS)));
    assert_same(label, ours.collect(), theirs.collect());

    let (ours, theirs) = (&json("summary", after, &[])["statistics"], &truth["statistics"]);
    for kind in ["code", "strings", "system"] {
        assert_eq!(ours[kind], theirs["v8heap"][kind], "{label}: {kind}");
    }
    assert_eq!(
        (&ours["native"], &ours["typed_arrays"]),
        (&theirs["native"]["total"], &theirs["native"]["typedArrays"])
    );
    // DevTools counts the function `Array` of each context as an array.
    let named_array = rows(&truth["top"]).iter().filter(|row| row["name"] == "Array");
    let named_array: BTreeSet<String> = named_array.map(|row| format!("@{}", row["id"])).collect();
    let functions = rows(&objects["objects"]).iter().filter(|row| row["class"] == "Function");
    let functions = functions.filter(|row| named_array.contains(row["ref"].as_str().unwrap()));
    let sizes = functions.map(|row| &row["self_size"]).chain([&ours["arrays"]]);
    assert_eq!(theirs["v8heap"]["jsArrays"], sizes.map(|size| size.as_u64().unwrap()).sum::<u64>(), "{label}");

    // DevTools leaves out a class whose objects only changed in size.
    let diff = json("diff", before, &[after.to_str().unwrap()]);
    let turned_over = rows(&diff["classes"]).iter().filter(|row| row["new_count"] != 0 || row["freed_count"] != 0);
    assert_same(label, turned_over.map(|row| line(row, &DIFF_FIELDS)).collect(), lines(&truth["diff"], &DIFF_FIELDS));
}

fn assert_filter_agrees(file: &Path, ours: &str, theirs: &str) {
    let truth = oracle(file, &["--top", "0", "--filter", theirs]);
    let classes = json("classes", file, &["--only", ours]);
    assert_same(ours, lines(&classes["classes"], &CLASS_FIELDS), lines(&truth["classes"], &CLASS_FIELDS));
}

#[test]
fn snapshots_of_every_node_agree() {
    for version in LATEST_NODES {
        let run = run(&node(version), &[&program("assorted-heap.cjs"), "before", "after"]);
        assert_agrees(version, &run.file("before"), &run.file("after"));
        let [before, after] = ["before", "after"].map(|name| run.file(name).display().to_string());
        assert_eq!(warning_codes(&json("leaks", &before, &[&after])), [""; 0], "{version}");
        assert_eq!(warning_codes(&json("leaks", &after, &[&before])), ["out_of_order"], "{version}");
        let reference = r#"globalThis.app.accounts.get("k699").tags"#;
        let paths = json("paths", run.file("after"), &[reference]);
        assert_eq!(
            paths["paths"][0]["text"], r#"globalThis.app.accounts → Map entry "k699" → Account.tags"#,
            "{version}"
        );
        assert!(text("inspect", run.file("after"), &[reference]).contains(r#"Set {"all", "tag-6"}"#), "{version}");
    }
}

#[test]
fn snapshots_of_deno_agree() {
    let folder = cache().join("conda/deno-2.8.0");
    let mut install = Command::new("micromamba");
    install.args(["create", "-q", "-y", "-c", "conda-forge", "deno=2.8.0", "-p"]).arg(&folder);
    let deno = installed(folder.join("bin/deno"), &mut install);
    let script = program("assorted-heap.cjs");
    let run = run(&deno, &["run", "--allow-read", "--allow-write", &script, "before", "after"]);
    assert_agrees("Deno", &run.file("before"), &run.file("after"));
}

#[test]
fn snapshots_of_a_page_with_detached_dom_agree() {
    let run = page_snapshots();
    let after = run.file(SERIES[1]);
    assert_agrees("Chromium", &run.file(SERIES[0]), &after);
    assert_filter_agrees(&after, "detached-dom", "objectsRetainedByDetachedDomNodes");
    assert_eq!(named(&json("classes", &after, &[])["classes"], "Detached <section>")["count"], 1400);
    let path = &json("inspect", &after, &[r#"window.widgets.get("toaster").shown[7]"#])["path"];
    assert_eq!(path, "globalThis.toaster.shown[7]");
}

#[test]
fn a_snapshot_that_we_write_gives_devtools_the_same_sizes() {
    let run = run(&node(NODE), &[&program("assorted-heap.cjs"), "before", "after"]);
    let (original, copy) = (run.file("after"), run.file("copy"));
    let session = heapgrok::report::Session::open(&original, &Default::default()).unwrap().graph().unwrap();
    let heap = session.analysis();
    heapgrok::snapshot::write(heap.graph(), heap.source(), &mut std::fs::File::create(&copy).unwrap()).unwrap();
    let [copy, original] =
        [copy, original].map(|file| lines(&oracle(&file, &["--top", "0"])["classes"], &CLASS_FIELDS));
    assert_same("written", copy, original);
}
