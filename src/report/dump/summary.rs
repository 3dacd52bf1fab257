//! The first thing that anyone sees of a dump.

use std::sync::Arc;

use super::diagnosis;
use super::meanings::code_view;
use super::{DumpReports, ProcessView, memory, stacks};
use crate::dump::{Dump, Os};
use crate::input::Kind;
use crate::report::{Facts, Report, Section, Table, Value, View};
use crate::stack::{Cause, Diagnosis, StackShape, Stacks, signature};

/// Of the thread that crashed. The Stacks view has the rest.
const SHOWN_FRAMES: usize = 16;

/// Without `slow`, only what takes no walk of the heap.
pub fn report(reports: &DumpReports, slow: bool) -> Report {
    let (stacks, dump) = (&reports.stacks, reports.stacks.dump());
    stacks.prepare();
    let diagnosis = Diagnosis::of(stacks);
    let text = diagnosis::sentence(stacks, &diagnosis);
    let exhausted = (diagnosis.cause == Cause::OutOfMemory).then(|| stacks.of_interest().isolate.unwrap_or(0));
    let mut report = Report::new(&reports.title)
        .with(Section::Headline { key: "diagnosis", text })
        .with(process(dump))
        .with(crash(stacks, &diagnosis));
    let listings = [
        ("exception_stack", "The exception's own stack", diagnosis.exception.and_then(|exception| exception.stack)),
        ("js_stack", "JavaScript stack, as V8 recorded it", diagnosis.js_stack),
        ("last_gcs", "Last collections", diagnosis.last_collections),
    ];
    report.sections.extend(innermost_frames(stacks).map(Section::Table));
    for (key, title, text) in listings {
        report.sections.extend(text.map(|text| Section::Listing { key, title: title.to_owned(), text }));
    }
    let mut report = reports.heap.add_to_summary(report, slow);
    match exhausted {
        Some(isolate) if isolate == reports.isolate => say_what_fills_the_heap(&mut report),
        Some(isolate) => extend_headline(&mut report, format!("It was the heap of --isolate {isolate}.").into()),
        None => {}
    }
    report.with(memory::sizes(dump.memory())).with(annotations(dump))
}

/// Moves the heap's own headline, on its leak suspect, up into the diagnosis. Scripts still find it under its key.
fn say_what_fills_the_heap(report: &mut Report) {
    let Some(section) = report.sections.iter_mut().skip(1).find(|section| matches!(section, Section::Headline { .. }))
    else {
        return;
    };
    let Section::Headline { key, text } = section.clone() else { return };
    *section = Facts::new("").for_scripts(key, text.clone()).into();
    extend_headline(report, text);
}

fn extend_headline(report: &mut Report, more: Value) {
    if let Some(Section::Headline { text, .. }) = report.sections.first_mut() {
        let redacted = format!("{} {}", text.clone().redacted(), more.clone().redacted());
        *text = Value::partly_private(format!("{text} {more}"), redacted);
    }
}

fn process(dump: &Dump) -> Facts {
    let kind = if dump.kind() == Kind::Core { "core" } else { "minidump" };
    let os = match dump.os() {
        Os::Linux => "Linux",
        Os::Windows => "Windows",
        Os::Mac => "macOS",
        Os::Other => "unknown",
    };
    let process = dump.process();
    Facts::new("Process")
        .for_people("Dump", format!("{kind}, {os} {}", dump.cpu().name()))
        .for_scripts("kind", kind)
        .for_scripts("os", os)
        .for_scripts("os_version", process.os_version.clone())
        .for_scripts("cpu", dump.cpu().name())
        .fact("executable", "Executable", dump.executable().map(|module| module.path.clone()))
        .leading_to(View::Process(ProcessView::Modules))
        .fact("command_line", "Command line", process.command_line.clone().map(Value::private))
        .fact("pid", "Process id", process.id.map(|id| Value::Number(id as i64)))
        .fact("thread_count", "Threads", Value::Count(dump.threads().len() as u64))
        .leading_to(View::Process(ProcessView::Stacks(StackShape::default())))
}

fn crash(stacks: &Stacks, diagnosis: &Diagnosis) -> Facts {
    let (crash, stack) = (diagnosis.crash.as_ref(), stacks.of_interest());
    let exception =
        diagnosis.exception.as_ref().and_then(|exception| exception.address).map(|address| address.to_string());
    let at_fault = stack.stopped_at().filter(|_| diagnosis.cause == Cause::Fault);
    Facts::under("crash", "Crash")
        .for_scripts("cause", diagnosis.cause.name())
        .fact("reason", "Reason", crash.map(|crash| crash.reason.clone()))
        .fact("address", "Address", crash.and_then(|crash| crash.address).map(|address| Value::Address(address.0)))
        .fact("instruction", "Instruction", at_fault.and_then(|_| diagnosis::faulting_instruction(stacks, stack)))
        .leading_to(at_fault.map(|frame| code_view(frame.address)))
        .for_scripts("module", at_fault.and_then(|frame| frame.site.module.clone()))
        .for_scripts("message", diagnosis.message.clone().map(Value::private))
        .fact("exception", "Exception", exception.clone().map(Value::reference))
        .leading_to(exception.map(View::inspect))
        .for_scripts("heap_limit", diagnosis.heap_limit.map(Value::Bytes))
        .for_scripts("out_of_memory", diagnosis.cause == Cause::OutOfMemory)
        .for_scripts("thread", crash.and_then(|crash| crash.thread_id).map(|id| Value::Number(id as i64)))
        .fact("signature", "Signature", crash.map(|_| signature(diagnosis, stack)))
}

fn innermost_frames(stacks: &Arc<Stacks>) -> Option<Table> {
    let thread = stacks.thread_of_interest()?;
    let title = stacks::title(&[thread], stacks.dump().crashed_thread().is_some());
    let mut table = stacks::frames_table(title, stacks, thread, &stacks.of(thread).shaped(&StackShape::default()));
    table.top_rows = SHOWN_FRAMES;
    Some(table)
}

fn annotations(dump: &Dump) -> Facts {
    let keys = dump.annotations().iter();
    keys.fold(Facts::under("annotations", "Crash keys"), |facts, (key, value)| {
        facts.fact(key.clone(), key.clone(), Value::private(value))
    })
}
