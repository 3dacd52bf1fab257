//! Names an edge from where its pointer is stored.

use std::borrow::Cow;
use std::cell::Ref;
use std::sync::{Arc, OnceLock};

use super::edges::Origin;
use super::mark::Ephemeron;
use crate::dump::Address;
use crate::graph::{EdgeName, quoted};
use crate::v8::heap::Heap;
use crate::v8::inspect::Detail;
use crate::v8::layout::Kind;
use crate::v8::objects::{Field, Object, Place, Value, Variable};
use crate::v8::tagged::Tagged;

/// Longer names are read each time, which keeps what is kept in proportion to the heap.
const MAX_KEPT_NAME: usize = 64;

/// By slot, the properties that the objects of one hidden class hold in themselves. Most edges are such.
#[derive(Default)]
pub struct SlotNames(OnceLock<Box<[Option<Box<str>>]>>);

impl SlotNames {
    #[inline]
    pub fn get(&self, heap: &Heap, example: Address, offset: usize) -> Option<&str> {
        let names = self.0.get_or_init(|| heap.object_at(example).map(Self::read).unwrap_or_default());
        names.get(offset >> heap.tagging.size_shift())?.as_deref()
    }

    fn read(example: Object) -> Box<[Option<Box<str>>]> {
        let mut namer = Namer::new(example, &[]);
        let size = if example.kind().is_js_object() { example.bytes().len() } else { 0 };
        let name = |offset| match namer.own_field(offset)? {
            EdgeName::Property(name) if name.len() <= MAX_KEPT_NAME => Some(name.into()),
            _ => None,
        };
        (0..size).step_by(example.slot_size()).map(name).collect()
    }
}

/// Names the edges of one object, looking up its properties and variables at most once.
pub struct Namer<'h> {
    object: Object<'h>,
    ephemerons: &'h [Ephemeron],
    fields: Option<Ref<'h, [Field]>>,
    variables: Option<Arc<[Variable]>>,
}

impl<'h> Namer<'h> {
    pub fn new(object: Object<'h>, ephemerons: &'h [Ephemeron]) -> Self {
        Self { object, ephemerons, fields: None, variables: None }
    }

    pub fn name(&mut self, origin: Origin) -> EdgeName<'h> {
        let (object, fields) = (self.object, &self.object.layout().object);
        let (named, offset) = match origin {
            Origin::Own(offset) => (self.own_field(offset), offset),
            Origin::Properties(offset) => {
                (object.field(fields.properties).and_then(|store| self.stored(store, offset)), offset)
            }
            Origin::Elements(offset) => {
                (object.field(fields.elements).and_then(|store| self.stored(store, offset)), offset)
            }
            Origin::Numbered(index) => {
                let Ephemeron { table, key_slot, .. } = self.ephemerons[index];
                if table != object.address() {
                    return EdgeName::Internal("value in a WeakMap".into());
                }
                let key = object.heap().object_at(table).and_then(|table| table.slot(key_slot));
                (key.map(|key| EdgeName::Entry(object.heap().entry_key(key).into())), 0)
            }
        };
        named.unwrap_or_else(|| EdgeName::Internal((offset / object.slot_size()).to_string().into()))
    }

    fn property(&self, key: Tagged) -> EdgeName<'h> {
        EdgeName::Property(self.object.heap().key(key).into_text())
    }

    fn described(&mut self, place: Place) -> Option<EdgeName<'h>> {
        let fields = self.fields.get_or_insert_with(|| self.object.fields());
        let key = fields.iter().find(|field| field.descriptor.place == place)?.descriptor.key;
        Some(self.property(key))
    }

    fn own_field(&mut self, offset: usize) -> Option<EdgeName<'h>> {
        let object = self.object;
        if let Some(name) = object.field_name(offset) {
            return Some(EdgeName::Internal(Cow::Borrowed(name)));
        }
        match object.kind() {
            kind if kind.is_js_object() => self.described(Place::InObject(offset)),
            Kind::Context => {
                let variables = self.variables.get_or_insert_with(|| object.variables());
                let variable =
                    variables.get(variables.binary_search_by_key(&offset, |variable| variable.offset).ok()?)?;
                Some(EdgeName::Variable(object.heap().key(variable.name).into_text()))
            }
            Kind::OrderedMap | Kind::OrderedSet | Kind::EphemeronTable => {
                let slot = object.slot_at(offset)?;
                match object.place_in_entry(slot)? {
                    0 => Some(EdgeName::Key),
                    1 => Some(EdgeName::Entry(object.heap().entry_key(object.slot(slot - 1)?).into())),
                    _ => None,
                }
            }
            _ => self.stored(object, offset),
        }
    }

    fn stored(&mut self, store: Object<'h>, offset: usize) -> Option<EdgeName<'h>> {
        match store.kind() {
            Kind::FixedArray => Some(EdgeName::Index(store.slot_at(offset)? as u64)),
            Kind::PropertyArray => self.described(Place::OutOfObject(store.slot_at(offset)?)),
            Kind::NameDictionary => Some(self.property(store.key_of_value_at(offset)?)),
            Kind::NumberDictionary => {
                Some(EdgeName::Index(store.heap().number(store.key_of_value_at(offset)?)? as u64))
            }
            Kind::GlobalDictionary => {
                Some(self.property(store.field(offset)?.of_kind(Kind::PropertyCell)?.tagged(store.layout().cell.name)?))
            }
            _ => None,
        }
    }
}

impl Heap {
    /// A Map's key as paths and REFs write it.
    pub fn entry_key(&self, key: Tagged) -> String {
        let text = self.object(key).and_then(|key| key.name_text());
        text.map_or_else(|| self.preview(Value::Tagged(key), Detail::KEY), |text| quoted(&text))
    }
}
