//! What the test suites share: running the binary, and finding the project's files.
#![allow(dead_code, reason = "each suite uses its own part")]

pub mod runtime;
pub mod specimen;
pub mod tour;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::NamedTempFile;

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn sample(name: &str) -> PathBuf {
    project_file("samples").join(name)
}

/// How many damaged copies of a file a test tries.
pub fn variant_count() -> usize {
    std::env::var("HEAPGROK_VARIANTS").map_or(20, |count| count.parse().unwrap())
}

pub fn file_of(content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    file
}

/// `heapgrok COMMAND FILE ARGUMENTS…`, not yet run.
pub fn heapgrok(command: &str, file: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
    let mut heapgrok = Command::new(env!("CARGO_BIN_EXE_heapgrok"));
    heapgrok.arg(command).arg(file).args(arguments);
    heapgrok
}

/// The standard output of a command that must succeed.
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("the output is UTF-8")
}

pub fn text(command: &str, file: impl AsRef<OsStr>, arguments: &[&str]) -> String {
    stdout(&mut heapgrok(command, file, arguments))
}

pub fn json(command: &str, file: impl AsRef<OsStr>, arguments: &[&str]) -> Value {
    let output = stdout(heapgrok(command, file, arguments).args(["--export", "json"]));
    serde_json::from_str(&output).expect("the output is JSON")
}

/// The one line that a command must fail with, under the given exit status.
pub fn refusal(command: &mut Command, status: i32) -> String {
    let output = command.output().expect("the binary runs");
    let message = String::from_utf8(output.stderr).expect("the message is UTF-8");
    assert_eq!((output.status.code(), message.lines().count()), (Some(status), 1), "{command:?}: {message}");
    assert!(output.stdout.is_empty(), "{command:?} also wrote a result");
    message
}

pub fn rows(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("not an array: {array}"))
}

/// The row of `array` whose `name` is as given.
pub fn named<'a>(array: &'a Value, name: &str) -> &'a Value {
    rows(array).iter().find(|row| row["name"] == name).unwrap_or_else(|| panic!("no row is named {name}"))
}

pub fn warning_codes(document: &Value) -> Vec<&str> {
    rows(&document["warnings"]).iter().filter_map(|warning| warning["code"].as_str()).collect()
}
