//! A dump as a process: its stacks, memory and diagnosis.

mod formats;
mod merging;
mod samples;
mod synthetic;
mod triage;
mod unwinding;

use serde_json::Value;

use crate::support::rows;

/// One field of each frame of the first thread in a `stacks` document.
fn column<'a>(stacks: &'a Value, field: &str) -> Vec<&'a str> {
    rows(&stacks["threads"][0]["frames"]).iter().map(|frame| frame[field].as_str().unwrap_or("")).collect()
}
