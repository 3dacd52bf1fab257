//! ArrayBuffers, and the typed arrays and DataViews on them.

use std::borrow::Cow;

use super::Object;
use crate::dump::Address;
use crate::v8::layout::Kind;
use crate::v8::tagged::WORD;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementType {
    Unsigned(usize),
    Signed(usize),
    Float(usize),
}

impl ElementType {
    /// From a name such as `Uint8Array`.
    fn named(constructor: &str) -> Option<Self> {
        let name = constructor.strip_suffix("Array")?.trim_start_matches("Big").trim_end_matches("Clamped");
        let (family, bits) = name.split_at(name.find(|character: char| character.is_ascii_digit())?);
        let size = bits.parse::<usize>().ok().filter(|bits| [8, 16, 32, 64].contains(bits))? / 8;
        match family {
            "Uint" => Some(Self::Unsigned(size)),
            "Int" => Some(Self::Signed(size)),
            "Float" => Some(Self::Float(size)),
            _ => None,
        }
    }

    pub fn size(self) -> usize {
        let (Self::Unsigned(size) | Self::Signed(size) | Self::Float(size)) = self;
        size
    }
}

impl<'h> Object<'h> {
    /// Where the bytes of a buffer or view are, and how many. An ArrayBuffer's address is 0 if it has none of its own.
    pub fn byte_range(&self) -> Option<(Address, u64)> {
        let fields = &self.layout().buffer;
        let word = |offset| self.number::<WORD>(offset);
        match self.kind() {
            Kind::ArrayBuffer => Some((Address(word(fields.backing_store)?), word(fields.byte_length)?)),
            // A small one has its bytes in the heap, and then the "external" part is only an offset.
            Kind::TypedArray => {
                Some((Address(word(fields.base_pointer)?) + word(fields.external_pointer)?, word(fields.view_length)?))
            }
            Kind::DataView => {
                let (start, _) = self.field(fields.view_buffer)?.of_kind(Kind::ArrayBuffer)?.byte_range()?;
                Some((start + word(fields.view_offset)?, word(fields.view_length)?))
            }
            _ => None,
        }
    }

    /// At most `limit` of those bytes, from `offset`.
    pub fn content(&self, offset: u64, limit: usize) -> Option<Cow<'h, [u8]>> {
        let (start, length) = self.byte_range()?;
        match length.checked_sub(offset)?.min(limit as u64) {
            0 => Some(Cow::Borrowed(&[])),
            count => self.heap.memory().read(start + offset, count as usize),
        }
    }

    /// The number of bytes, unless that is more than a dump of this size can hold and so is damaged.
    pub fn dumped_length(&self) -> Option<usize> {
        usize::try_from(self.byte_range()?.1).ok().filter(|&length| length <= self.heap.memory().file_bytes().len())
    }

    /// The numbering of V8's elements kinds changes often; the names of the built-in constructors do not.
    pub fn element_type(&self) -> Option<ElementType> {
        ElementType::named(&self.of_kind(Kind::TypedArray)?.hidden_class()?.constructor()?.as_function()?.name())
    }
}
