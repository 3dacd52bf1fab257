//! The page walk: from the start of a page's area, each object's size leads to the next.

use std::ops::Range;

use super::heap::Heap;
use super::layout::Kind;
use super::objects::Object;
use super::pages::Page;
use super::shapes::Shape;
use crate::dump::Address;

/// After unreadable bytes, the walk goes on where this many objects follow one another.
const OBJECTS_TO_RESUME: usize = 3;

/// What a walk found on one page, in bytes but for the first and the last.
#[derive(Clone, Copy, Debug, Default)]
pub struct PageCensus {
    pub objects: u64,
    pub used: u64,
    /// In linear allocation areas.
    pub reserved: u64,
    /// Old copies of objects that the collector was moving.
    pub moved: u64,
    /// Neither objects nor free space.
    pub unreadable: u64,
    pub first_unreadable: Option<Address>,
}

impl PageCensus {
    /// V8 never counts fewer allocated bytes than a page holds, unless it has yet to sweep out the dead.
    pub fn exceeds_allocated(&self, page: &Page) -> bool {
        page.allocated_bytes.is_some_and(|allocated| self.used > allocated)
    }
}

impl Heap {
    /// Calls `visit` with each object's address, size and shape, live or dead.
    #[inline]
    pub(super) fn walk(&self, page: &Page, mut visit: impl FnMut(Address, usize, Shape)) -> PageCensus {
        let bytes = self.area_bytes(page);
        let offset_of = |address: Address| ((address - page.area.start) as usize).min(bytes.len());
        let gaps = page.unused.iter().map(|gap| offset_of(gap.start)..offset_of(gap.end));
        // A large object starts at the area's first byte, and nothing follows it.
        let end = if page.is_large() { self.tagging.size().min(bytes.len()) } else { bytes.len() };
        let mut census = PageCensus::default();
        let mut offset = 0;
        for gap in gaps.chain(std::iter::once(end..end)) {
            while offset < gap.start {
                let (address, rest) = (page.area.start + offset as u64, &bytes[offset..]);
                let shape = self.tagging.read(rest, 0).and_then(|map_word| self.shape(map_word));
                match shape.and_then(|shape| Some((shape, self.size(shape, address, rest)?))) {
                    Some((shape, size)) => {
                        if shape.kind != Kind::Filler {
                            census.objects += 1;
                            census.used += size as u64;
                            visit(address, size, shape);
                        }
                        offset += size;
                    }
                    None => offset += self.recover(page, offset..gap.start, &mut census),
                }
            }
            // An object that runs into a gap shows that the gap was none.
            if offset == gap.start {
                census.reserved += gap.len() as u64;
                offset = gap.end;
            }
        }
        census
    }

    /// How many bytes to skip at the start of `stretch`, where no object parses.
    #[cold]
    fn recover(&self, page: &Page, stretch: Range<usize>, census: &mut PageCensus) -> usize {
        if let Some(size) = self.moved_size(page, stretch.start) {
            census.moved += size as u64;
            return size;
        }
        let mut candidates = stretch.clone().step_by(self.tagging.size()).skip(1);
        let resumed = candidates.find(|&offset| self.starts_objects(page, offset..stretch.end));
        let skipped = if page.is_large() { page.in_file.len() } else { resumed.unwrap_or(stretch.end) - stretch.start };
        census.unreadable += skipped as u64;
        census.first_unreadable.get_or_insert(page.area.start + stretch.start as u64);
        skipped
    }

    fn moved_size(&self, page: &Page, offset: usize) -> Option<usize> {
        let copy = self.forwarding_address(page.area.start + offset as u64, &self.area_bytes(page)[offset..])?;
        self.object_at(copy)?.size()
    }

    fn starts_objects(&self, page: &Page, stretch: Range<usize>) -> bool {
        let mut offset = stretch.start;
        for _ in 0..OBJECTS_TO_RESUME {
            let rest = &self.area_bytes(page)[offset..stretch.end];
            let shape = self.tagging.read(rest, 0).and_then(|map_word| self.shape(map_word));
            let Some(size) = shape.and_then(|shape| self.size(shape, page.area.start + offset as u64, rest)) else {
                return offset == stretch.end;
            };
            offset += size;
        }
        true
    }

    /// The object, live or dead, that has `address` among its bytes. It walks that one page.
    pub fn object_containing(&self, address: Address) -> Option<Object<'_>> {
        let page = self.pages.get(self.pages.containing(address)?);
        let mut found = None;
        if page.is_committed() {
            self.walk(page, |start, size, _| {
                if address - start < size as u64 {
                    found = Some(start);
                }
            });
        }
        self.object_at(found?)
    }
}
