//! The text inputs, as editors and shells save them again.

use serde_json::Value;

use super::unpacked;
use crate::support::{file_of, json, project_file};

fn utf_16(text: &str, encode: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(encode).collect()
}

fn assert_same_however_saved(text: &str, read: impl Fn(&str) -> Value) {
    let read = |bytes: &[u8]| read(file_of(bytes).path().to_str().unwrap());
    let (expected, for_windows) = (read(text.as_bytes()), text.replace('\n', "\r\n") + "\r\n");
    for (way, bytes) in [
        ("by Notepad", format!("\u{feff}{for_windows}").into_bytes()),
        ("by Windows PowerShell", utf_16(&for_windows, u16::to_le_bytes)),
        ("as big-endian UTF-16", utf_16(text, u16::to_be_bytes)),
        ("between blank lines", format!("\n\n{}\n\n", text.replace('\n', " \n")).into_bytes()),
    ] {
        assert!(read(&bytes) == expected, "{way}");
    }
}

#[test]
fn profiles_and_timelines_read_the_same() {
    for name in ["render.cpuprofile.zst", "render.heapprofile.zst", "render.heaptimeline.zst"] {
        assert_same_however_saved(&String::from_utf8(unpacked(name)).unwrap(), |file| json("calltree", file, &[]));
    }
}

#[test]
fn a_snapshot_keeps_its_accents() {
    let text = String::from_utf8(unpacked("shop.heapsnapshot.zst")).unwrap().replace("\"Session\"", "\"Séance\"");
    assert_same_however_saved(&text, |file| json("objects", file, &["--class", "Séance", "--limit", "1"]));
}

#[test]
fn a_table_reads_the_same() {
    let text = std::fs::read_to_string(project_file("consts/node-22.24.0.consts")).unwrap();
    assert_same_however_saved(&text, |file| json("consts", "show", &[file]));
}

#[test]
fn a_gccauses_file_reads_the_same() {
    assert_same_however_saved("Park\nstart,nested\n<GC>\nend,nested\n", |file| json("gccause", file, &["Park"]));
}
