//! The entries of a Map, Set, WeakMap or WeakSet.

use std::iter::StepBy;
use std::ops::Range;

use super::Object;
use super::properties::HASH_TABLE_HEADER;
use crate::v8::layout::Kind;
use crate::v8::tagged::Tagged;

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub key: Tagged,
    /// `None` in a Set.
    pub value: Option<Tagged>,
}

impl<'h> Object<'h> {
    pub fn collection_table(&self) -> Option<Object<'h>> {
        let is_collection = matches!(self.kind(), Kind::JsMap | Kind::JsSet | Kind::WeakMap | Kind::WeakSet);
        is_collection.then(|| self.field(self.layout().object.collection_table))?
    }

    /// How many entries a table says that it has.
    pub fn entry_count(&self) -> Option<usize> {
        self.slot(0)?.count()
    }

    /// The slots of a table's keys, used or not, and how far apart they are.
    fn key_slots(&self) -> Option<(Range<usize>, usize)> {
        if self.kind() == Kind::EphemeronTable {
            return Some((HASH_TABLE_HEADER..self.slot_count(), 2));
        }
        // An ordered table has its buckets first. Each entry ends with a link to the next in its bucket.
        let step = match self.kind() {
            Kind::OrderedMap => 3,
            Kind::OrderedSet => 2,
            _ => return None,
        };
        let [entries, deleted, buckets] = [0, 1, 2].map(|slot| self.slot(slot)?.count());
        let first = HASH_TABLE_HEADER + buckets?;
        Some((first..(first + (entries? + deleted?) * step).min(self.slot_count()), step))
    }

    /// The slots of a table's keys that are in use. A Map's value is in the slot after its key.
    pub(crate) fn used_key_slots(&self) -> impl Iterator<Item = usize> + use<'h> {
        let (this, isolate) = (*self, &self.heap.isolate);
        let slots: StepBy<_> = self.key_slots().map_or((0..0).step_by(1), |(slots, step)| slots.step_by(step));
        // In an ordered table `undefined` is a key like any other.
        let is_unused =
            move |key| if this.kind() == Kind::EphemeronTable { isolate.is_vacant(key) } else { isolate.is_hole(key) };
        slots.filter(move |&slot| this.slot(slot).is_some_and(|key| !is_unused(key)))
    }

    /// How far `slot` of a table is from the key of the entry that it is part of.
    pub(crate) fn place_in_entry(&self, slot: usize) -> Option<usize> {
        self.key_slots().filter(|(slots, _)| slots.contains(&slot)).map(|(slots, step)| (slot - slots.start) % step)
    }

    /// A collection's entries, in the order in which they were added unless it is weak.
    pub fn entries(&self) -> impl Iterator<Item = Entry> + use<'h> {
        let has_values = matches!(self.kind(), Kind::JsMap | Kind::WeakMap);
        self.collection_table().into_iter().flat_map(move |table| {
            table.used_key_slots().filter_map(move |slot| {
                Some(Entry { key: table.slot(slot)?, value: table.slot(slot + 1).filter(|_| has_values) })
            })
        })
    }
}
