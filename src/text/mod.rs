//! Numbers and untrusted text, as people read them.

mod amounts;
mod digits;
mod scan;
mod snippet;

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub use amounts::{bar, bytes, count, filled_part, microseconds, percent, plural, push_bytes};
pub use digits::{hex, push_address, push_decimal};
pub use scan::{ascii, has_either, plain, push_quoted};
pub use snippet::Snippet;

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

/// As `String::from_utf8_lossy`, which is several times as slow.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

/// Text that stays on one line and sends the terminal no commands.
#[inline]
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_printable = !scan::has_odd_byte(text)
        || !scan::has_low_byte(text) && unprintable_above_tilde(text.as_bytes()).next().is_none();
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
    // The start of a long text nearly always settles it.
    if text[..text.floor_char_boundary(2 * width)].width() <= width && text.width() <= width {
        return Cow::Borrowed(text);
    }
    let mut used = 1;
    let overflows = |character: char| {
        used += character.width().unwrap_or(0);
        used > width
    };
    Cow::Owned([&text[..text.find(overflows).unwrap_or(text.len())], if width > 0 { "…" } else { "" }].concat())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_character_is_plain_or_not_as_it_is_alone() {
        for character in ('\0'..'\u{300}').chain('\u{2000}'..'\u{2100}') {
            let (text, mut quoted) = (format!("some {character} text"), String::new());
            assert_eq!(printable(&text) != text, is_unprintable(character), "{character:?}");
            push_quoted(&mut quoted, &text, b'"', |_| {});
            assert_eq!(
                quoted.is_empty(),
                matches!(character, ..' ' | '"' | '\\' | '\u{7f}'..'\u{c0}'),
                "{character:?}"
            );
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
