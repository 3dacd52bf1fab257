//! The table through which pages in V8's sandbox reach their metadata. A page holds only its index in it.

use rayon::prelude::*;

use super::headers::Candidate;
use crate::dump::{Address, Memory};
use crate::v8::isolate::members;
use crate::v8::tagged::{CAGE_SIZE, COMPRESSED, Tagging, WORD, number_at, words};

/// After the page's flags.
pub const INDEX_OFFSET: usize = WORD;
const FIRST_OBJECT: u64 = 2 * WORD as u64;
/// Metadata has the address of its page's first object within this many bytes.
const METADATA_SIZE: usize = 16 * WORD;
/// Newer versions have the Isolate beside each pointer.
const ENTRY_SIZES: [u64; 2] = [8, 16];
const WITNESSES: usize = 32;
const FEWEST_AGREEING: usize = 3;
/// Each costs a search of the dump.
const ATTEMPTS: usize = 3;
const BYTES_A_TASK: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct MetadataTable {
    start: Address,
    entry_size: u64,
}

impl MetadataTable {
    /// Nothing in the sandbox points out of it, so this searches the rest of memory: for one page's metadata, and then
    /// for a pointer to that which has those of other pages around it.
    pub fn find(memory: &Memory, candidates: &[Candidate]) -> Option<Self> {
        let pages = candidates.iter().filter(|&&(page, _)| starts_with_object(memory, page));
        let indexed = pages.filter_map(|&(page, bytes)| Some((page, number_at::<4>(bytes, INDEX_OFFSET)?)));
        // The lowest pages are the read-only ones and the oldest, which are never released.
        let witnesses: Vec<(Address, u64)> = indexed.take(WITNESSES).collect();
        witnesses.iter().take(ATTEMPTS).find_map(|&(page, index)| {
            let mut mentions = places_of(memory, page, |word| word == (page + FIRST_OBJECT).0);
            mentions.sort_unstable();
            let is_metadata = |word: u64| {
                let next = mentions.get(mentions.partition_point(|mention| mention.0 < word));
                next.is_some_and(|mention| mention.0 - word < METADATA_SIZE as u64)
            };
            let bounds = mentions.first()?.0.saturating_sub(METADATA_SIZE as u64)..mentions.last()?.0;
            let entries = places_of(memory, page, |word| bounds.contains(&word) && is_metadata(word));
            let tables = entries
                .into_iter()
                .flat_map(|entry| ENTRY_SIZES.map(|entry_size| Self { start: entry - index * entry_size, entry_size }));
            let agreeing =
                |table: &Self| witnesses.iter().filter(|&&(page, index)| table.describes(memory, page, index)).count();
            tables.max_by_key(agreeing).filter(|table| agreeing(table) > FEWEST_AGREEING)
        })
    }

    pub fn get(self, memory: &Memory, index: u64) -> Option<Address> {
        memory.u64(self.start + index * self.entry_size).map(Address)
    }

    fn describes(self, memory: &Memory, page: Address, index: u64) -> bool {
        let metadata = self.get(memory, index);
        metadata.is_some_and(|metadata| {
            members(memory, metadata, METADATA_SIZE).any(|word| word == (page + FIRST_OBJECT).0)
        })
    }
}

fn starts_with_object(memory: &Memory, page: Address) -> bool {
    Tagging::around(page, COMPRESSED).meta_map_of(memory, page + FIRST_OBJECT).is_some()
}

/// Where the words that `wanted` picks are, outside the cage that `page` is in.
fn places_of(memory: &Memory, page: Address, wanted: impl Fn(u64) -> bool + Sync) -> Vec<Address> {
    let regions = memory.regions().iter().filter(|region| region.writable != Some(false));
    let outside = regions.filter(|region| region.start.0 / CAGE_SIZE != page.0 / CAGE_SIZE);
    let tasks: Vec<(Address, &[u8])> = outside
        .flat_map(|region| memory.data_in(region))
        .flat_map(|(start, bytes)| {
            bytes.chunks(BYTES_A_TASK).zip(0..).map(move |(task, index)| (start + index * BYTES_A_TASK as u64, task))
        })
        .collect();
    let search = |&(start, bytes): &(Address, &[u8])| {
        let found = words(bytes).zip(0..).filter(|&(word, _)| wanted(word));
        found.map(|(_, index)| start + index * WORD as u64).collect::<Vec<_>>()
    };
    tasks.par_iter().flat_map_iter(search).collect()
}
