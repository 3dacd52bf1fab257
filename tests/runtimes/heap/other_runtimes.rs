//! Chromium, Deno, mini-racer and arm64, each opened with no flags.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{assert_known_counts, number, path_to, total};
use crate::support::runtime::{
    Run, Running, corpus, emulated_node, from_conda, mini_racer, node, program, python_with, renderer,
};
use crate::support::{heapgrok, json, named, refusal, rows, warning_codes};

const VALUES: [(&str, &str); 30] = [
    ("smi", "-42"),
    ("beyondSmi", "1073741824"),
    ("double", "0.1"),
    ("oddballs", "[ undefined, null, true, false ]"),
    ("bigInt", "-1000000000000000000000000000000n"),
    ("symbol", "Symbol(mark)"),
    ("twoByte", "'héllo ✓'"),
    ("concatenated", "'abcdefghijabcdefghij100000'"),
    ("sliced", "'defghijabcdefghij'"),
    ("doubles", "[ 1.5, <1 empty item>, 2.5 ]"),
    ("holey", "[ <1 empty item>, 'a' ]"),
    ("sparse", "[ <100000 empty items>, 'far' ]"),
    ("dictionary", "{ a: 1, c: 3.5 }"),
    ("many", "{ a: 'a', b: 'b', c: 'c', d: 'd', e: 'e', f: 'f', g: 'g' }"),
    ("accessors", "{ a: [Getter], b: [Setter] }"),
    ("account", "Account { #balance: 42 }"),
    ("map", "Map(1) { 'k' => [Object] }"),
    ("registry", "Registry(1) [Map] { 1 => 2 }"),
    ("set", "Set(2) { 1, 'two' }"),
    ("date", "2027-01-02T03:04:05.678Z"),
    ("regExp", "/a+b/gi"),
    ("fulfilled", "Promise { 'done' }"),
    ("rejected", "Promise { <rejected> 7 }"),
    ("proxy", "Proxy [ [Object], {} ]"),
    ("bytes", "Uint8Array(3) [ 1, 2, 255 ]"),
    ("counter", "[Function: next]"),
    ("bound", "[Function: bound makeCounter]"),
    ("class", "[class Registry extends Map]"),
    ("boxed", "[Number: 3]"),
    ("errors", "[ [HttpError: it broke] ]"),
];

const QT_WITH_V8_10_2: [&str; 4] =
    ["PyQt6-WebEngine-Qt6==6.4.3", "PyQt6-WebEngine==6.4.0", "PyQt6-Qt6==6.4.3", "PyQt6==6.4.2"];

fn deno() -> PathBuf {
    from_conda("deno", "2.8.0", "deno")
}

fn js_frames(dump: &Path) -> Vec<Value> {
    let stacks = json("stacks", dump, &[]);
    let frames = rows(&stacks["threads"]).iter().flat_map(|thread| rows(&thread["frames"]));
    frames.filter(|frame| frame["kind"] == "js").cloned().collect()
}

/// Everything that the dump of `any-runtime.js` must give. `slot` is the size of a tagged value in it.
fn assert_all_is_read(dump: &Path, slot: u64, table_source: &str) {
    let summary = json("summary", dump, &[]);
    assert_eq!(summary["table_source"], table_source);
    assert!(number(&summary["unexplained_size"]) * 50 < number(&summary["explained_size"]), "{summary}");

    let classes = assert_known_counts(dump, "any-runtime.js");
    let faults = ["unreadable_pages", "damaged_objects", "missing_pages"];
    assert!(!warning_codes(&classes).iter().any(|code| faults.contains(code)), "{}", classes["warnings"]);
    // A header of three slots and three fields; and then a boxed double and a short string.
    assert_eq!(total(&classes, "Kept", "self_size"), 100_000 * 6 * slot);
    let retained = total(&classes, "Kept", "retained_size") / 100_000;
    assert!((8 * slot + 16..=8 * slot + 24).contains(&retained), "each retains {retained} bytes");
    assert!((5_000_000..5_010_000).contains(&total(&classes, "WithBuffer", "retained_size")));

    let spaces = json("spaces", dump, &[]);
    assert!(
        ["old_space", "new_space", "read_only_space"]
            .iter()
            .all(|name| number(&named(&spaces["spaces"], name)["size"]) > 0)
    );

    let values = json("inspect", dump, &["globalThis.values"]);
    assert_eq!(VALUES.map(|(name, _)| (name, named(&values["children"], name)["preview"].as_str().unwrap())), VALUES);
    assert_eq!(json("inspect", dump, &["globalThis.keep[7]"])["preview"], "Kept { id: 7, name: 'k7', ratio: 7.5 }");
    assert_eq!(json("inspect", dump, &["globalThis.values.counter.count"])["preview"], "10");
    assert!(path_to(dump, "Captured").ends_with("app reveal (context) secret"));

    let frames = js_frames(dump);
    let functions: Vec<_> = frames.iter().take(3).map(|frame| &frame["function"]).collect();
    assert_eq!(functions, ["inner", "middle", "outer"]);
    assert!((109..=110).contains(&number(&frames[1]["line"])), "{}", frames[1]);
}

