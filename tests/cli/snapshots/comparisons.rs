//! `diff`, and the gates for CI.

use serde_json::json;
use tempfile::NamedTempFile;

use super::{file_of, shop, shop_json};
use crate::support::{heapgrok, json, named, rows, warning_codes};

const FIELDS: usize = 6;
const ID: usize = 2;
const SIZE: usize = 3;

/// The sample, with `edit` applied to the fields of each node.
fn edited(edit: impl Fn(&str, &mut [serde_json::Value])) -> NamedTempFile {
    let mut snapshot = shop_json();
    let strings = snapshot["strings"].clone();
    for node in snapshot["nodes"].as_array_mut().unwrap().chunks_mut(FIELDS) {
        edit(strings[node[1].as_u64().unwrap() as usize].as_str().unwrap(), node);
    }
    file_of(snapshot.to_string())
}

#[test]
fn new_and_freed_objects_are_told_by_their_ids() {
    let later = edited(|name, node| {
        if name == "User" && node[SIZE] == 48 && node[0] == 3 {
            (node[ID], node[SIZE]) = (json!(node[ID].as_u64().unwrap() + 10_000_000), json!(1048));
        }
    });
    let later = later.path().to_str().unwrap();
    let diff = json("diff", shop(), &[later]);
    assert_eq!(rows(&diff["classes"]).len(), 1);
    let users = named(&diff["classes"], "User");
    let figures = ["count_delta", "size_delta", "new_count", "freed_count"].map(|field| users[field].as_i64().unwrap());
    assert_eq!(figures, [0, 2_000_000, 2000, 2000]);

    let status = |limit| heapgrok("diff", shop(), &[later, "--fail-above", limit]).output().unwrap().status.code();
    assert_eq!([status("1999kB"), status("2MB")], [Some(3), Some(0)]);
}

#[test]
fn snapshots_of_different_processes_are_compared_by_class_alone() {
    let other = edited(|_, node| node[ID] = json!(node[ID].as_u64().unwrap() + 2));
    for command in ["diff", "leaks"] {
        let result = json(command, shop(), &[other.path().to_str().unwrap()]);
        assert_eq!(warning_codes(&result), ["different_processes"]);
        assert!(rows(&result[if command == "diff" { "classes" } else { "suspects" }]).is_empty());
    }
}

#[test]
fn suspects_above_the_limit_fail_the_run_and_are_still_reported() {
    let output = heapgrok("leaks", shop(), &["--fail-above", "1MB"]).output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stdout).contains("globalThis.app.sessions"));
    assert_eq!(json("leaks", shop(), &["--fail-above", "5MB"])["suspects"][0]["count"], 2000);
}
