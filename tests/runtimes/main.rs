//! The binary, run on fresh dumps of real runtimes and on the public corpus. See `docs/testing.md`.

#[path = "../support/mod.rs"]
mod support;

mod calls;
mod damage;
mod heap;
mod process;
mod snapshots;
