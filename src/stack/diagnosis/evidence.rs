//! Weighing the evidence for each kind of death.

use super::records::{self, Records};
use super::{Cause, Diagnosis, Exception, messages};
use crate::dump::{Crash, Dump, Thread};
use crate::stack::js::Isolate;
use crate::stack::threads::RUNAWAY_DEPTH;
use crate::stack::unwind::Unwinder;
use crate::stack::{Frame, Stack, Stacks, Trust};
use crate::v8::{Detail, Kind, Value};

/// The frames that report a death are among this many innermost ones.
const REPORTING_FRAMES: usize = 24;
/// A fault this near the stack pointer is a push or a probe of the stack.
const STACK_FAULT_REACH: u64 = 64 << 10;
const SIGNAL_ROOM: u64 = 4096;

const OUT_OF_MEMORY: &[&str] = &[
    "FatalProcessOutOfMemory",
    "OOMErrorHandler",
    "FatalOOM",
    "TerminateBecauseOutOfMemory",
    "OnNoMemory",
    "OnNoMemoryInternal",
    "__throw_bad_alloc",
    "operator new",
];
const NODE_UNCAUGHT: &str = "TriggerUncaughtException";
const UNCAUGHT: &[&str] = &["Isolate::CreateMessageOrAbort", NODE_UNCAUGHT];
const API_FAILURE: &[&str] = &["ReportApiFailure", "node::OnFatalError", "node::FatalError"];
const FAILED_CHECK: &[&str] = &["V8_Fatal", "node::Assert", "__assert_fail", "CheckFailure", "LogMessage::HandleFatal"];

const OUT_OF_MEMORY_KEYS: &[&str] =
    &["v8-oom-location", "electron.v8-oom.location", "js-oom-stack", "page-allocator-mapped-size"];
const MESSAGE_KEYS: &[&str] = &["LOG_FATAL", "electron.v8-fatal.message", "abort-message"];
const JS_STACK_KEYS: &[&str] = &["v8-oom-stack", "js-oom-stack", "electron.v8-oom.stack"];

/// How the operating systems name a dump that was asked for, and a deliberate stop.
const REQUEST_REASONS: &[&str] = &["DUMP_REQUESTED", "Simulated Exception", "SIMULATED", "0x517a7ed"];
const ABORT_REASONS: &[&str] =
    &["SIGABRT", "SIGTRAP", "EXC_BREAKPOINT", "EXCEPTION_BREAKPOINT", "FAST_FAIL_FATAL_APP_EXIT"];

struct Evidence<'a> {
    stacks: &'a Stacks,
    stack: &'a Stack,
    /// The innermost frames, and the names of those that were not guessed.
    frames: &'a [Frame],
    names: Vec<String>,
    records: Records,
}

impl Diagnosis {
    pub fn of(stacks: &Stacks) -> Self {
        let (dump, evidence) = (stacks.dump(), Evidence::gather(stacks));
        let crash = evidence.first_signal();
        let message = crash.as_ref().and_then(|crash| evidence.message(crash));
        let cause = crash.as_ref().map_or(Cause::OnRequest, |crash| evidence.cause(crash, message.as_deref()));
        let location = || {
            annotation(dump, &OUT_OF_MEMORY_KEYS[..2])
                .or_else(|| messages::passed_to(stacks, evidence.frames, &OUT_OF_MEMORY[..1]))
        };
        let from_keys = || records::whole_collections(&annotation(dump, &["v8-oom-last-few-messages"])?);
        let exception =
            matches!(cause, Cause::UncaughtException | Cause::StackOverflow).then(|| evidence.exception()).flatten();
        let heading = || exception.as_ref().map(|exception| exception.heading.clone());
        Self {
            cause,
            crash,
            message: if cause == Cause::OutOfMemory { location().or(message) } else { heading().or(message) },
            exception,
            heap_limit: evidence
                .isolate()
                .filter(|_| cause == Cause::OutOfMemory)
                .and_then(|isolate| isolate.old_generation_limit()),
            js_stack: evidence.records.js_stack.or_else(|| annotation(dump, JS_STACK_KEYS)),
            last_collections: from_keys().or(evidence.records.last_collections),
        }
    }
}

