//! JSON a token at a time. A profile nests as deep as its calls do, which a recursive parser cannot follow.

use std::borrow::Cow;

use serde::de::{Deserialize, IgnoredAny};

use crate::input::JsonText;

/// What is wrong with a profile. Each completes "the file …".
#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error("is cut short")]
    CutShort,
    #[error("is no valid profile: {0}")]
    Malformed(String),
    #[error("has a cycle of calls, through node {0}")]
    Cycle(u64),
    #[error("names node {0}, which is missing from it")]
    MissingNode(u64),
}

impl From<serde_json::Error> for Flaw {
    fn from(error: serde_json::Error) -> Self {
        // The position in the message counts from the start of the value, and would mislead.
        let message = error.to_string().split(" at line ").next().unwrap_or_default().to_owned();
        if error.is_eof() { Self::CutShort } else { Self::Malformed(message) }
    }
}

pub struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text))
    }

    pub fn remaining(&self) -> usize {
        self.0.len()
    }

    /// Takes `byte` if it is next.
    pub fn take(&mut self, byte: u8) -> bool {
        self.0 = self.0.trim_ascii_start();
        self.0.strip_prefix(&[byte]).map(|rest| self.0 = rest).is_some()
    }

    pub fn expect(&mut self, byte: u8) -> Result<(), Flaw> {
        match self.take(byte) {
            true => Ok(()),
            false if self.0.is_empty() => Err(Flaw::CutShort),
            false => Err(Flaw::Malformed(format!("expected `{}`", char::from(byte)))),
        }
    }

    pub fn parse<T: Deserialize<'a>>(&mut self) -> Result<T, Flaw> {
        let mut values = serde_json::Deserializer::from_slice(self.0).into_iter();
        let value = values.next().ok_or(Flaw::CutShort)??;
        self.0 = &self.0[values.byte_offset()..];
        Ok(value)
    }

    pub fn skip(&mut self) -> Result<(), Flaw> {
        self.parse::<IgnoredAny>().map(drop)
    }

    /// Whether the array that the cursor is in has another element; if not, the cursor leaves it.
    pub fn has_element(&mut self) -> bool {
        self.take(b',') || !self.take(b']')
    }

    /// The name of the next member of the object that the cursor is in; without one, the cursor leaves it.
    pub fn member(&mut self) -> Result<Option<Cow<'a, str>>, Flaw> {
        if !self.take(b',') && self.take(b'}') {
            return Ok(None);
        }
        let JsonText(name) = self.parse()?;
        self.expect(b':').map(|()| Some(name))
    }
}
