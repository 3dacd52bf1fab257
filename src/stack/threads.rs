//! Every thread's frames, each stack unwound when it is first asked for.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::unwind::{MAX_FRAMES, MachineFrame, Unwinder};
use super::{Frame, Merged, Site, StackShape, Symbols, Trust};
use crate::dump::{Address, Crash, Dump, Registers, Thread};
use crate::error::Warning;

/// A stack this deep is taken for a runaway recursion, and merged unless the user says otherwise.
pub const RUNAWAY_DEPTH: usize = 500;
const RUNAWAY_MERGE_DISTANCE: usize = 100;

pub struct Stacks {
    symbols: Symbols,
    /// In the order of the dump's threads.
    threads: Vec<OnceLock<Stack>>,
}

#[derive(Default)]
pub struct Stack {
    /// Innermost first.
    pub frames: Vec<Frame>,
    /// The outermost signal whose handler is running.
    pub interruption: Option<Interruption>,
}

pub struct Interruption {
    /// The index of the frame that was interrupted.
    pub frame: usize,
    pub registers: Registers,
    pub signal: Option<Crash>,
}

impl Stacks {
    pub fn new(dump: Arc<Dump>) -> Self {
        Self { threads: dump.threads().iter().map(|_| OnceLock::new()).collect(), symbols: Symbols::new(dump) }
    }

    pub fn dump(&self) -> &Dump {
        self.symbols.dump()
    }

    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// The thread that crashed or, failing that, the main one.
    pub fn thread_of_interest(&self) -> Option<&Thread> {
        let dump = self.dump();
        dump.crashed_thread().or(dump.main_thread()).or(dump.threads().first())
    }

    /// `thread` must be one of the dump's.
    pub fn of(&self, thread: &Thread) -> &Stack {
        let index = self.dump().threads().element_offset(thread).expect("the thread is the dump's");
        self.threads[index].get_or_init(|| self.unwind(thread))
    }

    fn unwind(&self, thread: &Thread) -> Stack {
        let machine_frames = Unwinder::new(&self.symbols).walk(thread.registers.clone(), Trust::Context);
        let mut stack = Stack::default();
        let mut known: FxHashMap<Address, Vec<Arc<Site>>> = FxHashMap::default();
        for MachineFrame { pc, sp, trust, interrupted, signal, .. } in machine_frames {
            let is_return = interrupted.is_none();
            if let Some(registers) = interrupted.filter(|_| !stack.frames.is_empty()) {
                let signal = signal.map(|signal| *signal);
                stack.interruption = Some(Interruption { frame: stack.frames.len(), registers: *registers, signal });
            }
            let look_up = || self.symbols.sites(pc, is_return).into_iter().map(Arc::new).collect();
            let sites = known.entry(pc - u64::from(is_return)).or_insert_with(look_up);
            stack.frames.extend(sites.iter().map(|site| Frame { site: site.clone(), address: pc, sp, trust }));
        }
        stack
    }

    /// About the stacks unwound so far.
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = self.dump().warnings();
        warnings.extend(self.symbols.warnings().cloned());
        let stacks = || self.threads.iter().filter_map(OnceLock::get);
        if stacks().any(|stack| stack.frames.len() >= MAX_FRAMES) {
            warnings.push(Warning::new("deep_stack", format!("a stack is cut off after {MAX_FRAMES} frames")));
        }
        if let Some(executable) = self.dump().executable().filter(|&module| self.symbols.lacks_names(module)) {
            let message = format!("no symbols were found for {}; give them with --exe or --symbols", executable.path);
            warnings.push(Warning::new("no_symbols", message));
        }
        warnings
    }
}

impl Stack {
    /// Where the thread was before any signal handler ran.
    pub fn stopped_at(&self) -> Option<&Frame> {
        self.frames.get(self.interruption.as_ref().map_or(0, |interruption| interruption.frame))
    }

    /// The frames to show, each with its index among all.
    pub fn shaped(&self, shape: &StackShape) -> Vec<Merged<usize>> {
        let by_default = (self.frames.len() >= RUNAWAY_DEPTH).then_some(RUNAWAY_MERGE_DISTANCE);
        let shape = StackShape { merge_recursive_frames: shape.merge_recursive_frames.or(by_default), ..shape.clone() };
        shape.apply(0..self.frames.len(), |&a, &b| self.frames[a].is_at_site_of(&self.frames[b]))
    }
}
