//! Maglev's table of the calls in its code, which follows the instructions.

use super::compiled::Compiled;
use crate::dump::Address;

const HEADER_SIZE: u64 = 16;
/// After a flag for whether there are deoptimisation entries come the widths of three fields.
const WIDTH_BITS: u32 = 3;
const MAX_WIDTH: usize = 4;

impl Compiled<'_> {
    /// The offset that a call was to return to, and its deoptimisation entry, from that offset or its exit's.
    pub(super) fn maglev_call(&self, offset: u64) -> Option<(u64, usize)> {
        let (memory, fields) = (self.code.heap().memory(), self.layout.tiers?);
        let table: Address = self.start + self.code.number::<4>(fields.instruction_size)?;
        let count_field = table + fields.safepoint_count? as u64;
        let (count, format) = (memory.u32(count_field)?, memory.u32(count_field + 4).filter(|format| format & 1 == 1)?);
        let width = |field: u32| (format >> (1 + field * WIDTH_BITS)) as usize % (1 << WIDTH_BITS);
        let (registers, pc, entry) = (width(0), width(1).min(MAX_WIDTH), width(2).min(MAX_WIDTH));
        // The offset, the entry plus one, the exit plus one, a count of spill slots, and the registers.
        let rows = memory.bytes_from(table + HEADER_SIZE).chunks_exact(pc + entry + pc + 1 + registers);
        rows.take(count as usize).find_map(|row| {
            let number = |at, size| memory.encoding().number(row, at, size);
            let (returns_to, exit) = (number(0, pc)?, number(pc + entry, pc)?.checked_sub(1));
            let entry = number(pc, entry)?.checked_sub(1)?;
            (returns_to == offset || exit == Some(offset)).then_some((returns_to, entry as usize))
        })
    }
}
