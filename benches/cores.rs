//! Cores, beside llnode.

#[path = "../tests/support/mod.rs"]
mod fixtures;
mod support;

fn main() {}
