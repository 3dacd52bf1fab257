//! An object's indexed properties. The backing store's own type tells how they are kept.

use rayon::iter::Either;

use super::Object;
use super::properties::Value;
use crate::v8::layout::Kind;
use crate::v8::tagged::Tagged;

/// The NaN that marks a missing element among doubles.
const DOUBLE_HOLE: u64 = 0xfff7_ffff_fff7_ffff;
/// Where V8 is built to keep `undefined` among doubles, the NaN for that.
const DOUBLE_UNDEFINED: u64 = 0xfff6_ffff_fff6_ffff;

#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub index: u64,
    pub value: Value,
}

/// A typed array's are read through `typed_element`.
pub struct Elements<'h> {
    /// `None` for the empty one.
    pub store: Option<Object<'h>>,
    pub array_length: Option<u64>,
}

impl<'h> Elements<'h> {
    /// Whether they are an array's, and its backing store can hold what its length says.
    pub fn has_sound_length(&self) -> bool {
        let slots = self.store.as_ref().map_or(0, Object::slot_count);
        self.array_length.is_some_and(|length| length <= slots as u64 || self.is_sparse())
    }

    pub fn is_sparse(&self) -> bool {
        self.store.as_ref().is_some_and(|store| store.kind() == Kind::NumberDictionary)
    }

    /// Those that are present, in ascending order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Element> + use<'h> {
        // Before there was a type for them, the parameters of a sloppy function were mapped by a FixedArray with a map
        // of its own.
        let is_mapped = |store: &Object| {
            store.kind() == Kind::SloppyArguments
                || self.array_length.is_none()
                    && store.heap.isolate.root("sloppy_arguments_elements_map")
                        == Some(Tagged::pointing_to(store.shape.map))
        };
        match &self.store {
            Some(store) if !is_mapped(store) => {
                Either::Left(store.stored_elements(self.array_length.unwrap_or(u64::MAX)))
            }
            mapped => Either::Right(mapped.as_ref().map_or_else(Vec::new, Object::mapped_arguments).into_iter()),
        }
    }
}

impl<'h> Object<'h> {
    pub fn array_length(&self) -> Option<u64> {
        let length = self.heap.number(self.of_kind(Kind::Array)?.tagged(self.layout().object.array_length)?)?;
        (0.0..=f64::from(u32::MAX)).contains(&length).then_some(length as u64)
    }

    #[inline]
    pub fn elements(&self) -> Elements<'h> {
        Elements { store: self.store(self.layout().object.elements), array_length: self.array_length() }
    }

    pub fn element(&self, index: u64) -> Option<Value> {
        let elements = self.elements();
        let store = elements.store.filter(|_| elements.array_length.is_none_or(|length| index < length))?;
        match store.kind() {
            Kind::FixedArray | Kind::DoubleArray if self.kind() == Kind::Array => {
                store.dense_element(index as u32 as usize)
            }
            _ => elements.iter().find(|element| element.index == index).map(|element| element.value),
        }
    }

    /// Of a backing store.
    pub fn dense_element(&self, index: usize) -> Option<Value> {
        if self.kind() != Kind::DoubleArray {
            return self.slot(index).filter(|&value| !self.heap.isolate.is_hole(value)).map(Value::Tagged);
        }
        match self.number::<8>(self.layout().array.data + index * size_of::<f64>())? {
            DOUBLE_HOLE => None,
            DOUBLE_UNDEFINED => Some(Value::Tagged(self.heap.isolate.undefined)),
            bits => Some(Value::Double(f64::from_bits(bits))),
        }
    }

    fn stored_elements(self, length: u64) -> impl Iterator<Item = Element> + use<'h> {
        if matches!(self.kind(), Kind::FixedArray | Kind::DoubleArray) {
            let indexes = 0..length.min(self.slot_count() as u64);
            return Either::Left(
                indexes.filter_map(move |index| Some(Element { index, value: self.dense_element(index as usize)? })),
            );
        }
        let entries = self.of_kind(Kind::NumberDictionary).into_iter().flat_map(|store| store.dictionary_entries());
        let elements = entries
            .filter_map(|(entry, _)| Some(Element { index: self.heap.number(entry.key)? as u64, value: entry.value }));
        let mut elements: Vec<Element> = elements.filter(|element| element.index < length).collect();
        elements.sort_by_key(|element| element.index);
        Either::Right(elements.into_iter())
    }

    /// The store holds a context, the arguments that are no parameters, and each parameter's slot in that context.
    fn mapped_arguments(&self) -> Vec<Element> {
        let [context, unmapped] = [0, 1].map(|slot| self.heap.object(self.slot(slot)?));
        let mapped = (2..self.slot_count()).filter_map(|slot| {
            let context = context?;
            let value = context
                .variable_value(context.layout().context.scope_info + self.slot(slot)?.count()? * self.slot_size())?;
            Some(Element { index: slot as u64 - 2, value })
        });
        let mut elements: Vec<Element> =
            mapped.chain(unmapped.into_iter().flat_map(|store| store.stored_elements(u64::MAX))).collect();
        elements.sort_by_key(|element| element.index);
        elements
    }
}
