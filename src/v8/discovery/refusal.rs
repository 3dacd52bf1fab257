//! Why a table was not taken, or a dump has no heap, in words.

use super::is_truncated;
use crate::consts::Table;
use crate::dump::{Dump, Module};
use crate::error::Error;
use crate::input::Kind;

/// An idle isolate already has more than this in its pages.
const SMALLEST_HEAP: u64 = 4 << 20;

/// Why a table was not taken. Later variants mean that it came closer.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Misfit {
    Lacks(&'static str),
    NoPages,
    Roots(String),
    Objects(String),
}

impl Misfit {
    pub fn evidence(self) -> String {
        match self {
            Self::Lacks(row) => format!("it has no row {row}"),
            Self::NoPages => "no page has a header as it describes".to_owned(),
            Self::Roots(evidence) | Self::Objects(evidence) => evidence,
        }
    }
}

pub fn refusal(evidence: &str) -> Error {
    Error::input(
        format!("the dump has a V8 heap that no table fits, and none can be inferred: {evidence}"),
        "if the dump is whole, this V8 is laid out in a new way; take a heap snapshot",
    )
}

pub fn refusal_of_given(table: &Table, misfit: Misfit) -> Error {
    Error::input(
        format!("the table {} does not fit the dump: {}", table.name, misfit.evidence()),
        "leave out --consts, or generate it from the executable that was dumped",
    )
}

/// Why a dump shows no page of V8's.
pub fn absence(dump: &Dump) -> Error {
    let is_v8 = |module: &Module| {
        ["node", "chrom", "electron", "deno", "v8"].iter().any(|part| module.name().to_lowercase().contains(part))
    };
    let has_v8 = dump.modules().iter().any(is_v8) || dump.annotations().keys().any(|key| key.starts_with("v8"));
    let (cause, next_step) = match dump.kind() {
        _ if is_truncated(dump) => {
            ("the dump is cut short before V8's heap can be found", "raise the limit on its size, and dump again")
        }
        Kind::Minidump if dump.memory().sizes().dumped < SMALLEST_HEAP => (
            "this minidump holds stacks but no heap, as most do",
            "for the heap, take a core or a full-memory minidump",
        ),
        _ if has_v8 => (
            "the dump lacks V8's read-only pages, without which no object can be read",
            "take a core, or a minidump of all memory",
        ),
        _ => (
            "the process shows no sign of V8, so it has no JavaScript heap",
            "its stacks, modules and memory can still be read",
        ),
    };
    Error::input(cause, next_step)
}
