//! Code that V8 compiled, and the JavaScript calls that are in progress at a place in it.

use super::layout::FrameLayout;
use super::translation::{Place, Translation};
use crate::dump::Address;
use crate::stack::disassembly;
use crate::v8::{Heap, Kind, Object, PositionEntry, Shared, Tagged};

const CODE_HOLDERS: [&str; 2] = ["INSTRUCTION_STREAM_TYPE", "CODE_TYPE"];
const CODE_ALIGNMENT: u64 = 16;
/// A deoptimisation entry is a bytecode offset, the index of a translation, and the offset that the call returns to.
const ENTRY_SLOTS: usize = 3;
const ENTRY_TRANSLATION: usize = 1;
const ENTRY_RETURN: usize = 2;
/// An inlining position is a position entry, and the index of the function among the literals.
const INLINING_SIZE: usize = 16;
const MAX_INLINING_DEPTH: usize = 256;
/// `Wide` and `ExtraWide`, which widen the operands of the next bytecode.
const PREFIX_BYTECODES: usize = 2;
const OPERAND_WIDTHS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Interpreted,
    Baseline,
    Maglev,
    Turbofan,
    /// By one of those two, where the table cannot tell which.
    Optimised,
}

/// A function at a position in its script.
#[derive(Clone)]
pub struct Call<'h> {
    pub shared: Shared<'h>,
    pub position: Option<usize>,
    /// Where optimised code keeps its receiver and arguments.
    pub places: Option<Vec<Place>>,
}

pub struct Compiled<'h> {
    pub(super) layout: &'h FrameLayout,
    pub(super) code: Object<'h>,
    pub(super) start: Address,
}

impl Tier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Interpreted => "ignition",
            Self::Baseline => "sparkplug",
            Self::Maglev => "maglev",
            Self::Turbofan => "turbofan",
            Self::Optimised => "optimised",
        }
    }
}

/// Through the baseline code or interpreter data that may stand in its place.
pub fn bytecode_of<'h>(shared: &Shared<'h>) -> Option<Object<'h>> {
    let is_bytecode = |object: &Object| object.kind() == Kind::BytecodeArray;
    let holders = std::iter::successors(shared.data(), Object::first_field);
    holders.take(3).find(is_bytecode)
}

impl<'h> Compiled<'h> {
    pub fn containing(heap: &'h Heap, layout: &'h FrameLayout, address: Address) -> Option<Self> {
        let page = Some(heap.pages.get(heap.pages.containing(address)?)).filter(|page| page.is_code())?;
        // Looking back for a map needs no sizes, which depend on how the processor aligns code.
        let starts = (page.area.start.0..=address.0 & !(CODE_ALIGNMENT - 1)).rev().step_by(CODE_ALIGNMENT as usize);
        let holder = starts
            .filter_map(|start| heap.object_at(Address(start)).filter(|object| object.address().0 == start))
            .find(|object| CODE_HOLDERS.contains(&object.type_name()))?;
        let is_within = holder.size().is_none_or(|size| address - holder.address() < size as u64);
        let code = layout.compiled.description.map_or(Some(holder), |offset| holder.field(offset))?;
        let start = holder.address() + layout.compiled.instructions as u64;
        (code.type_name() == "CODE_TYPE" && address >= start && is_within).then_some(Self { layout, code, start })
    }

    /// `None` for code that is not a JavaScript function's: a regular expression's, or a wrapper.
    pub fn tier(&self) -> Option<Tier> {
        let Some(fields) = self.layout.tiers else {
            // Baseline code has its bytecode where optimised code has its data for deoptimising.
            let bytecode = self
                .code
                .field(self.layout.compiled.deoptimization_data)
                .and_then(|data| data.of_kind(Kind::BytecodeArray));
            return bytecode.map(|_| Tier::Baseline).or_else(|| self.function().map(|_| Tier::Optimised));
        };
        let kind = Some(fields.kind_mask.of(self.code.number::<4>(fields.flags)?) as usize);
        if kind == fields.baseline_kind {
            return Some(Tier::Baseline);
        }
        self.function().map(|_| if kind == fields.maglev_kind { Tier::Maglev } else { Tier::Turbofan })
    }

    fn deoptimization_slot(&self, index: usize) -> Option<Tagged> {
        self.code
            .field(self.layout.compiled.deoptimization_data)
            .filter(|data| data.kind() != Kind::BytecodeArray)?
            .slot(index)
    }

