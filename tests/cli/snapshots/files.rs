//! Snapshots that were re-saved, cut short, damaged or written by something other than V8.

use std::io::Write;

use serde_json::{Value, json};

use super::{file_of, shop, shop_bytes, shop_json};
use crate::support::{heapgrok, json, named, refusal, rows, stdout, warning_codes};

/// The root holds a `Box`, which holds a task. The root is last, and fields and types are in an order of their own.
fn foreign() -> Value {
    json!({
        "snapshot": {
            "meta": {
                "node_fields": ["id", "self_size", "edge_count", "name", "type"],
                "node_types": ["number", "number", "number", "string", ["object", "synthetic", "task", "native"]],
                "edge_fields": ["to_node", "type", "name_or_index"],
                "edge_types": ["node", ["property", "shortcut", "weak"], "string_or_number"],
            },
            "node_count": 4, "edge_count": 3, "root_index": 15,
        },
        "nodes": [140_000_000_000_001u64, 10, 2, 1, 0,  5, -2, 0, 2, 2,  7, 3, 0, 3, 3,  1, 0, 1, 0, 1],
        "edges": [5, 0, 2,  10, 2, 2,  0, 1, 0],
        "strings": ["", "Box", "job", "Detached <p id=a>"],
    })
}

fn replaced(bytes: &[u8], from: &str, to: &[u8]) -> Vec<u8> {
    let at = memchr::memmem::find(bytes, from.as_bytes()).unwrap();
    [&bytes[..at], to, &bytes[at + from.len()..]].concat()
}

#[test]
fn a_file_gives_the_same_however_it_was_saved() {
    let (expected, plain) = (json("classes", shop(), &[]), shop_bytes());
    let sorted_and_indented = serde_json::to_string_pretty(&shop_json()).unwrap();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&plain).unwrap();
    for (way, bytes) in [
        ("by a Windows editor", format!("\u{feff}{}\r\n", sorted_and_indented.replace('\n', "\r\n")).into_bytes()),
        ("with escaped slashes", shop_json().to_string().replace('/', "\\/").into_bytes()),
        ("with gzip", gzip.finish().unwrap()),
    ] {
        assert!(json("classes", file_of(bytes).path(), &[]) == expected, "{way}");
    }
    let piped = stdout(heapgrok("classes", "-", &["--export", "json"]).stdin(file_of(plain).reopen().unwrap()));
    assert!(serde_json::from_str::<Value>(&piped).unwrap() == expected);
}

#[test]
fn invalid_text_is_replaced_and_controls_are_escaped() {
    let file = file_of(replaced(&shop_bytes(), "\"Session\"", b"\"Se\xffs\\u001b\\ud800\""));
    let classes = json("classes", file.path(), &[]);
    assert!(
        rows(&classes["classes"])
            .iter()
            .any(|row| row["name"].as_str().unwrap().starts_with("Se\u{fffd}s\x1b\u{fffd}"))
    );
    assert!(stdout(&mut heapgrok("classes", file.path(), &[])).contains("Se\u{fffd}s\\x1B"));
}

#[test]
fn another_writers_file_is_read_by_its_own_description() {
    let file = file_of(foreign().to_string());
    let classes = &json("classes", file.path(), &[])["classes"];
    let overflowed = u64::from(u32::MAX) - 1;
    assert_eq!(named(classes, "(task)")["self_size"], overflowed);
    assert_eq!(named(classes, "Box")["retained_size"], overflowed + 10);
    assert_eq!(json("paths", file.path(), &["@140000000000001.job"])["ref"], "@5");
    let unreachable = &json("classes", file.path(), &["--only", "unreachable"])["classes"];
    assert_eq!((rows(unreachable).len(), &named(unreachable, "Detached <p>")["distance"]), (1, &json!(-5)));
}

