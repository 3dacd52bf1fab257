//! Hidden classes, which V8 calls maps: where an object's properties are, and what made it.

use std::ops::Deref;

use super::Object;
use crate::v8::layout::{Kind, Mask, SizeRule};
use crate::v8::tagged::Tagged;

/// A chain of back pointers has one link for each property, and an object has at most 1,020 that way.
const MAX_BACK_POINTERS: usize = 4096;
/// Key, details and value.
const DESCRIPTOR_SLOTS: usize = 3;
const NOT_ENUMERABLE: u64 = 2;

#[derive(Clone, Copy)]
pub struct HiddenClass<'h>(Object<'h>);

/// One named property of the objects that have this hidden class.
#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    pub key: Tagged,
    pub place: Place,
    pub is_enumerable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// At this offset in the object itself.
    InObject(usize),
    /// In this slot of its property array.
    OutOfObject(usize),
    /// The same for all objects, as accessors are.
    Constant(Tagged),
}

impl<'h> Deref for HiddenClass<'h> {
    type Target = Object<'h>;

    fn deref(&self) -> &Object<'h> {
        &self.0
    }
}

impl<'h> Object<'h> {
    pub fn as_hidden_class(self) -> Option<HiddenClass<'h>> {
        self.of_kind(Kind::Map).map(HiddenClass)
    }

    pub fn hidden_class(&self) -> Option<HiddenClass<'h>> {
        self.heap.object_at(self.shape.map)?.as_hidden_class()
    }

    /// Whether its size is in itself, rather than in its map.
    pub(in crate::v8) fn has_own_size(&self) -> bool {
        !matches!(self.shape.size, SizeRule::Fixed(_))
    }

    /// Whether a property with these details shows up in `Object.keys`.
    pub(super) fn is_enumerable(&self, details: u64) -> bool {
        self.layout().details.attributes_mask.of(details) & NOT_ENUMERABLE == 0
    }
}

impl<'h> HiddenClass<'h> {
    pub fn instance_type(&self) -> Option<u16> {
        self.number::<2>(self.layout().map.instance_type).map(|number| number as u16)
    }

    /// 0 where each object has a size of its own.
    pub fn instance_size(&self) -> usize {
        self.number::<1>(self.layout().map.instance_size_in_words).unwrap_or(0) as usize * self.slot_size()
    }

    /// The offset of a JavaScript object's first property of its own.
    pub fn in_object_start(&self) -> usize {
        self.number::<1>(self.layout().map.inobject_start_in_words).unwrap_or(0) as usize * self.slot_size()
    }

    fn bits(&self, mask: Mask) -> u64 {
        mask.of(self.number::<4>(self.layout().map.bit_field3).unwrap_or(0))
    }

    pub fn is_dictionary(&self) -> bool {
        self.bits(self.layout().map.is_dictionary_mask) != 0
    }

    /// Whether its object serves as the prototype of others.
    pub fn is_prototype(&self) -> bool {
        self.bits(self.layout().map.is_prototype_mask) != 0
    }

    /// False for an instance of a subclass, whose `constructor` is then the base class.
    pub(super) fn is_made_by_constructor(&self) -> bool {
        let fields = &self.layout().map;
        self.number::<1>(fields.bit_field2).is_some_and(|bits| fields.new_target_is_base_mask.is_set(bits))
    }

    /// `None` for a null prototype.
    pub fn prototype(&self) -> Option<Object<'h>> {
        self.field(self.layout().map.prototype).filter(|prototype| prototype.kind() >= Kind::Proxy)
    }

    /// The hidden class that this one grew from by one property.
    pub fn parent(&self) -> Option<Self> {
        self.field(self.layout().map.constructor_or_back_pointer)?.as_hidden_class()
    }

    /// A function, or the template of an embedder's object.
    pub fn constructor(&self) -> Option<Object<'h>> {
        let first = std::iter::successors(Some(*self), Self::parent).take(MAX_BACK_POINTERS).last()?;
        let constructor = first.field(self.layout().map.constructor_or_back_pointer)?;
        // A function whose `prototype` is no object keeps that value here too, in a pair.
        if constructor.type_name() == "TUPLE2_TYPE" { constructor.first_field() } else { Some(constructor) }
    }

    /// The array of descriptors, which related hidden classes share, with the offset of each one that is this one's.
    fn own_descriptors(&self) -> impl Iterator<Item = (Object<'h>, usize)> + use<'h> {
        let fields = &self.layout().map;
        let size = DESCRIPTOR_SLOTS * self.slot_size();
        let array = self.field(fields.descriptors).and_then(|array| array.of_kind(Kind::DescriptorArray));
        (0..self.bits(fields.own_descriptors_mask) as usize)
            .map_while(move |index| Some((array?, fields.descriptor_entries + index * size)))
    }

    pub fn descriptors(&self) -> impl Iterator<Item = Descriptor> + use<'h> {
        let this = *self;
        self.own_descriptors().map_while(move |(array, offset)| this.descriptor(&array, offset))
    }

    pub(super) fn descriptor_of(&self, key: Tagged) -> Option<Descriptor> {
        let (array, offset) = self.own_descriptors().find(|(array, offset)| array.tagged(*offset) == Some(key))?;
        self.descriptor(&array, offset)
    }

    fn descriptor(&self, array: &Object, offset: usize) -> Option<Descriptor> {
        let (fields, slot) = (&self.layout().details, self.slot_size());
        let details = u64::from(array.tagged(offset + slot)?.smi()? as u32);
        let field = fields.field_index_mask.of(details) as usize * slot;
        // Newer versions give a field's offset and say in which object; older ones number the fields of both in a row.
        let place = match fields.in_object_mask {
            _ if fields.in_descriptor_mask.is_set(details) => Place::Constant(array.tagged(offset + 2 * slot)?),
            Some(in_object) if in_object.is_set(details) => Place::InObject(field),
            Some(_) => Place::OutOfObject(self.slot_at(field)?),
            None => match (self.in_object_start() + field).checked_sub(self.instance_size()) {
                Some(beyond) => Place::OutOfObject(beyond / slot),
                None => Place::InObject(self.in_object_start() + field),
            },
        };
        Some(Descriptor { key: array.tagged(offset)?, place, is_enumerable: self.is_enumerable(details) })
    }

    /// The hidden classes that have grown from this one.
    pub fn transitions(&self) -> Vec<Self> {
        let target = |word: Tagged| self.heap.object(word.upgraded()?)?.as_hidden_class();
        let Some(word) = self.tagged(self.layout().map.transitions) else { return Vec::new() };
        match self.heap.object(word).and_then(|array| array.of_kind(Kind::TransitionArray)) {
            Some(array) => array.tagged_words().filter_map(|(_, word)| target(word)).collect(),
            None => target(word).into_iter().collect(),
        }
    }
}
