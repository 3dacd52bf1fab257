//! The members of the file's one JSON object, in whatever order they come.

use std::ops::Range;

use serde::de::{DeserializeOwned, IgnoredAny};

/// Long arrays of plain numbers, whose end is found much faster than by parsing them.
const FLAT_ARRAYS: [&str; 3] = ["nodes", "edges", "locations"];

pub struct Members<'a> {
    text: &'a [u8],
    position: usize,
}

impl<'a> Members<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, position: memchr::memchr(b'{', text).unwrap_or(text.len()) }
    }

    /// The next member's name, leaving the position at its value. `None` at the end, or where the text stops being JSON.
    pub fn next_name(&mut self) -> Option<String> {
        self.expect(b"{,")?;
        let name = self.parse().ok()?;
        self.expect(b":")?;
        self.skip_space();
        Some(name)
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// For a value that was read by other means.
    pub fn resume_at(&mut self, position: usize) {
        self.position = position;
    }

    pub fn parse<T: DeserializeOwned>(&mut self) -> serde_json::Result<T> {
        let mut values = serde_json::Deserializer::from_slice(&self.text[self.position..]).into_iter();
        let value = values.next().unwrap_or_else(|| serde_json::from_slice(b""))?;
        self.position += values.byte_offset();
        Ok(value)
    }

    /// Where the value is, if it is whole.
    pub fn skip(&mut self, name: &str) -> Option<Range<usize>> {
        let start = self.position;
        if FLAT_ARRAYS.contains(&name) && self.text.get(start) == Some(&b'[') {
            self.position += memchr::memchr(b']', &self.text[start..])? + 1;
        } else {
            self.parse::<IgnoredAny>().ok()?;
        }
        Some(start..self.position)
    }

    pub fn is_at_end(&mut self) -> bool {
        self.expect(b"}").is_some()
    }

    fn skip_space(&mut self) {
        self.position = self.text.len() - self.text[self.position..].trim_ascii_start().len();
    }

    fn expect(&mut self, one_of: &[u8]) -> Option<()> {
        self.skip_space();
        self.text.get(self.position).filter(|byte| one_of.contains(byte))?;
        self.position += 1;
        Some(())
    }
}
