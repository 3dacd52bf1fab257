//! Each kind of death, in each version.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::frames;
use crate::support::runtime::{LATEST_NODES, Run, Running, node, program};
use crate::support::{json, rows, stdout};

/// V8 prints the whole stack before it aborts, in a time that grows with the square of its depth.
const SMALL_STACK: &str = "--stack-size=150";

fn assert_says(summary: &Value, cause: &str, phrases: &[&str]) {
    let diagnosis = summary["diagnosis"].as_str().unwrap();
    assert_eq!(summary["crash"]["cause"], cause, "{}: {diagnosis}", summary["executable"]);
    assert!(phrases.iter().all(|phrase| diagnosis.contains(phrase)), "{}: {diagnosis}", summary["executable"]);
}

/// The summary in each version, which must have that cause, a diagnosis with those phrases, and that signature.
fn deaths(arguments: &[&str], cause: &str, phrases: &[&str], signature: Option<&str>) -> Vec<Value> {
    let script = program("deaths.js");
    let (flags, rest) = arguments.split_at(arguments.iter().take_while(|argument| argument.starts_with("--")).count());
    let runs = LATEST_NODES.map(|version| Run::crash(&node(version), &[flags, &[&script], rest].concat()));
    let summaries: Vec<Value> = runs.iter().map(|run| json("summary", run.core(), &[])).collect();
    summaries.iter().for_each(|summary| assert_says(summary, cause, phrases));
    if let Some(signature) = signature {
        let cores: Vec<String> = runs.iter().map(|run| run.core().display().to_string()).collect();
        let triage = json("triage", &cores[0], &cores[1..].iter().map(String::as_str).collect::<Vec<_>>());
        let signatures: BTreeSet<_> =
            rows(&triage["buckets"]).iter().map(|bucket| bucket["signature"].as_str().unwrap()).collect();
        assert_eq!(signatures, [signature].into());
    }
    summaries
}

fn addon(folder: &Run, fault: &str) -> String {
    let path = folder.file("addon.node").display().to_string();
    stdout(Command::new("cc").args([
        "-shared",
        "-fPIC",
        "-g",
        "-O2",
        "-D",
        fault,
        "-o",
        &path,
        &program("faulty-addon.c"),
    ]));
    path
}

#[test]
fn abort() {
    deaths(
        &["abort"],
        "abort",
        &["process.abort() was called in abort (", "deaths.js:13:13"],
        Some("abort | abort (deaths.js)"),
    );
}

#[test]
fn out_of_memory() {
    for summary in
        deaths(&["--max-old-space-size=20", "leak"], "out_of_memory", &["limit is 20 MiB", "`Order` objects"], None)
    {
        assert_eq!(summary["crash"]["out_of_memory"], true);
        assert!(summary["last_gcs"].as_str().unwrap().contains(" -> "), "{summary}");
    }
}

#[test]
fn uncaught_exception() {
    let arguments = ["--abort-on-uncaught-exception", "raise"];
    let phrases = ["TypeError: the basket is not iterable", "deaths.js:22:5"];
    for summary in deaths(&arguments, "uncaught_exception", &phrases, Some("uncaught TypeError | raise (deaths.js)")) {
        assert!(summary["exception_stack"].as_str().unwrap().contains("deaths.js:22:11"), "{summary}");
    }
}

#[test]
fn unhandled_rejection() {
    let arguments = ["--abort-on-uncaught-exception", "--unhandled-rejections=strict", "reject"];
    deaths(
        &arguments,
        "uncaught_exception",
        &["RangeError: too many lines"],
        Some("uncaught RangeError | reject (deaths.js)"),
    );
}

#[test]
fn stack_overflow_whether_v8_or_the_kernel_stops_it() {
    for size in [SMALL_STACK, "--stack-size=1000000"] {
        deaths(
            &["--abort-on-uncaught-exception", size, "recurse"],
            "stack_overflow",
            &["ping and pong call each other"],
            Some("stack overflow | ping | pong"),
        );
    }
}

