//! The sample core with its heap damaged on purpose. `HEAPGROK_VARIANTS` sets how many scrambled copies are tried.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use heapgrok::dump::{Address, Dump, FileSearch};
use heapgrok::export::{self, Format};
use heapgrok::input::Input;
use heapgrok::report::graph::{ClassFilter, GraphView};
use heapgrok::report::heap::HeapView;
use heapgrok::report::{OpenOptions, Session, View};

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
fn scrambled_words_cause_no_panic_or_hang() {
    let variants = std::env::var("HEAPGROK_VARIANTS").map_or(12, |count| count.parse().unwrap());
    let (_folder, core) = unpacked();
    let original = Input::open(&super::shop()).unwrap();
    let words: Vec<usize> = original.data_ranges(0..usize::MAX).flat_map(|data| data.step_by(8)).collect();
    let word_at = |offset: usize| u64::from_le_bytes(*original.bytes()[offset..].first_chunk().unwrap());
    let words: Vec<usize> =
        words.into_iter().filter(|&offset| offset + 8 <= original.bytes().len() && word_at(offset) != 0).collect();
    let garbage = ClassFilter { garbage: true, ..ClassFilter::default() };
    let views = [
        View::Summary,
        HeapView::Types.into(),
        HeapView::OfType { name: "JS_FUNCTION_TYPE" }.into(),
        HeapView::OfType { name: "JS_OBJECT_TYPE" }.into(),
        GraphView::Classes(garbage).into(),
        GraphView::Strings.into(),
        View::inspect("globalThis"),
        View::inspect("globalThis.app.sessions"),
    ];
    let mut answered = 0;
    for seed in 0..variants {
        let mut random = fastrand::Rng::with_seed(seed);
        let damaged: Vec<usize> = (0..1 << random.u32(4..13)).map(|_| words[random.usize(..words.len())]).collect();
        for &offset in &damaged {
            let (own, other) = (word_at(offset), word_at(words[random.usize(..words.len())]));
            let word =
                [0, u64::MAX, other, other, own ^ 1 << random.u32(..64), random.u64(..) << 32][random.usize(..6)];
            overwrite(&core, offset, &word.to_le_bytes());
        }
        let session = Session::open(&core, &OpenOptions::default());
        for report in views.iter().filter_map(|view| session.as_ref().ok()?.report(view).ok()) {
            export::write(&report, Format::Json, Some(2000), &mut std::io::sink()).unwrap();
            answered += 1;
        }
        damaged.iter().for_each(|&offset| overwrite(&core, offset, &word_at(offset).to_le_bytes()));
    }
    assert!(answered * 4 > variants * views.len() as u64 * 3, "only {answered} views survived the damage");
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
