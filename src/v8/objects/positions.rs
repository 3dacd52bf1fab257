//! Source position tables, which map offsets in bytecode or machine code to positions in a script.

use super::Object;
use crate::v8::layout::{Kind, Layout};

const POSITION_BITS: u32 = 30;
const INLINING_BITS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PositionEntry(pub u64);

impl PositionEntry {
    /// In characters from the start of the script.
    pub fn position(self) -> Option<usize> {
        ((self.0 >> 1 & ((1 << POSITION_BITS) - 1)) as usize).checked_sub(1)
    }

    /// Which of the functions inlined into optimised code the position is in.
    pub fn inlining_id(self) -> Option<usize> {
        ((self.0 >> (1 + POSITION_BITS) & ((1 << INLINING_BITS) - 1)) as usize).checked_sub(1)
    }
}

fn zigzag(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

/// The last entry at or before `code_offset`, in the position table that consists of `numbers`.
pub fn position_entry(
    layout: &Layout,
    mut numbers: impl Iterator<Item = u64>,
    code_offset: i64,
) -> Option<PositionEntry> {
    let fields = &layout.positions;
    let (mut offset, mut entry, mut found) = (fields.first_offset, 0u64, None);
    while let Some((step, change)) = numbers.next().zip(numbers.next()) {
        // Flags for statements take the low bits, or in older versions the sign.
        let is_absolute = fields.is_absolute_mask.is_some_and(|mask| mask.is_set(step));
        let flag_bits = 2 + u32::from(fields.is_absolute_mask.is_some());
        let step =
            if fields.has_unsigned_offsets { (step >> flag_bits) as i64 } else { zigzag(step).max(!zigzag(step)) };
        offset = offset.saturating_add(step);
        if offset > code_offset {
            break;
        }
        entry = if is_absolute { 0 } else { entry }.wrapping_add_signed(zigzag(change));
        found = Some(PositionEntry(entry));
    }
    found
}

impl<'h> Object<'h> {
    /// The content of a ByteArray.
    pub fn byte_array(&self) -> Option<&'h [u8]> {
        let fields = &self.layout().array;
        self.of_kind(Kind::ByteArray)?.bytes.get(fields.data..)?.get(..self.stored_length()?)
    }

    /// A ByteArray's content as numbers of seven bits a byte, the lowest first.
    pub fn variable_length_numbers(&self) -> impl Iterator<Item = u64> + use<'h> {
        let numbers = self.byte_array().unwrap_or_default().split_inclusive(|byte| byte & 0x80 == 0);
        numbers.map(|bytes| bytes.iter().rfold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
    }

    /// The last entry of this position table at or before `code_offset`.
    pub fn position_entry(&self, code_offset: i64) -> Option<PositionEntry> {
        position_entry(self.layout(), self.variable_length_numbers(), code_offset)
    }

    /// For a BytecodeArray. V8 makes position tables only when first asked, so many functions have none.
    pub fn source_position(&self, bytecode_offset: i64) -> Option<usize> {
        self.of_kind(Kind::BytecodeArray)?
            .field(self.layout().positions.of_bytecode)?
            .position_entry(bytecode_offset)?
            .position()
    }
}
