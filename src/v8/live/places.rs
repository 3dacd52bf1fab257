//! Sets of objects as one bit for each slot of the heap, which also numbers their members.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::dump::Address;
use crate::v8::heap::Heap;
use crate::v8::layout::Kind;
use crate::v8::objects::Object;
use crate::v8::pages::{PAGE_ALIGNMENT, PageIndex, Pages};
use crate::v8::tagged::Tagging;

const BLOCK: usize = usize::BITS as usize;

/// A slot at which an object could start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(pub usize);

/// Numbers the places on all pages but the read-only ones, whose objects nothing needs to keep alive.
#[derive(Clone)]
pub struct Places {
    by_chunk: FxHashMap<u64, u32>,
    page_addresses: Vec<Address>,
    /// The logarithms of the bytes of a place, and of the places on a page.
    size_shift: u32,
    page_shift: u32,
}

impl Places {
    pub fn new(pages: &Pages, tagging: Tagging) -> Self {
        let writable = pages.indexed().filter(|(_, page)| !page.is_read_only());
        Self {
            by_chunk: writable.map(|(index, page)| (page.address.0 / PAGE_ALIGNMENT, index.0)).collect(),
            page_addresses: pages.all().iter().map(|page| page.address).collect(),
            size_shift: tagging.size_shift(),
            page_shift: PAGE_ALIGNMENT.ilog2() - tagging.size_shift(),
        }
    }

    pub fn count(&self) -> usize {
        self.first_on(self.page_addresses.len()).0
    }

    #[inline]
    pub fn first_on(&self, page: usize) -> Place {
        Place(page << self.page_shift)
    }

    #[inline]
    pub fn page(&self, place: Place) -> PageIndex {
        PageIndex((place.0 >> self.page_shift) as u32)
    }

    #[inline]
    pub fn of(&self, address: Address) -> Option<Place> {
        let page = *self.by_chunk.get(&(address.0 / PAGE_ALIGNMENT))?;
        Some(Place(self.first_on(page as usize).0 + ((address.0 % PAGE_ALIGNMENT) as usize >> self.size_shift)))
    }

    #[inline]
    pub fn address(&self, place: Place) -> Address {
        self.page_addresses[self.page(place).0 as usize] + (place.0 << self.size_shift) as u64 % PAGE_ALIGNMENT
    }

    /// The object that starts there, without following a forwarding address.
    #[inline(always)]
    pub fn object<'h>(&self, place: Place, heap: &'h Heap) -> Option<Object<'h>> {
        let address = self.address(place);
        let page = heap.pages.get(self.page(place));
        let bytes = heap.area_bytes(page).get((address - page.area.start) as usize..)?;
        let shape = heap.shape(heap.tagging.read(bytes, 0)?).filter(|shape| shape.kind != Kind::Filler)?;
        Some(Object::new(heap, address, bytes, shape))
    }
}

pub struct ObjectSet {
    pub places: Places,
    bits: FixedBitSet,
    /// The number of members before each block of bits, and last the number of all.
    ranks: Vec<u32>,
}

impl ObjectSet {
    pub fn new(places: Places, bits: FixedBitSet) -> Self {
        let running = bits.as_slice().iter().scan(0u32, |count, block| {
            *count = count.saturating_add(block.count_ones());
            Some(*count)
        });
        Self { ranks: std::iter::once(0).chain(running).collect(), places, bits }
    }

    pub fn len(&self) -> usize {
        self.ranks.last().map_or(0, |&count| count as usize)
    }

    #[inline]
    pub fn contains(&self, place: Place) -> bool {
        self.bits.contains(place.0)
    }

    /// How many members come before this one.
    #[inline]
    pub fn rank(&self, place: Place) -> Option<u32> {
        let (block, bit) = (self.bits.as_slice()[place.0 / BLOCK], 1 << (place.0 % BLOCK));
        (block & bit != 0).then(|| self.ranks[place.0 / BLOCK] + (block & (bit - 1)).count_ones())
    }

    /// The ranks of the members on these pages.
    pub fn ranks_on(&self, pages: &Range<usize>) -> Range<usize> {
        let rank = |page: usize| self.ranks[self.places.first_on(page).0 / BLOCK] as usize;
        rank(pages.start)..rank(pages.end)
    }

    #[inline]
    pub fn for_each_on(&self, page: usize, mut visit: impl FnMut(Place)) {
        let [first, end] = [page, page + 1].map(|page| self.places.first_on(page).0 / BLOCK);
        for (index, &(mut block)) in (first..).zip(&self.bits.as_slice()[first..end]) {
            while block != 0 {
                visit(Place(index * BLOCK + block.trailing_zeros() as usize));
                block &= block - 1;
            }
        }
    }
}