/// The run, with the core of the process once it spins.
fn interrupted(executable: &Path, arguments: &[&str]) -> Run {
    let run = Run::new();
    Running::start(&run, executable, arguments).spinning().kill_with("ABRT");
    run
}

#[test]
fn a_chromium_renderer() {
    for kind in ["core", "minidump"] {
        assert_all_is_read(&renderer(&program("any-runtime.js"), kind).core(), 4, "inferred");
    }
}

#[test]
fn what_only_the_dom_holds_is_live_and_a_long_script_has_lines() {
    // Blink keeps the source of a script this long in a form of its own.
    let (folder, source) = (Run::new(), fs::read_to_string(program("page-listeners.js")).unwrap());
    fs::write(folder.file("long.js"), format!("{source}/*{}*/", " ".repeat(50_000))).unwrap();
    let run = renderer(folder.file("long.js").to_str().unwrap(), "core");
    let classes = json("classes", run.core(), &[]);
    assert_eq!(["OnNode", "InListener"].map(|name| total(&classes, name, "count")), [500; 2]);
    assert!((15..=17).contains(&number(&js_frames(&run.core())[0]["line"])));
}

fn assert_core_and_minidump(executable: &Path, arguments: &[&str], slot: u64) {
    let run = Run::new();
    let process = Running::start(&run, executable, arguments).spinning();
    process.save_minidump(&run.file("full.dmp"));
    process.kill_with("ABRT");
    for dump in [run.core(), run.file("full.dmp")] {
        assert_all_is_read(&dump, slot, "inferred");
    }
}

#[test]
fn deno_which_is_stripped() {
    assert_core_and_minidump(&deno(), &["run", &program("any-runtime.js")], 8);
}

#[test]
fn mini_racer_with_its_terabyte_of_sandbox() {
    assert_core_and_minidump(&mini_racer(), &[&program("mini-racer.py"), &program("any-runtime.js")], 4);
}

#[test]
fn the_odd_majors_of_node() {
    for version in ["15.14.0", "17.9.1", "19.8.1", "21.7.3", "23.11.1", "25.9.0"] {
        println!("{version}");
        assert_all_is_read(&interrupted(&node(version), &[&program("any-runtime.js")]).core(), 8, "inferred");
    }
}

#[test]
fn node_for_arm64() {
    for version in ["18.20.8", "20.20.2", "24.24.0"] {
        println!("{version}");
        let (qemu, [flag, root, node]) = emulated_node(version);
        let run = interrupted(qemu, &[&flag, &root, &node, &program("any-runtime.js")]);
        let mut files = fs::read_dir(run.file("")).unwrap().map(|file| file.unwrap().path());
        let guest = files.find(|file| file.extension().is_some_and(|extension| extension == "core")).unwrap();
        assert_all_is_read(&guest, 8, "bundled");
    }
}

#[test]
fn inlined_calls_are_found_with_no_table() {
    let script = program("inlined-calls.js");
    let in_node = |version| interrupted(&node(version), &["--allow-natives-syntax", "--maglev", &script]);
    let in_deno = interrupted(&deno(), &["run", "--v8-flags=--allow-natives-syntax", &script]);
    for (runtime, run) in [
        ("Node 23", in_node("23.11.1")),
        ("Node 25", in_node("25.9.0")),
        ("Deno", in_deno),
        ("Chromium", renderer(&script, "core")),
    ] {
        let frames = js_frames(&run.core());
        let described: Vec<_> = frames[1..5]
            .iter()
            .map(|frame| {
                (frame["function"].as_str().unwrap(), frame["tier"].as_str().unwrap(), frame["inlined"] == true)
            })
            .collect();
        let expected = [
            ("inMaglev", "maglev", true),
            ("byMaglev", "maglev", false),
            ("inTurbofan", "turbofan", true),
            ("byTurbofan", "turbofan", false),
        ];
        assert_eq!(described, expected, "{runtime}");
        assert_eq!(named(&frames[3]["arguments"], "order")["preview"], "{ id: 7 }", "{runtime}");
    }
}

#[test]
fn v8s_own_constants_name_the_maps_of_their_build_and_no_other() {
    let python = python_with(&QT_WITH_V8_10_2);
    let arguments = ["--net", python.to_str().unwrap(), &program("web-engine.py"), &program("any-runtime.js")];
    let run = interrupted(Path::new("/usr/bin/unshare"), &arguments);
    assert_all_is_read(&run.core(), 4, "inferred");

    let [own, other] = ["10.2.154", "11.3.244"]
        .map(|version| corpus(&format!("heapconst/v8heapconst-{version}.py")).display().to_string());
    let inspect = |path: &str| json("inspect", run.core(), &[path, "--consts", &own]);
    assert_eq!(inspect("globalThis.keep.elements.map")["preview"], "<Map FixedArrayMap>");
    assert_eq!(inspect("globalThis.values.smi")["preview"], "-42");
    let summary = json("summary", run.core(), &["--consts", &own]);
    assert_eq!((&summary["table_source"], &summary["unexplained_size"]), (&"imported".into(), &0.into()));
    assert!(
        refusal(&mut heapgrok("summary", run.core(), &["--consts", &other]), 1).contains("not the MetaMap of type 255")
    );
}
