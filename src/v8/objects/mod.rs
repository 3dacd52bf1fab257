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
pub use elements::Elements;
pub use functions::{Function, Shared};
pub use maps::{Descriptor, HiddenClass, Place};
pub use positions::{PositionEntry, position_entry};
pub use properties::{Field, Key, Property, Value};
pub(super) use scopes::Scope;
pub use scopes::Variable;
pub use scripts::Script;
pub(super) use scripts::ScriptLines;
pub use strings::Text;
pub(super) use strings::{ONE_BYTE_FLAG, Run};

use super::heap::Heap;
use super::layout::{Kind, Layout, SYSTEM_PREFIX, SizeRule, SlotForm};
use super::shapes::Shape;
use super::tagged::{CAGE_SIZE, COMPRESSED, Tagged, Tagging, number_at};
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
    #[inline(always)]
    pub(super) fn new(heap: &'h Heap, address: Address, rest: &'h [u8], shape: Shape<'h>) -> Self {
        let size = heap.size(shape, address, rest);
        Self {
            heap,
            address,
            bytes: &rest[..size.unwrap_or(rest.len().min(2 * heap.tagging.size()))],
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
    pub fn shape(&self) -> Shape<'h> {
        self.shape
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.shape.kind
    }

    pub fn type_name(&self) -> &'static str {
        self.shape.info().name
    }

    /// `FixedArray` for `FIXED_ARRAY_TYPE`.
    pub fn short_type_name(&self) -> &'h str {
        &self.shape.info().system_name[SYSTEM_PREFIX.len()..]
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

    /// The size of a tagged value.
    #[inline]
    pub fn slot_size(&self) -> usize {
        self.heap.tagging.size()
    }

    #[inline]
    pub(super) fn slot_form(&self, offset: usize) -> SlotForm {
        let forms = &self.shape.info().slot_forms;
        // Objects of one type differ in how many of the embedder's fields come before their properties.
        if forms.is_empty() || self.kind().is_js_object() && offset >= self.shape.in_object_start {
            return SlotForm::Tagged;
        }
        forms[(offset >> self.heap.tagging.size_shift()).min(forms.len() - 1)]
    }

    #[inline]
    pub fn tagged(&self, offset: usize) -> Option<Tagged> {
        self.tagged_as(self.slot_form(offset), offset)
    }

    #[inline]
    pub(super) fn tagged_as(&self, form: SlotForm, offset: usize) -> Option<Tagged> {
        match form {
            SlotForm::Tagged | SlotForm::Weak | SlotForm::Raw => self.heap.tagging.read(self.bytes, offset),
            _ => self.pointer_out_of_cage(form, offset),
        }
    }

    fn pointer_out_of_cage(&self, form: SlotForm, offset: usize) -> Option<Tagged> {
        let within = |address| Tagging::around(address, COMPRESSED).read(self.bytes, offset);
        match form {
            SlotForm::Indirect => {
                let object =
                    self.heap.pointer_tables.object(self.heap.memory(), self.number::<COMPRESSED>(offset)? as u32);
                Some(object.map_or(Tagged(0), Tagged::pointing_to))
            }
            // The range of code is not aligned as a cage is, so it can lie across two.
            SlotForm::Code => {
                let range = self.heap.code_range?;
                let pointer = within(range)?;
                if pointer.strong().is_some_and(|code| code < range) {
                    within(range + CAGE_SIZE)
                } else {
                    Some(pointer)
                }
            }
            _ => within(self.heap.trusted_cage?),
        }
    }

    /// The object that the field after the map points to. A wrapper or a pair has what it holds there.
    pub fn first_field(&self) -> Option<Object<'h>> {
        self.field(self.slot_size())
    }

    /// The count that its size depends on.
    pub(super) fn stored_length(&self) -> Option<usize> {
        let SizeRule::Linear(rule) = self.shape.info().size? else { return None };
        rule.length(self.bytes).map(|length| length as usize)
    }

    /// The object that the field at `offset` points to.
    pub fn field(&self, offset: usize) -> Option<Object<'h>> {
        self.heap.object(self.tagged(offset)?)
    }

    /// A JavaScript object's store of properties or of elements, unless it is the empty one that most objects share.
    #[inline]
    pub(super) fn store(&self, offset: usize) -> Option<Object<'h>> {
        let pointer = self.tagged(offset).filter(|&pointer| pointer != self.heap.isolate.empty_array);
        self.heap.object(pointer.filter(|_| self.kind().is_js_object())?)
    }

    /// A slot of a FixedArray, or of anything built on one.
    #[inline]
    pub fn slot(&self, index: usize) -> Option<Tagged> {
        self.tagged(self.slot_offset(index))
    }

    #[inline]
    pub fn slot_offset(&self, index: usize) -> usize {
        self.layout().array.data + index * self.slot_size()
    }

    /// The inverse of `slot_offset`.
    pub fn slot_at(&self, offset: usize) -> Option<usize> {
        Some(offset.checked_sub(self.layout().array.data)? >> self.heap.tagging.size_shift())
    }

    pub fn slot_count(&self) -> usize {
        let size = if self.kind() == Kind::DoubleArray { size_of::<f64>() } else { self.slot_size() };
        self.bytes.len().saturating_sub(self.layout().array.data) / size
    }

    /// The offsets after the map that can hold pointers.
    #[inline]
    pub fn pointer_offsets(&self) -> Range<usize> {
        let info = self.shape.info();
        let start = info.pointers_start.map_or(Some(info.pointers.start), |formula| self.evaluate(formula));
        let end = info.pointers.end.min(self.bytes.len());
        start.unwrap_or(end).min(end)..end
    }

    /// The words at those offsets.
    #[inline]
    pub fn tagged_words(&self) -> impl Iterator<Item = (usize, Tagged)> + use<'h> {
        let this = *self;
        let offsets = self.pointer_offsets().step_by(self.slot_size());
        offsets
            .filter(move |&offset| this.slot_form(offset) != SlotForm::Raw)
            .map_while(move |offset| Some((offset, this.tagged(offset)?)))
    }

    fn evaluate(&self, formula: &Formula) -> Option<usize> {
        self.heap.evaluate(formula, self.address, self.bytes)
    }

    fn holds(&self, condition: &Formula) -> bool {
        self.evaluate(condition).is_some_and(|value| value != 0)
    }
}
