//! The kinds of frames that V8 marks on a stack.

use super::heap::Heap;
use super::isolate::members;
use super::tagged::WORD;
use crate::consts::name_of;
use crate::dump::Address;

/// With a number, an inferred table's name for a kind of frame that it cannot name.
pub const UNNAMED_FRAME: &str = "FRAME_";

/// An exit frame has the stack pointer of its call after its marker, and that is no further down than this.
const MAX_EXIT_FRAME_SIZE: u64 = 4096;

impl Heap {
    fn word_below(&self, fp: Address, words: usize) -> Option<u64> {
        members(self.memory(), fp - (words * WORD) as u64, WORD).next()
    }

    /// A frame that is not a JavaScript function's has twice its type's number where that has its context.
    pub fn frame_marker(&self, fp: Address) -> Option<&'static str> {
        let word = self.word_below(fp, 1).filter(|word| word % 2 == 0)?;
        name_of(self.layout.table.frame_markers, u32::try_from(word / 2).ok()?)
    }

    /// Whether generated code called C++ through the frame.
    pub fn is_exit_frame(&self, fp: Address) -> bool {
        let has_stack_pointer = || self.word_below(fp, 2).is_some_and(|sp| fp - Address(sp) < MAX_EXIT_FRAME_SIZE);
        self.frame_marker(fp)
            .is_some_and(|name| name.ends_with("EXIT") || name.starts_with(UNNAMED_FRAME) && has_stack_pointer())
    }
}
