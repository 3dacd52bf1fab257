//! One cell of a report, typed so that each format can show it in its own way.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::{self, NumBuffer};

use compact_str::CompactString;
use serde::{Serialize, Serializer};

use crate::text;

/// What stands in for a value under `--redact`.
pub const REDACTED: &str = "[redacted]";

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Does not apply: blank for people, `null` for scripts.
    #[default]
    Absent,
    /// Applies, but the file does not tell: "unknown" for people, `null` for scripts.
    Unknown,
    Flag(bool),
    /// An id, line or index, without thousands separators.
    Number(i64),
    Count(u64),
    Bytes(u64),
    Microseconds(u64),
    Address(u64),
    /// A raw number for scripts and sorting, which people see in words.
    Worded(i64, CompactString),
    /// A REF that we made. Unlike `Text` it holds nothing from the file, so no format needs to defuse it.
    Reference(CompactString),
    /// Names and structure: classes, functions, properties, files, and our own words.
    Text(CompactString),
    /// Text that holds the process's data, such as a preview or an error's message, and what `--redact` leaves of it.
    Private {
        text: CompactString,
        redacted: Cow<'static, str>,
    },
    List(Vec<Value>),
    Record(Vec<(&'static str, Value)>),
}

impl Value {
    pub fn or_unknown(value: Option<impl Into<Self>>) -> Self {
        value.map_or(Self::Unknown, Into::into)
    }

    pub fn worded(number: i64, words: impl Into<CompactString>) -> Self {
        Self::Worded(number, words.into())
    }

    pub fn reference(reference: impl Into<CompactString>) -> Self {
        Self::Reference(reference.into())
    }

    pub fn private(text: impl Into<CompactString>) -> Self {
        Self::Private { text: text.into(), redacted: REDACTED.into() }
    }

    /// A sentence or path with some of the process's data in it, and the same without.
    pub fn partly_private(text: impl Into<CompactString>, redacted: impl Into<String>) -> Self {
        Self::Private { text: text.into(), redacted: redacted.into().into() }
    }

    pub fn redacted(self) -> Self {
        match self {
            Self::Private { redacted, .. } => Self::Text(redacted.into()),
            Self::List(items) => Self::List(items.into_iter().map(Self::redacted).collect()),
            Self::Record(members) => {
                Self::Record(members.into_iter().map(|(key, value)| (key, value.redacted())).collect())
            }
            other => other,
        }
    }

    /// For people, and safe to send to a terminal.
    pub fn shown(&self) -> Cow<'_, str> {
        if let Self::Worded(_, text) | Self::Reference(text) | Self::Text(text) | Self::Private { text, .. } = self {
            return text::printable(text);
        }
        let mut shown = String::new();
        self.push_shown(&mut shown);
        shown.into()
    }

    #[inline]
    pub fn push_shown(&self, out: &mut String) {
        match self {
            Self::Absent => {}
            Self::Unknown => *out += "unknown",
            Self::Flag(flag) => *out += if *flag { "yes" } else { "no" },
            Self::Number(number) => *out += number.format_into(&mut NumBuffer::new()),
            Self::Count(count) => *out += &text::count(*count),
            Self::Bytes(size) => text::push_bytes(out, *size),
            Self::Microseconds(time) => *out += &text::microseconds(*time),
            Self::Address(address) => *out += &format!("{address:#x}"),
            Self::Worded(_, words) | Self::Reference(words) | Self::Text(words) | Self::Private { text: words, .. } => {
                *out += &text::printable(words)
            }
            Self::List(items) => *out += &items.iter().map(Self::shown).collect::<Vec<_>>().join(", "),
            Self::Record(members) => {
                *out += &members.iter().map(|(key, value)| format!("{key} {value}")).collect::<Vec<_>>().join(", ")
            }
        }
    }

    /// The amount, for values that are aligned right and sorted by size.
    pub fn amount(&self) -> Option<i128> {
        match *self {
            Self::Number(number) | Self::Worded(number, _) => Some(number.into()),
            Self::Count(amount) | Self::Bytes(amount) | Self::Microseconds(amount) => Some(amount.into()),
            _ => None,
        }
    }

    /// The order of a sorted column: blanks, then amounts, then addresses, then text.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.sort_key().cmp(&other.sort_key())
    }

    fn sort_key(&self) -> (u8, i128, &str) {
        match self {
            Self::Flag(flag) => (1, (*flag).into(), ""),
            Self::Address(address) => (2, (*address).into(), ""),
            // Shorter first, so that `@9` comes before `@10`.
            Self::Reference(reference) => (2, reference.len() as i128, reference),
            Self::Text(text) | Self::Private { text, .. } => (3, 0, text),
            _ => self.amount().map_or((0, 0, ""), |amount| (1, amount, "")),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown())
    }
}

/// For scripts.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Absent | Self::Unknown => serializer.serialize_none(),
            Self::Flag(flag) => serializer.serialize_bool(*flag),
            Self::Number(number) | Self::Worded(number, _) => serializer.serialize_i64(*number),
            Self::Count(amount) | Self::Bytes(amount) | Self::Microseconds(amount) => serializer.serialize_u64(*amount),
            Self::Address(address) => serializer.collect_str(&format_args!("{address:#x}")),
            Self::Reference(text) | Self::Text(text) | Self::Private { text, .. } => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Record(members) => serializer.collect_map(members.iter().map(|(key, value)| (key, value))),
        }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<CompactString> for Value {
    fn from(text: CompactString) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}
