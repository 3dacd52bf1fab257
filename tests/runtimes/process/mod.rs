//! Stacks and diagnoses of real processes, against what V8 and other tools say of them.

mod corpus;
mod deaths;
mod js_frames;
mod native_frames;

use serde_json::Value;

use crate::support::rows;

/// Those of the first thread in a `stacks` document.
fn frames(stacks: &Value) -> &[Value] {
    rows(&stacks["threads"][0]["frames"])
}

fn js_functions(frames: &[Value]) -> Vec<&str> {
    frames.iter().filter(|frame| frame["kind"] == "js").map(|frame| frame["function"].as_str().unwrap_or("")).collect()
}

fn address(value: &Value) -> u64 {
    u64::from_str_radix(value.as_str().unwrap().trim_start_matches("0x"), 16).unwrap()
}
