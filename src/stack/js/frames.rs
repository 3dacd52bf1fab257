//! From a machine frame of generated code to the frames that people know.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::compiled::{Call, Compiled, Tier};
use super::values::{JsCall, Values};
use super::{Isolate, wasm};
use crate::dump::{Address, Cpu};
use crate::stack::unwind::MachineFrame;
use crate::stack::{Frame, FrameKind, Site, Trust};
use crate::v8::{Function, Kind, Object, Shared, UNNAMED_FRAME, WORD};

/// How far above the stack pointer a builtin with no frame can have its return address.
const FRAMELESS_WORDS: u64 = 12;

/// A function, an instruction and, in the interpreter, a bytecode offset.
type CallSite = (Address, Address, Option<i64>);

/// Reads one thread's frames. A deep stack is the same few call sites over and over, so it remembers them.
pub struct FrameReader<'r> {
    isolate: Isolate<'r>,
    compiled: FxHashMap<Address, Option<Rc<Compiled<'r>>>>,
    calls: FxHashMap<CallSite, Vec<(Arc<Site>, JsCall)>>,
    wasm: wasm::Functions,
}

pub fn or_anonymous(name: &str) -> &str {
    if name.is_empty() { "<anonymous>" } else { name }
}

/// Such a function has its module's script, and only a wrapper for code.
fn is_wasm_export(shared: &Shared) -> bool {
    shared.data().is_some_and(|data| data.type_name().starts_with("WASM"))
}

/// What JavaScript calls it, or else V8, or else the type of its frame.
fn builtin_name(called: Option<Function>, name: Option<&str>, marker: Option<&str>) -> String {
    let in_javascript = called.map(|function| function.name().into_owned()).filter(|name| !name.is_empty());
    let by_marker = || format!("<{}>", marker.unwrap_or("generated code").to_lowercase());
    in_javascript.or(name.map(str::to_owned)).unwrap_or_else(by_marker)
}

impl<'r> FrameReader<'r> {
    pub(in crate::stack) fn new(isolate: Isolate<'r>, frames: &[MachineFrame]) -> Self {
        let wasm = wasm::Functions::find(isolate, frames);
        Self { isolate, compiled: FxHashMap::default(), calls: FxHashMap::default(), wasm }
    }

