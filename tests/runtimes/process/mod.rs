//! Stacks and diagnoses of real processes, against what V8 and other tools say of them.

mod corpus;
mod deaths;
mod js_frames;
mod native_frames;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support::rows;
use crate::support::runtime::Run;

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

/// A process that has said that it is ready. It is killed when dropped.
struct Running(Child);

impl Running {
    fn start(run: &Run, node: &Path, arguments: &[&str]) -> Self {
        let mut process = Self(run.command(node, arguments).stdout(Stdio::piped()).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "ready\n");
        process
    }

    fn id(&self) -> String {
        self.0.id().to_string()
    }

    /// Sends a fatal signal, and waits for the core.
    fn kill_with(mut self, signal: &str) {
        crate::support::stdout(std::process::Command::new("/bin/sh").args([
            "-c",
            r#"kill -s "$0" "$1""#,
            signal,
            &self.id(),
        ]));
        self.0.wait().unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Either fails only if it has ended already.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
