//! The words of JavaScript frames. Frames of C++ are left out: they hold objects through handles, and what else is in
//! them is often left over from earlier calls.

use std::ops::Range;

use super::Search;
use crate::dump::Address;
use crate::v8::tagged::WORD;

/// An entry frame saves the exit frame before it among this many words.
const ENTRY_FRAME_WORDS: u64 = 24;

impl Search<'_> {
    pub(super) fn stack(self) -> Vec<u64> {
        let Some(thread) = self.heap.isolate.thread.map(|index| &self.heap.dump().threads()[index]) else {
            return Vec::new();
        };
        let Some(top) = thread.sp() else { return Vec::new() };
        let stack = top.0..top.0.saturating_add(self.heap.memory().bytes_from(top).len() as u64);

        // The Isolate knows the topmost exit frame, through which JavaScript called C++. With none, JavaScript itself
        // may have been running.
        let exit = self.exit_frame(self.heap.isolate.place.data(self.heap.memory()), &stack);
        let mut run = exit.map(|frame| (frame, frame)).or_else(|| Some((top.0, thread.fp()?.0)));
        let mut words = Vec::new();
        while let Some((start, frame)) = run.filter(|(start, frame)| start <= frame) {
            let Some(entry) = self.entry_frame(frame, &stack) else { break };
            if start == top.0 {
                words.extend(thread.registers.iter().map(|(_, value)| value));
            }
            words.extend(self.words(start, (entry - start) / WORD as u64));
            let saved = self.words(entry.wrapping_sub(ENTRY_FRAME_WORDS * WORD as u64), ENTRY_FRAME_WORDS);
            run = self.exit_frame(saved, &(entry + 1..stack.end)).map(|frame| (frame, frame));
        }
        words.into_iter().map(|word| self.heap.tagging.of_word(word).0).collect()
    }

    fn exit_frame(self, candidates: impl Iterator<Item = u64>, stack: &Range<u64>) -> Option<u64> {
        let has_caller =
            |frame: u64| self.word(frame, 0).is_some_and(|caller| (frame + 1..stack.end).contains(&caller));
        candidates
            .filter(|&frame| stack.contains(&frame) && self.heap.is_exit_frame(Address(frame)) && has_caller(frame))
            .min()
    }

    /// The frame through which C++ called the JavaScript that `frame` belongs to.
    fn entry_frame(self, frame: u64, stack: &Range<u64>) -> Option<u64> {
        let caller = |&frame: &u64| self.word(frame, 0).filter(|&caller| caller > frame);
        let mut frames = std::iter::successors(Some(frame), caller).take_while(|frame| stack.contains(frame));
        frames.find(|&frame| matches!(self.heap.frame_marker(Address(frame)), Some("ENTRY" | "CONSTRUCT_ENTRY")))
    }
}
