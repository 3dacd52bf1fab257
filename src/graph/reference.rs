//! REFs: how a person names one object.

use std::fmt;
use std::str::FromStr;

use compact_str::CompactString;
use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, tag_no_case, take_while1};
use nom::character::complete::{anychar, char, hex_digit1, none_of, u64 as decimal};
use nom::combinator::{all_consuming, not, opt, recognize, value};
use nom::multi::{many0, many0_count};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use crate::error::Error;
use crate::text;

/// `0x3f2a0041`, `@1234` or `globalThis`, and then any steps: `.app.users[3]["a b"].get("k1")`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    pub origin: Origin,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Global,
    Id(u64),
    /// As typed, tagged or not.
    Address(u64),
}

impl Origin {
    /// Appends it as a REF.
    #[inline(always)]
    pub fn push_to(self, text: &mut Vec<u8>) {
        match self {
            Self::Global => text.extend_from_slice(b"globalThis"),
            Self::Id(id) => {
                text.push(b'@');
                text::push_decimal(text, id);
            }
            Self::Address(address) => text::push_address(text, address),
        }
    }

    pub fn text(self) -> CompactString {
        let mut text = Vec::with_capacity(size_of::<CompactString>());
        self.push_to(&mut text);
        text::ascii(&text).expect("a REF is ASCII").into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Property(String),
    Index(u64),
    /// A Map's value, by its key's preview: `"k1"` with the quotes, or `42`.
    Entry(String),
}

impl FromStr for Reference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parsed = all_consuming((origin, many0(step))).parse(text.trim());
        parsed.map(|(_, (origin, steps))| Self { origin, steps }).map_err(|_| {
            let forms = "an address (0x3f2a0041), a snapshot id (@1234) or a path (globalThis.app.users[3])";
            Error::usage(format!("`{text}` is not a REF; give {forms}"))
        })
    }
}

fn origin(text: &str) -> IResult<&str, Origin> {
    let address = preceded(tag_no_case("0x"), hex_digit1).map_res(|digits| u64::from_str_radix(digits, 16));
    let global = terminated(alt((tag("globalThis"), tag("global"), tag("window"))), not(identifier));
    alt((preceded(char('@'), decimal).map(Origin::Id), address.map(Origin::Address), value(Origin::Global, global)))
        .parse(text)
}

fn step(text: &str) -> IResult<&str, Step> {
    let key = alt((string.map(|key| quoted(&key)), is_not(")").map(str::to_owned)));
    alt((
        delimited(tag(".get("), key, char(')')).map(Step::Entry),
        preceded(char('.'), identifier).map(|name| Step::Property(name.to_owned())),
        delimited(char('['), alt((decimal.map(Step::Index), string.map(Step::Property))), char(']')),
    ))
    .parse(text)
}

fn identifier(text: &str) -> IResult<&str, &str> {
    recognize((opt(char('#')), take_while1(|c: char| c.is_alphanumeric() || c == '_' || c == '$'))).parse(text)
}

/// A JSON string, or any text between single quotes.
fn string(text: &str) -> IResult<&str, String> {
    let character = alt((preceded(char('\\'), anychar), none_of("\"")));
    let double = recognize((char('"'), many0_count(character), char('"'))).map_res(serde_json::from_str);
    let single = delimited(char('\''), is_not("'"), char('\'')).map(str::to_owned);
    alt((double, single)).parse(text)
}

/// `text` as a string literal, which is how previews and REFs write it.
pub fn quoted(text: &str) -> String {
    let mut literal = String::with_capacity(text.len() + 2);
    write_quoted(&mut literal, text);
    literal
}

pub fn write_quoted(out: &mut String, text: &str) {
    text::push_quoted(out, text, b'"', |out| {
        *out += &serde_json::to_string(text).expect("a string can be written to memory")
    });
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Property(name) if all_consuming(identifier).parse(name).is_ok() => write!(f, ".{name}"),
            Self::Property(name) => write!(f, "[{}]", quoted(name)),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Entry(key) => write!(f, ".get({key})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_read_and_written_back() {
        let path = r#".app.#users[3]["a \"b\""].get("k)1").get(42).get"#;
        let reference: Reference = format!("globalThis{path}").parse().unwrap();
        assert_eq!(reference.origin, Origin::Global);
        assert_eq!(reference.steps[3], Step::Property("a \"b\"".into()));
        assert_eq!(reference.steps.iter().map(Step::to_string).collect::<String>(), path);
        assert_eq!("0x1F".parse::<Reference>().unwrap().origin, Origin::Address(31));
        assert_eq!("@7.get('k')".parse::<Reference>().unwrap().steps, [Step::Entry("\"k\"".into())]);
    }

    #[test]
    fn what_is_no_reference_is_refused() {
        for text in ["", "@", "0x", "globals", "global.", "@1[", "0x10000000000000000"] {
            assert!(text.parse::<Reference>().is_err(), "{text}");
        }
    }
}
