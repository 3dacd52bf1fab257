//! Numbers and untrusted text, as people read them.

use std::borrow::Cow;

use compact_str::{CompactString, format_compact};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// `1234567` as `1,234,567`.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `3 pages`, `1 page`; for nouns whose plural takes an `s`.
pub fn plural(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A size in decimal units, as DevTools shows it: `812 B`, `4.9 MB`.
pub fn bytes(size: u64) -> String {
    let mut text = String::new();
    push_bytes(&mut text, size);
    text
}

pub fn push_bytes(text: &mut String, size: u64) {
    if size < 1000 {
        *text += itoa::Buffer::new().format(size);
        return *text += " B";
    }
    let mut scaled = size as f64 / 1000.0;
    for unit in ["kB", "MB", "GB"] {
        if scaled < 999.95 {
            return *text += &format!("{scaled:.1} {unit}");
        }
        scaled /= 1000.0;
    }
    *text += &format!("{scaled:.1} TB");
}

/// `812 µs`, `4.9 ms`, `12.34 s`.
pub fn microseconds(time: u64) -> String {
    match time {
        0 => "0".to_owned(),
        1..1000 => format!("{time} µs"),
        1000..999_950 => format!("{:.1} ms", time as f64 / 1e3),
        _ => format!("{:.2} s", time as f64 / 1e6),
    }
}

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
    text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Appends it as `{:#x}` does, in a fraction of the time: every row of a dump's objects has one.
#[inline]
pub fn push_address(text: &mut Vec<u8>, address: u64) {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let digits = |half: u32| {
        // Each step splits every lane in two, until each byte has one digit.
        let split = |lanes: u64, shift: u32, mask: u64| (lanes | lanes << shift) & mask;
        let values = split(split(split(half.into(), 16, 0xffff_0000_ffff), 8, 0x00ff_00ff_00ff_00ff), 4, 0x0f * ONES);
        let letters = ((values + 6 * ONES) >> 4) & ONES;
        values + u64::from(b'0') * ONES + u64::from(b'a' - b'0' - 10) * letters
    };
    let zeros = (address | 1).leading_zeros() / 4;
    let both = u128::from(digits((address >> 32) as u32)) << 64 | u128::from(digits(address as u32));
    text.extend_from_slice(b"0x");
    text.extend_from_slice(&(both << (8 * zeros)).to_be_bytes());
    text.truncate(text.len() - zeros as usize);
}

/// The text of `bytes` if they are ASCII. On a short name this is several times as fast as checking UTF-8.
#[inline]
#[allow(unsafe_code)]
pub fn ascii(bytes: &[u8]) -> Option<&str> {
    // SAFETY: ASCII is UTF-8.
    all_bytes(bytes, |byte| byte.is_ascii()).then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

/// Control characters, line separators and bidirectional overrides: what could move or reorder a terminal's text.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Those of them that come after `~`, with their offsets in UTF-8 text.
pub fn unprintable_above_tilde(text: &[u8]) -> impl Iterator<Item = (usize, char)> {
    memchr::memchr3_iter(0x7f, 0xc2, 0xe2, text).filter_map(|at| {
        let length = 1.max(text[at].leading_ones() as usize);
        let character = str::from_utf8(text.get(at..at + length)?).ok()?.chars().next()?;
        is_unprintable(character).then_some((at, character))
    })
}

/// Tests many bytes at a time, which takes a `test` without branches.
#[inline(always)]
pub fn all_bytes(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    let all = |bytes: &[u8; 16]| bytes.iter().fold(true, |all, &byte| all & test(byte));
    // Both ends of a short text, which may overlap, make one lot.
    let ends = |first: u64, last: u64| all(&(u128::from(first) | u128::from(last) << 64).to_le_bytes());
    if let Some(last) = bytes.last_chunk() {
        bytes.as_chunks().0.iter().all(all) && all(last)
    } else if let Some((&first, &last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        ends(u64::from_le_bytes(first), u64::from_le_bytes(last))
    } else if let Some((&first, &last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        let both = u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << 32;
        ends(both, both)
    } else {
        bytes.iter().all(|&byte| test(byte))
    }
}

/// Appends `text` between two of `quote`, or else has `escape` do it. Nearly all text needs no escapes, and this tells fast.
#[inline(always)]
pub fn push_quoted(out: &mut String, text: &str, quote: u8, escape: impl FnOnce(&mut String)) {
    if !all_bytes(text.as_bytes(), |byte| matches!(byte, b' '..=b'~') & (byte != quote) & (byte != b'\\')) {
        return escape(out);
    }
    out.push(quote.into());
    out.push_str(text);
    out.push(quote.into());
}

/// Text that stays on one line and sends the terminal no commands.
#[inline]
pub fn printable(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let is_printable = all_bytes(bytes, |byte| matches!(byte, b' '..=b'~'))
        || all_bytes(bytes, |byte| byte >= b' ') && unprintable_above_tilde(bytes).next().is_none();
    if is_printable { Cow::Borrowed(text) } else { Cow::Owned(escaped(text)) }
}

fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match character {
            '\n' | '\r' | '\t' => safe.extend(character.escape_default()),
            '\0'..='\u{ff}' if is_unprintable(character) => safe.push_str(&format!("\\x{:02X}", character as u32)),
            _ if is_unprintable(character) => safe.push_str(&format!("\\u{:04X}", character as u32)),
            _ => safe.push(character),
        }
    }
    safe
}

/// The lines of source code or the like, printable, with their tabs as spaces.
pub fn listing_lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| printable(&line.replace('\t', "    ")).into_owned())
}

