//! The edges of live objects, laid out as in V8's snapshots: an object's properties and elements hang on the object
//! itself, wherever they are stored.

use super::mark::{Ephemeron, Marks};
use super::places::Place;
use super::slots;
use crate::dump::Address;
use crate::graph::{EdgeFlag, EdgeKind, EdgeTag, NodeIndex, column};
use crate::v8::heap::Heap;
use crate::v8::layout::Kind;
use crate::v8::objects::Object;
use crate::v8::tagged::COMPRESSED;

/// Where an edge's pointer is stored. That is enough to name the edge later, which few ever are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// At this offset in the object.
    Own(usize),
    /// At this offset in its store of properties.
    Properties(usize),
    /// At this offset in its store of elements.
    Elements(usize),
    /// In the WeakMap entry of this index; for a root, its number in its group.
    Numbered(usize),
}

/// An `Origin` in four bytes.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Label(u32);

impl From<Origin> for Label {
    #[inline]
    fn from(origin: Origin) -> Self {
        let (number, variant) = match origin {
            Origin::Own(offset) => (offset / COMPRESSED, 0),
            Origin::Properties(offset) => (offset / COMPRESSED, 1),
            Origin::Elements(offset) => (offset / COMPRESSED, 2),
            Origin::Numbered(index) => (index, 3),
        };
        Self((number as u32) << 2 | variant)
    }
}

impl From<Label> for Origin {
    fn from(Label(bits): Label) -> Self {
        let number = (bits >> 2) as usize;
        [
            Self::Own(number * COMPRESSED),
            Self::Properties(number * COMPRESSED),
            Self::Elements(number * COMPRESSED),
            Self::Numbered(number),
        ][bits as usize & 3]
    }
}

/// Some nodes' edges, in columns.
#[derive(Default)]
pub struct Edges {
    pub tags: Vec<EdgeTag>,
    pub targets: Vec<NodeIndex>,
    pub labels: Vec<Label>,
}

impl Edges {
    pub fn with_room_for(count: usize) -> Self {
        Self { tags: column::reserved(count), targets: column::reserved(count), labels: column::reserved(count) }
    }

    #[inline]
    pub fn push(&mut self, tag: EdgeTag, target: NodeIndex, origin: Origin) {
        self.tags.push(tag);
        self.targets.push(target);
        self.labels.push(origin.into());
    }

    pub fn len(&self) -> usize {
        self.tags.len()
    }
}

pub struct EdgeWriter<'a> {
    pub heap: &'a Heap,
    pub marks: &'a Marks,
    /// The node of the live object with the lowest address.
    pub first_object: u32,
    pub edges: Edges,
    /// The index of the first WeakMap entry whose key has not been passed.
    pub next_ephemeron: usize,
}

