//! WebAssembly frames. Their code is outside the heap, and C++ objects describe it.

use rustc_hash::FxHashMap;
use wasmparser::{KnownCustom, Name, Parser, Payload, TypeRef};

use super::Isolate;
use super::layout::WasmCode;
use super::translation::take_number;
use crate::dump::{Address, Memory};
use crate::stack::unwind::MachineFrame;
use crate::stack::{FrameKind, Site};
use crate::v8::{Object, PositionEntry, Script, Tagged, WORD, position_entry};

const MAGIC: &[u8] = b"\0asm";
const CODE_ALIGNMENT: u64 = 16;
const MAX_FUNCTION_SIZE: u64 = 64 << 20;
/// How far into a NativeModule the pointer to its bytes can be.
const MODULE_WORDS: u64 = 64;
/// An inlining is the function's index, a flag, and the position entry of the call.
const INLINING_SIZE: u64 = 13;
const MAX_INLINING_DEPTH: usize = 256;

/// The functions at each instruction, innermost first.
#[derive(Default)]
pub struct Functions(FxHashMap<Address, Vec<Site>>);

/// What a module's bytes say about its functions, by index.
#[derive(Default)]
struct Module {
    names: FxHashMap<u32, String>,
    bodies: FxHashMap<u32, usize>,
}

impl Functions {
    /// Takes one pass over the memory outside the heap, and only if there are such frames.
    pub fn find(isolate: Isolate, frames: &[MachineFrame]) -> Self {
        let is_wasm = |frame: &&MachineFrame| {
            let is_marked = frame
                .fp
                .and_then(|fp| isolate.heap.frame_marker(fp))
                .is_some_and(|marker| ["WASM", "WASM_COMPILED", "WASM_SEGMENT_START"].contains(&marker));
            is_marked
                && isolate.builtin_at(frame.instruction()).is_none()
                && isolate.memory().module_at(frame.pc).is_none()
        };
        let wanted: FxHashMap<Address, Option<Address>> =
            frames.iter().filter(is_wasm).map(|frame| (frame.instruction(), frame.fp)).collect();
        let (Some(&lowest), Some(&highest), Some(fields)) =
            (wanted.keys().min(), wanted.keys().max(), &isolate.layout.wasm)
        else {
            return Self::default();
        };
        let candidates = pointers_between(isolate, lowest - MAX_FUNCTION_SIZE.min(lowest.0), highest);
        let mut modules = FxHashMap::default();
        let describe = |(instruction, fp): (Address, Option<Address>)| {
            let codes = candidates.iter().map(|&pointer| Code {
                isolate,
                fields,
                address: pointer - fields.instructions as u64,
            });
            let mut holders = codes.filter_map(|code| Some((code, code.offset_of(instruction)?, code.module_bytes()?)));
            // The module's own record of its code space looks much the same, but names none of its functions.
            let found = holders.find(|&(code, _, bytes)| {
                let module = modules.entry(bytes).or_insert_with(|| Module::parse(isolate.memory(), bytes));
                code.index().is_some_and(|index| module.bodies.contains_key(&index))
            });
            let file = fp.and_then(|fp| script(isolate, fp)).map(|script| script.name().into_owned());
            let unknown = Site { kind: FrameKind::Wasm, file, ..Site::default() };
            let Some((code, offset, bytes)) = found else {
                return (instruction, vec![Site { function: Some("<wasm>".to_owned()), ..unknown }]);
            };
            let (module, calls) = (&modules[&bytes], code.calls(offset));
            let site = |(depth, &(index, position)): (usize, &(u32, Option<usize>))| {
                // V8 gives the offset in the module as the column of its only line.
                let column = position
                    .zip(module.bodies.get(&index))
                    .and_then(|(position, body)| (body + position + 1).try_into().ok());
                let function =
                    Some(module.names.get(&index).cloned().unwrap_or_else(|| format!("wasm-function[{index}]")));
                Site { function, line: column.map(|_| 1), column, inlined: depth + 1 < calls.len(), ..unknown.clone() }
            };
            (instruction, calls.iter().enumerate().map(site).collect())
        };
        Self(wanted.into_iter().map(describe).collect())
    }

    pub fn sites(&self, frame: &MachineFrame) -> Option<Vec<Site>> {
        self.0.get(&frame.instruction()).cloned()
    }
}

/// The places outside the heap's pages that hold the address of code in that range.
fn pointers_between(isolate: Isolate, lowest: Address, highest: Address) -> Vec<Address> {
    const PIECE: usize = 4096;
    let memory = isolate.memory();
    let writable = memory
        .regions()
        .iter()
        .filter(|region| region.writable != Some(false))
        .flat_map(|region| memory.data_in(region));
    let pieces = writable.flat_map(|(start, bytes)| {
        bytes.chunks(PIECE).zip(0..).map(move |(piece, index)| (start + index * PIECE as u64, piece))
    });
    let mut places = Vec::new();
    for (start, piece) in pieces.filter(|&(start, _)| isolate.heap.pages.containing(start).is_none()) {
        let words = piece.as_chunks::<WORD>().0.iter().map(|&word| u64::from_le_bytes(word)).zip(0..);
        let found =
            words.filter(|&(word, _)| (lowest.0..=highest.0).contains(&word) && word.is_multiple_of(CODE_ALIGNMENT));
        places.extend(found.map(|(_, index)| start + index * WORD as u64));
    }
    places
}

