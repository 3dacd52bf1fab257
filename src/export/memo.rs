//! Remembers how recent cells were written. Most rows of a long table have a class and sizes that one just before had.

use crate::report::{Cell, Likeness};
use crate::text::Snippet;

const SLOTS: usize = 256;

pub struct Memo(Box<[Slot; SLOTS]>);

#[derive(Default)]
struct Slot {
    key: Option<(usize, Likeness)>,
    written: Snippet,
}

impl Default for Memo {
    fn default() -> Self {
        Self(Box::new(std::array::from_fn(|_| Slot::default())))
    }
}

impl Memo {
    /// Appends what `write` does, which may depend on `cell` and `place` alone.
    #[inline(always)]
    pub fn write(&mut self, cell: &Cell, place: usize, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
        let (start, mut missed) = (out.len(), None);
        if let Some(likeness) = cell.likeness() {
            let mixed = (likeness.number ^ (place as u64) << u32::BITS).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let slot = &mut self.0[(mixed >> (u64::BITS - SLOTS.ilog2())) as usize];
            if slot.key == Some((place, likeness)) {
                return slot.written.push_to(out);
            }
            slot.key = Some((place, likeness));
            missed = Some(&mut slot.written);
        }
        write(out);
        if let Some(written) = missed {
            written.set(&out[start..]);
        }
    }
}
