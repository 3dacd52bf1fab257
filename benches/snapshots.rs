//! Snapshots, beside the fastest other analyser.

#[path = "../tests/support/mod.rs"]
mod fixtures;
mod support;

fn main() {}
