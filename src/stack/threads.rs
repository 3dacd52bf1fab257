//! Every thread's frames, each stack unwound when it is first asked for.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::js::{FrameReader, Isolate, Runtime};
use super::unwind::{MAX_FRAMES, MachineFrame, Unwinder};
use super::{Frame, FrameKind, Merged, Site, StackShape, Symbols, Trust};
use crate::consts::Table;
use crate::dump::{Address, Crash, Dump, Registers, Thread};
use crate::error::Warning;
use crate::v8::Engine;

/// A stack this deep is taken for a runaway recursion, and merged unless the user says otherwise.
pub const RUNAWAY_DEPTH: usize = 500;
const RUNAWAY_MERGE_DISTANCE: usize = 100;

pub struct Stacks {
    symbols: Symbols,
    /// A table that the user gave, which can name things even where there is no heap.
    pub(super) given_table: Option<&'static Table>,
    find_engine: Box<dyn Fn() -> Option<Arc<Engine>> + Send + Sync>,
    runtime: OnceLock<Option<Result<Runtime, &'static str>>>,
    /// In the order of the dump's threads.
    threads: Vec<OnceLock<Stack>>,
}

#[derive(Default)]
pub struct Stack {
    /// Innermost first.
    pub frames: Vec<Frame>,
    /// The index of the isolate that the thread runs.
    pub isolate: Option<usize>,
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
    /// `find_engine` is called when V8 is first needed.
    pub fn new(
        dump: Arc<Dump>,
        given_table: Option<&'static Table>,
        find_engine: impl Fn() -> Option<Arc<Engine>> + Send + Sync + 'static,
    ) -> Self {
        let threads = dump.threads().iter().map(|_| OnceLock::new()).collect();
        Self {
            symbols: Symbols::new(dump),
            given_table,
            find_engine: Box::new(find_engine),
            runtime: OnceLock::new(),
            threads,
        }
    }

    pub fn dump(&self) -> &Dump {
        self.symbols.dump()
    }

    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// `None` where the dump has no heap that can be read.
    pub fn runtime(&self) -> Option<&Runtime> {
        self.runtime.get_or_init(|| (self.find_engine)().map(Runtime::new)).as_ref()?.as_ref().ok()
    }

    /// Does side by side what the first stack would wait for in turn: finding V8, and indexing the executable's symbols.
    pub fn prepare(&self) {
        std::thread::scope(|scope| {
            scope.spawn(|| self.dump().executable().map(|executable| self.symbols.sites(executable.base, false)));
            self.runtime();
        });
    }

    /// The thread that crashed or, failing that, the main one.
    pub fn thread_of_interest(&self) -> Option<&Thread> {
        let dump = self.dump();
        dump.crashed_thread().or(dump.main_thread()).or(dump.threads().first())
    }

    /// The stack of that thread; an empty one if the dump has no threads.
    pub fn of_interest(&self) -> &Stack {
        static EMPTY: Stack = Stack { frames: Vec::new(), isolate: None, interruption: None };
        self.thread_of_interest().map_or(&EMPTY, |thread| self.of(thread))
    }

    /// `thread` must be one of the dump's.
    pub fn of(&self, thread: &Thread) -> &Stack {
        let index = self.dump().threads().element_offset(thread).expect("the thread is the dump's");
        self.threads[index].get_or_init(|| {
            let mut unwinder = Unwinder::new(&self.symbols);
            let mut frames = unwinder.walk(thread.registers.clone(), Trust::Context);
            let isolate = self.runtime().and_then(|runtime| runtime.isolate_running(index, &frames));
            if let Some(isolate) = isolate {
                rejoin_at_exit(&mut frames, isolate, &mut unwinder);
            }
            self.name(&frames, isolate)
        })
    }

    fn name(&self, frames: &[MachineFrame], isolate: Option<Isolate>) -> Stack {
        let mut stack = Stack { isolate: isolate.map(|isolate| isolate.index), ..Stack::default() };
        let mut reader = isolate.map(|isolate| FrameReader::new(isolate, frames));
        let mut known: FxHashMap<Address, Vec<Arc<Site>>> = FxHashMap::default();
        for (index, frame) in frames.iter().enumerate() {
            if let Some(registers) = frame.interrupted.as_deref().filter(|_| index > 0).cloned() {
                let signal = frame.signal.as_deref().cloned();
                stack.interruption = Some(Interruption { frame: stack.frames.len(), registers, signal });
            }
            let look_up =
                || self.symbols.sites(frame.pc, frame.interrupted.is_none()).into_iter().map(Arc::new).collect();
            let sites = known.entry(frame.instruction()).or_insert_with(look_up);
            let own_fp = frame.fp.filter(|&fp| frames.get(index + 1).is_none_or(|caller| caller.fp != Some(fp)));
            match reader.as_mut().and_then(|reader| reader.read(frame, own_fp, sites.last()?)) {
                Some(generated) => stack.frames.extend(generated),
                None => stack.frames.extend(sites.iter().map(|site| Frame::new(site.clone(), frame))),
            }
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
        let has_builtins =
            || stacks().flat_map(|stack| &stack.frames).any(|frame| frame.site.kind == FrameKind::Builtin);
        let obstacle = match self.runtime.get() {
            Some(Some(Err(row))) => Some(format!("the table lacks {row}")),
            Some(None) if has_builtins() => Some("their functions are in the heap, which cannot be read".to_owned()),
            _ => None,
        };
        warnings.extend(
            obstacle.map(|why| Warning::new("no_js_frames", format!("JavaScript frames are not named: {why}"))),
        );
        warnings
    }
}

/// Scanning can stray into frames that are long gone, or miss the frame pointer. The isolate knows where its own frames
/// begin, so a walk that passed that place by starts again from there.
fn rejoin_at_exit(frames: &mut Vec<MachineFrame>, isolate: Isolate, unwinder: &mut Unwinder) {
    let innermost = frames.iter().rfind(|frame| frame.interrupted.is_some());
    let Some((pc, sp, fp)) = innermost.and_then(|frame| isolate.last_exit(frame.sp?)) else { return };
    let on_course = frames.iter().position(|frame| frame.fp == Some(fp) && isolate.is_generated(frame.pc));
    let is_below = |frame: &&MachineFrame| frame.interrupted.is_some() || frame.sp.is_some_and(|own| own < sp);
    let native = on_course.unwrap_or_else(|| frames.iter().take_while(is_below).count());
    if on_course.is_none() {
        frames.truncate(native);
        frames.extend(unwinder.walk(unwinder.registers(pc.0, sp, Some(fp)), Trust::FramePointer));
    }
    // No generated code runs within a call to C++, so what scanning found of it there is left over.
    let is_sure = frames[..native].iter().position(|frame| frame.trust == Trust::Scan).unwrap_or(native);
    let strays: Vec<_> = frames.drain(is_sure..native).filter(|frame| !isolate.is_generated(frame.pc)).collect();
    frames.splice(is_sure..is_sure, strays);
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
