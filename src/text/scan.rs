//! Tests of short texts, sixteen bytes at a time.

use wide::u8x16;

/// The text of `bytes` if they are ASCII. On a short name this is several times as fast as checking UTF-8.
#[inline]
pub fn ascii(bytes: &[u8]) -> Option<&str> {
    ascii_without(bytes, |bytes| bytes)
}

/// The same if they are also printable, and need no escapes between two of `quote`.
#[inline(always)]
pub fn plain(bytes: &[u8], quote: u8) -> Option<&str> {
    ascii_without(bytes, |bytes| odd(bytes) | either(bytes, [quote, b'\\']))
}

#[inline(always)]
#[allow(unsafe_code)]
fn ascii_without(bytes: &[u8], flag: impl Fn(u8x16) -> u8x16) -> Option<&str> {
    // SAFETY: ASCII is UTF-8.
    (!any_byte(bytes, |bytes| bytes | flag(bytes))).then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

/// Whether `flag` sets the high bit of any byte, which it is given sixteen at a time.
#[inline(always)]
fn any_byte(bytes: &[u8], flag: impl Fn(u8x16) -> u8x16) -> bool {
    let any = |lot: &[u8; 16]| flag(u8x16::from_array(*lot)).to_bitmask() != 0;
    // The ends of a short text, which may overlap, make one lot.
    if let Some(last) = bytes.last_chunk() {
        bytes.as_chunks().0.iter().any(any) || any(last)
    } else if let Some((&first, &last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        any(&bytemuck::cast([first, last].map(u64::from_ne_bytes)))
    } else if let Some((&first, &last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        any(&bytemuck::cast([first, last, first, last].map(u32::from_ne_bytes)))
    } else {
        bytes.iter().any(|&byte| any(&[byte; 16]))
    }
}

/// Whether any byte comes before ` ` or after `~`.
#[inline(always)]
pub(super) fn has_odd_byte(text: &str) -> bool {
    any_byte(text.as_bytes(), odd)
}

#[inline(always)]
fn odd(bytes: u8x16) -> u8x16 {
    bytes | (bytes + u8x16::splat(1)) | (bytes - u8x16::splat(b' '))
}

/// Whether any byte comes before ` `.
pub(super) fn has_low_byte(text: &str) -> bool {
    any_byte(text.as_bytes(), low)
}

/// Flags what comes before ` `.
#[inline(always)]
fn low(bytes: u8x16) -> u8x16 {
    (bytes - u8x16::splat(b' ')) & !bytes
}

#[inline(always)]
fn either(bytes: u8x16, [one, other]: [u8; 2]) -> u8x16 {
    bytes.simd_eq(u8x16::splat(one)) | bytes.simd_eq(u8x16::splat(other))
}

/// On a short text this is done before `memchr` has started.
#[inline(always)]
pub fn has_either(text: &str, wanted: [u8; 2]) -> bool {
    any_byte(text.as_bytes(), |bytes| either(bytes, wanted))
}

/// Appends `text` between two of `quote`, or else has `escape` do it. Nearly all text needs no escapes, and this tells fast.
#[inline(always)]
pub fn push_quoted(out: &mut String, text: &str, quote: u8, escape: impl FnOnce(&mut String)) {
    // The controls above `~` are 0x7f, and some of the characters that start with 0xc2.
    if any_byte(text.as_bytes(), |bytes| low(bytes) | either(bytes, [0x7f, 0xc2]) | either(bytes, [quote, b'\\'])) {
        return escape(out);
    }
    out.push(quote.into());
    out.push_str(text);
    out.push(quote.into());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_odd_byte_is_found_anywhere_in_a_text_of_any_length() {
        for (length, at) in (1..70).flat_map(|length| (0..length).map(move |at| (length, at))) {
            let mut bytes = vec![b'a'; length];
            assert_eq!(ascii(&bytes).map(str::len), Some(length));
            bytes[at] = 0x80;
            assert_eq!(ascii(&bytes), None, "{at} of {length}");
        }
    }
}
