//! What `docs/limits.md` says, under a cap on memory and on processor time.

use std::path::Path;
use std::process::Command;

use super::unpacked;
use crate::support::{file_of, refusal, sample, stdout};

/// 200 MB that it can write to, and 10 seconds.
const FRUGAL: &str = "ulimit -d 200000 && ulimit -t 10";

fn under(limits: &str, arguments: &[&str], file: &Path) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"{limits} && exec "$@""#), "sh", env!("CARGO_BIN_EXE_heapgrok")]);
    // Each thread's stack counts as memory.
    shell.args(arguments).arg(file).env("RAYON_NUM_THREADS", "2");
    shell
}

fn assert_refused(arguments: &[&str], bytes: impl AsRef<[u8]>, cause: &str) {
    let message = refusal(&mut under(FRUGAL, arguments, file_of(bytes).path()), 1);
    assert!(message.contains(cause), "{message}");
}

fn snapshot(node_count: u64, nodes: &str, more: &str) -> String {
    format!(
        r#"{{"snapshot": {{"node_count": {node_count}, "edge_count": {node_count}, "meta": {{
            "node_fields": ["type", "name", "id", "self_size", "edge_count"], "node_types": [["object"]],
            "edge_fields": ["type", "name_or_index", "to_node"], "edge_types": [["property"]]}}}},
        "nodes": [{nodes}], "edges": [], {more} "strings": ["Thing"]}}"#
    )
}

fn nested(opening: &str, innermost: &str, closing: &str, depth: usize) -> String {
    opening.repeat(depth) + innermost + &closing.repeat(depth)
}

#[test]
fn a_snapshot_past_its_limits_is_refused() {
    assert_refused(&["summary"], snapshot(4_000_000_001, "0,0,1,8,0", ""), "claims over 4,000,000,000 nodes");
    assert_refused(&["summary"], snapshot(1, &format!("0,0,1,{},0", u64::MAX), ""), "claim over");
}

#[test]
fn memory_is_taken_for_what_a_snapshot_holds_and_not_for_what_it_claims() {
    let file = file_of(snapshot(4_000_000_000, "0,0,1,8,0", ""));
    let summary = stdout(&mut under(FRUGAL, &["summary", "--export", "json"], file.path()));
    assert!(summary.contains("holds 1 of 4,000,000,000 nodes"), "{summary}");
}

#[test]
fn json_may_nest_to_any_depth() {
    let extra = format!(r#""extra": {},"#, nested("[", "", "]", 1_000_000));
    stdout(&mut under(FRUGAL, &["summary"], file_of(snapshot(1, "0,0,1,8,0", &extra)).path()));
    let calls = nested(r#"{"callFrame": {"functionName": "f"}, "selfSize": 1, "children": ["#, "", "]}", 100_000);
    let profile = file_of(format!(r#"{{"head": {calls}}}"#));
    assert!(stdout(&mut under(FRUGAL, &["summary", "--export", "json"], profile.path())).contains(r#""total":100000"#));
}

#[test]
fn a_header_that_nests_without_end_is_refused() {
    let header = format!(r#"{{"snapshot": {{"meta": {{"node_types": {}"#, "[".repeat(1_000_000));
    assert_refused(&["summary"], header, "is damaged before it says what it holds");
}

#[test]
fn a_table_past_its_limits_is_refused() {
    assert_refused(&["consts", "show"], "#".repeat(4_000_001), "too large for a table");
    let table = format!("format 1\nname deep\nformula deep {}\nend\n", nested("(", "1", ")", 100_000));
    assert_refused(&["consts", "show"], table, "too large");
}

#[test]
fn a_file_may_be_compressed_three_times_over() {
    let packed = |bytes: Vec<u8>, _| zstd::encode_all(&bytes[..], 1).unwrap();
    let thrice = (0..3).fold(unpacked("render.cpuprofile.zst"), packed);
    stdout(&mut under(FRUGAL, &["summary"], file_of(&thrice).path()));
    assert_refused(&["summary"], packed(thrice, 0), "compressed more than 3 times");
}

#[test]
fn a_stream_that_says_it_is_too_long_is_refused_unread() {
    const ZSTD_FRAME_WITH_LENGTH: [u8; 6] = [0x28, 0xb5, 0x2f, 0xfd, 0xc0, 0x38];
    let header = [&ZSTD_FRAME_WITH_LENGTH[..], &4_000_000_000_001u64.to_le_bytes()].concat();
    assert_refused(&["summary"], header, "unpacks to over");
}

#[test]
fn a_bomb_of_what_is_no_dump_is_refused_by_its_first_bytes() {
    let hundred_gigabytes = zstd::encode_all(&vec![b'x'; 10_000_000][..], 1).unwrap().repeat(10_000);
    // Should that fail, the limit on a file's size keeps the disk from filling.
    let limits = format!("{FRUGAL} && ulimit -f 200000");
    let message = refusal(&mut under(&limits, &["summary"], file_of(hundred_gigabytes).path()), 1);
    assert!(message.contains("is a text file"), "{message}");
}

#[test]
fn no_room_to_unpack_is_named() {
    let message = refusal(&mut under("ulimit -f 8", &["summary"], &sample("shop.heapsnapshot.zst")), 1);
    assert!(message.contains("set TMPDIR"), "{message}");
}

#[test]
fn a_heap_too_large_for_the_memory_is_named_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let heap = file_of(snapshot(5_000_000, &("0,0,1,8,0,".repeat(4_999_999) + "0,0,1,8,0"), ""));
    let mut command = under("ulimit -d 50000", &["classes", "-o", "classes.txt"], heap.path());
    let output = command.current_dir(&folder).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("for lack of memory") && message.contains("classes.txt was not written"), "{message}");
    assert_eq!((output.status.code(), folder.path().read_dir().unwrap().count()), (Some(1), 0));
}
