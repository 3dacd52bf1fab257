//! The heap in the sample cores, whose objects `samples/programs/shop.js` determines.

mod damage;
mod objects;
mod tables;

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::support::{heapgrok, json, named, refusal, rows, sample, text, warning_codes};

fn shop() -> PathBuf {
    sample("shop.core.zst")
}

/// The sample core, unpacked with its holes, for tests that run many commands on it or change it.
fn unpacked() -> (TempDir, PathBuf) {
    use std::io::{Seek, SeekFrom};

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("core");
    let input = heapgrok::input::Input::open(&shop()).unwrap();
    let mut file = fs::File::create(&path).unwrap();
    for data in input.data_ranges(0..usize::MAX) {
        file.seek(SeekFrom::Start(data.start as u64)).unwrap();
        file.write_all(&input.bytes()[data]).unwrap();
    }
    file.set_len(input.bytes().len() as u64).unwrap();
    (folder, path)
}

#[test]
fn the_summary_knows_the_runtime_and_its_timers() {
    let summary = json("summary", shop(), &[]);
    assert_eq!((&summary["node_version"], &summary["v8_version"]), (&"24.24.0".into(), &"13.6.233.17-node.66".into()));
    assert_eq!(summary["arguments"], serde_json::json!(["/srv/app/bin/node", "/srv/app/shop.js", "abort"]));
    assert_eq!(rows(&summary["isolates"]).len(), 1);
    assert!(
        rows(&summary["timers"]).iter().any(|timer| timer["callback"] == "heartbeat" && timer["kind"] == "interval")
    );
}

#[test]
fn spaces_pages_and_types_count_the_same_objects() {
    let (_folder, core) = unpacked();
    let sum = |table: &serde_json::Value, field: &str| {
        rows(table).iter().map(|row| row[field].as_u64().unwrap()).sum::<u64>()
    };
    let (spaces, types) = (json("spaces", &core, &[]), json("types", &core, &[]));
    assert_eq!(warning_codes(&types), [""; 0]);
    assert_eq!(sum(&spaces["spaces"], "used"), sum(&types["types"], "size"));
    assert_eq!(sum(&spaces["spaces"], "objects"), sum(&types["types"], "count"));
    assert_eq!(
        sum(&json("spaces", &core, &["--space", "old"])["pages"], "used"),
        named(&spaces["spaces"], "old_space")["used"]
    );
    assert_eq!(named(&types["types"], "JS_DATE_TYPE")["count"], 2000);
}

#[test]
fn live_objects_and_garbage_are_counted_apart() {
    let (live, garbage) = (json("classes", shop(), &[]), json("classes", shop(), &["--garbage"]));
    assert_eq!(named(&live["classes"], "Session")["count"], 2000);
    assert_eq!(named(&live["classes"], "User")["count"], 2000);
    assert!(rows(&live["classes"]).iter().all(|class| class["name"] != "Receipt"));
    assert!(named(&garbage["classes"], "Receipt")["count"].as_u64() > Some(0));
}

#[test]
fn an_out_of_memory_core_shows_what_filled_it() {
    let classes = json("classes", sample("shop-oom.core.zst"), &[]);
    let retained = named(&classes["classes"], "Session")["retained_size"].as_u64().unwrap();
    assert!(retained * 2 > classes["total_size"].as_u64().unwrap());
}

#[test]
fn a_minidump_of_stacks_says_why_it_has_no_heap() {
    let summary = json("summary", sample("shop-stacks.dmp.zst"), &[]);
    assert!(warning_codes(&summary).contains(&"no_heap"));
    assert!(refusal(&mut heapgrok("types", sample("shop-stacks.dmp.zst"), &[]), 1).contains("stacks but no heap"));
}

#[test]
fn a_core_reads_the_same_in_every_compression_and_from_a_pipe() {
    // The first 16 MB hold the heap; the rest is threads' stacks, which would only take long to compress.
    let (folder, core) = unpacked();
    fs::File::options().write(true).open(&core).unwrap().set_len(16 << 20).unwrap();
    let (bytes, expected) = (fs::read(&core).unwrap(), text("types", &core, &[]));
    let packed = |name: &str| fs::File::create(folder.path().join(name)).unwrap();
    flate2::write::GzEncoder::new(packed("gz"), flate2::Compression::fast()).write_all(&bytes).unwrap();
    liblzma::write::XzEncoder::new(packed("xz"), 0).write_all(&bytes).unwrap();
    lz4_flex::frame::FrameEncoder::new(packed("lz4")).auto_finish().write_all(&bytes).unwrap();
    for name in ["gz", "xz", "lz4"] {
        assert_eq!(text("types", folder.path().join(name), &[]), expected, "{name}");
    }
    assert_eq!(crate::support::stdout(heapgrok("types", "-", &[]).stdin(fs::File::open(&core).unwrap())), expected);
}

#[test]
fn the_environment_is_shown_only_when_asked_for() {
    assert_eq!(rows(&json("environment", shop(), &[])["environment"]).len(), 0);
    assert!(json("summary", shop(), &[]).get("environment").is_none());
}
