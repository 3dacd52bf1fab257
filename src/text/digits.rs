//! Plain digits, fast enough for every row of an export.

use std::fmt::NumBuffer;

use wide::u8x16;

/// `[0xde, 0x0d]` as `de0d`.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Appends `number` in decimal. A copy of fixed length is several times as fast as one of the digits alone.
#[inline(always)]
pub fn push_decimal(text: &mut Vec<u8>, number: u64) {
    match number {
        0..10 => text.push(b'0' + number as u8),
        10..100_000_000 => {
            // Each step splits every lane in two: into four digits, two, and one.
            let fours = (number / 10_000) | (number % 10_000) << 32;
            let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
            let twos = hundreds | (fours - 100 * hundreds) << 16;
            let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
            let digits = tens | (twos - 10 * tens) << 8;
            let zeros = digits.trailing_zeros() / 8;
            text.extend_from_slice(&((digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zeros)).to_le_bytes());
            text.truncate(text.len() - zeros as usize);
        }
        _ => push_long_decimal(text, number),
    }
}

#[inline(never)]
fn push_long_decimal(text: &mut Vec<u8>, number: u64) {
    text.extend_from_slice(number.format_into(&mut NumBuffer::new()).as_bytes());
}

/// Appends it as `{:#x}` does, in a fraction of the time: every row of a dump's objects has one.
#[inline(always)]
pub fn push_address(text: &mut Vec<u8>, address: u64) {
    let zeros = (address | 1).leading_zeros() / 4;
    // The digits are made all at once, from the high and the low halves of the bytes.
    let halves = |bits: u64| bytemuck::cast::<_, u8x16>([bits.to_be(), 0]) & u8x16::splat(0x0f);
    let values = u8x16::interleave_low(halves(address << (4 * zeros) >> 4), halves(address << (4 * zeros)));
    let is_digit = values.min(u8x16::splat(9)).simd_eq(values);
    let digits = values + u8x16::splat(b'0') + (!is_digit & u8x16::splat(b'a' - b'0' - 10));
    let mut whole = *b"0x0000000000000000";
    whole[2..].copy_from_slice(digits.as_array());
    text.extend_from_slice(&whole);
    text.truncate(text.len() - zeros as usize);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_the_standard_library_does() {
        let around_powers = (0..20).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)]);
        for number in (0..10_000).flat_map(|low| [low, low * 10_001]).chain(around_powers) {
            let mut text = b"n".to_vec();
            push_decimal(&mut text, number);
            assert_eq!(text, format!("n{number}").as_bytes());
        }
        for number in (0..u64::BITS).map(|shift| 0xfedc_ba98_7654_3210 >> shift).chain([0]) {
            let mut text = b"n".to_vec();
            push_address(&mut text, number);
            assert_eq!(text, format!("n{number:#x}").as_bytes());
        }
    }
}
