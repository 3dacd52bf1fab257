//! What maps say about their instances, kept for all threads. Checking a map takes longer than the rest of opening an
//! object, and a few hundred maps account for nearly all objects.

use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;

use super::layout::{Kind, SizeRule, TypeInfo};
use super::tagged::{Tagged, WORD};
use crate::dump::Address;

const RECENT_MAPS: usize = 1 << 14;
/// However many maps a program makes, they have one of 255 sizes and of a few dozen types.
const MAX_ANATOMIES: usize = 1 << 14;
const INDEX_BITS: u32 = MAX_ANATOMIES.ilog2();
/// How many places are tried for one.
const MAX_PROBES: usize = 256;

#[derive(Clone, Copy, Debug)]
pub struct Shape<'h> {
    /// After any forwarding.
    pub map: Address,
    anatomy: &'h Anatomy,
}

impl Deref for Shape<'_> {
    type Target = Anatomy;

    #[inline(always)]
    fn deref(&self) -> &Anatomy {
        self.anatomy
    }
}

impl<'h> Shape<'h> {
    #[inline]
    pub fn info(self) -> &'h TypeInfo {
        &self.anatomy.info
    }
}

/// The part of a shape that many maps have in common.
#[derive(Debug)]
pub struct Anatomy {
    pub instance_type: u16,
    /// That of `info`, a read nearer.
    pub kind: Kind,
    info: Arc<TypeInfo>,
    /// The offset of the first property in a JavaScript object itself.
    pub in_object_start: usize,
    pub(super) size: SizeRule,
}

/// The fields of a map from which its anatomy follows.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct MapFields {
    pub instance_type: u16,
    /// In bytes, unless each object has its own.
    pub size: Option<u32>,
    pub in_object_start: usize,
}

type Place = OnceLock<Box<(MapFields, Anatomy)>>;

pub struct Shapes {
    /// A hash table that only grows, so that objects can borrow from it.
    anatomies: Box<[Place; MAX_ANATOMIES]>,
    /// A pointer to a map, and below that the index of its anatomy.
    recent: Box<[AtomicU64; RECENT_MAPS]>,
}

impl Shapes {
    pub fn new() -> Self {
        Self { anatomies: boxed_array(OnceLock::new), recent: boxed_array(AtomicU64::default) }
    }

    #[inline(always)]
    pub fn recent(&self, map_word: Tagged) -> Option<Shape<'_>> {
        let (map, entry) = (map_word.strong()?, self.entry(map_word).load(Ordering::Acquire));
        let known =
            self.anatomies[entry as usize % MAX_ANATOMIES].get().filter(|_| entry >> INDEX_BITS == map_word.0)?;
        Some(Shape { map, anatomy: &known.1 })
    }

    /// `None` if the objects have no size, or a damaged heap has filled the table.
    pub fn add(&self, map: Address, fields: MapFields, info: &Arc<TypeInfo>) -> Option<Shape<'_>> {
        let MapFields { instance_type, size, in_object_start } = fields;
        let size = size.map(SizeRule::Fixed).or(info.size)?;
        let new = || {
            Box::new((fields, Anatomy { instance_type, kind: info.kind, info: info.clone(), in_object_start, size }))
        };
        let first = FxBuildHasher.hash_one(fields) as usize;
        let places = (0..MAX_PROBES).map(|probe| first.wrapping_add(probe) % MAX_ANATOMIES);
        let (index, (_, anatomy)) = places
            .map(|index| (index, &**self.anatomies[index].get_or_init(new)))
            .find(|(_, known)| known.0 == fields)?;
        let map_word = Tagged::pointing_to(map);
        if map_word.0.leading_zeros() >= INDEX_BITS {
            self.entry(map_word).store(map_word.0 << INDEX_BITS | index as u64, Ordering::Release);
        }
        Some(Shape { map, anatomy })
    }

    #[inline(always)]
    fn entry(&self, map_word: Tagged) -> &AtomicU64 {
        &self.recent[map_word.0 as usize / WORD % RECENT_MAPS]
    }
}

/// Never on the stack.
fn boxed_array<T, const N: usize>(make: impl Fn() -> T) -> Box<[T; N]> {
    let all: Box<[T]> = std::iter::repeat_with(make).take(N).collect();
    all.try_into().unwrap_or_else(|_| unreachable!("it has that length"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maps_that_share_an_entry_or_an_anatomy_keep_their_own_shapes() {
        let info = Arc::new(TypeInfo {
            name: "JS_OBJECT_TYPE",
            system_name: String::new(),
            kind: Kind::Object,
            size: None,
            pointers: 0..0,
            pointers_start: None,
            slot_forms: Vec::new(),
        });
        // Each size for 40 types, twice over, at addresses of which many have the same entry.
        let maps = (0..2 * 40 * 255u32).map(|number| {
            let fields = MapFields {
                instance_type: 1000 + (number / 255 % 40) as u16,
                size: Some(8 + 8 * (number % 255)),
                in_object_start: 24,
            };
            (Address(0x7f00_0000_0000 + 72 * u64::from(number)), fields)
        });
        let is_right = |shape: Shape, map, fields: MapFields| {
            shape.map == map
                && shape.instance_type == fields.instance_type
                && matches!(shape.size, SizeRule::Fixed(size) if Some(size) == fields.size)
        };
        let shapes = Shapes::new();
        assert!(maps.clone().all(|(map, fields)| is_right(shapes.add(map, fields, &info).unwrap(), map, fields)));
        let kept =
            maps.filter_map(|(map, fields)| Some(is_right(shapes.recent(Tagged::pointing_to(map))?, map, fields)));
        assert_eq!(kept.collect::<Vec<_>>(), [true; RECENT_MAPS]);
    }
}
