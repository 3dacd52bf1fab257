//! An inspector for V8 crash dumps and heap snapshots. `docs/architecture.md` describes the modules.

pub mod calltree;
pub mod cli;
pub mod consts;
pub mod dump;
pub mod error;
pub mod export;
pub mod gccause;
pub mod graph;
pub mod input;
mod interruption;
pub mod mcp;
mod overlap;
mod platform;
pub mod progress;
pub mod report;
pub mod snapshot;
pub mod stack;
pub mod text;
pub mod tui;
pub mod v8;
