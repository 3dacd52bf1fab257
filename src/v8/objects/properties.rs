//! An object's named properties, whether its hidden class describes them or a dictionary holds them.

use std::borrow::Cow;
use std::cell::Ref;
use std::fmt;

use super::Object;
use super::maps::{Descriptor, HiddenClass, Place};
use crate::v8::heap::Heap;
use crate::v8::layout::Kind;
use crate::v8::per_class::Names;
use crate::v8::tagged::Tagged;

/// A hash table starts with its counts of entries and of deleted entries, and its capacity.
pub(super) const HASH_TABLE_HEADER: usize = 3;
/// Key, value and details.
pub(super) const DICTIONARY_ENTRY: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Tagged(Tagged),
    /// A number stored without a HeapNumber around it.
    Double(f64),
}

impl Value {
    pub fn tagged(self) -> Option<Tagged> {
        match self {
            Self::Tagged(tagged) => Some(tagged),
            Self::Double(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Property {
    pub key: Tagged,
    /// For an accessor, the object that holds its getter and setter.
    pub value: Value,
    pub is_enumerable: bool,
}

/// A property that a hidden class describes, with its name as `Key` shows it.
pub struct Field {
    pub name: String,
    pub descriptor: Descriptor,
}

impl Names for [Field] {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|field| field.name.as_str())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key<'h> {
    Name(Cow<'h, str>),
    Symbol(Cow<'h, str>),
    /// A `#field`, or a symbol that no program can see.
    Private(Cow<'h, str>),
}

impl<'h> Key<'h> {
    pub fn into_text(self) -> Cow<'h, str> {
        match self {
            Self::Name(name) => name,
            _ => self.to_string().into(),
        }
    }
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::Private(name) if name.starts_with('#') => f.write_str(name),
            Self::Private(name) => write!(f, "<private {name}>"),
            Self::Symbol(description) => write!(f, "Symbol({description})"),
        }
    }
}

impl Heap {
    pub fn key(&self, key: Tagged) -> Key<'_> {
        match self.object(key) {
            Some(symbol) if symbol.is_private_symbol() => {
                Key::Private(self.known_name(key).map_or_else(|| symbol.symbol_description(), Cow::Borrowed))
            }
            Some(symbol) if symbol.kind() == Kind::Symbol => Key::Symbol(symbol.symbol_description()),
            name => Key::Name(name.and_then(|name| name.name_text()).unwrap_or("<unreadable>".into())),
        }
    }
}

impl<'h> Object<'h> {
    /// In the order in which they were added.
    pub fn properties(&self) -> Vec<Property> {
        // A global proxy stands for the global object, which is its hidden prototype.
        let holder = if self.kind() == Kind::GlobalProxy {
            self.hidden_class().and_then(|map| map.prototype())
        } else {
            Some(*self)
        };
        let Some(holder) = holder else { return Vec::new() };
        if let Some(map) = holder.describing_class() {
            let property = |descriptor: Descriptor| {
                let Descriptor { key, is_enumerable, .. } = descriptor;
                Some(Property { key, value: holder.described_value(&descriptor)?, is_enumerable })
            };
            return map.descriptors().filter_map(property).collect();
        }
        let store = holder.store(self.layout().object.properties);
        let mut entries = store.map_or_else(Vec::new, |store| store.dictionary_entries());
        entries.sort_by_key(|&(_, details)| self.layout().details.enumeration_index_mask.of(details));
        entries.into_iter().map(|(property, _)| property).collect()
    }

    /// Its hidden class, if that describes its properties.
    pub(in crate::v8) fn describing_class(&self) -> Option<HiddenClass<'h>> {
        let has_own = self.kind().is_js_object() && self.kind() != Kind::GlobalProxy;
        self.hidden_class().filter(|map| has_own && !map.is_dictionary())
    }

    /// What `describing_class` describes. Filters and exports ask this of every object, so it is kept.
    pub(in crate::v8) fn fields(&self) -> Ref<'h, [Field]> {
        self.heap.fields.get(self.shape.map, || {
            let field =
                |descriptor: Descriptor| Field { name: self.heap.key(descriptor.key).into_text().into(), descriptor };
            self.describing_class().iter().flat_map(HiddenClass::descriptors).map(field).collect()
        })
    }

