//! Unsigned integers between commas and white space, several at a time.
//!
//! A first pass finds where the numbers end and copies the eight bytes before each end. A second turns those words into
//! values. Neither has a branch that depends on a number's length, unless it is over eight digits.

use std::ops::Range;

use bytemuck::cast;
use wide::{i8x16, i16x8, u8x16, u64x2};

const BLOCK: usize = 64;
const WORD: usize = size_of::<u64>();
/// A block is read with the two words before it, in which a number may begin, and one byte more to show that it does.
const LEAD: usize = 2 * WORD + 1;
/// Words are copied this many at a time, whether or not the block has as many left.
const GROUP: usize = 6;
/// How many slots beyond the last number may be written to.
pub const SPARE_SLOTS: usize = BLOCK / 2 + GROUP;

/// Reads `text[range]` into `numbers`, and returns how many there were. `None` if it holds anything else, a number of over
/// 16 digits, or more numbers than fit, or if it lies within a block of either end of `text`.
pub fn parse(text: &[u8], range: Range<usize>, numbers: &mut [u64]) -> Option<usize> {
    let (blocks, rest) = text[range.clone()].as_chunks::<BLOCK>();
    let mut last_block = [b' '; BLOCK];
    last_block[..rest.len()].copy_from_slice(rest);
    // For the numbers of over eight digits: which they are, and the word before their last.
    let (mut long_ones, mut leading_words) = (Vec::new(), Vec::new());
    let (mut count, mut digits_before) = (0, 0);
    for (index, block) in blocks.iter().chain([&last_block]).enumerate() {
        let window: &[u8; LEAD + BLOCK] = text[(range.start + index * BLOCK).checked_sub(LEAD)?..].first_chunk()?;
        let digits = digit_positions(block)?;
        let ends = !digits & (digits << 1 | digits_before >> (BLOCK - 1));
        let mut long_ends = ends & after_nine_digits(digits_before, digits);
        while long_ends != 0 {
            let end = long_ends.trailing_zeros() as usize;
            if window[end..end + LEAD].iter().all(u8::is_ascii_digit) {
                return None;
            }
            long_ones.push(count + (ends & !(u64::MAX << end)).count_ones() as usize);
            leading_words.push(word_before(window, LEAD + end - WORD));
            long_ends &= long_ends - 1;
        }
        copy_words(window, ends, numbers.get_mut(count..)?.first_chunk_mut()?);
        count += ends.count_ones() as usize;
        digits_before = digits;
    }
    convert(&mut numbers[..count.next_multiple_of(2)]);
    leading_words.push(0);
    convert(&mut leading_words);
    for (index, leading) in long_ones.into_iter().zip(leading_words) {
        numbers[index] += leading * 10u64.pow(WORD as u32);
    }
    Some(count)
}

/// A bit for each digit, or `None` if there is anything but digits, commas and white space.
#[inline(always)]
fn digit_positions(block: &[u8; BLOCK]) -> Option<u64> {
    let lanes: [u8x16; 4] = cast(*block);
    let digits =
        lanes.map(|bytes| (bytes - u8x16::splat(b'0')).min(u8x16::splat(9)).simd_eq(bytes - u8x16::splat(b'0')));
    let all_are_digits_or = |separators: &[u8]| {
        let known = lanes.iter().zip(digits).map(|(bytes, digits)| {
            separators.iter().fold(digits, |known, &separator| known | bytes.simd_eq(u8x16::splat(separator)))
        });
        known.fold(u8x16::splat(u8::MAX), |all, known| all & known).to_bitmask() == u32::from(u16::MAX)
    };
    let positions = digits.iter().rev().fold(0, |positions, lane| positions << 16 | u64::from(lane.to_bitmask()));
    (all_are_digits_or(b",") || all_are_digits_or(b",\n \r\t")).then_some(positions)
}

/// The positions in a block that follow nine digits or more.
#[inline(always)]
fn after_nine_digits(digits_before: u64, digits: u64) -> u64 {
    let ones = u128::from(digits) << BLOCK | u128::from(digits_before);
    let twos = ones & ones << 1;
    let fours = twos & twos << 2;
    let nines = fours & fours << 4 & ones << 8;
    (nines << 1 >> BLOCK) as u64
}

/// The last digit is the lowest byte.
#[inline(always)]
fn word_before(window: &[u8; LEAD + BLOCK], end: usize) -> u64 {
    window[..end].last_chunk().map_or(0, |&bytes| u64::from_be_bytes(bytes))
}

#[inline(always)]
fn copy_words(window: &[u8; LEAD + BLOCK], mut ends: u64, slots: &mut [u64; SPARE_SLOTS]) {
    for group in slots.as_chunks_mut::<GROUP>().0 {
        for slot in group {
            *slot = word_before(window, LEAD + ends.trailing_zeros() as usize);
            ends &= ends.wrapping_sub(1);
        }
        if ends == 0 {
            break;
        }
    }
}

/// Replaces each pair of words by the values of the digits in their lowest bytes.
#[inline(always)]
fn convert(words: &mut [u64]) {
    for pair in words.as_chunks_mut::<2>().0 {
        let bytes = cast::<_, i8x16>(*pair) ^ i8x16::splat(b'0' as i8);
        let others: u64x2 = cast(bytes.simd_gt(i8x16::splat(9)));
        let digits: i16x8 = cast(cast::<_, u64x2>(bytes) & !others & (others - u64x2::splat(1)));
        // Less 246 times the upper byte, two bytes are worth ten times the upper and once the lower.
        let twos: i16x8 = digits - (digits >> 8u32) * i16x8::splat(256 - 10);
        let fours: u64x2 = cast(twos.dot(cast([1, 100, 1, 100, 1, 100, 1, 100i16])));
        let side_by_side: i16x8 = cast(fours | fours >> 16u32);
        *pair = cast(side_by_side.dot(cast([1, 10_000, 0, 0, 1, 10_000, 0, 0i16])));
    }
}
