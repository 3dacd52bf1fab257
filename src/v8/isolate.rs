//! An Isolate in the dump's memory: where it is, its roots table, and the thread that runs it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::known;
use super::pages::READ_ONLY_SPACE;
use super::tagged::{Tagged, WORD, words};
use crate::consts::Table;
use crate::dump::{Address, Dump, Memory};
use crate::error::Warning;

/// The Heap is a member of the Isolate, some tens of kilobytes in.
const HEAP_OFFSETS: Range<u64> = 0x4000..0x20000;
/// More than the Heap and the members after it take.
const BYTES_FROM_HEAP: usize = 0x4000;
/// The main thread's stack grows on demand, so V8's limit for it can lie this far below what is mapped.
const MAIN_STACK_RESERVE: u64 = 8 << 20;

/// Where an Isolate's parts are. Their offsets differ between builds of one V8 version, so none is in a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IsolatePlace {
    pub address: Address,
    pub heap: Address,
}

/// The words of a C++ object of at most `size` bytes, as far as the dump has them.
pub fn members(memory: &Memory, address: Address, size: usize) -> impl Iterator<Item = u64> + Clone + '_ {
    let first = if address.0.is_multiple_of(WORD as u64) { memory.bytes_from(address) } else { &[] };
    // The kernel can split the C++ heap into several mappings anywhere, also in the middle of an object.
    let next = move |&(offset, bytes): &(usize, &[u8])| {
        let end = offset + bytes.len();
        (!bytes.is_empty() && end < size).then(|| (end, memory.bytes_from(address + end as u64)))
    };
    std::iter::successors(Some((0, first)), next).flat_map(|(_, bytes)| words(bytes)).take(size / WORD)
}

impl IsolatePlace {
    /// The Heap points back to the Isolate that it is part of, among its first members. So can its padding point near
    /// there, but only the Isolate is also what many of the objects that it owns start with.
    pub fn of_heap(memory: &Memory, heap: Address) -> Option<Self> {
        let candidates =
            members(memory, heap, 64 * WORD).map(Address).filter(|&word| HEAP_OFFSETS.contains(&(heap - word)));
        let owned_objects = |place: &Self| {
            place
                .rest(memory)
                .filter(|&object| members(memory, Address(object), WORD).next() == Some(place.address.0))
                .count()
        };
        candidates.map(|address| Self { address, heap }).max_by_key(owned_objects)
    }

    /// The words before the Heap: the roots and builtins tables, and the state of the running thread.
    pub fn data<'m>(&self, memory: &'m Memory) -> impl Iterator<Item = u64> + Clone + use<'m> {
        members(memory, self.address, (self.heap - self.address) as usize)
    }

    /// The Heap's words, and the Isolate's after it.
    pub fn rest<'m>(&self, memory: &'m Memory) -> impl Iterator<Item = u64> + Clone + use<'m> {
        members(memory, self.heap, BYTES_FROM_HEAP)
    }

    pub fn all<'m>(&self, memory: &'m Memory) -> impl Iterator<Item = u64> + Clone + use<'m> {
        self.data(memory).chain(self.rest(memory))
    }
}

pub struct Isolate {
    pub place: IsolatePlace,
    /// The index, among the dump's threads, of the one that runs it.
    pub thread: Option<usize>,
    pub undefined: Tagged,
    pub empty_array: Tagged,
    /// What finding its pages showed to be missing.
    pub warnings: Vec<Warning>,
    /// In the order of the roots table.
    roots: Vec<(&'static str, Tagged)>,
    by_name: FxHashMap<&'static str, Tagged>,
    root_names: FxHashMap<Tagged, &'static str>,
    /// The markers for an empty slot, by address. They lie close together.
    holes: Vec<Tagged>,
}

impl Isolate {
    pub fn new(dump: &Dump, table: &'static Table, place: IsolatePlace, words: &[Tagged]) -> Self {
        let roots: Vec<_> =
            table.roots.iter().filter_map(|root| Some((root.name, *words.get(root.number as usize)?))).collect();
        let by_name: FxHashMap<_, _> = roots.iter().copied().collect();
        // In reverse, so that the first name wins where several roots are one object.
        let objects = roots.iter().rev().filter(|(_, pointer)| pointer.strong().is_some());
        let holes = roots.iter().filter(|(name, _)| name.ends_with("hole_value"));
        let mut holes: Vec<Tagged> = holes.map(|&(_, hole)| hole).collect();
        holes.sort_by_key(|hole| hole.0);
        // Outside the read-only space, where an object is depends on the embedder too, so only one that is a root gets a name.
        let meta_map = by_name.get("meta_map").and_then(|map| map.strong()).unwrap_or_default();
        let known = known::places(table, dump, meta_map).filter(|(known, pointer)| {
            known.space == READ_ONLY_SPACE || place.data(dump.memory()).any(|word| word == pointer.0)
        });
        Self {
            place,
            thread: running_thread(dump, place),
            undefined: by_name.get("undefined_value").copied().unwrap_or_default(),
            empty_array: by_name.get("empty_fixed_array").copied().unwrap_or_default(),
            warnings: Vec::new(),
            root_names: objects
                .map(|&(name, pointer)| (pointer, name))
                .chain(known.map(|(known, pointer)| (pointer, known.name)))
                .collect(),
            holes,
            roots,
            by_name,
        }
    }

    pub fn root(&self, name: &str) -> Option<Tagged> {
        self.by_name.get(name).copied()
    }

    pub fn roots(&self) -> impl Iterator<Item = (&'static str, Tagged)> {
        self.roots.iter().copied()
    }

    pub(super) fn root_name(&self, pointer: Tagged) -> Option<&'static str> {
        self.root_names.get(&pointer).copied()
    }

    #[inline]
    pub fn is_hole(&self, value: Tagged) -> bool {
        self.holes.first().zip(self.holes.last()).is_some_and(|(first, last)| (first.0..=last.0).contains(&value.0))
            && self.holes.contains(&value)
    }

    /// Whether a hash table's key marks an entry that was never used or has been deleted.
    #[inline]
    pub fn is_vacant(&self, key: Tagged) -> bool {
        key == self.undefined || self.is_hole(key)
    }
}

/// The Isolate holds its stack's limits and its topmost frames.
fn running_thread(dump: &Dump, place: IsolatePlace) -> Option<usize> {
    let memory = dump.memory();
    let mut words: Vec<u64> = place.data(memory).collect();
    words.sort_unstable();
    let pointers_into = |stack: Range<Address>| {
        words
            .partition_point(|&word| word < stack.end.0)
            .saturating_sub(words.partition_point(|&word| word < stack.start.0))
    };
    let votes = dump.threads().iter().enumerate().filter_map(|(index, thread)| {
        let top = thread.sp()?;
        let mapped = memory.region_at(top).map(|region| region.start..region.start + region.len);
        let stack = match mapped {
            Some(mapped) if !thread.is_main => mapped,
            _ if thread.is_main => top - MAIN_STACK_RESERVE..mapped.map_or(top, |mapped| mapped.end),
            _ => return None,
        };
        Some((pointers_into(stack), index))
    });
    votes.filter(|&(votes, _)| votes > 0).max().map(|(_, index)| index)
}
