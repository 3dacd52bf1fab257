//! ArrayBuffers, and the typed arrays and DataViews on them.

use std::borrow::Cow;

use super::Object;
use crate::dump::Address;
use crate::v8::isolate::members;
use crate::v8::layout::Kind;
use crate::v8::tagged::WORD;

const EXTENSION_SIZE: usize = 5 * WORD;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementType {
    Unsigned(usize),
    Signed(usize),
    Float(usize),
}

impl ElementType {
    /// From a name such as `Uint8Array`.
    fn named(constructor: &str) -> Option<Self> {
        let name = constructor.strip_suffix("ClampedArray").or(constructor.strip_suffix("Array"))?;
        let name = name.strip_prefix("Big").unwrap_or(name);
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
        // In the sandbox, sizes and addresses are stored shifted so that no value can lead out of it.
        let unshifted =
            |offset, shift: Option<usize>| self.number::<WORD>(offset)?.checked_shr(shift.unwrap_or(0) as u32);
        let size = |offset| unshifted(offset, fields.size_shift);
        let base = fields.pointer_shift.and(self.heap.tagging.cage()).unwrap_or_default();
        if self.kind() == Kind::ArrayBuffer {
            let (start, length) = (unshifted(fields.backing_store, fields.pointer_shift)?, size(fields.byte_length)?);
            let grown = (length == 0 && start != 0).then(|| self.length_in_store(start)).flatten();
            let is_empty = start == 0 || fields.pointer_shift.is_some() && length == 0;
            return Some((if is_empty { Address(0) } else { base + start }, grown.unwrap_or(length)));
        }
        // A small typed array has its bytes in a ByteArray until something asks for its buffer.
        if let Some(store) = self.of_kind(Kind::TypedArray).and_then(|_| self.tagged(fields.base_pointer)?.strong()) {
            return Some((store + self.layout().array.data as u64, size(fields.view_length)?));
        }
        let is_view = matches!(self.kind(), Kind::TypedArray | Kind::DataView);
        let (store, available) =
            is_view.then(|| self.field(fields.view_buffer)?.of_kind(Kind::ArrayBuffer)?.byte_range())??;
        let offset = size(fields.view_offset)?;
        let room = available.saturating_sub(offset);
        let tracks_length =
            fields.view_flags.and_then(|flags| self.number::<4>(flags)).is_some_and(|flags| flags & 1 == 1);
        // A view keeps its old length when its buffer is detached or shrinks, and then has no elements.
        let length =
            if tracks_length { room } else { size(fields.view_length).filter(|&length| length <= room).unwrap_or(0) };
        Some((store + offset, length))
    }

    /// A growable SharedArrayBuffer's length is in the C++ store that all threads share, after the address of the bytes.
    /// The buffer's extension, which follows that address in the buffer, points to the store.
    fn length_in_store(&self, start: u64) -> Option<u64> {
        let memory = self.heap.memory();
        let extension = Address(self.number::<WORD>(self.layout().buffer.backing_store + WORD)?);
        let store =
            members(memory, extension, EXTENSION_SIZE).map(Address).find(|&store| memory.u64(store) == Some(start))?;
        memory.u64(store + WORD as u64)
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
