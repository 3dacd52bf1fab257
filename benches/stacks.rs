//! Stacks and triage, beside llnode and minidump-stackwalk.

#[path = "../tests/support/mod.rs"]
mod fixtures;
mod support;

fn main() {}
