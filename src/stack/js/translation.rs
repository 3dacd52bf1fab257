//! A frame translation: optimised code's record of the interpreter frames that one call stands for.

use super::compiled::{Call, Compiled, bytecode_of};
use super::layout;
use crate::dump::Address;
use crate::v8::{Heap, Tagged, Value, WORD};

/// The opcodes below these begin a frame of an interpreted function, and of that or a builtin written in JavaScript's
/// manner.
const INTERPRETED_FRAMES: usize = 2;
const JS_FRAMES: usize = 4;
/// Slots are numbered downwards from the return address.
const FIRST_SLOT: i64 = 8;
const MAX_STEPS: usize = 1 << 20;

/// Where a value is while the call runs.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    Constant(Tagged),
    TaggedSlot(i64),
    Int32Slot(i64),
    DoubleSlot(i64),
    /// Optimised away.
    Nowhere,
}

/// An opcode and its first two operands.
#[derive(Clone, Copy)]
struct Step(usize, [u64; 2]);

pub struct Translation<'c, 'h> {
    compiled: &'c Compiled<'h>,
    opcodes: &'c layout::Translation,
    steps: Vec<Step>,
}

impl Place {
    pub fn value(self, heap: &Heap, fp: Address) -> Option<Value> {
        let memory = heap.memory();
        let slot = |index: i64| fp + FIRST_SLOT.wrapping_sub(index.wrapping_mul(WORD as i64)) as u64;
        Some(match self {
            Self::Constant(value) => Value::Tagged(value),
            Self::TaggedSlot(index) => Value::Tagged(heap.tagging.of_word(memory.u64(slot(index))?)),
            Self::Int32Slot(index) => Value::Double((memory.u32(slot(index))? as i32).into()),
            Self::DoubleSlot(index) => Value::Double(f64::from_bits(memory.u64(slot(index))?)),
            Self::Nowhere => return None,
        })
    }
}

/// Seven bits a byte, the lowest first.
pub fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let number = bytes.split_off(..=bytes.iter().position(|byte| byte & 0x80 == 0)?)?;
    Some(number.iter().rfold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
}

/// The lowest bit is the sign.
fn signed(operand: u64) -> i64 {
    (operand >> 1) as i64 * if operand & 1 == 1 { -1 } else { 1 }
}

/// The steps up to the next translation. Runs of them may be given as the same as those of `basis`.
fn read_steps(mut bytes: &[u8], begin: usize, operand_counts: &[i64], basis: &[Step]) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    while let Some(opcode) =
        bytes.split_off_first().map(|&opcode| usize::from(opcode)).filter(|_| steps.len() < MAX_STEPS)
    {
        if !steps.is_empty() && (opcode == begin || opcode == begin + 1) {
            break;
        }
        // The last opcode takes the length of the run as its operand, and those beyond it carry their own.
        let run = match opcode.checked_sub(operand_counts.len()) {
            None if opcode + 1 == operand_counts.len() => Some(take_number(&mut bytes)? as usize),
            run => run,
        };
        if let Some(run) = run {
            steps.extend_from_slice(basis.get(steps.len()..)?.get(..run)?);
            continue;
        }
        let mut operands = [0; 2];
        for index in 0..operand_counts[opcode] as usize {
            let operand = take_number(&mut bytes)?;
            operands.get_mut(index).into_iter().for_each(|kept| *kept = operand);
        }
        steps.push(Step(opcode, operands));
    }
    Some(steps)
}

impl<'c, 'h> Translation<'c, 'h> {
    /// `None` also for a version whose opcodes are not in the table.
    pub fn read(compiled: &'c Compiled<'h>, all: &[u8], start: usize) -> Option<Self> {
        let (opcodes, operand_counts) = compiled.layout.translation.as_ref()?;
        let read = |start: usize, basis: &[Step]| read_steps(all.get(start..)?, opcodes.begin, operand_counts, basis);
        let basis = match take_number(&mut all.get(start + 1..)?)? as usize {
            0 => Vec::new(),
            distance => read(start.checked_sub(distance)?, &[])?,
        };
        Some(Self { compiled, opcodes, steps: read(start, &basis)? })
    }

    /// Innermost first.
    pub fn calls(&self) -> Option<Vec<Call<'h>>> {
        let heap = self.compiled.code.heap();
        let frames = self.steps.iter().enumerate().filter(|(_, step)| step.0 < JS_FRAMES);
        let calls = frames.rev().filter_map(|(index, &Step(opcode, [offset, literal]))| {
            if opcode >= INTERPRETED_FRAMES {
                // An inlined builtin such as `forEach`. Maglev names the caller here, so its function tells which.
                let Place::Constant(function) = self.places(index + 1).next()? else { return None };
                let shared =
                    heap.object(function)?.as_function()?.shared().filter(|shared| shared.script().is_none())?;
                return Some(Call { shared, position: None, places: None });
            }
            let shared = heap.object(self.compiled.literal(signed(literal).try_into().ok()?)?)?.as_shared()?;
            let position = bytecode_of(&shared).and_then(|bytecode| bytecode.source_position(signed(offset)));
            let count = shared.number::<2>(self.compiled.layout.frame.parameter_count)? as usize;
            // The function itself comes before its receiver and arguments.
            Some(Call { shared, position, places: Some(self.places(index + 1).skip(1).take(count).collect()) })
        });
        // A table that does not fit would not even end in the right function.
        let own = self.compiled.function()?.address();
        Some(calls.collect::<Vec<_>>())
            .filter(|calls| calls.last().is_some_and(|outermost| outermost.shared.address() == own))
    }

    /// The values from step `first` on. An object that was never allocated is followed by its members.
    fn places(&self, first: usize) -> impl Iterator<Item = Place> {
        let (opcodes, mut members) = (self.opcodes, 0_u64);
        self.steps[first..].iter().filter_map(move |&Step(opcode, [operand, _])| {
            let is_member = members > 0;
            members = members.saturating_sub(1).saturating_add(match opcode {
                _ if opcode == opcodes.captured_object => operand >> 1,
                _ if Some(opcode) == opcodes.string_concat => 2,
                _ => 0,
            });
            let literal = || self.compiled.literal(signed(operand).try_into().ok()?).map(Place::Constant);
            (!is_member).then(|| match opcode {
                _ if opcode == opcodes.literal => literal().unwrap_or(Place::Nowhere),
                _ if opcode == opcodes.tagged_slot => Place::TaggedSlot(signed(operand)),
                _ if opcode == opcodes.int32_slot => Place::Int32Slot(signed(operand)),
                _ if opcode == opcodes.double_slot => Place::DoubleSlot(signed(operand)),
                _ => Place::Nowhere,
            })
        })
    }
}
