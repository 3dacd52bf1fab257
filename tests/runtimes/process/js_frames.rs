//! JavaScript and WebAssembly frames, against V8's own traces.

use serde_json::{Value, json};

use super::{frames, js_functions};
use crate::support::runtime::{LATEST_NODES, Run, Running, node, program};
use crate::support::{json, named, rows};

const FIRST_NODES: [&str; 7] = ["14.0.0", "16.0.0", "18.0.0", "20.0.0", "22.0.0", "24.0.0", "26.0.0"];

/// The first gives up its optimised code before the fatal call, and the second is built without Maglev.
const OUT_OF_REACH: [(&str, &str); 2] = [("16.0.0", "turbofan"), ("22.24.0", "maglev")];

fn major(version: &str) -> u32 {
    version[..2].parse().unwrap()
}

/// Each release that has the tier, with the flag that turns it on.
fn check_tier(tier: &str, since: u32, flag: &str, twist: &str) {
    let has_tier = |version| major(version) >= since && !OUT_OF_REACH.contains(&(version, tier));
    for version in FIRST_NODES.into_iter().chain(LATEST_NODES).filter(|&version| has_tier(version)) {
        let flag = if major(version) < 16 { "--opt" } else { flag };
        let run = Run::crash(&node(version), &["--allow-natives-syntax", flag, &program("tiers.js"), tier, twist]);
        let stacks = json("stacks", run.core(), &[]);
        // The first is `die`, which the trace leaves out.
        let ours: Vec<&Value> = frames(&stacks).iter().filter(|frame| frame["kind"] == "js").skip(1).collect();
        let described = |frame: &Value| ["function", "file", "line", "column"].map(|field| frame[field].clone());
        let trace = run.json("trace.json");
        let expected: Vec<_> = rows(&trace).iter().filter(|site| site["file"].is_string()).map(described).collect();
        assert_eq!(ours.iter().copied().map(described).collect::<Vec<_>>(), expected, "{version} {tier}");

        let frame_of = |name: &str| ours.iter().find(|frame| frame["function"] == name).unwrap();
        let check_out = frame_of("checkOut");
        assert_eq!(check_out["tier"], tier, "{version}");
        assert_eq!(named(&check_out["arguments"], "order")["preview"], "{ id: 7, lines: [Array] }", "{version} {tier}");
        assert_eq!(named(&check_out["arguments"], "note")["preview"], "'gift'", "{version} {tier}");
        assert_eq!(frame_of("charge")["inlined"], tier == "turbofan" || tier == "maglev", "{version} {tier}");
    }
}

#[test]
fn interpreted_frames_equal_v8s_trace() {
    check_tier("ignition", 14, "--no-sparkplug", "");
}

#[test]
fn baseline_frames_equal_v8s_trace() {
    check_tier("sparkplug", 16, "--sparkplug", "");
}

#[test]
fn maglev_frames_equal_v8s_trace() {
    check_tier("maglev", 22, "--maglev", "");
    check_tier("maglev", 22, "--maglev", "deoptimised");
}

#[test]
fn turbofan_frames_equal_v8s_trace() {
    check_tier("turbofan", 14, "--opt", "");
    check_tier("turbofan", 14, "--opt", "deoptimised");
}

#[test]
fn wasm_frames_equal_v8s_trace() {
    for version in FIRST_NODES.into_iter().chain(LATEST_NODES) {
        let run = Run::crash(&node(version), &[&program("wasm-frames.js")]);
        let stacks = json("stacks", run.core(), &[]);
        let wasm = frames(&stacks).iter().filter(|frame| frame["kind"] == "wasm");
        // Node 14 alone counts these columns from 0.
        let column = |frame: &Value| frame["column"].as_u64().map(|column| column - u64::from(major(version) == 14));
        let ours: Value = wasm.map(|frame| json!({ "function": frame["function"], "column": column(frame) })).collect();
        assert_eq!(ours, run.json("trace.json"), "{version}");
    }
}

#[test]
fn a_thread_stopped_in_generated_code_has_all_its_frames() {
    for version in LATEST_NODES {
        for flag in ["--opt", "--jitless"] {
            let run = Run::new();
            Running::start(&run, &node(version), &[flag, &program("busy-workers.js")]).kill_with("QUIT");
            let stacks = json("stacks", run.core(), &[]);
            let mut tasks: Vec<_> = rows(&stacks["threads"])
                .iter()
                .filter(|thread| !thread["isolate"].is_null())
                .map(|thread| {
                    let functions = js_functions(rows(&thread["frames"]));
                    functions.into_iter().skip_while(|&name| name == "step").take(2).collect::<Vec<_>>()
                })
                .collect();
            tasks.retain(|task| task.first() == Some(&"spin"));
            tasks.sort();
            assert_eq!(
                tasks,
                [["spin", "inMainThread"], ["spin", "inWorker"], ["spin", "inWorker"]],
                "{version} {flag}"
            );
        }
    }
}

#[test]
fn js_frames_need_neither_the_executable_nor_libc() {
    let nowhere = tempfile::tempdir().unwrap();
    for version in LATEST_NODES {
        let run = Run::crash(&node(version), &["--max-old-space-size=16", &program("deaths.js"), "leak"]);
        let generated = |arguments: &[&str]| -> Vec<Value> {
            let stacks = json("stacks", run.core(), arguments);
            let main = rows(&stacks["threads"]).iter().find(|thread| thread["main"] == true).unwrap();
            rows(&main["frames"])
                .iter()
                .filter(|frame| frame["kind"] == "js" || frame["function"] == "JSEntry")
                .map(|frame| frame["function"].clone())
                .collect()
        };
        let alone = generated(&["--sysroot", nowhere.path().to_str().unwrap()]);
        assert!(alone.windows(2).any(|calls| calls == ["leak", "handleRequest"]), "{version}");
        assert_eq!(alone, generated(&[]), "{version}");
    }
}
