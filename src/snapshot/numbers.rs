//! Long arrays of numbers, cut into chunks of whole records that are parsed on all threads.

use std::ops::Range;

use super::digits;
use crate::input::Input;
use crate::progress::Stage;

/// Small enough to stay in a core's cache between being counted and being parsed.
const CHUNK: usize = 128 << 10;
/// The file's pages are given back in steps of this size, this far behind the reader.
const RELEASE_STEP: usize = 8 << 20;

/// Hands out an array's text in order. That is the only serial part of reading it, and takes a count of its commas.
pub struct Chunks<'a> {
    input: &'a Input,
    stage: &'a Stage,
    fields: usize,
    position: usize,
    released: usize,
    records: usize,
    is_done: bool,
}

pub struct Chunk<'a> {
    text: &'a [u8],
    range: Range<usize>,
    fields: usize,
    pub first_record: usize,
    pub records: usize,
}

impl<'a> Chunks<'a> {
    /// `start` is the position of the array's `[`.
    pub fn new(input: &'a Input, start: usize, fields: usize, stage: &'a Stage) -> Self {
        let is_done = input.bytes().get(start) != Some(&b'[');
        let position = if is_done { input.bytes().len() } else { start + 1 };
        Self { input, stage, fields, position, released: position, records: 0, is_done }
    }

    /// How many records the rest of the file could hold at most.
    pub fn room(&self) -> usize {
        (self.input.bytes().len() - self.position) / (2 * self.fields) + 1
    }

    /// The number of records that were handed out, and the position after the array.
    pub fn finish(self) -> (usize, usize) {
        self.input.release(self.released..self.position);
        (self.records, self.position)
    }

    /// The length of the next chunk's text, and how many records it holds.
    fn measure(&mut self) -> (usize, usize) {
        let rest = &self.input.bytes()[self.position..];
        let mut window = &rest[..rest.len().min(CHUNK)];
        loop {
            if let Some(end) = memchr::memchr(b']', window) {
                self.is_done = true;
                let numbers = memchr::memchr_iter(b',', &window[..end]).count() + 1;
                return (end, numbers / self.fields);
            }
            let commas = memchr::memchr_iter(b',', window).count();
            let is_cut_short = window.len() == rest.len();
            if commas >= self.fields || is_cut_short {
                self.is_done = is_cut_short;
                let end = memchr::memrchr_iter(b',', window).nth(commas % self.fields);
                return (end.unwrap_or(0), commas / self.fields);
            }
            window = &rest[..rest.len().min(window.len() * 2)];
        }
    }
}

impl<'a> Iterator for Chunks<'a> {
    type Item = Chunk<'a>;

    fn next(&mut self) -> Option<Chunk<'a>> {
        if self.is_done {
            return None;
        }
        let text = self.input.bytes();
        let (length, records) = self.measure();
        let range = self.position..self.position + length;
        let is_cut_short = self.is_done && text.get(range.end) != Some(&b']');
        self.position = if is_cut_short { text.len() } else { range.end + 1 };
        self.stage.advance(length as u64);
        if self.position > self.released + 2 * RELEASE_STEP {
            self.input.release(self.released..self.released + RELEASE_STEP);
            self.released += RELEASE_STEP;
        }
        self.records += records;
        Some(Chunk { text, range, fields: self.fields, first_record: self.records - records, records })
    }
}

impl Chunk<'_> {
    /// The chunk's numbers, in `buffer`, and how many of them were unreadable and so are 0.
    pub fn parse<'b>(&self, buffer: &'b mut Vec<u64>) -> (&'b [u64], usize) {
        let count = self.records * self.fields;
        buffer.resize(buffer.len().max(count + digits::SPARE_SLOTS), 0);
        let is_plain = digits::parse(self.text, self.range.clone(), buffer) == Some(count);
        let unreadable = if is_plain { 0 } else { self.parse_any(&mut buffer[..count]) };
        (&buffer[..count], unreadable)
    }

    /// Reads any JSON number. Old writers let 32-bit fields overflow into negative ones.
    #[cold]
    fn parse_any(&self, numbers: &mut [u64]) -> usize {
        let mut unreadable = 0;
        for (number, text) in numbers.iter_mut().zip(self.text[self.range.clone()].split(|&byte| byte == b',')) {
            let parsed = serde_json::from_slice::<serde_json::Number>(text).ok().and_then(|number| {
                let wrapped = || number.as_i64().map(|negative| u64::from(negative as u32));
                number.as_u64().or_else(wrapped).or_else(|| number.as_f64().map(|float| float as u64))
            });
            unreadable += usize::from(parsed.is_none());
            *number = parsed.unwrap_or(0);
        }
        unreadable
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn numbers_of_any_length_and_spacing_are_read(
            items in prop::collection::vec((any::<u64>(), 0..64u32, "[ \n\r\t]{0,2}"), 1..80),
        ) {
            let expected: Vec<u64> = items.iter().map(|(number, shift, _)| number >> shift).collect();
            let written: Vec<_> = expected.iter().zip(&items).map(|(number, item)| format!("{}{number}", item.2)).collect();
            let text = format!("{:50}[{}]{:100}", "9", written.join(","), "");
            let range = 51..text.find(']').unwrap();
            let chunk = Chunk { text: text.as_bytes(), range, fields: 1, first_record: 0, records: expected.len() };
            prop_assert_eq!(chunk.parse(&mut Vec::new()).0.to_vec(), expected);
        }
    }
}
