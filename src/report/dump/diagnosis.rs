//! The diagnosis, in a sentence or two.

use crate::dump::{Address, Dump};
use crate::report::{REDACTED, Value};
use crate::stack::{Cause, Diagnosis, Frame, FrameKind, Stack, Stacks, disassembly};
use crate::text;

/// An access below this is a member of a null pointer.
const NULL_PAGE: u64 = 4096;
const NAMED_IN_RECURSION: usize = 4;

pub fn sentence(stacks: &Stacks, diagnosis: &Diagnosis) -> Value {
    let stack = stacks.of_interest();
    let worded = |message: Option<&str>| {
        let message = message.map(|message| message.trim_end_matches('.'));
        words(stacks, stack, diagnosis, message)
    };
    // Where the heap ran out is V8's constant; other messages can quote the program's data.
    match &diagnosis.message {
        Some(message) if diagnosis.cause != Cause::OutOfMemory => {
            Value::partly_private(worded(Some(message)), worded(Some(REDACTED)))
        }
        message => worded(message.as_deref()).into(),
    }
}

fn words(stacks: &Stacks, stack: &Stack, diagnosis: &Diagnosis, message: Option<&str>) -> String {
    let reason = diagnosis.crash.as_ref().map_or("", |crash| &crash.reason);
    let signal = reason.split(" / ").next().unwrap_or_default();
    let (place, said) = (whereabouts(stack), message.map(|message| format!(": {message}")).unwrap_or_default());
    let in_js = stack.js_frame().map(|frame| format!(" in {}", described(frame))).unwrap_or_default();
    match diagnosis.cause {
        Cause::OutOfMemory => {
            let why = message.map(|location| format!(" ({location})")).unwrap_or_default();
            let from_keys = || {
                Some(format!(
                    " in {}",
                    diagnosis
                        .js_stack
                        .as_ref()?
                        .lines()
                        .next()
                        .filter(|line| line.contains(" in "))?
                        .replacen(" in ", " at ", 1)
                ))
            };
            let in_js = Some(in_js).filter(|text| !text.is_empty()).or_else(from_keys).unwrap_or_default();
            format!("Out of memory{why}{in_js}.{}", heap_figures(stacks.dump(), diagnosis.heap_limit))
        }
        Cause::UncaughtException => {
            let origin = diagnosis.origin(stack).map(|(function, place)| format!(" from {function} ({place})"));
            format!("Uncaught exception{}{said}.", origin.unwrap_or(in_js))
        }
        Cause::StackOverflow => {
            format!("Stack overflow, {} deep{}.", text::plural(stack.frames.len() as u64, "frame"), recursion(stack))
        }
        Cause::FailedCheck => format!("A check failed{place}{said}."),
        Cause::ProcessAbort => format!("process.abort() was called{in_js}."),
        Cause::Abort => format!("The process aborted ({signal}){place}."),
        Cause::Fault => {
            format!("Native fault: {reason}{}{place}.{}", fault_address(diagnosis), instruction(stacks, stack))
        }
        Cause::Signal => {
            let sender = diagnosis.crash.as_ref().and_then(|crash| crash.sender);
            let sender = match sender {
                Some(0) | None => "a process".to_owned(),
                Some(id) if Some(id) == stacks.dump().process().id => "the process itself".to_owned(),
                Some(id) => format!("process {id}"),
            };
            format!("Killed by {signal}, which {sender} sent.{}", activity(&place))
        }
        Cause::OnRequest => format!("No crash: the dump was taken on request.{}", activity(&place)),
    }
}

fn activity(place: &str) -> String {
    if place.is_empty() { String::new() } else { format!(" The thread was{place}.") }
}

/// `checkOut (/srv/app/shop.js:41:11)`, `settle_order (addon.node+0x1120)`.
fn described(frame: &Frame) -> String {
    let site = &frame.site;
    let module = site.module.clone().filter(|_| site.kind == FrameKind::Native && site.function.is_some());
    let places: Vec<_> = [module, site.in_source()].into_iter().flatten().collect();
    if places.is_empty() { frame.label() } else { format!("{} ({})", frame.label(), places.join(", ")) }
}

/// The native function at work, and the JavaScript that led to it.
fn whereabouts(stack: &Stack) -> String {
    let culprit = stack.culprits().find(|frame| frame.site.label().is_some());
    match (culprit.map(described), stack.js_frame().map(described)) {
        (Some(native), Some(js)) => format!(" in {native}, called from {js}"),
        (Some(only), None) | (None, Some(only)) => format!(" in {only}"),
        (None, None) => String::new(),
    }
}

fn fault_address(diagnosis: &Diagnosis) -> String {
    match diagnosis.crash.as_ref().and_then(|crash| crash.address) {
        Some(Address(0)) => " at 0x0, a null pointer,".to_owned(),
        Some(address @ Address(..NULL_PAGE)) => format!(" at {address}, just past a null pointer,"),
        Some(address) => format!(" at {address}"),
        None => String::new(),
    }
}

pub fn faulting_instruction(stacks: &Stacks, stack: &Stack) -> Option<String> {
    disassembly::decode(stacks.dump().memory(), stacks.dump().cpu(), stack.stopped_at()?.address)?.text
}

fn instruction(stacks: &Stacks, stack: &Stack) -> String {
    faulting_instruction(stacks, stack).map(|text| format!(" The instruction is `{text}`.")).unwrap_or_default()
}

fn recursion(stack: &Stack) -> String {
    match &stack.recursion()[..] {
        [] => whereabouts(stack),
        [only] => format!(": {only} calls itself"),
        names if names.len() > NAMED_IN_RECURSION => {
            format!(": {} and others call each other", names[..NAMED_IN_RECURSION].join(", "))
        }
        [others @ .., last] => format!(": {} and {last} call each other", others.join(", ")),
    }
}

fn heap_figures(dump: &Dump, limit: Option<u64>) -> String {
    let key = |name| dump.annotations().get(name);
    let from_keys = || {
        let (used, limit) = (key("v8-oom-old-space-size")?, key("v8-oom-memory-allocator-capacity")?);
        let large = key("v8-oom-lo-space-size")
            .filter(|size| !size.starts_with('0'))
            .map(|size| format!(" and large objects {size}"));
        Some(format!(
            "Old space held {used}{}; the limit for the whole heap, young generation included, is {limit}",
            large.unwrap_or_default()
        ))
    };
    // In the unit of --max-old-space-size.
    let limit = limit.map(|limit| format!("The old generation's limit is {} MiB", limit >> 20)).or_else(from_keys);
    limit.map(|sentence| format!(" {sentence}.")).unwrap_or_default()
}