impl EdgeWriter<'_> {
    #[inline(always)]
    pub fn node_at(&self, address: Address) -> Option<NodeIndex> {
        let live = &self.marks.live;
        let rank = live.rank(live.places.of(address)?).or_else(|| self.rank_after_move(address))?;
        Some(NodeIndex(self.first_object + rank))
    }

    #[cold]
    fn rank_after_move(&self, address: Address) -> Option<u32> {
        self.marks.live.rank(self.marks.live.places.of(self.heap.object_at(address)?.address())?)
    }

    #[inline(always)]
    fn add(&mut self, tag: EdgeTag, target: Address, origin: Origin) {
        if let Some(node) = self.node_at(target) {
            self.edges.push(tag, node, origin);
        }
    }

    /// Objects must come in the order of their places.
    #[inline]
    pub fn add_object(&mut self, object: &Object, place: Place) {
        let kind = object.kind();
        if kind.is_js_object() {
            self.add_js_fields(object);
        } else if kind == Kind::EphemeronTable {
            self.add_weak_entries(object);
        } else if !(slots::is_plain_store(kind) && self.marks.owned_stores.contains(place.0)) {
            self.add_internal_fields(object);
        }
        self.add(EdgeTag::new(EdgeKind::Internal), object.shape().map, Origin::Own(0));

        while let Some(entry) = self.marks.ephemerons.get(self.next_ephemeron).filter(|entry| entry.key == Some(place))
        {
            self.add(
                EdgeTag::new(EdgeKind::Internal).with(EdgeFlag::WeakMapKey),
                entry.value,
                Origin::Numbered(self.next_ephemeron),
            );
            self.next_ephemeron += 1;
        }
    }

    #[inline]
    fn add_js_fields(&mut self, object: &Object) {
        slots::for_each_strong(object, self.marks.dispatch.as_ref(), |offset, target| {
            let Some(node) = self.node_at(target) else { return };
            let kind = if offset >= object.shape().in_object_start { EdgeKind::Property } else { EdgeKind::Internal };
            if slots::is_backing_store_field(object, offset) {
                self.add_stored_values(target, offset == object.layout().object.elements);
            }
            self.edges.push(EdgeTag::new(kind), node, Origin::Own(offset));
        });
    }

    fn add_stored_values(&mut self, address: Address, are_elements: bool) {
        let place = self.marks.live.places.of(address).filter(|place| self.marks.owned_stores.contains(place.0));
        let Some(store) = place.and_then(|place| self.marks.live.places.object(place, self.heap)) else {
            return;
        };
        let (value_kind, origin): (_, fn(usize) -> Origin) =
            if are_elements { (EdgeKind::Element, Origin::Elements) } else { (EdgeKind::Property, Origin::Properties) };
        if store.kind() == Kind::GlobalDictionary {
            let cells = store
                .tagged_words()
                .filter_map(|(offset, word)| Some((offset, self.heap.object(word)?.of_kind(Kind::PropertyCell)?)));
            for (offset, cell) in cells {
                let value = cell.tagged(cell.layout().cell.value).and_then(|value| value.strong());
                value.into_iter().for_each(|value| self.add(EdgeTag::new(value_kind), value, origin(offset)));
            }
        } else if slots::is_plain_store(store.kind()) {
            let is_dictionary = matches!(store.kind(), Kind::NameDictionary | Kind::NumberDictionary);
            slots::for_each_strong(&store, None, |offset, target| {
                let is_key = is_dictionary && store.key_of_value_at(offset).is_none();
                self.add(EdgeTag::new(if is_key { EdgeKind::Hidden } else { value_kind }), target, origin(offset));
            });
        }
    }

    #[inline]
    fn add_internal_fields(&mut self, object: &Object) {
        let is_context = object.kind() == Kind::Context;
        slots::for_each_strong(object, self.marks.dispatch.as_ref(), |offset, target| {
            if !is_context || offset < object.layout().context.extension {
                return self.add(EdgeTag::new(EdgeKind::Internal), target, Origin::Own(offset));
            }
            // A variable may be boxed in a cell, which a path should not have to mention.
            let value = object.variable_value(offset).and_then(|value| value.tagged()?.strong());
            value.into_iter().for_each(|value| self.add(EdgeTag::new(EdgeKind::Context), value, Origin::Own(offset)));
            if value != Some(target) {
                self.add(EdgeTag::new(EdgeKind::Hidden), target, Origin::Own(offset));
            }
        });
    }

    fn add_weak_entries(&mut self, table: &Object) {
        let (marks, places) = (self.marks, &self.marks.live.places);
        for key_slot in table.used_key_slots() {
            let Some(key) = table.field(table.slot_offset(key_slot)).map(|key| key.address()) else { continue };
            self.add(EdgeTag::new(EdgeKind::Weak), key, Origin::Own(table.slot_offset(key_slot)));
            let Ok(index) =
                marks.ephemerons.binary_search_by_key(&(places.of(key), table.address(), key_slot), Ephemeron::order)
            else {
                continue;
            };
            let (entry, tag) = (&marks.ephemerons[index], EdgeTag::new(EdgeKind::Internal));
            self.add(
                if entry.key.is_some() { tag.with(EdgeFlag::WeakMapTable) } else { tag },
                entry.value,
                Origin::Numbered(index),
            );
        }
    }
}
