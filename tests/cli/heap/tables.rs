//! The `consts` commands.

use std::fs;

use super::shop;
use crate::support::{heapgrok, json, named, project_file, refusal, rows, text};

#[test]
fn the_imported_table_has_v8s_own_counts() {
    assert!(
        named(&json("consts", "list", &[])["tables"], "node-22.24.0")["v8_version"]
            .as_str()
            .unwrap()
            .starts_with("12.4.")
    );
    let table = json("consts", "show", &["v8-8.1-compressed"]);
    let keys = ["instance_types", "known_maps", "known_objects", "first_pages", "frame_markers"];
    assert_eq!(keys.map(|key| rows(&table[key]).len()), [182, 142, 78, 3, 22]);
}

#[test]
fn a_table_file_reads_the_same_when_re_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (original, saved) = (project_file("consts/node-24.24.0.consts"), folder.path().join("table.txt"));
    fs::write(&saved, format!("\u{feff}{}", fs::read_to_string(original).unwrap().replace('\n', " \r\n"))).unwrap();
    assert_eq!(json("types", shop(), &["--consts", saved.to_str().unwrap()]), json("types", shop(), &[]));
}

#[test]
fn a_table_that_contradicts_the_dump_is_refused_with_the_evidence() {
    for (table, evidence) in
        [("node-26.15.1", "MAP_TYPE is 272 in the dump and 278"), ("node-24.0.0", "pages do not walk")]
    {
        let table = project_file(&format!("consts/{table}.consts"));
        let message = refusal(&mut heapgrok("types", shop(), &["--consts", table.to_str().unwrap()]), 1);
        assert!(message.contains(evidence), "{message}");
    }
}

#[test]
fn what_is_no_source_of_a_table_is_refused() {
    let licence = project_file("LICENSE-MIT");
    assert!(refusal(heapgrok("consts", "generate", &[]).arg(&licence), 1).contains("not an ELF"));
    assert!(refusal(heapgrok("consts", "import", &[]).arg(&licence), 1).contains("line 1"));
    assert!(refusal(heapgrok("consts", "generate", &[]).arg(env!("CARGO_BIN_EXE_heapgrok")), 1).contains("x64"));
}

#[test]
fn a_table_inferred_from_a_dump_reads_it_as_the_bundled_one_does() {
    let (folder, core) = super::unpacked();
    let table = folder.path().join("inferred.consts").display().to_string();
    text("consts", "generate", &[core.to_str().unwrap(), "--withhold", "13.6", "-o", &table]);
    let sessions = |options: &[&str]| named(&json("classes", &core, options)["classes"], "Session").clone();
    assert_eq!(sessions(&["--consts", &table]), sessions(&[]));
}
