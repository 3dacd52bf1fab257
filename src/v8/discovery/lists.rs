//! The doubly linked lists through which each space owns its pages.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::headers::Header;
use crate::dump::{Address, Memory};
use crate::v8::isolate::members;
use crate::v8::tagged::WORD;

/// Where in a page's metadata the links can be. The offset moves between builds of one version.
const LINK_OFFSETS: Range<u64> = 88..0x180;
const VOTERS: usize = 64;
/// A space's list has its first and last page within this many bytes of the space's start.
const SPACE_HEAD: usize = 0x100;

pub struct Lists<'a> {
    memory: &'a Memory,
    by_metadata: FxHashMap<Address, &'a Header>,
    /// Of `next`, which `previous` follows.
    link_offset: u64,
}

impl<'a> Lists<'a> {
    pub fn new(memory: &'a Memory, headers: &[&'a Header]) -> Self {
        let by_metadata = headers.iter().map(|&header| (header.metadata, header)).collect();
        let mut lists = Self { memory, by_metadata, link_offset: 0 };
        let voters = headers.iter().step_by(headers.len().div_ceil(VOTERS).max(1));
        let votes = |offset: &u64| {
            let links_back = |header: &&&Header| {
                let next = memory
                    .u64(header.metadata + *offset)
                    .map(Address)
                    .filter(|next| lists.by_metadata.contains_key(next));
                next.is_some_and(|next| memory.u64(next + *offset + WORD as u64) == Some(header.metadata.0))
            };
            voters.clone().filter(links_back).count()
        };
        lists.link_offset = LINK_OFFSETS.step_by(WORD).max_by_key(votes).unwrap_or_default();
        lists
    }

    /// The next and the previous page's metadata; 0 at the list's ends.
    fn links(&self, metadata: Address) -> [Address; 2] {
        [0, WORD as u64].map(|offset| Address(self.memory.u64(metadata + self.link_offset + offset).unwrap_or(0)))
    }

    /// Released pages keep headers that look valid. This asks the neighbours rather than following the list from its
    /// head, so that pages lost from a truncated dump do not hide the ones after them.
    pub fn is_listed(&self, header: &Header) -> bool {
        let [next, previous] = self.links(header.metadata);
        let agrees = |neighbour: Address, side: usize| match neighbour {
            Address(0) => members(self.memory, header.owner, SPACE_HEAD).any(|word| word == header.metadata.0),
            _ => !self.by_metadata.contains_key(&neighbour) || self.links(neighbour)[side] == header.metadata,
        };
        agrees(next, 1) && agrees(previous, 0)
    }

    /// Whether a neighbour in the page's list is not in the dump.
    pub fn adjoins_missing_page(&self, header: &Header) -> bool {
        self.links(header.metadata).iter().any(|link| link.0 != 0 && !self.by_metadata.contains_key(link))
    }

    /// The addresses of the pages that follow `header` in its list.
    pub fn following(&self, header: &Header) -> FxHashSet<Address> {
        let next = |header: &Header| self.by_metadata.get(&self.links(header.metadata)[0]).copied();
        std::iter::successors(next(header), |&header| next(header))
            .take(self.by_metadata.len())
            .map(|header| header.address)
            .collect()
    }
}
