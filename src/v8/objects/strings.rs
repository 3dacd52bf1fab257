//! Strings in all of V8's forms: flat, concatenated, sliced, thin and external, of one or two bytes a character.

use std::borrow::Cow;
use std::sync::PoisonError;

use smallvec::SmallVec;

use super::Object;
use crate::dump::Address;
use crate::text;
use crate::v8::blink;
use crate::v8::heap::Heap;
use crate::v8::layout::Kind;
use crate::v8::tagged::{COMPRESSED, Tagged, WORD};

pub const ONE_BYTE_FLAG: u16 = 8;
const UNCACHED_EXTERNAL_FLAG: u16 = 16;
/// V8's limit is just under this.
const MAX_LENGTH: usize = 1 << 29;
/// Names longer than this are cut.
const NAME_LENGTH: usize = 1024;
const SHORT_DESCENT: usize = 32;

/// The start of a string, in the UTF-16 code units by which JavaScript and V8's source positions count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub units: Vec<u16>,
    /// Of the whole string.
    pub length: usize,
}

impl Text {
    pub fn to_lossy(&self) -> String {
        String::from_utf16_lossy(&self.units)
    }
}

/// A run of characters.
pub(crate) struct Run<'h> {
    pub bytes: Cow<'h, [u8]>,
    pub is_one_byte: bool,
}

impl<'h> Object<'h> {
    #[inline]
    pub fn string_length(&self) -> Option<usize> {
        let length = self.kind().is_string().then(|| self.number::<4>(self.layout().string.length))?? as usize;
        (length < MAX_LENGTH).then_some(length)
    }

    fn character_size(&self) -> usize {
        if self.shape.instance_type & ONE_BYTE_FLAG != 0 { 1 } else { 2 }
    }

    /// The size of an external string's characters, which lie outside the heap.
    pub fn external_size(&self) -> Option<usize> {
        Some(self.of_kind(Kind::ExternalString)?.string_length()? * self.character_size())
    }

    /// The address of the characters follows that of the C++ resource. Where a string has no room for it the resource
    /// has it, unless only a call to that would tell.
    fn external_characters(&self) -> Option<Address> {
        if self.is_cached_external() {
            return self.external_pointer(1);
        }
        let (memory, resource) = (self.heap.memory(), self.external_pointer(0)?);
        let cached =
            self.layout().string.characters_in_resource.and_then(|offset| memory.u64(resource + offset as u64));
        let cached = cached.filter(|&characters| characters != 0).map(Address);
        cached.or_else(|| blink::characters(memory, resource, self.string_length()?))
    }

    pub(crate) fn is_cached_external(&self) -> bool {
        self.kind() == Kind::ExternalString && self.shape.instance_type & UNCACHED_EXTERNAL_FLAG == 0
    }

    /// The first or second of an external string's pointers. In the sandbox they are handles, of half the size.
    fn external_pointer(&self, index: usize) -> Option<Address> {
        let first = self.layout().string.resource;
        match &self.heap.pointer_tables.external_strings {
            Some(table) => table.get(self.heap.memory(), self.number::<COMPRESSED>(first + index * COMPRESSED)? as u32),
            None => self.number::<WORD>(first + index * WORD).map(Address),
        }
    }

