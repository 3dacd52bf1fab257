//! Objects, decoded on demand. Every reader returns `None` rather than trust a pointer or a length.

mod buffers;
mod class;
mod collections;
mod elements;
mod errors;
mod fields;
mod functions;
mod maps;
mod positions;
mod primitives;
mod properties;
mod scopes;
mod scripts;
mod strings;

use std::ops::Range;

pub use buffers::ElementType;
pub use class::Class;
pub use collections::Entry;
pub use elements::Element;
pub use functions::{Function, Shared};
pub use maps::{Descriptor, HiddenClass, Place};
pub use positions::{PositionEntry, position_entry};
pub use properties::{Key, Property, Value};
pub use scopes::Variable;
pub(super) use scripts::ScriptLines;
pub use scripts::{Script, SourceLocation};
pub(super) use strings::Run;
pub use strings::Text;

use super::heap::{Heap, Shape};
use super::layout::{Kind, Layout, SYSTEM_PREFIX};
use super::tagged::{Tagged, WORD, number_at, tagged_at};
use crate::consts::Formula;
use crate::dump::Address;

#[derive(Clone, Copy)]
pub struct Object<'h> {
    heap: &'h Heap,
    address: Address,
    /// Of a damaged object, only the first words.
    bytes: &'h [u8],
    shape: Shape<'h>,
    is_damaged: bool,
}

impl<'h> Object<'h> {
    /// `rest` reaches to the end of the page.
    #[inline]
    pub(super) fn new(heap: &'h Heap, address: Address, rest: &'h [u8], shape: Shape<'h>) -> Self {
        let size = heap.size(&shape, address, rest);
        Self {
            heap,
            address,
            bytes: &rest[..size.unwrap_or(rest.len().min(2 * WORD))],
            shape,
            is_damaged: size.is_none(),
        }
    }

    pub fn heap(&self) -> &'h Heap {
        self.heap
    }

    #[inline]
    pub fn layout(&self) -> &'h Layout {
        &self.heap.layout
    }

    #[inline]
    pub fn address(&self) -> Address {
        self.address
    }

    pub fn pointer(&self) -> Tagged {
        Tagged::pointing_to(self.address)
    }

    #[inline]
    pub fn shape(&self) -> &Shape<'h> {
        &self.shape
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.shape.info.kind
    }

    pub fn type_name(&self) -> &'static str {
        self.shape.info.name
    }

    /// `FixedArray` for `FIXED_ARRAY_TYPE`.
    pub fn short_type_name(&self) -> &'h str {
        self.shape.info.system_name.trim_start_matches(SYSTEM_PREFIX)
    }

    /// `None` if its length field would take it past the end of its page.
    #[inline]
    pub fn size(&self) -> Option<usize> {
        (!self.is_damaged).then_some(self.bytes.len())
    }

    #[inline]
    pub fn bytes(&self) -> &'h [u8] {
        self.bytes
    }

    #[inline]
    pub fn of_kind(self, kind: Kind) -> Option<Self> {
        (self.kind() == kind).then_some(self)
    }

    /// The raw field of `N` bytes at `offset`.
    #[inline]
    pub fn number<const N: usize>(&self, offset: usize) -> Option<u64> {
        number_at::<N>(self.bytes, offset)
    }

    #[inline]
    pub fn tagged(&self, offset: usize) -> Option<Tagged> {
        tagged_at(self.bytes, offset)
    }

    /// The object that the field at `offset` points to.
    pub fn field(&self, offset: usize) -> Option<Object<'h>> {
        self.heap.object(self.tagged(offset)?)
    }

    /// A slot of a FixedArray, or of anything built on one.
    #[inline]
    pub fn slot(&self, index: usize) -> Option<Tagged> {
        self.tagged(self.slot_offset(index))
    }

    #[inline]
    pub fn slot_offset(&self, index: usize) -> usize {
        self.layout().array.data + index * WORD
    }

    /// The inverse of `slot_offset`.
    pub fn slot_at(&self, offset: usize) -> Option<usize> {
        Some(offset.checked_sub(self.layout().array.data)? / WORD)
    }

    pub fn slot_count(&self) -> usize {
        self.bytes.len().saturating_sub(self.layout().array.data) / WORD
    }

    /// The offsets after the map that can hold pointers.
    #[inline]
    pub fn pointer_offsets(&self) -> Range<usize> {
        let info = self.shape.info;
        let start = info.pointers_start.map_or(Some(info.pointers.start), |formula| self.evaluate(formula));
        let end = info.pointers.end.min(self.bytes.len());
        start.unwrap_or(end).min(end)..end
    }

    /// The words at those offsets.
    #[inline]
    pub fn tagged_words(&self) -> impl Iterator<Item = (usize, Tagged)> + use<'h> {
        self.words_in(self.pointer_offsets())
    }

    #[inline]
    pub(super) fn words_in(&self, offsets: Range<usize>) -> impl Iterator<Item = (usize, Tagged)> + use<'h> {
        let words = super::tagged::words(self.bytes.get(offsets.clone()).unwrap_or_default());
        words.enumerate().map(move |(index, word)| (offsets.start + index * WORD, Tagged(word)))
    }

    fn evaluate(&self, formula: &Formula) -> Option<usize> {
        self.heap.evaluate(formula, self.address, self.bytes)
    }

    fn holds(&self, condition: &Formula) -> bool {
        self.evaluate(condition).is_some_and(|value| value != 0)
    }
}