/// At most `width` terminal columns of `text`, ending in `…` when cut.
#[inline]
pub fn clipped(text: &str, width: usize) -> Cow<'_, str> {
    if text.len() <= width { Cow::Borrowed(text) } else { clipped_by_columns(text, width) }
}

fn clipped_by_columns(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return Cow::Borrowed(text);
    }
    let mut used = 1;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= width
    };
    Cow::Owned(text.chars().take_while(fits).chain((width > 0).then_some('…')).collect())
}

/// At most `width` terminal columns of the end of `text`, starting with `…` when cut.
pub fn clipped_at_start(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return Cow::Borrowed(text);
    }
    Cow::Owned(clipped(&text.chars().rev().collect::<String>(), width).chars().rev().collect())
}

/// A script's path or URL. A `data:` URL is the script's whole source, so only its type is kept.
pub fn script_name(name: Cow<'_, str>) -> Cow<'_, str> {
    match name.split_once(',') {
        Some((media_type, _)) if media_type.starts_with("data:") => format!("{media_type},…").into(),
        _ => name,
    }
}

/// `0.1234` as `12.3%`.
pub fn percent(share: f64) -> CompactString {
    // Formatting a float is slow, and nearly every row of a long table has a tiny share.
    if (0.0..0.0004).contains(&share) {
        CompactString::const_new("0.0%")
    } else {
        format_compact!("{:.1}%", share * 100.0)
    }
}

/// A bar of `width` columns, filled to `fraction` in eighths of a column.
pub fn bar(fraction: f64, width: usize) -> String {
    format!("{:width$}", filled_part(fraction, width))
}

/// The same without the spaces after it.
pub fn filled_part(fraction: f64, width: usize) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (fraction.clamp(0.0, 1.0) * width as f64 * 8.0 + 0.5) as usize;
    "█".repeat(eighths / 8) + PARTS[eighths % 8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_never_round_up_to_a_thousand() {
        assert_eq!([999, 1000, 999_949, 999_950].map(bytes), ["999 B", "1.0 kB", "999.9 kB", "1.0 MB"]);
    }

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

    #[test]
    fn one_odd_byte_is_found_anywhere_in_a_text_of_any_length() {
        for (length, at) in (1..70).flat_map(|length| (0..length).map(move |at| (length, at))) {
            let mut bytes = vec![b'a'; length];
            assert_eq!(ascii(&bytes).map(str::len), Some(length));
            bytes[at] = 0x80;
            assert_eq!(ascii(&bytes), None, "{at} of {length}");
        }
    }

    #[test]
    fn the_search_by_bytes_finds_every_unprintable_character() {
        let all: String = ('\u{7f}'..=char::MAX).collect();
        let expected = all.char_indices().filter(|&(_, character)| is_unprintable(character));
        assert!(unprintable_above_tilde(all.as_bytes()).eq(expected));
    }

    #[test]
    fn escapes_and_overrides_become_text() {
        assert_eq!(printable("a\x1b[31m\n\u{9b}\u{202e}é"), "a\\x1B[31m\\n\\x9B\\u202Eé");
    }

    #[test]
    fn a_data_url_does_not_give_away_its_source() {
        assert_eq!(script_name("data:text/javascript,const key = 1, b".into()), "data:text/javascript,…");
        assert_eq!(script_name("/srv/a,b.js".into()), "/srv/a,b.js");
    }

    #[test]
    fn clipping_counts_columns() {
        assert_eq!(clipped("日本語です", 6), "日本…");
        assert_eq!(clipped("héllo", 5), "héllo");
    }
}
