//! A crash's signature: the few names that are the same whenever it happens, in any run and any release of Node.

use super::frame::without_position;
use super::{Cause, Diagnosis, Frame, FrameKind, Stack, Trust};
use crate::dump::file_name;

const MAX_NATIVE_FRAMES: usize = 5;

/// Frames that report a death or deliver a signal. They say nothing of the cause, and differ between releases.
#[rustfmt::skip]
const REPORTING: &[&str] = &[
    "__pthread_kill", "pthread_kill", "raise", "gsignal", "abort", "__GI_", "__assert_fail", "__restore_rt", "kill",
    "__kernel_", "__libc_message", "malloc_printerr", "__cxa_", "__cxxabiv1::", "__gnu_cxx::", "std::terminate",
    "std::__throw_", "node::Abort", "node::Assert", "node::OnFatalError", "node::FatalError", "node::DefaultAbortHandler",
    "node::DumpNativeBacktrace", "V8_Fatal", "v8::base::OS::Abort", "v8::Utils::Report", "v8::api_internal::",
    "v8::V8::ToLocalEmpty", "v8::V8::FromJustIsNothing", "logging::", "base::debug::", "base::ImmediateCrash",
    "crashpad::", "crash_reporter::", "google_breakpad::", "RaiseException", "napi_fatal_error",
];

/// Frames through which V8 calls native code. Past one of these, nothing native is of interest.
#[rustfmt::skip]
const GLUE: &[&str] = &[
    "v8::internal::HandleApiCall", "v8::internal::Builtin_", "v8::internal::FunctionCallbackArguments", "v8impl::",
];

/// Frames that fail for their callers' mistakes, so the signature goes on to the next.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "mem", "__mem", "str", "__str", "malloc", "calloc", "realloc", "free", "cfree", "_int_", "__libc_", "operator ",
    "std::", "core::", "alloc::",
];

fn is_among(frame: &Frame, prefixes: &[&str]) -> bool {
    frame.site.label().is_some_and(|label| prefixes.iter().any(|prefix| label.starts_with(prefix)))
}

impl Stack {
    /// The innermost JavaScript or WebAssembly frame of the program's own, or else of the runtime's.
    pub fn js_frame(&self) -> Option<&Frame> {
        let of_runtime = || self.frames.iter().find(|frame| frame.site.kind == FrameKind::Js);
        self.frames.iter().find(|frame| frame.site.is_users()).or_else(of_runtime)
    }

    /// The native frames that were at work, from the first that does more than report the death.
    pub fn culprits(&self) -> impl Iterator<Item = &Frame> {
        let frames = &self.frames[self.interruption.as_ref().map_or(0, |interruption| interruption.frame)..];
        let native = &frames[..frames
            .iter()
            .take_while(|frame| frame.site.kind == FrameKind::Native && !is_among(frame, GLUE))
            .count()];
        // Nameless frames among the reporting ones are their helpers.
        let is_reporting = |frame: &&Frame| is_among(frame, REPORTING);
        let leading = native.iter().take_while(|frame| is_reporting(frame) || frame.site.function.is_none());
        let reporting =
            leading.enumerate().filter(|(_, frame)| is_reporting(frame)).last().map_or(0, |(last, _)| last + 1);
        native[reporting..].iter().filter(|frame| frame.trust != Trust::Scan)
    }

    /// The functions that take turns in the deepest recursion, in the order of their names.
    pub fn recursion(&self) -> Vec<String> {
        let middle = &self.frames[self.frames.len() / 2..];
        let period =
            middle.iter().skip(1).position(|frame| frame.is_at_site_of(&middle[0])).map_or(0, |before| before + 1);
        let has_js = middle[..period].iter().any(|frame| frame.site.kind == FrameKind::Js);
        let cycle = middle[..period].iter().filter(|frame| !has_js || frame.site.kind == FrameKind::Js);
        let mut names: Vec<String> = cycle.filter_map(|frame| frame.site.label()).collect();
        names.sort();
        names.dedup();
        names
    }
}

impl Diagnosis {
    /// Where the exception was made, if the program's frames have left the stack, as they have for a rejection.
    pub fn origin(&self, stack: &Stack) -> Option<(&str, &str)> {
        self.exception.as_ref().filter(|_| !stack.js_frame().is_some_and(|frame| frame.site.is_users()))?.origin()
    }
}

/// The kind of death, the native culprit and the program's own innermost function, joined by ` | `.
pub fn signature(diagnosis: &Diagnosis, stack: &Stack) -> String {
    let reason = diagnosis.crash.as_ref().map_or("", |crash| crash.reason.split(" / ").next().unwrap_or_default());
    let (heading, frames) = match diagnosis.cause {
        Cause::OutOfMemory => ("OOM".to_owned(), Vec::new()),
        Cause::UncaughtException => (
            format!(
                "uncaught {}",
                diagnosis.exception.as_ref().and_then(|exception| exception.class.as_deref()).unwrap_or("exception")
            ),
            Vec::new(),
        ),
        Cause::StackOverflow => return [vec!["stack overflow".to_owned()], stack.recursion()].concat().join(" | "),
        Cause::FailedCheck => ("failed check".to_owned(), native_names(stack)),
        Cause::ProcessAbort => ("abort".to_owned(), Vec::new()),
        Cause::Abort => ("abort".to_owned(), native_names(stack)),
        Cause::Fault => (reason.to_owned(), native_names(stack)),
        Cause::Signal => (format!("sent {reason}"), Vec::new()),
        Cause::OnRequest => ("no crash".to_owned(), Vec::new()),
    };
    let from_error =
        || diagnosis.origin(stack).map(|(function, place)| js_name(function, Some(without_position(place))));
    let from_frames =
        from_error().or_else(|| stack.js_frame().map(|frame| js_name(&frame.label(), frame.site.file.as_deref())));
    // Crashpad's key has a line for each frame: `leak in file:///app/main.js`.
    let from_text = || {
        let (function, file) = diagnosis.js_stack.as_ref()?.lines().next()?.split_once(" in ")?;
        Some(js_name(function, Some(file)))
    };
    std::iter::once(heading).chain(frames).chain(from_frames.or_else(from_text)).collect::<Vec<_>>().join(" | ")
}

/// Without the folder or line, which change from one deployment to the next.
fn js_name(function: &str, file: Option<&str>) -> String {
    let file = file.map(|file| file_name(file.split(['?', '#']).next().unwrap_or(file)));
    file.map_or(function.to_owned(), |file| format!("{function} ({file})"))
}

/// Up to the first ordinary function. A frame with no name may be a reporting one, so the signature goes on past it.
fn native_names(stack: &Stack) -> Vec<String> {
    let mut names = Vec::new();
    for frame in stack.culprits().take(MAX_NATIVE_FRAMES) {
        names.extend(frame.site.label());
        if frame.site.function.is_some() && !is_among(frame, PREFIXES) {
            break;
        }
    }
    names
}