#[test]
fn objects_of_many_gigabytes_are_ranked_by_their_whole_sizes() {
    let mut snapshot = foreign();
    for (field, size) in [(1, 5u64 << 30), (6, 6 << 30), (11, 7 << 30)] {
        snapshot["nodes"][field] = json!(size);
    }
    let objects = json("objects", file_of(snapshot.to_string()).path(), &[]);
    let sizes: Vec<_> = rows(&objects["objects"]).iter().map(|object| &object["retained_size"]).collect();
    assert_eq!(sizes, [11u64 << 30, 7 << 30, 6 << 30]);
}

#[test]
fn each_of_many_names_with_escapes_keeps_its_own_text() {
    let names: Vec<_> = (0..1000).map(|number| format!("a \"{number}\"")).collect();
    let mut snapshot = foreign();
    // The root, and then an object of each name, whose size is its number.
    let objects = (1..1000).flat_map(|number| [2 * number + 1, number, 0, number, 0]);
    snapshot["nodes"] = [1, 0, 999, 0, 1].into_iter().chain(objects).collect();
    snapshot["edges"] = (1..1000).flat_map(|number| [5 * number, 0, number]).collect();
    snapshot["strings"] = json!(names);
    for (count, value) in [("node_count", 1000), ("edge_count", 999), ("root_index", 0)] {
        snapshot["snapshot"][count] = json!(value);
    }
    let tree = json("dominators", file_of(snapshot.to_string()).path(), &[]);
    assert_eq!(rows(&tree["objects"]).len(), 999);
    for row in rows(&tree["objects"]) {
        let name = &names[row["self_size"].as_u64().unwrap() as usize];
        assert_eq!([&row["class"], &row["edge"]], [name, name]);
    }
}

#[test]
fn a_file_cut_short_gives_what_it_has_and_says_so() {
    let bytes = shop_bytes();
    let after = |marker: &str, extra: usize| memchr::memmem::find(&bytes, marker.as_bytes()).unwrap() + extra;
    for length in
        [after("\"nodes\"", 100_000), after("\"edges\"", 4), after("\"edges\"", 900_001), after("\"strings\":", 0)]
    {
        let summary = json("summary", file_of(&bytes[..length]).path(), &[]);
        assert_eq!(warning_codes(&summary), ["truncated"]);
        assert!(summary["statistics"]["total"].as_u64().unwrap() > 0);
    }
    let classes = json("classes", file_of(&bytes[..bytes.len() - 1000]).path(), &[]);
    assert_eq!(
        (warning_codes(&classes), &named(&classes["classes"], "Session")["count"]),
        (vec!["truncated"], &json!(2000))
    );
    assert!(refusal(&mut heapgrok("classes", file_of(&bytes[..300]).path(), &[]), 1).contains("probably killed"));
    assert!(refusal(&mut heapgrok("classes", file_of("{\"a\": 1}").path(), &[]), 1).contains("no heap snapshot"));
}

#[test]
fn strings_that_are_lost_from_the_middle_are_noticed() {
    let mut snapshot = shop_json();
    snapshot["strings"].as_array_mut().unwrap().remove(20);
    assert_eq!(warning_codes(&json("classes", file_of(snapshot.to_string()).path(), &[])), ["damaged"]);
}

#[test]
fn no_number_in_a_file_can_crash_a_view() {
    let pointers = (0..20).map(|at| format!("/nodes/{at}")).chain((0..9).map(|at| format!("/edges/{at}")));
    let counts = ["node_count", "edge_count", "root_index"].map(|field| format!("/snapshot/{field}"));
    for pointer in pointers.chain(counts) {
        for number in [json!(0), json!(1), json!(3_999_999_999u32), json!(u64::MAX), json!("x")] {
            let mut snapshot = foreign();
            *snapshot.pointer_mut(&pointer).unwrap() = number.clone();
            let file = file_of(snapshot.to_string());
            let path = file.path().to_str().unwrap();
            for (command, arguments) in
                [("summary", [].as_slice()), ("dominators", &[]), ("paths", &["@5"]), ("diff", &[path])]
            {
                let status = heapgrok(command, path, arguments).output().unwrap().status.code();
                assert!(matches!(status, Some(0 | 1)), "{command} with {pointer} = {number}: {status:?}");
            }
        }
    }
}
