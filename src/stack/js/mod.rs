//! The frames of V8's generated code: JavaScript in every tier, WebAssembly, and builtins.

mod builtins;
mod compiled;
mod exception;
mod frames;
mod layout;
mod limit;
mod safepoints;
mod translation;
mod values;
mod wasm;

use std::sync::{Arc, OnceLock};

pub use frames::FrameReader;
pub use values::JsCall;

use self::builtins::Builtins;
use self::compiled::Compiled;
use self::layout::FrameLayout;
use super::unwind::MachineFrame;
use super::{FrameKind, Site};
use crate::dump::{Address, Memory};
use crate::v8::{Engine, Heap, Object, Tagged, WORD};

/// V8 in one dump, as far as stacks need it.
pub struct Runtime {
    pub engine: Arc<Engine>,
    layout: FrameLayout,
    /// For each heap.
    builtins: Vec<OnceLock<Builtins>>,
}

/// One isolate of the runtime.
#[derive(Clone, Copy)]
pub struct Isolate<'r> {
    pub index: usize,
    pub heap: &'r Heap,
    layout: &'r FrameLayout,
    builtins: &'r OnceLock<Builtins>,
}

impl Runtime {
    /// The error is the name of a row that the table lacks.
    pub fn new(engine: Arc<Engine>) -> Result<Self, &'static str> {
        let builtins = engine.heaps.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { layout: FrameLayout::read(engine.table)?, builtins, engine })
    }

    pub fn isolate(&self, index: usize) -> Isolate<'_> {
        Isolate { index, heap: &self.engine.heaps[index], layout: &self.layout, builtins: &self.builtins[index] }
    }

    pub fn isolates(&self) -> impl Iterator<Item = Isolate<'_>> + Clone {
        (0..self.engine.heaps.len()).map(|index| self.isolate(index))
    }

    /// The isolate whose functions are in `frames`, or else the one that belongs to the thread with that index.
    pub(super) fn isolate_running(&self, thread: usize, frames: &[MachineFrame]) -> Option<Isolate<'_>> {
        let own = self.isolates().find(|isolate| isolate.heap.isolate.thread == Some(thread));
        let runs = |isolate: &Isolate| frames.iter().filter_map(|frame| frame.fp).any(|fp| isolate.is_js_frame(fp));
        own.filter(runs).or_else(|| self.isolates().find(runs)).or(own)
    }

    /// The builtin or compiled function that `address` is in.
    pub fn code_at(&self, address: Address) -> Option<Site> {
        self.isolates().find_map(|isolate| {
            let Some(compiled) = Compiled::containing(isolate.heap, isolate.layout, address) else {
                let builtin = isolate.builtin_at(address)?;
                let (function, function_offset) = (Some(builtin.name?.to_owned()), Some(builtin.offset));
                return Some(Site { kind: FrameKind::Builtin, function, function_offset, ..Site::default() });
            };
            let tier = compiled.tier().map_or("generated", |tier| tier.name());
            let name = compiled.function().map(|shared| format!(" of {}", frames::or_anonymous(&shared.name())));
            let function = Some(format!("{tier} code{}", name.unwrap_or_default()));
            Some(Site {
                kind: FrameKind::Js,
                function,
                function_offset: Some(address - compiled.start),
                ..Site::default()
            })
        })
    }
}

impl<'r> Isolate<'r> {
    fn memory(&self) -> &'r Memory {
        self.heap.memory()
    }

    fn slot(&self, fp: Address, offset: i64) -> Option<Tagged> {
        self.word(fp, offset).map(|word| self.heap.tagging.of_word(word))
    }

    fn word(&self, fp: Address, offset: i64) -> Option<u64> {
        self.memory().u64(fp + offset as u64)
    }

    fn object_in(&self, fp: Address, offset: i64) -> Option<Object<'r>> {
        self.heap.object(self.slot(fp, offset)?)
    }

    fn builtin_at(&self, address: Address) -> Option<builtins::Builtin> {
        self.builtins.get_or_init(|| Builtins::of(self.heap)).at(self.memory(), address)
    }

    pub(super) fn is_generated(&self, address: Address) -> bool {
        self.heap.pages.containing(address).is_some() || self.builtin_at(address).is_some()
    }

    /// The name of the frame type whose marker is the word at `address`, if a frame pointer leads there.
    pub(super) fn marker_at(&self, address: Address) -> Option<&'static str> {
        let fp = address - self.layout.frame.marker as u64;
        let (caller_fp, return_address) = (self.word(fp, 0)?, self.word(fp, WORD as i64)?);
        let is_linked = (1..self.memory().bytes_from(fp).len() as u64).contains(&caller_fp.wrapping_sub(fp.0));
        let is_code = self.memory().mapping_at(Address(return_address)).is_some_and(|mapping| mapping.executable);
        self.heap.frame_marker(fp).filter(|_| is_linked && is_code)
    }

    fn is_js_frame(&self, fp: Address) -> bool {
        self.object_in(fp, self.layout.frame.marker).is_some_and(|context| context.kind().is_context())
            && self.object_in(fp, self.layout.frame.function).and_then(Object::as_function).is_some()
    }

    /// The program counter, stack pointer and frame pointer with which generated code last called C++, if that call
    /// is on the stack above `sp`. The Isolate keeps the frame pointer, so this needs no unwinding.
    pub(super) fn last_exit(&self, sp: Address) -> Option<(Address, Address, Address)> {
        let stack = sp..sp + self.memory().bytes_from(sp).len() as u64;
        let frames = self.heap.isolate.place.data(self.memory()).map(Address).filter(|fp| stack.contains(fp));
        let exits = frames.filter(|&fp| self.heap.is_exit_frame(fp)).filter_map(|fp| {
            let sp = Address(self.word(fp, self.layout.frame.exit_stack_pointer)?);
            let pc = Address(self.word(sp - WORD as u64, 0)?);
            (stack.start..fp).contains(&sp).then_some((pc, sp, fp))
        });
        exits.min_by_key(|&(.., fp)| fp)
    }
}
