//! A suspect in words.

use crate::graph::leaks::{Kind, Suspect};
use crate::graph::{Analysis, Detail, NodeKind};
use crate::text;

/// For scripts.
pub fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Collection => "collection",
        Kind::Chain => "chain",
        Kind::Listeners => "listeners",
        Kind::Timers => "timers",
        Kind::Promises => "promises",
        Kind::ClosureContext => "closure_context",
        Kind::SlicedString => "sliced_string",
        Kind::DetachedDom => "detached_dom",
        Kind::DuplicateStrings => "duplicate_strings",
        Kind::LargeValue => "large_value",
    }
}

/// "3,000 closures `report`, made at app.js:41:9, hang on bus._events.tick and keep 4.9 MB, mostly Telemetry."
pub fn finding(heap: &Analysis, suspect: &Suspect, detail: Detail) -> String {
    let class = |class| &heap.classes().name(class).name;
    let node = suspect.path.target();
    let count = suspect.count as u64;
    let (subject, located) = match node.map(|node| (node, heap.graph().kind(node))) {
        Some((node, NodeKind::Closure)) => {
            let name = heap.source().name(node);
            let name = if name.is_empty() { "without a name".to_owned() } else { format!("`{name}`") };
            (format!("{} {name}", text::plural(count, "closure")), "made at")
        }
        Some((_, kind)) if kind.is_string() => (text::plural(count, "string"), "kept by the closure at"),
        _ => {
            let is_own = heap.classes().name(suspect.class).location == suspect.location;
            let subject = text::plural(count, &format!("`{}` object", class(suspect.class)));
            (subject, if is_own { "defined at" } else { "with a closure made at" })
        }
    };
    let place = suspect.location.as_ref().map(|location| format!(", {located} {location},")).unwrap_or_default();
    let (hang, keep) = if count == 1 { ("hangs", "keeps") } else { ("hang", "keep") };
    let payload = suspect.payload.map(|payload| format!(", mostly `{}`", class(payload))).unwrap_or_default();
    let (holder, size) = (suspect.holder.describe_end(heap, detail), text::bytes(suspect.retained_size));
    format!("{subject}{place} {hang} on `{holder}` and {keep} {size}{payload}.")
}

/// What the kind of suspect usually means, and what to do about it.
pub fn advice(suspect: &Suspect) -> String {
    let variable = suspect.variable.as_deref().unwrap_or_default();
    let advice = match suspect.kind {
        Kind::Collection => "If entries are added and never removed, delete them when done or bound the collection.",
        Kind::Chain => "Each holds the next, so the first keeps them all; unlink those that are done with.",
        Kind::Listeners => "They are event listeners, which live as long as their emitter unless they are removed.",
        Kind::Timers => "They are timers, which keep their callbacks until they fire for the last time or are cleared.",
        Kind::Promises => {
            "They go with promises, and a pending promise keeps all that waits for it; settle or drop them."
        }
        Kind::ClosureContext => &format!(
            "The memory is in the captured variable `{variable}`. Closures made in one scope share its variables, so \
             even one that never uses it keeps it; clear it when done."
        ),
        Kind::SlicedString => "A substring keeps the whole string that it was cut from; copy the part that is needed.",
        Kind::DetachedDom => "These DOM nodes have left the document but are still referred to; drop the references.",
        Kind::DuplicateStrings => {
            "Most of it is copies of the same strings; keep one of each (see `heapgrok strings`)."
        }
        Kind::LargeValue => "It is one large value; drop the reference once it is no longer needed.",
    };
    advice.to_owned()
}