    fn deoptimization_part(&self, index: usize) -> Option<Object<'h>> {
        self.code.heap().object(self.deoptimization_slot(index)?)
    }

    /// The function that optimised code is of.
    pub fn function(&self) -> Option<Shared<'h>> {
        let holder = self.deoptimization_part(self.layout.deoptimization.shared)?;
        holder.as_shared().or_else(|| holder.first_field()?.as_shared())
    }

    pub(super) fn literal(&self, index: usize) -> Option<Tagged> {
        let literal = self.deoptimization_part(self.layout.deoptimization.literals)?.slot(index)?;
        Some(literal.upgraded().unwrap_or(literal))
    }

    /// Baseline code lists how many bytes each bytecode became, after those of its prologue.
    pub fn bytecode_offset(&self, instruction: Address, bytecode: &Object) -> Option<i64> {
        let mut steps = self.code.field(self.layout.compiled.positions?)?.variable_length_numbers();
        let (wanted, mut end, mut offset) = (instruction - self.start, steps.next()?, 0_usize);
        let Some(sizes) = self.layout.bytecode_sizes else {
            // The first version lists the step to each bytecode as well.
            loop {
                offset = offset.checked_add(steps.next()? as usize)?;
                if wanted < end {
                    return Some(offset as i64);
                }
                end = end.checked_add(steps.next()?)?;
            }
        };
        if wanted < end {
            return Some(-1);
        }
        let bytecodes = bytecode.bytes().get(self.layout.frame.bytecode_start..)?;
        for step in steps {
            end = end.checked_add(step)?;
            if wanted < end {
                return Some(offset as i64);
            }
            let first = usize::from(*bytecodes.get(offset)?);
            let (width, prefix) = if first < PREFIX_BYTECODES { (first + 1, 1) } else { (0, 0) };
            let size =
                sizes.get(width * sizes.len() / OPERAND_WIDTHS + usize::from(*bytecodes.get(offset + prefix)?))?;
            offset += prefix + usize::from(*size as u8);
        }
        None
    }

    /// In optimised code, innermost first. At a call, the record for deoptimising is what V8 itself goes by.
    pub fn calls(&self, pc: Address, is_return: bool) -> Vec<Call<'h>> {
        let is_maglev = self.tier() == Some(Tier::Maglev);
        let (offset, entry) = match is_return {
            true if is_maglev => self.maglev_call(pc - self.start),
            true => self.turbofan_call(pc - self.start),
            false => None,
        }
        .map_or((pc - self.start, None), |(offset, entry)| (offset, Some(entry)));
        let recorded = entry.and_then(|entry| {
            let index = self.entry_field(entry, ENTRY_TRANSLATION)?;
            Translation::read(self, self.deoptimization_part(0)?.byte_array()?, index as usize)?.calls()
        });
        let unplaced = || Some(vec![Call { shared: self.function()?, position: None, places: None }]);
        recorded
            .or_else(|| self.calls_by_position(offset as i64 - i64::from(is_return)))
            .or_else(unplaced)
            .unwrap_or_default()
    }

    fn entry_field(&self, entry: usize, field: usize) -> Option<i32> {
        self.deoptimization_slot(self.layout.tiers?.first_entry + entry.checked_mul(ENTRY_SLOTS)? + field)?.smi()
    }

    /// The offset that a call was to return to, and its entry. If the code has been deoptimised meanwhile, the return
    /// address on the stack has been changed to the entry's exit.
    fn turbofan_call(&self, offset: u64) -> Option<(u64, usize)> {
        let mut returns = (0..).map_while(|entry| self.entry_field(entry, ENTRY_RETURN));
        let entry = returns.position(|returns_to| returns_to as u64 == offset).or_else(|| self.exit_at(offset))?;
        Some((self.entry_field(entry, ENTRY_RETURN)?.try_into().ok()?, entry))
    }

    fn exit_at(&self, offset: u64) -> Option<usize> {
        let dump = self.code.heap().dump();
        let exit = disassembly::decode(dump.memory(), dump.cpu(), self.start + offset)?;
        // Each exit is one instruction, except where none is recorded as the first. Those begin by loading their number.
        if let Some(first) = self.deoptimization_slot(self.layout.tiers?.exit_start)?.count().filter(|&first| first > 0)
        {
            return Some(offset.checked_sub(first as u64)? as usize / exit.bytes.len());
        }
        exit.constant.filter(|_| exit.destination == dump.cpu().register("r13")).map(|number| number.0 as usize)
    }

    fn calls_by_position(&self, offset: i64) -> Option<Vec<Call<'h>>> {
        let mut entry = self.code.field(self.layout.compiled.positions?)?.position_entry(offset)?;
        let mut calls = Vec::new();
        while let Some(inlining) = entry.inlining_id().filter(|_| calls.len() < MAX_INLINING_DEPTH) {
            let inlinings = self.deoptimization_part(self.layout.deoptimization.inlining_positions)?.byte_array()?;
            let (caller, literal) = inlinings.get(inlining * INLINING_SIZE..)?.split_first_chunk()?;
            // A function inlined into itself is not among the literals.
            let shared = match usize::try_from(i32::from_le_bytes(*literal.first_chunk()?)) {
                Ok(index) => self.code.heap().object(self.literal(index)?)?.as_shared()?,
                Err(_) => self.function()?,
            };
            calls.push(Call { shared, position: entry.position(), places: None });
            entry = PositionEntry(u64::from_le_bytes(*caller));
        }
        calls.push(Call { shared: self.function()?, position: entry.position(), places: None });
        Some(calls)
    }
}
