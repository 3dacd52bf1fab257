//! An object's indexed properties. The backing store's own type tells how they are kept.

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

impl<'h> Object<'h> {
    pub fn array_length(&self) -> Option<u64> {
        let length = self.heap.number(self.of_kind(Kind::Array)?.tagged(self.layout().object.array_length)?)?;
        (0.0..=f64::from(u32::MAX)).contains(&length).then_some(length as u64)
    }

    pub fn elements_store(&self) -> Option<Object<'h>> {
        self.kind().is_js_object().then(|| self.field(self.layout().object.elements))?
    }

    /// Whether an array's backing store can hold what its length says.
    pub fn has_sound_length(&self) -> bool {
        let fits = |(length, store): (u64, Object)| {
            store.kind() == Kind::NumberDictionary || length <= store.slot_count() as u64
        };
        self.array_length().zip(self.elements_store()).is_some_and(fits)
    }

    /// Those that are present, in ascending order. A typed array's are read through `typed_element`.
    pub fn elements(&self) -> Box<dyn Iterator<Item = Element> + 'h> {
        let Some(store) = self.store(self.layout().object.elements) else { return Box::new(std::iter::empty()) };
        let length = self.array_length().unwrap_or(u64::MAX);
        // Before there was a type for them, the parameters of a sloppy function were mapped by a FixedArray with a map
        // of its own.
        let is_mapped = store.kind() == Kind::SloppyArguments
            || self.kind() != Kind::Array
                && self.heap.isolate.root("sloppy_arguments_elements_map")
                    == Some(Tagged::pointing_to(store.shape.map));
        if is_mapped {
            Box::new(store.mapped_arguments().into_iter())
        } else {
            Box::new(store.stored_elements().take_while(move |element| element.index < length))
        }
    }

    pub fn element(&self, index: u64) -> Option<Value> {
        let store = self.elements_store().filter(|_| self.array_length().is_none_or(|length| index < length))?;
        match store.kind() {
            Kind::FixedArray | Kind::DoubleArray if self.kind() == Kind::Array => {
                store.dense_element(index as u32 as usize)
            }
            _ => self.elements().find(|element| element.index == index).map(|element| element.value),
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

    fn stored_elements(self) -> Box<dyn Iterator<Item = Element> + 'h> {
        match self.kind() {
            Kind::FixedArray | Kind::DoubleArray => Box::new(
                (0..self.slot_count())
                    .filter_map(move |slot| Some(Element { index: slot as u64, value: self.dense_element(slot)? })),
            ),
            Kind::NumberDictionary => {
                let entries = self.dictionary_entries().into_iter();
                let elements = entries.filter_map(|(entry, _)| {
                    Some(Element { index: self.heap.number(entry.key)? as u64, value: entry.value })
                });
                let mut elements: Vec<Element> = elements.collect();
                elements.sort_by_key(|element| element.index);
                Box::new(elements.into_iter())
            }
            _ => Box::new(std::iter::empty()),
        }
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
        let mut elements: Vec<Element> = mapped.chain(unmapped.into_iter().flat_map(Self::stored_elements)).collect();
        elements.sort_by_key(|element| element.index);
        elements
    }
}
