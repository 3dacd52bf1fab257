use std::fs;

use crate::support::{heapgrok, json, refusal, rows, sample};

#[test]
fn buckets_come_largest_first_and_bad_files_stop_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("older")).unwrap();
    for (name, copy) in [("shop-oom.core.zst", "a"), ("shop.core.zst", "b"), ("shop.core.zst", "older/c")] {
        fs::copy(sample(name), folder.path().join(copy)).unwrap();
    }
    fs::write(folder.path().join("notes.txt"), "not a dump").unwrap();
    let named_twice = folder.path().join("b");
    let triage = json("triage", folder.path(), &[named_twice.to_str().unwrap(), "missing"]);

    let buckets = rows(&triage["buckets"]);
    assert_eq!(
        buckets.iter().map(|bucket| (rows(&bucket["files"]).len(), bucket["count"].as_u64())).collect::<Vec<_>>(),
        [(2, Some(2)), (1, Some(1))]
    );
    assert!(buckets[0]["signature"].as_str().unwrap().ends_with("checkOut (shop.js)"));
    assert!(buckets[1]["signature"].as_str().unwrap().starts_with("OOM"));
    let unreadable = rows(&triage["unreadable"]);
    assert!(unreadable[0]["reason"].as_str().unwrap().contains("a text file"));
    assert_eq!((unreadable.len(), &unreadable[1]["file"]), (2, &"missing".into()));
}

#[test]
fn an_empty_folder_is_refused() {
    assert!(refusal(&mut heapgrok("triage", tempfile::tempdir().unwrap().path(), &[]), 1).contains("no files"));
}
