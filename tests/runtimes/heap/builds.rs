//! Tables: that the bundled ones can be made again, and that builds other than the official ones open.

use std::fs;
use std::process::Command;

use super::assert_known_counts;
use crate::support::runtime::{Run, cache, corpus, from_conda, installed, node, program};
use crate::support::{heapgrok, json, project_file, refusal, rows, sample, stdout, warning_codes};

#[test]
fn regenerating_reproduces_the_checked_in_tables() {
    let folder = tempfile::tempdir().unwrap();
    let mut regenerate = Command::new(project_file("consts/regenerate"));
    // It installs runtimes too, so it takes its turn with the other tests that do.
    installed(
        folder.path().join("never"),
        regenerate.arg(folder.path()).env("HEAPGROK", env!("CARGO_BIN_EXE_heapgrok")),
    );
    let bundled = json("consts", "list", &[]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), rows(&bundled["tables"]).len());
    for table in rows(&bundled["tables"]) {
        let name = format!("{}.consts", table["name"].as_str().unwrap());
        let is_same =
            fs::read(folder.path().join(&name)).unwrap() == fs::read(project_file("consts").join(&name)).unwrap();
        assert!(is_same, "{name} is out of date; run consts/regenerate");
    }
}

#[test]
fn every_v8heapconst_imports() {
    for (version, types, maps, objects) in [
        ("7.8.279", 179, 151, 76),
        ("8.1-compressed", 182, 142, 78),
        ("10.2.154", 261, 178, 102),
        ("11.3.244", 284, 187, 115),
    ] {
        let run = Run::new();
        let (source, table) = (corpus(&format!("heapconst/v8heapconst-{version}.py")), run.file("table"));
        stdout(heapgrok("consts", "import", &[]).arg(source).arg("-o").arg(&table));
        let shown = json("consts", "show", &[table.to_str().unwrap()]);
        assert_eq!(
            ["instance_types", "known_maps", "known_objects"].map(|key| rows(&shown[key]).len()),
            [types, maps, objects]
        );
    }
}

#[test]
fn generated_type_names_are_v8s_own() {
    let types = |table: &str| json("consts", "show", &[table])["instance_types"].clone();
    assert_eq!(types("node-14.0.0"), types("v8-8.1-compressed"));
    assert_eq!(types("node-18.20.8"), types(corpus("heapconst/v8heapconst-10.2.154.py").to_str().unwrap()));
}

#[test]
fn a_generated_table_serves_as_consts_and_another_versions_is_refused() {
    let run = Run::new();
    for (version, fits) in [("24.24.0", true), ("22.24.0", false), ("26.15.1", false)] {
        let table = run.file(version);
        stdout(heapgrok("consts", "generate", &[]).arg(node(version)).arg("-o").arg(&table));
        let options = ["--consts", table.to_str().unwrap()];
        if fits {
            assert_eq!(json("types", sample("shop.core.zst"), &options), json("types", sample("shop.core.zst"), &[]));
        } else {
            assert!(
                refusal(&mut heapgrok("types", sample("shop.core.zst"), &options), 1).contains("does not fit the dump")
            );
        }
    }
}

#[test]
fn conda_forges_shared_libnode() {
    let node = from_conda("nodejs", "26.10.0", "node");
    assert_known_counts(&Run::crash(&node, &[&program("known-objects.js")]).core(), "conda-forge");
}

#[test]
fn debians_shared_libnode() {
    let folder = cache().join("debian-node");
    let node =
        installed(folder.join("node"), Command::new(project_file("tests/tools/install-debian-node")).arg(&folder));
    let classes = assert_known_counts(&Run::crash(&node, &[&program("known-objects.js")]).core(), "Debian");
    assert_eq!(warning_codes(&classes), [""; 0]);
}