/// The frame has the instance, or data that leads to it; that has the module's object, and that the script.
fn script<'r>(isolate: Isolate<'r>, fp: Address) -> Option<Script<'r>> {
    let member = |holder: Object<'r>, name: &str| {
        let words = holder.bytes().as_chunks::<WORD>().0.iter().map(|&word| Tagged(u64::from_le_bytes(word)));
        words.filter_map(|word| isolate.heap.object(word)).find(|object| object.type_name() == name)
    };
    let held = isolate.object_in(fp, isolate.layout.frame.wasm_instance)?;
    let module = member(held, "WASM_MODULE_OBJECT_TYPE")
        .or_else(|| member(member(held, "WASM_INSTANCE_OBJECT_TYPE")?, "WASM_MODULE_OBJECT_TYPE"))?;
    member(module, "SCRIPT_TYPE")?.as_script()
}

/// What may be a `wasm::WasmCode`.
#[derive(Clone, Copy)]
struct Code<'r> {
    isolate: Isolate<'r>,
    fields: &'r WasmCode,
    address: Address,
}

impl Code<'_> {
    fn pointer(&self, field: usize) -> Option<Address> {
        self.isolate.memory().u64(self.address + field as u64).map(Address)
    }

    fn number(&self, field: usize) -> Option<u64> {
        self.isolate.memory().u32(self.address + field as u64).map(u64::from)
    }

    fn index(&self) -> Option<u32> {
        self.number(self.fields.index).map(|index| index as u32)
    }

    fn offset_of(&self, instruction: Address) -> Option<u64> {
        let fields = self.fields;
        let size = self.number(fields.instruction_size).filter(|&size| size <= MAX_FUNCTION_SIZE)?;
        Some(instruction - self.pointer(fields.instructions)?).filter(|&offset| offset < size)
    }

    /// Where the module's bytes are, and how many.
    fn module_bytes(&self) -> Option<(Address, u64)> {
        let (memory, module) = (self.isolate.memory(), self.pointer(self.fields.module)?);
        let mut vectors = (0..MODULE_WORDS).filter_map(|index| memory.u64(module + index * WORD as u64)).map(Address);
        vectors.find_map(|vector| {
            let start = Address(memory.u64(vector)?);
            memory.bytes_from(start).starts_with(MAGIC).then_some((start, memory.u64(vector + WORD as u64)?))
        })
    }

    /// Each function's index and the position in its body, innermost first.
    fn calls(&self, offset: u64) -> Vec<(u32, Option<usize>)> {
        let (memory, layout) = (self.isolate.memory(), self.isolate.layout);
        let mut calls = Vec::new();
        let mut outermost_position = || {
            let earlier: Option<u64> =
                layout.earlier_wasm_tables.iter().map(|&field| self.number(field as usize)).sum();
            let (table, size) =
                (self.pointer(self.fields.tables)? + earlier?, self.number(self.fields.positions_size)?);
            let bytes = memory.read(table, size as usize)?;
            let mut rest = &bytes[..];
            let mut entry = position_entry(
                &self.isolate.heap.layout,
                std::iter::from_fn(|| take_number(&mut rest)),
                offset as i64,
            )?;
            while let Some(id) =
                entry.inlining_id().filter(|_| self.fields.inlinings_size.is_some() && calls.len() < MAX_INLINING_DEPTH)
            {
                let inlining = table + size + id as u64 * INLINING_SIZE;
                calls.push((memory.u32(inlining)?, entry.position()));
                entry = PositionEntry(memory.u64(inlining + INLINING_SIZE - WORD as u64)?);
            }
            entry.position()
        };
        let position = outermost_position();
        calls.push((self.index().unwrap_or_default(), position));
        calls
    }
}

impl Module {
    /// As much as can be parsed.
    fn parse(memory: &Memory, (start, len): (Address, u64)) -> Self {
        let bytes = memory.read(start, len as usize).unwrap_or_default();
        let (mut module, mut next_index) = (Self::default(), 0);
        for payload in Parser::new(0).parse_all(&bytes).map_while(Result::ok) {
            match payload {
                Payload::ImportSection(imports) => {
                    let imports = imports.into_imports().map_while(Result::ok);
                    next_index += imports.filter(|import| matches!(import.ty, TypeRef::Func(_))).count() as u32;
                }
                Payload::CodeSectionEntry(body) => {
                    module.bodies.insert(next_index, body.range().start as usize);
                    next_index += 1;
                }
                Payload::CustomSection(section) => {
                    let KnownCustom::Name(parts) = section.as_known() else { continue };
                    for part in parts.map_while(Result::ok) {
                        let Name::Function(names) = part else { continue };
                        module.names.extend(
                            names.into_iter().map_while(Result::ok).map(|name| (name.index, name.name.to_owned())),
                        );
                    }
                }
                _ => {}
            }
        }
        module
    }
}
