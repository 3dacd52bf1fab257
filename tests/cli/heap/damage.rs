//! The sample core with its heap damaged on purpose. `HEAPGROK_VARIANTS` sets how many scrambled copies are tried.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use heapgrok::dump::{Address, Dump, FileSearch};
use heapgrok::input::Input;

use super::unpacked;
use crate::support::{json, named, warning_codes};

fn overwrite(core: &Path, offset: usize, bytes: &[u8]) {
    let mut file = File::options().write(true).open(core).unwrap();
    file.seek(SeekFrom::Start(offset as u64)).unwrap();
    file.write_all(bytes).unwrap();
}

/// Sets the word at `offset` in the object that `path` names.
fn set_word(core: &Path, path: &str, offset: u64, word: u64) {
    let address = u64::from_str_radix(&json("inspect", core, &[path])["ref"].as_str().unwrap()[2..], 16).unwrap();
    let dump = Dump::open(Arc::new(Input::open(core).unwrap()), &FileSearch::default()).unwrap();
    overwrite(core, dump.memory().file_offset(Address(address + offset)).unwrap(), &word.to_le_bytes());
}

#[test]
fn a_garbage_length_marks_its_object_and_hides_no_other() {
    const HUGE_SMI: u64 = 0x7fff_0000 << 32;
    let (_folder, core) = unpacked();
    let history = |key: &str| format!(r#"globalThis.app.sessions.get("{key}").history"#);
    set_word(&core, &history("k1"), 24, HUGE_SMI);
    set_word(&core, &format!("{}.elements", history("k2")), 8, HUGE_SMI);
    for key in ["k1", "k2"] {
        let array = json("inspect", &core, &[&history(key)]);
        assert_eq!((&array["damaged"], &array["preview"]), (&true.into(), &"<damaged JSArray>".into()));
    }
    let classes = json("classes", &core, &[]);
    assert_eq!(named(&classes["classes"], "Session")["count"], 2000);
    assert!(["unreadable_pages", "damaged_objects"].iter().all(|code| warning_codes(&classes).contains(code)));
}

#[test]
fn a_core_cut_before_its_read_only_page_still_gives_objects() {
    let (_folder, core) = unpacked();
    let whole = json("types", &core, &[]);
    let undefined = json("inspect", &core, &["globalThis.undefined"]);
    let address = u64::from_str_radix(&undefined["ref"].as_str().unwrap()[2..], 16).unwrap();
    let dump = Dump::open(Arc::new(Input::open(&core).unwrap()), &FileSearch::default()).unwrap();
    let page_start = dump.memory().region_at(Address(address)).unwrap().file_offset;
    drop(dump);
    File::options().write(true).open(&core).unwrap().set_len(page_start as u64).unwrap();
    let types = json("types", &core, &[]);
    assert!(["truncated", "missing_pages"].iter().all(|code| warning_codes(&types).contains(code)));
    assert!((1..whole["total_count"].as_u64().unwrap()).contains(&types["total_count"].as_u64().unwrap()));
}
