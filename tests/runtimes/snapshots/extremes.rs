//! Heaps on which naive code overflows a stack, an integer or a user's patience.

use super::{NODE, run};
use crate::support::runtime::{Run, node, program};
use crate::support::{json, named, rows, text};

fn odd_heap(kind: &str, count: &str) -> Run {
    run(&node(NODE), &[&program("odd-heaps.js"), kind, count, "heap"])
}

#[test]
fn a_list_of_a_million_nodes_is_one_suspect_with_a_short_path() {
    let run = odd_heap("list", "1000000");
    let suspect = &json("leaks", run.file("heap"), &[])["suspects"][0];
    assert_eq!((&suspect["class"], &suspect["count"]), (&"Link".into(), &1_000_000.into()));
    let far = format!("globalThis.kept.head{}", ".next".repeat(5000));
    assert!(text("paths", run.file("heap"), &[&far]).contains("globalThis.kept.head(.next ×5,000)"));
}

#[test]
fn a_string_of_many_concatenations_is_one_row_of_the_dominator_tree() {
    let run = odd_heap("concatenation", "200000");
    let tree = json("dominators", run.file("heap"), &["globalThis.kept", "--depth", "0"]);
    assert_eq!(rows(&tree["objects"])[0]["chain_length"], 200_000);
    let inspected = json("inspect", run.file("heap"), &["globalThis.kept.text"]);
    assert!(inspected["text"].as_str().unwrap().starts_with("a start that is long enough0123456789101112"));
    assert!(!rows(&json("strings", run.file("heap"), &[])["strings"]).is_empty());
}

#[test]
fn sizes_have_64_bits() {
    let run = odd_heap("buffer", "1");
    let size = json("inspect", run.file("heap"), &["globalThis.kept.huge"])["retained_size"].as_u64().unwrap();
    assert!((5 << 30..(5 << 30) + 1000).contains(&size), "{size}");
}

#[test]
fn a_timeline_is_read_as_a_snapshot() {
    let run = run(&node(NODE), &[&program("timeline.js"), "timeline"]);
    assert_eq!(named(&json("classes", run.file("timeline"), &[])["classes"], "Sample")["count"], 4000);
}
