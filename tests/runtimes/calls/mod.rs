//! Profiles and binaries of real runtimes, and the exports in the programs that read them.

mod gccause;
mod interfaces;
mod profiles;

use std::process::Command;

use serde_json::Value;

use crate::support::runtime::{cache, installed, program};
use crate::support::stdout;

const PACKAGES: [&str; 5] = [
    "@modelcontextprotocol/sdk@1.32.3",
    "ajv@8.21.0",
    "cpuprofile-to-flamegraph@1.0.0",
    "playwright-core@1.66.1",
    "speedscope@1.25.0",
];

/// Runs one of the programs that use those packages, for the JSON that it prints.
fn ask(name: &str, arguments: &[&str]) -> Value {
    let folder = cache().join("readers");
    let mut install = Command::new("npm");
    install.args(["install", "--silent", "--no-audit", "--no-fund", "--prefix"]).arg(&folder).args(PACKAGES);
    installed(folder.join("package-lock.json"), &mut install);
    let mut reader = Command::new("node");
    reader.env("NODE_PATH", folder.join("node_modules")).arg(program(name)).args(arguments);
    serde_json::from_str(&stdout(&mut reader)).expect("the program prints JSON")
}
