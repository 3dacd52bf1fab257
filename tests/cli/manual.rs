//! The commands that the README and the docs show on the samples do what they say.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{project_file, stdout};

#[test]
fn every_documented_command_on_a_sample_succeeds() {
    let folder = tempfile::tempdir().unwrap();
    let binary_folder = Path::new(env!("CARGO_BIN_EXE_heapgrok")).parent().unwrap();
    let samples = format!(" '{}'/", project_file("samples").display());
    let pages =
        fs::read_dir(project_file("docs")).unwrap().map(|page| page.unwrap().path()).chain([project_file("README.md")]);
    let texts: Vec<String> = pages.map(|page| fs::read_to_string(page).unwrap()).collect();
    let commands: Vec<&str> = texts
        .iter()
        .flat_map(|text| text.lines())
        .filter(|line| line.starts_with("heapgrok ") && line.contains(" samples/"))
        .collect();
    assert!(commands.len() >= 15, "only {} commands were found", commands.len());
    for command in commands {
        let mut shell = Command::new("/bin/sh");
        stdout(
            shell
                .arg("-c")
                .arg(command.replace(" samples/", &samples))
                .env("PATH", binary_folder)
                .current_dir(folder.path()),
        );
    }
}