    fn compiled(&mut self, address: Address) -> Option<Rc<Compiled<'r>>> {
        let Isolate { heap, layout, .. } = self.isolate;
        self.compiled.entry(address).or_insert_with(|| Compiled::containing(heap, layout, address).map(Rc::new)).clone()
    }

    /// `None` for a native frame. `native` is what the symbols say of its code, and `fp` is absent if it has no frame
    /// of its own at the moment.
    pub(in crate::stack) fn read(
        &mut self,
        frame: &MachineFrame,
        fp: Option<Address>,
        native: &Site,
    ) -> Option<Vec<Frame>> {
        let plain = |site: Site| Frame::new(Arc::new(site), frame);
        let (compiled, builtin) = (self.compiled(frame.instruction()), self.isolate.builtin_at(frame.instruction()));
        if let Some(compiled) = &compiled
            && compiled.tier().is_some()
        {
            return Some(self.js_frames(frame, fp, Some(compiled)));
        }
        if let Some(sites) = self.wasm.sites(frame) {
            return Some(sites.into_iter().map(plain).collect());
        }
        let is_generated = native.kind == FrameKind::Builtin || compiled.is_some() || builtin.is_some();
        let (marker, function) =
            (fp.and_then(|fp| self.isolate.heap.frame_marker(fp)), fp.and_then(|fp| self.function(fp)));
        if !is_generated && (native.module.is_some() || (marker.is_none() && function.is_none())) {
            return None;
        }
        let by_symbol = native.function.as_deref().filter(|_| native.kind == FrameKind::Builtin);
        let name = by_symbol.or_else(|| builtin?.name);
        let own = |function| {
            plain(Site { kind: FrameKind::Builtin, function: Some(function), tier: marker, ..native.clone() })
        };
        let shared = function.and_then(|function| function.shared());
        if shared.is_some_and(|shared| is_wasm_export(&shared)) {
            return Some(vec![own("<js_to_wasm>".to_owned())]);
        }
        if shared.and_then(|shared| shared.script()).is_none() {
            let called = function.or_else(|| self.exit_target(fp?, marker?));
            return Some(vec![own(builtin_name(called, name, marker))]);
        }
        // A function of a script has the frame, so this is the interpreter, or a builtin that needs no frame of its own.
        let own = name.filter(|name| !name.starts_with("InterpreterEnt")).map(|name| own(name.to_owned()));
        let calls = match self.compiled_caller(frame) {
            Some((caller, compiled)) => self.js_frames(&caller, fp, Some(&compiled)),
            None => self.js_frames(frame, fp, None),
        };
        Some(own.into_iter().chain(calls).collect())
    }

    fn function(&self, fp: Address) -> Option<Function<'r>> {
        self.isolate
            .object_in(fp, self.isolate.layout.frame.function)?
            .as_function()
            .filter(|_| self.isolate.heap.frame_marker(fp).is_none())
    }

    /// The function that JavaScript called, where C++ implements it.
    fn exit_target(&self, fp: Address, marker: &str) -> Option<Function<'r>> {
        self.isolate.object_in(fp, self.isolate.layout.frame.builtin_exit_target)?.as_function().filter(|_| {
            marker == "BUILTIN_EXIT" || marker.starts_with(UNNAMED_FRAME) && self.isolate.heap.is_exit_frame(fp)
        })
    }

    /// Where the frame's own function called the interrupted builtin from.
    fn compiled_caller(&mut self, frame: &MachineFrame) -> Option<(MachineFrame, Rc<Compiled<'r>>)> {
        let (registers, sp, fp) = (frame.interrupted.as_ref()?, frame.sp?, frame.fp?);
        let (memory, shared) = (self.isolate.memory(), self.function(fp)?.shared()?.address());
        let slots = (0..FRAMELESS_WORDS).map(|index| sp + index * WORD as u64).take_while(|&slot| slot < fp);
        let mut words = registers.named("lr").into_iter().chain(slots.filter_map(|slot| memory.u64(slot))).map(Address);
        words.find_map(|pc| {
            let is_own =
                |code: &Rc<Compiled>| code.function().map_or(code.tier().is_some(), |own| own.address() == shared);
            let compiled = self.compiled(pc - 1).filter(is_own)?;
            Some((MachineFrame { pc, trust: Trust::Code, interrupted: None, signal: None, ..*frame }, compiled))
        })
    }

    fn js_frames(&mut self, frame: &MachineFrame, fp: Option<Address>, compiled: Option<&Compiled<'r>>) -> Vec<Frame> {
        let function = fp.and_then(|fp| self.function(fp));
        let tier = compiled.and_then(Compiled::tier).unwrap_or(Tier::Interpreted);
        let bytecode = fp.and_then(|fp| {
            self.isolate.object_in(fp, self.isolate.layout.frame.bytecode_array)?.of_kind(Kind::BytecodeArray)
        });
        let saved_offset = bytecode
            .zip(fp)
            .filter(|_| compiled.is_none())
            .and_then(|(bytecode, fp)| self.interpreter_offset(frame, fp, &bytecode));
        let key = (function.map(|function| function.address()).unwrap_or_default(), frame.instruction(), saved_offset);
        let isolate = self.isolate;
        let sites = self.calls.entry(key).or_insert_with(|| {
            let calls = match compiled {
                Some(compiled) if tier != Tier::Baseline => compiled.calls(frame.pc, frame.interrupted.is_none()),
                _ => {
                    let offset = saved_offset.or_else(|| compiled?.bytecode_offset(frame.instruction(), &bytecode?));
                    let position = bytecode.zip(offset).and_then(|(bytecode, offset)| bytecode.source_position(offset));
                    function
                        .and_then(|function| function.shared())
                        .map(|shared| Call { shared, position, places: None })
                        .into_iter()
                        .collect()
                }
            };
            let tier = (compiled.is_some() || saved_offset.is_some()).then_some(tier);
            let count = calls.len();
            calls
                .into_iter()
                .enumerate()
                .map(|(depth, call)| {
                    describe(isolate, call, tier, function.filter(|_| depth + 1 == count), depth + 1 < count)
                })
                .collect()
        });
        let framed = |(site, call): &(Arc<Site>, JsCall)| Frame {
            call: Some(JsCall { fp, ..call.clone() }),
            ..Frame::new(site.clone(), frame)
        };
        let unknown = || Site { kind: FrameKind::Js, tier: Some(tier.name()), ..Site::default() };
        match &sites[..] {
            [] => vec![Frame::new(Arc::new(unknown()), frame)],
            sites => sites.iter().map(framed).collect(),
        }
    }

    /// The interpreter saves its offset in the frame only to make a call; otherwise a register has it.
    fn interpreter_offset(&self, frame: &MachineFrame, fp: Address, bytecode: &Object) -> Option<i64> {
        let fields = &self.isolate.layout.frame;
        let saved = i64::from(self.isolate.slot(fp, fields.bytecode_offset)?.smi()?);
        // Both count from the tagged pointer to the array.
        let (first, end) = (fields.bytecode_start as i64 - 1, bytecode.bytes().len() as i64);
        let register = if self.isolate.heap.dump().cpu() == Cpu::Arm64 { "x19" } else { "r9" };
        let live = frame.interrupted.as_ref().and_then(|registers| registers.named(register)).map(|live| live as i64);
        Some(live.filter(|live| (first..end).contains(live)).unwrap_or(saved) - first)
    }
}

/// `function` is the closure that was called, which only the outermost call of a machine frame knows.
fn describe(
    isolate: Isolate,
    call: Call,
    tier: Option<Tier>,
    function: Option<Function>,
    inlined: bool,
) -> (Arc<Site>, JsCall) {
    let function =
        function.filter(|function| function.shared().is_some_and(|shared| shared.address() == call.shared.address()));
    let name = function.map_or_else(|| call.shared.name(), |function| function.name());
    let script = call.shared.script();
    // Only evaluated code has a script without a name, and V8's traces call its nameless functions this.
    let is_eval = name.is_empty() && script.is_some_and(|script| script.name().is_empty());
    let position = call.position.or_else(|| Some(call.shared.source_range()?.start));
    let location = script.zip(position).and_then(|(script, position)| script.locate(position));
    let site = Site {
        kind: if script.is_some() { FrameKind::Js } else { FrameKind::Builtin },
        function: Some(if is_eval { "eval" } else { or_anonymous(&name) }.to_owned()),
        file: script.map(|script| or_anonymous(&script.name()).to_owned()),
        line: location.as_ref().map(|location| location.line),
        column: location.as_ref().map(|location| location.column),
        is_function_start: location.is_some() && call.position.is_none(),
        tier: tier.map(Tier::name),
        inlined,
        ..Site::default()
    };
    let values = match call.places {
        _ if function.is_some() => Values::InFrame,
        Some(places) => Values::Placed(places.into()),
        None => Values::Unknown,
    };
    (Arc::new(site), JsCall { isolate: isolate.index, fp: None, shared: call.shared.pointer(), position, values })
}
