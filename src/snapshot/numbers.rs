//! Long arrays of numbers, cut into chunks of whole records that are parsed on all threads.

use std::ops::Range;

use wide::u8x16;

use crate::input::Input;
use crate::progress::Stage;

/// Small enough to stay in a core's cache between being counted and being parsed.
const CHUNK: usize = 128 << 10;
/// The file's pages are given back in steps of this size, this far behind the reader.
const RELEASE_STEP: usize = 8 << 20;
const BLOCK: usize = 64;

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
        buffer.resize(buffer.len().max(count + BLOCK), 0);
        let is_plain = self.parse_plain(&mut buffer[..count + BLOCK]) == Some(count);
        let unreadable = if is_plain { 0 } else { self.parse_any(&mut buffer[..count]) };
        (&buffer[..count], unreadable)
    }

    /// Reads text that holds nothing but unsigned integers of up to 15 digits, and returns how many there were. Finding
    /// the starts of a block's numbers first lets the processor convert several of them at once.
    fn parse_plain(&self, numbers: &mut [u64]) -> Option<usize> {
        let (blocks, rest) = self.text[self.range.clone()].as_chunks::<BLOCK>();
        let mut last_block = [b' '; BLOCK];
        last_block[..rest.len()].copy_from_slice(rest);
        let (mut count, mut carry) = (0, 0);
        for (index, block) in blocks.iter().chain([&last_block]).enumerate() {
            let digits = digit_positions(block)?;
            let mut starts = digits & !(digits << 1 | carry);
            carry = digits >> (BLOCK - 1);
            // A number may run on into the next block.
            let text: &[u8; BLOCK + 16] = self.text[self.range.start + index * BLOCK..].first_chunk()?;
            let found = starts.count_ones() as usize;
            for number in numbers.get_mut(count..count + found)? {
                *number = starting(text[starts.trailing_zeros() as usize % BLOCK..].first_chunk()?)?;
                starts &= starts - 1;
            }
            count += found;
        }
        Some(count)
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

/// A bit for each digit, or `None` if there is anything but digits, commas and white space.
#[inline]
fn digit_positions(block: &[u8; BLOCK]) -> Option<u64> {
    let mut positions = 0;
    let mut all_known = u8x16::splat(u8::MAX);
    for (index, &lane) in block.as_chunks::<16>().0.iter().enumerate() {
        let bytes = u8x16::from_array(lane);
        let is = |byte: u8| bytes.simd_eq(u8x16::splat(byte));
        let values = bytes - u8x16::splat(b'0');
        let digits = values.min(u8x16::splat(9)).simd_eq(values);
        all_known &= digits | is(b',') | is(b'\n') | is(b' ') | is(b'\r') | is(b'\t');
        positions |= u64::from(digits.to_bitmask()) << (16 * index);
    }
    (all_known.to_bitmask() == u32::from(u16::MAX)).then_some(positions)
}

/// Marks the bytes of `word` that are no digits, in their fifth bit. Of those that can follow a number only `]` has that
/// bit as digits do, and it alone has the seventh.
#[inline]
fn separators(word: u64) -> u64 {
    (!word | word >> 2) & u64::from_ne_bytes([0x10; 8])
}

/// The number at the start of `text`, or `None` if it may go on beyond the end.
#[inline]
fn starting(text: &[u8; 16]) -> Option<u64> {
    let (first, second) = (u128::from_le_bytes(*text) as u64, (u128::from_le_bytes(*text) >> 64) as u64);
    // One test of the first nine bytes, so that numbers of eight digits take the quick way too.
    if separators(first) | separators(second) & 0xff != 0 {
        return Some(leading_value(first));
    }
    let more_digits = separators(second).trailing_zeros() / 8;
    (more_digits < 8).then(|| leading_value(first) * 10u64.pow(more_digits) + leading_value(second))
}

/// The value of the one to eight digits that `word` starts with.
#[inline]
fn leading_value(word: u64) -> u64 {
    let digit_bits = separators(word).trailing_zeros() & !7;
    let digits = word.wrapping_shl(digit_bits.wrapping_neg()) & u64::from_ne_bytes([0x0f; 8]);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let quads = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    quads.wrapping_mul(10_000 << 32 | 1) >> 32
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
            let text = format!("[{}]{:100}", written.join(","), "");
            let range = 1..text.find(']').unwrap();
            let chunk = Chunk { text: text.as_bytes(), range, fields: 1, first_record: 0, records: expected.len() };
            prop_assert_eq!(chunk.parse(&mut Vec::new()).0.to_vec(), expected);
        }
    }
}
