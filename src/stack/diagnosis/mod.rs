//! Why the process died, from its signal, its innermost frames, V8's records and Crashpad's keys.

mod evidence;
mod messages;
mod records;

use super::frame::{is_bundled, without_position};
use crate::dump::{Address, Crash};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    OutOfMemory,
    UncaughtException,
    StackOverflow,
    FailedCheck,
    Abort,
    /// JavaScript called `process.abort()`.
    ProcessAbort,
    /// The processor refused an instruction.
    Fault,
    /// A signal that a process sent.
    Signal,
    OnRequest,
}

pub struct Diagnosis {
    pub cause: Cause,
    /// Where a handler raised a signal again, the first one.
    pub crash: Option<Crash>,
    pub message: Option<String>,
    /// As V8 printed it.
    pub js_stack: Option<String>,
    pub last_collections: Option<String>,
    pub exception: Option<Exception>,
    /// Of the old generation, in the isolate that ran out of memory.
    pub heap_limit: Option<u64>,
}

/// What was thrown.
pub struct Exception {
    /// `None` for a small integer.
    pub address: Option<Address>,
    pub class: Option<String>,
    /// `TypeError: the message`, or else a preview.
    pub heading: String,
    pub stack: Option<String>,
}

impl Exception {
    /// The function and place of the first frame of the program's own in the exception's stack.
    pub fn origin(&self) -> Option<(&str, &str)> {
        let calls = self.stack.as_deref()?.lines().filter_map(|line| line.strip_prefix("    at "));
        let mut calls = calls.map(|call| call.trim_end_matches(')').split_once(" (").unwrap_or(("<anonymous>", call)));
        let (function, place) = calls.find(|(_, place)| place.contains(':') && !is_bundled(without_position(place)))?;
        // V8 writes `Timeout.onTimer [as _onTimeout]`.
        Some((function.split(" [as ").next()?.rsplit('.').next()?, place))
    }
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::OutOfMemory => "out_of_memory",
            Self::UncaughtException => "uncaught_exception",
            Self::StackOverflow => "stack_overflow",
            Self::FailedCheck => "failed_check",
            Self::Abort | Self::ProcessAbort => "abort",
            Self::Fault => "fault",
            Self::Signal => "signal",
            Self::OnRequest => "on_request",
        }
    }
}
