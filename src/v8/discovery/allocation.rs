//! Finds the linear allocation areas: stretches of a page that an allocator has claimed and not yet filled.
//!
//! Each is a `(start, top, limit)` in one of V8's C++ objects. Their offsets differ from build to build, so they are
//! recognised by their shape, in the few objects that can hold one.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::headers::Header;
use crate::dump::{Address, Memory};
use crate::v8::isolate::{IsolatePlace, members};
use crate::v8::layout::Page as PageFields;
use crate::v8::pages::PAGE_ALIGNMENT;
use crate::v8::tagged::WORD;

const SPACE_SIZE: usize = 0x200;
const LOCAL_HEAP_SIZE: usize = 0x1000;
const ALLOCATOR_SIZE: usize = 0x80;
/// An allocator names its space within this many words before its area.
const WORDS_FROM_SPACE: usize = 24;
const MAX_LOCAL_HEAPS: usize = 512;

pub struct AllocationArea<'a> {
    pub page: &'a Header,
    /// From top to limit.
    pub unused: Range<Address>,
}

pub struct Finder<'a> {
    pub memory: &'a Memory,
    pub fields: &'a PageFields,
    pub slot_size: u64,
    pub place: IsolatePlace,
    /// The ordinary pages that are in use, by their address.
    pub pages: FxHashMap<Address, &'a Header>,
}

impl<'a> Finder<'a> {
    pub fn areas(&self) -> Vec<AllocationArea<'a>> {
        let mut areas: Vec<AllocationArea> = Vec::new();
        let mut add_first_of_its_space = |area: AllocationArea<'a>| {
            if areas.iter().all(|earlier| earlier.page.owner != area.page.owner) {
                areas.push(area);
            }
        };
        let data: Vec<u64> = self.place.data(self.memory).collect();
        self.areas_in(&data).for_each(|(_, area)| add_first_of_its_space(area));
        for space in self.spaces() {
            let words: Vec<u64> = members(self.memory, space, SPACE_SIZE).collect();
            let is_own = |area: &AllocationArea| self.space_id(area.page.owner) == self.space_id(space);
            self.areas_in(&words).map(|(_, area)| area).filter(is_own).for_each(&mut add_first_of_its_space);
        }
        // Each thread that allocates has a LocalHeap, with an allocator for each space.
        for words in self.allocators() {
            let names_space = |(index, area): &(usize, AllocationArea)| {
                words[index.saturating_sub(WORDS_FROM_SPACE)..*index].contains(&area.page.owner.0)
            };
            areas.extend(self.areas_in(&words).filter(names_space).map(|(_, area)| area));
        }
        areas
    }

    /// The addresses in to-space that the new space itself holds. Between allocation areas, the last is its top.
    pub fn marks_in(&self, is_to_space: impl Fn(&Header) -> bool) -> Vec<AllocationArea<'a>> {
        let words =
            self.spaces().flat_map(|space| members(self.memory, space, SPACE_SIZE).map(move |word| (space, word)));
        let marks = words.filter_map(|(space, word)| {
            let page = self
                .page_up_to(word)
                .filter(|page| is_to_space(page) && self.space_id(page.owner) == self.space_id(space))?;
            Some(AllocationArea { page, unused: Address(word)..Address(word) })
        });
        marks.collect()
    }

    /// Whether a space points to a page that the process had and the dump lacks. If all of its pages are lost, nothing
    /// else tells.
    pub fn has_space_with_lost_page(&self) -> bool {
        let (memory, fields) = (self.memory, self.fields);
        let page_of = |word: Address| {
            let is_metadata = memory.u64(word + fields.heap as u64) == Some(self.place.heap.0);
            let area = memory.u64(word + fields.area_start as u64).filter(|_| is_metadata);
            area.map_or(word, |area| Address(area - area % PAGE_ALIGNMENT))
        };

        let is_lost = |page: Address| {
            page.0.is_multiple_of(PAGE_ALIGNMENT)
                && memory.region_at(page).is_none()
                && memory.mapping_at(page).is_some_and(|mapping| mapping.writable && !mapping.is_file_backed)
        };
        self.spaces().flat_map(|space| members(memory, space, SPACE_SIZE)).map(Address).map(page_of).any(is_lost)
    }

    fn space_id(&self, space: Address) -> Option<u32> {
        self.memory.u32(space + self.fields.space_id as u64)
    }

    /// A space holds its heap just before its id.
    fn spaces(&self) -> impl Iterator<Item = Address> {
        let heap_offset = self.fields.space_id.saturating_sub(WORD) as u64;
        self.place
            .rest(self.memory)
            .map(Address)
            .filter(move |&space| self.starts_with(space + heap_offset, self.place.heap))
    }

    fn starts_with(&self, object: Address, first_member: Address) -> bool {
        members(self.memory, object, WORD).next() == Some(first_member.0)
    }

    /// The words of each LocalHeap and of each allocator that one points to. They, and the list that links them, start
    /// with a pointer to their owner.
    fn allocators(&self) -> Vec<Vec<u64>> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<Address> = self.place.rest(self.memory).map(Address).collect();
        while let Some(object) = pending.pop().filter(|_| seen.len() < MAX_LOCAL_HEAPS) {
            if self.starts_with(object, self.place.heap) && seen.insert(object) {
                let words: Vec<u64> = members(self.memory, object, LOCAL_HEAP_SIZE).collect();
                pending.extend(words.iter().map(|&word| Address(word)));
                let owned = words.iter().map(|&word| Address(word)).filter(|&member| self.starts_with(member, object));
                found.extend(owned.map(|allocator| members(self.memory, allocator, ALLOCATOR_SIZE).collect()));
                found.push(words);
            }
        }
        found
    }

    /// The page whose area holds `address` or ends there.
    fn page_up_to(&self, address: u64) -> Option<&'a Header> {
        let page = *self.pages.get(&Address(address.checked_sub(1)? / PAGE_ALIGNMENT * PAGE_ALIGNMENT))?;
        (address.is_multiple_of(self.slot_size) && (page.area.start.0..=page.area.end.0).contains(&address))
            .then_some(page)
    }

    /// With the index of each one's first word.
    fn areas_in(&self, words: &[u64]) -> impl Iterator<Item = (usize, AllocationArea<'a>)> {
        let width = if self.fields.allocation_area_has_start { 3 } else { 2 };
        words.windows(width).enumerate().filter_map(move |(index, window)| {
            let (start, top, limit) = (window[0], window[width - 2], window[width - 1]);
            let page = self.page_up_to(top)?;
            let is_area = [page.area.start.0, start, top, limit, page.area.end.0].is_sorted()
                && limit.is_multiple_of(self.slot_size);
            is_area.then_some((index, AllocationArea { page, unused: Address(top)..Address(limit) }))
        })
    }
}
