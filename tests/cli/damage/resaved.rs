//! Inputs as editors, shells and compressors save them again.

use std::io::Write;

use serde_json::Value;

use super::unpacked;
use crate::support::{file_of, json, project_file, sample};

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

#[test]
fn a_stream_of_several_frames_is_read_to_its_end() {
    let name = "shop.heapsnapshot.zst";
    let [mut gzip, mut xz, mut lz4, mut zstd]: [Vec<u8>; 4] = Default::default();
    for piece in unpacked(name).chunks(1 << 20) {
        flate2::write::GzEncoder::new(&mut gzip, flate2::Compression::fast()).write_all(piece).unwrap();
        liblzma::write::XzEncoder::new(&mut xz, 0).write_all(piece).unwrap();
        lz4_flex::frame::FrameEncoder::new(&mut lz4).auto_finish().write_all(piece).unwrap();
        zstd::stream::copy_encode(piece, &mut zstd, 1).unwrap();
    }
    let expected = json("classes", sample(name), &[]);
    for (format, bytes) in [("gzip", gzip), ("xz", xz), ("lz4", lz4), ("zstd", zstd)] {
        assert!(json("classes", file_of(bytes).path(), &[]) == expected, "{format}");
    }
}
