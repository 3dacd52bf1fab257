//! Profiles, and `gccause` beside objdump.

#[path = "../tests/support/mod.rs"]
mod fixtures;
mod support;

fn main() {}
