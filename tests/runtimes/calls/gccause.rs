//! Real executables, and an addon.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::runtime::{Run, cache, installed, node, program};
use crate::support::{self, heapgrok, named, project_file, refusal, rows, stdout};

fn path_of(tree: &Value) -> Vec<&str> {
    std::iter::successors(Some(tree), |node| node["children"].get(0))
        .map(|node| node["name"].as_str().unwrap())
        .collect()
}

fn check_runtime(executable: &Path) {
    let trees =
        &support::json("gccause", executable, &["::(Factory::NewJSObject|String::SlowEquals)$", "--shortest"])["trees"];
    let path = path_of(named(trees, "v8::internal::Factory::NewJSObject"));
    assert_eq!(path[path.len() - 2..], ["v8::internal::Heap::CollectGarbage", "<GC>"], "{executable:?}");
    // The overload that takes handles flattens its strings, and so allocates.
    let comparisons = rows(trees).iter().filter(|tree| tree["name"].as_str().unwrap().contains("SlowEquals"));
    let (with_handles, raw): (Vec<_>, Vec<_>) =
        comparisons.partition(|tree| tree["name"].as_str().unwrap().contains("Handle<"));
    assert!(
        !raw.is_empty() && raw.iter().all(|tree| tree["reaches_gc"] == false && tree["indirect_calls"].is_u64()),
        "{trees}"
    );
    assert!(!with_handles.is_empty() && with_handles.iter().all(|tree| tree["reaches_gc"] == true), "{trees}");
}

#[test]
fn allocation_reaches_a_collection_and_comparison_does_not() {
    ["20.20.2", "26.15.1"].into_iter().for_each(|version| check_runtime(&node(version)));
}

#[test]
fn arm64_code_gives_the_same_answers() {
    let folder = cache().join("node/22.24.0-arm64");
    let mut install = Command::new(project_file("tests/tools/install-node"));
    check_runtime(&installed(folder.join("bin/node"), install.arg("22.24.0").arg(&folder).arg("arm64")));
}

#[test]
fn an_addons_imports_lead_into_the_executable() {
    let (run, node) = (Run::new(), node("24.24.0"));
    let (addon, exe) = (run.file("addon.node"), ["^addon_", "--exe", node.to_str().unwrap()]);
    for linking in [&["-O0"][..], &["-O2", "-fno-plt"], &["-O2", "-fcf-protection", "-Wl,-z,ibtplt,-z,now"]] {
        stdout(Command::new("cc").args(["-shared", "-fPIC", &program("addon.c"), "-o"]).arg(&addon).args(linking));
        let trees = &support::json("gccause", &addon, &[&exe[..], &["--shortest"]].concat())["trees"];
        let path = path_of(named(trees, "addon_allocates"));
        assert_eq!(
            (&path[1..3], path.last()),
            (&["make_object", "napi_create_object"][..], Some(&"<GC>")),
            "{linking:?}"
        );
        let safe = named(trees, "addon_is_safe");
        assert!(safe["reaches_gc"] == false && safe["indirect_calls"].as_u64() >= Some(1), "{linking:?}: {safe}");
    }
    assert!(
        support::text("gccause", &addon, &exe)
            .contains("addon_passes_on: no direct path; 1 indirect call not followed")
    );
    assert!(refusal(&mut heapgrok("gccause", &addon, &["addon"]), 1).contains("--exe"));
    stdout(Command::new("strip").arg(&addon));
    assert!(refusal(&mut heapgrok("gccause", &addon, &exe), 1).contains("is stripped"));
}

#[test]
fn a_native_frame_of_a_core_has_its_causes() {
    use heapgrok::report::dump::ProcessView;
    use heapgrok::report::{Section, Session, View};

    let run = Run::crash(&node("22.24.0"), &["-e", "process.abort()"]);
    let frames = &support::json("stacks", run.core(), &[])["threads"][0]["frames"];
    let is_call = |frame: &Value| frame["function"].as_str().is_some_and(|name| name.contains("Execution::Call"));
    let frame = rows(frames).iter().position(is_call).unwrap();
    let session = Session::open(&run.core(), &Default::default()).unwrap();
    let report = session.report(&View::Process(ProcessView::Frame { thread: None, frame })).unwrap();
    let Some(Section::Facts(facts)) = report.sections.first() else { panic!("a frame begins with facts") };
    let link = facts.entries.iter().find(|fact| fact.label == "GC causes").and_then(|fact| fact.link.as_ref());
    let causes = session.report(link.unwrap()).unwrap();
    let trees = causes.main_table().unwrap();
    assert!(trees.cell(0, 0).to_string().contains("Execution::Call") && trees.children(0).is_some());
}
