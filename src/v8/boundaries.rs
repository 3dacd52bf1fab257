//! Where one object ends and the next begins, told without the first one's size.

use super::heap::Heap;
use super::layout::SizeRule;
use crate::dump::Address;

impl Heap {
    /// Whether an object, free space, or the end of what is allocated is at `offset` from `address`. `rest` is the
    /// bytes from there to the end of the page.
    pub(super) fn is_boundary(&self, address: Address, rest: &[u8], offset: usize) -> bool {
        offset == self.allocated_from(address, rest) || self.starts_object(address, rest, offset)
    }

    /// A word of raw data can look like a map's address, but hardly also have the size that leads to another.
    #[cold]
    pub(super) fn distance_to_next(&self, address: Address, rest: &[u8]) -> usize {
        let leads_on = |offset: usize| {
            let shape = self.tagging.read(rest, offset).and_then(|word| self.shape(word));
            shape.filter(|shape| !matches!(shape.size, SizeRule::Open)).is_none_or(|shape| {
                let size = self.size(shape, address + offset as u64, &rest[offset..]);
                size.is_some_and(|size| self.is_boundary(address, rest, offset + size))
            })
        };
        let end = self.allocated_from(address, rest);
        // A large object has its page to itself.
        if self.pages.of_object(address).is_some_and(|page| self.pages.get(page).is_large()) {
            return end;
        }
        let mut offsets = (self.tagging.size()..end).step_by(self.tagging.size());
        offsets.find(|&offset| self.starts_object(address, rest, offset) && leads_on(offset)).unwrap_or(end)
    }

    /// The bytes up to the next allocation area, or else to the end of the page.
    fn allocated_from(&self, address: Address, rest: &[u8]) -> usize {
        let gaps = self.pages.of_object(address).into_iter().flat_map(|page| &self.pages.get(page).unused);
        gaps.filter(|gap| gap.start > address).fold(rest.len(), |end, gap| end.min((gap.start - address) as usize))
    }

    fn starts_object(&self, address: Address, rest: &[u8], offset: usize) -> bool {
        let Some(word) = self.tagging.read(rest, offset) else { return false };
        // Among compressed fields too many Smis would pass for a forwarding address.
        let moved = || {
            let copy = self.forwarding_address(address + offset as u64, &rest[offset..])?;
            self.shape(self.tagging.read(self.bytes_from(copy)?, 0)?)
        };
        self.shape(word).is_some() || self.tagging.cage().is_none() && word.smi().is_none() && moved().is_some()
    }
}