fn annotation(dump: &Dump, keys: &[&str]) -> Option<String> {
    let values = keys.iter().filter_map(|&key| dump.annotations().get(key));
    values.map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
}

impl<'a> Evidence<'a> {
    fn gather(stacks: &'a Stacks) -> Self {
        let (thread, stack) = (stacks.thread_of_interest(), stacks.of_interest());
        let frames = &stack.frames[..stack.frames.len().min(REPORTING_FRAMES)];
        let names = frames.iter().filter(|frame| frame.trust != Trust::Scan).map(Frame::label).collect();
        let sp = thread.and_then(Thread::sp);
        let records = sp.map(|sp| Records::above(sp, stacks.dump().memory())).unwrap_or_default();
        Self { stacks, stack, frames, names, records }
    }

    /// The thread's, or the only one: a collector's thread can run out of memory too.
    fn isolate(&self) -> Option<Isolate<'a>> {
        let runtime = self.stacks.runtime()?;
        self.stack.isolate.or((runtime.engine.heaps.len() == 1).then_some(0)).map(|index| runtime.isolate(index))
    }

    fn exception(&self) -> Option<Exception> {
        let isolate = self.isolate()?;
        let sp = self.frames.first()?.sp?;
        let from_message = (!self.passed_through(&[NODE_UNCAUGHT])).then(|| isolate.thrown(sp)).flatten();
        let thrown = from_message.or_else(|| isolate.passed_error(sp))?;
        let object = isolate.heap.object(thrown);
        let error = object.and_then(|object| object.of_kind(Kind::Error));
        Some(Exception {
            address: object.map(|object| object.address()),
            class: object.filter(|object| object.kind().is_js_object()).map(|object| object.class_name().into_owned()),
            heading: error.map_or_else(
                || isolate.heap.preview(Value::Tagged(thrown), Detail::BRIEF),
                |error| error.error_heading(),
            ),
            stack: error.and_then(|error| error.error_stack()),
        })
    }

    /// With no symbols to go by: V8 stops with a trap, just after making a message about the exception.
    fn trapped_on_exception(&self, crash: &Crash) -> Option<Exception> {
        self.is_nameless_trap(crash).then(|| self.exception()).flatten()
    }

    fn is_nameless_trap(&self, crash: &Crash) -> bool {
        let is_trap = ["SIGTRAP", "SIGILL"].iter().any(|signal| crash.reason.starts_with(signal));
        let is_nameless = self.frames.first().is_some_and(|frame| frame.site.function.is_none());
        is_trap && is_nameless && self.records.fatal_message.is_none()
    }

    fn passed_through(&self, functions: &[&str]) -> bool {
        self.names.iter().any(|name| functions.iter().any(|function| name.ends_with(function)))
    }

    fn is_from_outside(&self, crash: &Crash) -> bool {
        match crash.sender {
            Some(sender) => Some(sender) != self.stacks.dump().process().id,
            None => crash.reason.ends_with("SI_USER") && self.stacks.dump().annotations().contains_key("ptype"),
        }
    }

    /// A handler that cannot deal with a fault raises the signal again, without the address.
    fn first_signal(&self) -> Option<Crash> {
        let last = self.stacks.dump().crash()?;
        let running = self.stack.interruption.as_ref().and_then(|interruption| interruption.signal.clone());
        let is_raised = last.reason.ends_with("SI_TKILL") && !last.reason.starts_with("SIGABRT");
        let returned =
            || Unwinder::new(self.stacks.symbols()).handled_signal(&self.stacks.dump().crashed_thread()?.registers);
        let handled = running.or_else(|| is_raised.then(returned).flatten());
        let name = |crash: &Crash| crash.reason.split(' ').next().map(str::to_owned);
        let first =
            handled.filter(|first| last.address.is_none() && (first.address.is_some() || name(first) == name(last)));
        Some(first.map_or_else(|| last.clone(), |first| Crash { thread_id: last.thread_id, ..first }))
    }

    fn message(&self, crash: &Crash) -> Option<String> {
        let (stacks, frames) = (self.stacks, self.frames);
        (self.records.fatal_message.clone())
            .or_else(|| crash.message.clone())
            .or_else(|| annotation(stacks.dump(), MESSAGE_KEYS))
            .or_else(|| messages::node_assertion(stacks, frames))
            .or_else(|| messages::passed_to(stacks, frames, API_FAILURE))
            .or_else(|| crash.reason.starts_with("SIGABRT").then(|| messages::libc_abort_message(stacks)).flatten())
    }

    fn cause(&self, crash: &Crash, message: Option<&str>) -> Cause {
        let is_among = |reasons: &[&str]| reasons.iter().any(|reason| crash.reason.contains(reason));
        if is_among(REQUEST_REASONS) {
            Cause::OnRequest
        } else if self.is_from_outside(crash) {
            Cause::Signal
        } else if self.is_out_of_memory(crash, message) {
            Cause::OutOfMemory
        } else if self.is_stack_overflow(crash) {
            Cause::StackOverflow
        } else if self.passed_through(UNCAUGHT) || self.trapped_on_exception(crash).is_some() {
            Cause::UncaughtException
        } else if message.is_some() || self.passed_through(FAILED_CHECK) || self.passed_through(API_FAILURE) {
            Cause::FailedCheck
        } else if crash.reason.starts_with("SIGABRT") && self.is_process_abort() {
            Cause::ProcessAbort
        } else if is_among(ABORT_REASONS) || self.passed_through(&["base::OS::Abort"]) {
            Cause::Abort
        } else if crash.reason.ends_with("SI_USER") || crash.reason.ends_with("SI_TKILL") {
            Cause::Signal
        } else {
            Cause::Fault
        }
    }

    /// By Node's function of that name with nothing else at work or, where there are no symbols, by the source.
    fn is_process_abort(&self) -> bool {
        let call = self.frames.iter().find_map(|frame| frame.call.as_ref()).zip(self.stacks.runtime());
        (self.passed_through(&["node::Abort"]) && self.stack.culprits().next().is_none())
            || call.is_some_and(|(call, runtime)| call.is_call_of(runtime, "process", "abort"))
    }

    fn is_out_of_memory(&self, crash: &Crash, message: Option<&str>) -> bool {
        let says_so = |text: &str| text.to_lowercase().replace('_', " ").contains("out of memory");
        // `operator new` also faults when the malloc heap is corrupt; only its throw is a want of memory.
        let is_corruption = message.is_some() || crash.address.is_some();
        let reporters = &OUT_OF_MEMORY[..OUT_OF_MEMORY.len() - usize::from(is_corruption)];
        self.records.has_heap_statistics
            || self.passed_through(reporters)
            || annotation(self.stacks.dump(), OUT_OF_MEMORY_KEYS).is_some()
            || says_so(&crash.reason)
            || message.is_some_and(says_so)
    }

    fn is_stack_overflow(&self, crash: &Crash) -> bool {
        let memory = self.stacks.dump().memory();
        let is_guard = |address| memory.mapping_at(address).is_none_or(|mapping| !mapping.writable);
        let is_deep = self.stack.frames.len() >= RUNAWAY_DEPTH;
        let at_stack_end = self.stack.stopped_at().and_then(|frame| frame.sp).is_some_and(|sp| match crash.address {
            Some(fault) => {
                fault.0.abs_diff(sp.0) < STACK_FAULT_REACH && is_guard(fault) && (fault < sp || is_guard(sp) || is_deep)
            }
            // The kernel found no room on the stack for the handler of the fault.
            None => crash.reason == "SIGSEGV / SI_KERNEL" && is_guard(sp - SIGNAL_ROOM) && (is_deep || is_guard(sp)),
        });
        let is_refused_call = |thrown: Exception| thrown.heading.ends_with("Maximum call stack size exceeded");
        at_stack_end
            || (self.is_nameless_trap(crash) && self.exception().map_or(is_deep, is_refused_call))
            || crash.reason.contains("STACK_OVERFLOW")
            || self.passed_through(&["Isolate::StackOverflow"])
    }
}