    /// The first answer of `pick`, which sees the name and value of each own property.
    pub(in crate::v8) fn find_property<T>(&self, mut pick: impl FnMut(&str, Value) -> Option<T>) -> Option<T> {
        match &*self.fields() {
            [] => self.properties().iter().find_map(|found| pick(&self.heap.key(found.key).into_text(), found.value)),
            fields => fields.iter().find_map(|field| pick(&field.name, self.described_value(&field.descriptor)?)),
        }
    }

    #[inline]
    pub(in crate::v8) fn described_value(&self, descriptor: &Descriptor) -> Option<Value> {
        Some(Value::Tagged(match descriptor.place {
            Place::InObject(offset) => self.tagged(offset)?,
            Place::OutOfObject(index) => self.store(self.layout().object.properties)?.slot(index)?,
            Place::Constant(value) => self.computed(descriptor.key).unwrap_or(value),
        }))
    }

    /// The value of a property that V8 computes from one of the object's fields.
    fn computed(&self, key: Tagged) -> Option<Tagged> {
        match (self.kind(), self.heap.known_name(key)?) {
            (Kind::Array, "length_string") => self.tagged(self.layout().object.array_length),
            (Kind::Function, "prototype_string") => {
                let stored = self.field(self.layout().function.prototype_or_initial_map)?;
                let prototype = stored.as_hidden_class().map_or(Some(stored), |map| map.prototype());
                prototype.filter(|prototype| prototype.kind().is_js_object()).map(|prototype| prototype.pointer())
            }
            _ => None,
        }
    }

    /// The slot of a dictionary's first entry.
    pub(crate) fn first_entry(&self) -> usize {
        let fields = &self.layout().array;
        HASH_TABLE_HEADER
            + match self.kind() {
                Kind::NameDictionary => fields.name_dictionary_prefix,
                Kind::NumberDictionary => fields.number_dictionary_prefix,
                Kind::GlobalDictionary => fields.global_dictionary_prefix,
                _ => 0,
            }
    }

    /// The key of the dictionary entry whose value is at `offset`.
    pub(crate) fn key_of_value_at(&self, offset: usize) -> Option<Tagged> {
        let slot = self.slot_at(offset)?;
        (slot.checked_sub(self.first_entry())? % DICTIONARY_ENTRY == 1).then(|| self.slot(slot - 1))?
    }

    /// Each with its details, in the table's order.
    pub(super) fn dictionary_entries(&self) -> Vec<(Property, u64)> {
        let isolate = &self.heap.isolate;
        let entry = |[key, value, details]: [Option<Tagged>; 3]| {
            let (key, value) =
                key.zip(value).filter(|&(key, value)| !isolate.is_vacant(key) && !isolate.is_hole(value))?;
            let details = u64::from(details?.smi()? as u32);
            Some((Property { key, value: Value::Tagged(value), is_enumerable: self.is_enumerable(details) }, details))
        };
        let slots = self.first_entry()..self.slot_count();
        match self.kind() {
            Kind::NameDictionary | Kind::NumberDictionary => slots
                .step_by(DICTIONARY_ENTRY)
                .filter_map(|slot| entry([0, 1, 2].map(|part| self.slot(slot + part))))
                .collect(),
            Kind::GlobalDictionary => {
                let fields = &self.layout().cell;
                let cells = slots.filter_map(|slot| self.heap.object(self.slot(slot)?)?.of_kind(Kind::PropertyCell));
                cells
                    .filter_map(|cell| {
                        entry([fields.name, fields.value, fields.details].map(|offset| cell.tagged(offset)))
                    })
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// The value of an own property, by its name as `Key` shows it.
    pub fn get(&self, name: &str) -> Option<Value> {
        self.find_property(|own, value| (own == name).then_some(value))
    }

    pub fn get_object(&self, name: &str) -> Option<Object<'h>> {
        self.heap.object(self.get(name)?.tagged()?)
    }

    /// The value of an own property whose key is one of V8's roots, such as `to_string_tag_symbol`.
    pub(crate) fn get_known(&self, root: &str) -> Option<Object<'h>> {
        let key = self.heap.isolate.root(root)?;
        // This is asked of each prototype of each class, so it looks at keys alone where it can.
        let value = match self.describing_class() {
            Some(map) => self.described_value(&map.descriptor_of(key)?)?,
            None => {
                let store = self.field(self.layout().object.properties).filter(|_| self.kind().is_js_object())?;
                if store.kind() == Kind::NameDictionary && store.tagged_words().all(|(_, word)| word != key) {
                    return None;
                }
                self.properties().into_iter().find(|property| property.key == key)?.value
            }
        };
        self.heap.object(value.tagged()?)
    }
}
