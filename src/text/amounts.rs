//! Counts, sizes, times and shares, as people read them.

use std::borrow::Cow;
use std::fmt::NumBuffer;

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
        *text += size.format_into(&mut NumBuffer::new());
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

/// `0.1234` as `12.3%`.
#[inline]
pub fn percent(share: f64) -> Cow<'static, str> {
    // Formatting a float is slow, and nearly every row of a long table has a tiny share.
    if (0.0..0.0004).contains(&share) { "0.0%".into() } else { format!("{:.1}%", share * 100.0).into() }
}

/// A bar of `width` columns, filled to `fraction` in eighths of a column.
pub fn bar(fraction: f64, width: usize) -> String {
    format!("{:width$}", filled_part(fraction, width))
}

/// The same without the spaces after it.
#[inline]
pub fn filled_part(fraction: f64, width: usize) -> Cow<'static, str> {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (fraction.clamp(0.0, 1.0) * width as f64 * 8.0 + 0.5) as usize;
    PARTS.get(eighths).map_or_else(|| ("█".repeat(eighths / 8) + PARTS[eighths % 8]).into(), |&part| part.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_never_round_up_to_a_thousand() {
        assert_eq!([999, 1000, 999_949, 999_950].map(bytes), ["999 B", "1.0 kB", "999.9 kB", "1.0 MB"]);
    }
}