    /// `count` characters from `start` of a string that holds its own.
    #[inline]
    pub(crate) fn run(&self, start: usize, count: usize) -> Option<Run<'h>> {
        let (fields, width) = (&self.layout().string, self.character_size());
        let bytes = match self.kind() {
            Kind::SeqString => {
                Cow::Borrowed(self.bytes.get(fields.characters + start * width..)?.get(..count * width)?)
            }
            Kind::ExternalString => {
                self.heap.memory().read(self.external_characters()? + (start * width) as u64, count * width)?
            }
            _ => return None,
        };
        Some(Run { bytes, is_one_byte: width == 1 })
    }

    /// The first `limit` characters. `None` if any is damaged or not in the dump.
    pub fn text(&self, limit: usize) -> Option<Text> {
        let (fields, length) = (&self.layout().string, self.string_length()?);
        let mut units = Vec::with_capacity(length.min(limit).min(NAME_LENGTH));
        // What remains to be read, the next on top: a string, where to start in it, and how much.
        let mut pending = SmallVec::<_, 4>::from([(self.first_part(limit)?, 0, length.min(limit))]);
        // Each concatenation adds a character, so a sound string has fewer parts than this and only a cycle has more.
        let mut steps_left = (4 * length + 8).min(self.heap.object_limit() + 4 * length.min(limit));
        while let Some((string, start, count)) = pending.pop() {
            steps_left = steps_left.checked_sub(1)?;
            match string.kind() {
                _ if count == 0 => {}
                Kind::ConsString => {
                    let first = string.field(fields.first)?;
                    let split = first.string_length()?;
                    let from_first = split.saturating_sub(start).min(count);
                    if from_first < count {
                        pending.push((string.field(fields.second)?, start.saturating_sub(split), count - from_first));
                    }
                    pending.push((first, start, from_first));
                }
                Kind::SlicedString => {
                    pending.push((string.field(fields.parent)?, start + string.tagged(fields.offset)?.count()?, count));
                }
                Kind::ThinString => pending.push((string.field(fields.actual)?, start, count)),
                _ => match string.run(start, count)? {
                    Run { bytes, is_one_byte: true } => units.extend(bytes.iter().map(|&byte| u16::from(byte))),
                    Run { bytes, .. } => units.extend(bytes.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit))),
                },
            }
        }
        Some(Text { units, length })
    }

    /// The smallest leading part of a concatenation that has `limit` characters.
    ///
    /// A string built with `+=` is a chain whose first character is at the far end, and each link is a string that a
    /// list may show. Remembering where long descents ended keeps that from taking the square of its length.
    fn first_part(self, limit: usize) -> Option<Self> {
        let (mut part, mut passed) = (self, Vec::new());
        for depth in 1..=self.heap.object_limit() {
            let first = part.of_kind(Kind::ConsString).and_then(|_| part.field(self.layout().string.first));
            let mut known =
                (depth > SHORT_DESCENT).then(|| self.heap.first_parts.lock().unwrap_or_else(PoisonError::into_inner));
            let remembered = known.as_ref().and_then(|known| self.heap.object_at(*known.get(&(part.address, limit))?));
            match first.filter(|first| remembered.is_none() && first.string_length() >= Some(limit)) {
                Some(first) => {
                    passed.extend(depth.is_multiple_of(SHORT_DESCENT).then_some(part.address));
                    part = first;
                }
                None => {
                    let end = remembered.unwrap_or(part);
                    known
                        .iter_mut()
                        .for_each(|known| known.extend(passed.iter().map(|&link| ((link, limit), end.address))));
                    return Some(end);
                }
            }
        }
        None
    }

    /// The first `limit` characters where they lie in the dump, if that is in one piece of a byte each, as most are.
    #[inline]
    pub fn flat_bytes(&self, limit: usize) -> Option<&'h [u8]> {
        match self.run(0, self.string_length()?.min(limit))? {
            Run { bytes: Cow::Borrowed(bytes), is_one_byte: true } => Some(bytes),
            _ => None,
        }
    }

    /// The first `limit` characters, with lone surrogates replaced.
    pub fn lossy_text(&self, limit: usize) -> Option<Cow<'h, str>> {
        self.flat_bytes(limit)
            .and_then(text::ascii)
            .map(Cow::Borrowed)
            .or_else(|| Some(self.text(limit)?.to_lossy().into()))
    }

    /// A short string, such as the name of a property or function.
    pub fn name_text(&self) -> Option<Cow<'h, str>> {
        self.lossy_text(NAME_LENGTH)
    }

    /// The text of the string in the field at `offset`, unless it is empty.
    pub(crate) fn name_at(&self, offset: usize) -> Option<Cow<'h, str>> {
        self.heap.name(self.tagged(offset)?)
    }
}

impl Heap {
    /// The text of a string, unless it is empty.
    pub(super) fn name(&self, string: Tagged) -> Option<Cow<'_, str>> {
        self.object(string)?.name_text().filter(|name| !name.is_empty())
    }
}
