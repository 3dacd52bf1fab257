//! One call on a thread's stack.

use std::sync::Arc;

use super::unwind::MachineFrame;
use super::{JsCall, short_name};
use crate::dump::Address;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum FrameKind {
    Js,
    Wasm,
    /// V8's own generated code: builtins, bytecode handlers and the frames that it marks.
    Builtin,
    #[default]
    Native,
}

/// How a frame was found, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// The thread's registers, or those that a signal saved.
    Context,
    /// Call frame information, from a binary or a symbol file.
    Cfi,
    /// The instructions of a function that has no frame at the moment.
    Code,
    FramePointer,
    /// A word on the stack that looks like a return address. It may be left over from a call that has ended.
    Scan,
}

/// What is called, and from where. Frames at one place in the code share it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    pub kind: FrameKind,
    pub function: Option<String>,
    /// From the start of a native function.
    pub function_offset: Option<u64>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    /// The code keeps no position for this place, so the line and column are those of the function.
    pub is_function_start: bool,
    /// What compiled a JavaScript function, or the marker of one of V8's own frames.
    pub tier: Option<&'static str>,
    pub module: Option<String>,
    pub module_offset: Option<u64>,
    /// Compiled into the function of the next frame.
    pub inlined: bool,
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub site: Arc<Site>,
    /// The next instruction to run: in all but an interrupted frame, a return address.
    pub address: Address,
    pub sp: Option<Address>,
    pub trust: Trust,
    pub call: Option<JsCall>,
}

impl FrameKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Js => "js",
            Self::Wasm => "wasm",
            Self::Builtin => "builtin",
            Self::Native => "native",
        }
    }
}

impl Trust {
    pub fn name(self) -> &'static str {
        match self {
            Self::Context => "context",
            Self::Cfi => "cfi",
            Self::Code => "code",
            Self::FramePointer => "frame_pointer",
            Self::Scan => "scan",
        }
    }
}

/// Whether the script is one of Node's own. Up to Node 14 they have names such as `events.js`.
pub(super) fn is_bundled(file: &str) -> bool {
    file.starts_with("node:") || file.starts_with("internal/") || (file.ends_with(".js") && !file.contains(['/', '\\']))
}

/// The file in `file:line:column`.
pub(super) fn without_position(place: &str) -> &str {
    place.rsplitn(3, ':').last().unwrap_or(place)
}

impl Site {
    /// The function without its parameters, or else the place in its module: the same in every run of one build.
    pub fn label(&self) -> Option<String> {
        match (&self.function, self.kind) {
            (Some(function), FrameKind::Native) => Some(short_name(function)),
            (Some(function), _) => Some(function.clone()),
            (None, _) => self.in_module(),
        }
    }

    /// Whether it is JavaScript or WebAssembly that the runtime did not bring with it.
    pub fn is_users(&self) -> bool {
        matches!(self.kind, FrameKind::Js | FrameKind::Wasm) && !self.file.as_deref().is_some_and(is_bundled)
    }

    /// `libc.so.6+0x8aeec`.
    pub fn in_module(&self) -> Option<String> {
        Some(format!("{}+{:#x}", self.module.as_ref()?, self.module_offset?))
    }

    /// `file:line:column`, as far as known.
    pub fn in_source(&self) -> Option<String> {
        let numbers = [self.line, self.column].into_iter().flatten();
        Some(numbers.fold(self.file.clone()?, |place, number| format!("{place}:{number}")))
    }
}

impl Frame {
    pub(super) fn new(site: Arc<Site>, machine: &MachineFrame) -> Self {
        Self { site, address: machine.pc, sp: machine.sp, trust: machine.trust, call: None }
    }

    pub fn label(&self) -> String {
        self.site.label().unwrap_or_else(|| self.address.to_string())
    }

    /// Interpreted functions share one return address, so a JavaScript call site is its function and position.
    pub fn is_at_site_of(&self, other: &Self) -> bool {
        match (&*self.site, &*other.site) {
            (a @ Site { kind: FrameKind::Js, .. }, b @ Site { kind: FrameKind::Js, .. }) => {
                (a.line, a.column, &a.function, &a.file) == (b.line, b.column, &b.function, &b.file)
            }
            (a, b) => self.address == other.address && (Arc::ptr_eq(&self.site, &other.site) || a == b),
        }
    }
}
