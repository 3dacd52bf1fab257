//! Sets of objects as one bit for each word of the heap, which also numbers their members.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::dump::Address;
use crate::v8::heap::ShapeCache;
use crate::v8::layout::Kind;
use crate::v8::objects::Object;
use crate::v8::pages::{PAGE_ALIGNMENT, PageIndex, Pages};
use crate::v8::tagged::{WORD, tagged_at};

const PLACES_A_PAGE: usize = PAGE_ALIGNMENT as usize / WORD;
const BLOCK: usize = usize::BITS as usize;

/// A word at which an object could start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(pub usize);

impl Place {
    #[inline]
    pub fn page(self) -> PageIndex {
        PageIndex((self.0 / PLACES_A_PAGE) as u32)
    }
}

/// Numbers the places on all pages but the read-only ones, whose objects nothing needs to keep alive.
#[derive(Clone)]
pub struct Places {
    by_chunk: FxHashMap<u64, u32>,
    page_addresses: Vec<Address>,
}

impl Places {
    pub fn new(pages: &Pages) -> Self {
        let writable = pages.indexed().filter(|(_, page)| !page.is_read_only());
        Self {
            by_chunk: writable.map(|(index, page)| (page.address.0 / PAGE_ALIGNMENT, index.0)).collect(),
            page_addresses: pages.all().iter().map(|page| page.address).collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.page_addresses.len() * PLACES_A_PAGE
    }

    #[inline]
    pub fn of(&self, address: Address) -> Option<Place> {
        let page = *self.by_chunk.get(&(address.0 / PAGE_ALIGNMENT))?;
        Some(Place(page as usize * PLACES_A_PAGE + (address.0 % PAGE_ALIGNMENT) as usize / WORD))
    }

    #[inline]
    pub fn address(&self, place: Place) -> Address {
        self.page_addresses[place.0 / PLACES_A_PAGE] + (place.0 % PLACES_A_PAGE * WORD) as u64
    }

    /// The object that starts there, without following a forwarding address.
    #[inline(always)]
    pub fn object<'h>(&self, place: Place, shapes: &mut ShapeCache<'h>) -> Option<Object<'h>> {
        let (heap, address) = (shapes.heap(), self.address(place));
        let page = heap.pages.get(place.page());
        let bytes = heap.area_bytes(page).get((address - page.area.start) as usize..)?;
        let shape = shapes.get(tagged_at(bytes, 0)?).filter(|shape| shape.info.kind != Kind::Filler)?;
        Some(Object::new(heap, address, bytes, *shape))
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

    /// The member of that rank.
    pub fn select(&self, rank: u32) -> Place {
        let index = self.ranks.partition_point(|&before| before <= rank) - 1;
        let rest = (self.ranks[index]..rank).fold(self.bits.as_slice()[index], |block, _| block & (block - 1));
        Place(index * BLOCK + rest.trailing_zeros() as usize)
    }

    /// The ranks of the members on these pages.
    pub fn ranks_on(&self, pages: &Range<usize>) -> Range<usize> {
        let rank = |page: usize| self.ranks[page * PLACES_A_PAGE / BLOCK] as usize;
        rank(pages.start)..rank(pages.end)
    }

    #[inline]
    pub fn for_each_on(&self, page: usize, mut visit: impl FnMut(Place)) {
        let first = page * PLACES_A_PAGE / BLOCK;
        for (index, &(mut block)) in (first..).zip(&self.bits.as_slice()[first..first + PLACES_A_PAGE / BLOCK]) {
            while block != 0 {
                visit(Place(index * BLOCK + block.trailing_zeros() as usize));
                block &= block - 1;
            }
        }
    }
}
