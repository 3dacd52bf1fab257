//! Primitive values as JavaScript writes them.

use std::fmt::Write;

use time::UtcDateTime;

use crate::dump::Encoding;
use crate::text;
use crate::v8::objects::{ElementType, Key};

/// In code units.
const SHORT_TEXT: usize = 80;

pub fn write_number(out: &mut String, number: f64) {
    let mut buffer = dragonbox_ecma::Buffer::new();
    *out += if number == 0.0 && number.is_sign_negative() { "-0" } else { buffer.format(number) };
}

fn number_literal(number: f64) -> String {
    let mut literal = String::new();
    write_number(&mut literal, number);
    literal
}

/// In the first kind of quotes that the text does not hold.
pub fn write_units(literal: &mut String, units: &[u16]) {
    let is_plain = |unit| matches!(unit, 0x20..0x7f | 0xa0..0xd800) & (unit != '\'' as u16) & (unit != '\\' as u16);
    // Without an early end, the compiler tests many at once.
    if units.len() <= SHORT_TEXT && units.iter().fold(true, |all, &unit| all & is_plain(unit)) {
        let mut bytes = [0; 3 * SHORT_TEXT];
        let length = encoding_rs::mem::convert_utf16_to_utf8(units, &mut bytes);
        return literal.extend(["'", &text::lossy(&bytes[..length]), "'"]);
    }
    let quote = ['\'', '"', '`'].into_iter().find(|&quote| !units.contains(&(quote as u16))).unwrap_or('\'');
    literal.push(quote);
    for character in char::decode_utf16(units.iter().copied()) {
        let _ = match character {
            Ok(character) if character == quote || character == '\\' => write!(literal, "\\{character}"),
            Ok(character @ ('\n' | '\r' | '\t')) => write!(literal, "{}", character.escape_default()),
            Ok('\u{8}') => literal.write_str("\\b"),
            Ok('\u{c}') => literal.write_str("\\f"),
            Ok(character) if character.is_control() => write!(literal, "\\x{:02X}", character as u32),
            Ok(character) => literal.write_char(character),
            Err(lone) => write!(literal, "\\u{:04x}", lone.unpaired_surrogate()),
        };
    }
    literal.push(quote);
}

/// What stands before a property's value, if it is shown: an enumerable one, or a `#private` field, which a debugger
/// should not hide.
pub fn property_label(key: Key, is_enumerable: bool) -> Option<String> {
    let is_identifier = |name: &str| {
        !name.is_empty()
            && !name.starts_with(|first: char| first.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let mut label = String::new();
    match key {
        Key::Private(name) => label += Some(&name).filter(|name| name.starts_with('#'))?,
        _ if !is_enumerable => return None,
        Key::Name(name) if !is_identifier(&name) => write_units(&mut label, &name.encode_utf16().collect::<Vec<_>>()),
        _ => label += &key.into_text(),
    }
    Some(label + ": ")
}

/// `... 3 more items`.
pub fn more(count: u64, noun: &str) -> String {
    format!("... {count} more {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn date_literal(milliseconds: f64) -> String {
    let date = UtcDateTime::from_unix_timestamp_nanos(i128::from(milliseconds as i64) * 1_000_000);
    let Some(date) = date.ok().filter(|_| milliseconds.is_finite()) else { return "Invalid Date".to_owned() };
    let (year, (hour, minute, second, milli)) = (date.year(), date.as_hms_milli());
    let mut literal = String::with_capacity("+275760-09-13T00:00:00.000Z".len());
    // `format!` takes longer over these than the rest of a row does.
    let mut push = |before: &str, number: u32, digits: u32| {
        literal += before;
        literal.extend((0..digits).rev().map(|place| char::from(b'0' + (number / 10u32.pow(place) % 10) as u8)));
    };
    match year {
        0..=9999 => push("", year as u32, 4),
        _ => push(if year < 0 { "-" } else { "+" }, year.unsigned_abs(), 6),
    }
    for (before, part) in [("-", date.month().into()), ("-", date.day()), ("T", hour), (":", minute), (":", second)] {
        push(before, part.into(), 2);
    }
    push(".", milli.into(), 3);
    literal + "Z"
}

/// One element of a typed array, from its bytes.
pub fn typed_element(element_type: ElementType, bytes: &[u8]) -> String {
    let bits = Encoding::LITTLE_64.number(bytes, 0, bytes.len()).unwrap_or(0);
    let unused_bits = 64 - 8 * element_type.size();
    let suffix = if unused_bits == 0 { "n" } else { "" };
    match element_type {
        ElementType::Unsigned(_) => format!("{bits}{suffix}"),
        ElementType::Signed(_) => format!("{}{suffix}", (bits as i64) << unused_bits >> unused_bits),
        ElementType::Float(2) => number_literal(half::f16::from_bits(bits as u16).into()),
        ElementType::Float(4) => number_literal(f32::from_bits(bits as u32).into()),
        ElementType::Float(_) => number_literal(f64::from_bits(bits)),
    }
}
