//! Numbers and untrusted text, as people read them.

use std::borrow::Cow;

use compact_str::CompactString;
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
    if size < 1000 {
        return [itoa::Buffer::new().format(size), " B"].concat();
    }
    let mut scaled = size as f64 / 1000.0;
    for unit in ["kB", "MB", "GB"] {
        if scaled < 999.95 {
            return format!("{scaled:.1} {unit}");
        }
        scaled /= 1000.0;
    }
    format!("{scaled:.1} TB")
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
        _ => text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
    }
}

/// As `{:#x}` writes it, in a fraction of the time: every row of a dump's objects has one.
pub fn address(address: u64) -> CompactString {
    let mut text = [b'0'; 18];
    for (digit, shift) in text.iter_mut().rev().zip((0..u64::BITS).step_by(4)) {
        *digit = b"0123456789abcdef"[(address >> shift) as usize % 16];
    }
    let start = (address | 1).leading_zeros() as usize / 4;
    text[start + 1] = b'x';
    CompactString::from_utf8(&text[start..]).expect("it is ASCII")
}

/// Control characters, line separators and bidirectional overrides: what could move or reorder a terminal's text.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Tests sixteen bytes at a time, which takes a `test` without branches.
#[inline]
pub fn all_bytes(text: &str, test: impl Fn(u8) -> bool) -> bool {
    let (bytes, all) = (text.as_bytes(), |bytes: &[u8; 16]| bytes.iter().fold(true, |all, &byte| all & test(byte)));
    match bytes.last_chunk() {
        Some(last) => bytes.as_chunks().0.iter().all(all) && all(last),
        None => bytes.iter().all(|&byte| test(byte)),
    }
}

/// Whether `text` can stand between two of `quote` as it is. Nearly all can, and this tells much faster than escaping it.
#[inline]
pub fn is_plain_within(text: &str, quote: u8) -> bool {
    all_bytes(text, |byte| matches!(byte, b' '..=b'~') & (byte != quote) & (byte != b'\\'))
}

/// Text that stays on one line and sends the terminal no commands.
pub fn printable(text: &str) -> Cow<'_, str> {
    if all_bytes(text, |byte| matches!(byte, b' '..=b'~')) || !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match character {
            '\n' | '\r' | '\t' => safe.extend(character.escape_default()),
            '\0'..='\u{ff}' if is_unprintable(character) => safe.push_str(&format!("\\x{:02X}", character as u32)),
            _ if is_unprintable(character) => safe.push_str(&format!("\\u{:04X}", character as u32)),
            _ => safe.push(character),
        }
    }
    Cow::Owned(safe)
}

/// The lines of source code or the like, printable, with their tabs as spaces.
pub fn listing_lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| printable(&line.replace('\t', "    ")).into_owned())
}

/// At most `width` terminal columns of `text`, ending in `…` when cut.
pub fn clipped(text: &str, width: usize) -> Cow<'_, str> {
    if text.len() <= width || text.width() <= width {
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

/// A bar of `width` columns, filled to `fraction` in eighths of a column.
pub fn bar(fraction: f64, width: usize) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (fraction.clamp(0.0, 1.0) * width as f64 * 8.0).round() as usize;
    format!("{:width$}", "█".repeat(eighths / 8) + PARTS[eighths % 8])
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
            assert_eq!(address(number), format!("{number:#x}"));
        }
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