#[test]
fn a_runaway_recursion_is_merged_unless_the_user_says_not() {
    let run =
        Run::crash(&node("22.24.0"), &["--abort-on-uncaught-exception", SMALL_STACK, &program("deaths.js"), "recurse"]);
    let (merged, whole) =
        (json("stacks", run.core(), &[]), json("stacks", run.core(), &["--merge-recursive-frames", "0"]));
    assert!(frames(&merged).len() < 40 && frames(&whole).len() > 1000);
    let repeated = frames(&merged).iter().max_by_key(|frame| frame["repeats"].as_u64()).unwrap();
    let is_same_site = |frame: &&Value| (&frame["line"], &frame["column"]) == (&repeated["line"], &repeated["column"]);
    assert_eq!(repeated["repeats"], frames(&whole).iter().filter(is_same_site).count());
}

#[test]
fn failed_checks_keep_their_messages() {
    let signature = "failed check | node::TCPWrap::New | failNodeCheck (deaths.js)";
    deaths(&["failNodeCheck"], "failed_check", &["args[0]->IsInt32()", "tcp_wrap.cc"], Some(signature));
    let folder = Run::new();
    let signature = "failed check | settle_order | loadAddon (deaths.js)";
    deaths(
        &["loadAddon", &addon(&folder, "ASSERT")],
        "failed_check",
        &["Assertion `total < 0' failed"],
        Some(signature),
    );
    let run = Run::crash(&node("14.21.3"), &["--allow-natives-syntax", &program("deaths.js"), "failV8Check"]);
    assert_says(&json("summary", run.core(), &[]), "failed_check", &["Check failed: args[0].IsString()"]);
}

#[test]
fn native_faults_name_the_address_instruction_and_module() {
    let folder = Run::new();
    let phrases = ["SEGV_MAPERR at 0x45", "store_total (addon.node, ", "faulty-addon.c:8", "`mov [r"];
    for summary in deaths(
        &["loadAddon", &addon(&folder, "STORE")],
        "fault",
        &phrases,
        Some("SIGSEGV | store_total | loadAddon (deaths.js)"),
    ) {
        assert_eq!((&summary["crash"]["address"], &summary["crash"]["module"]), (&"0x45".into(), &"addon.node".into()));
    }
    deaths(&["loadAddon", &addon(&folder, "CALL_NULL")], "fault", &["at 0x0, a null pointer, in settle_order"], None);
}

#[test]
fn a_signal_from_outside_is_no_fault() {
    for signal in ["SEGV", "ABRT"] {
        let run = Run::new();
        Running::start(&run, &node("24.24.0"), &[&program("deaths.js"), "spin"]).kill_with(signal);
        assert_says(&json("summary", run.core(), &[]), "signal", &[&format!("Killed by SIG{signal}, which process ")]);
    }
}

#[test]
fn the_cause_is_found_without_the_executable() {
    let nowhere = tempfile::tempdir().unwrap();
    let cases = [
        ("--abort-on-uncaught-exception", "raise", "uncaught_exception"),
        ("--abort-on-uncaught-exception", "recurse", "stack_overflow"),
        ("--max-old-space-size=16", "leak", "out_of_memory"),
    ];
    for (flag, way, cause) in cases {
        let run = Run::crash(&node("24.24.0"), &[flag, SMALL_STACK, &program("deaths.js"), way]);
        assert_says(&json("summary", run.core(), &["--sysroot", nowhere.path().to_str().unwrap()]), cause, &[]);
    }
}

#[test]
fn a_renderer_out_of_memory_tells_its_story_with_no_symbols() {
    let run = Run::new();
    let dump: PathBuf = run.file("renderer.dmp");
    stdout(Command::new(program("renderer-minidump")).arg(program("leaking-page.html")).arg(&dump));
    let summary = json("summary", &dump, &[]);
    assert_says(&summary, "out_of_memory", &["in leak at file://", "Old space held ", "MB"]);
    assert_eq!(
        (&summary["annotations"]["ptype"], &summary["crash"]["signature"]),
        (&"renderer".into(), &"OOM | leak (leaking-page.html)".into())
    );
    assert!(summary["js_stack"].as_str().unwrap().contains("leak") && summary["last_gcs"].is_string());
}
