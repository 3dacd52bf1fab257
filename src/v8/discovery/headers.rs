//! Finds what look like the headers of V8's pages.

use std::ops::Range;

use rayon::prelude::*;

use crate::dump::{Address, Memory};
use crate::v8::layout::Page as PageFields;
use crate::v8::pages::PAGE_ALIGNMENT;
use crate::v8::tagged::{WORD, number_at};

/// A page's header and marking bitmap, and the guard page that code has after them.
const MAX_AREA_OFFSET: u64 = 0x8000;
const OS_PAGE: u64 = 4096;
/// V8's largest object is a gigabyte.
const MAX_PAGE_SIZE: u64 = 1 << 32;

#[derive(Clone, Debug)]
pub struct Header {
    pub address: Address,
    /// What the space's list links: the page itself, or its metadata in versions that keep that apart.
    pub metadata: Address,
    pub flags: u64,
    pub size: u64,
    pub heap: Address,
    pub owner: Address,
    pub area: Range<Address>,
    pub high_water_mark: u64,
    pub allocated_bytes: Option<u64>,
}

/// Every address at which a page could start, with the bytes there. Holes in the file are not looked at.
pub fn aligned_addresses(memory: &Memory) -> Vec<(Address, &[u8])> {
    let mut found = Vec::new();
    for (start, bytes) in memory.data() {
        let first = start.0.wrapping_neg() % PAGE_ALIGNMENT;
        let offsets = (first as usize..bytes.len()).step_by(PAGE_ALIGNMENT as usize);
        found.extend(offsets.map(|offset| (start + offset as u64, &bytes[offset..])));
    }
    found
}

pub fn parse_all(memory: &Memory, fields: &PageFields, candidates: &[(Address, &[u8])]) -> Vec<Header> {
    // In parallel because the first touch of each is a page fault.
    candidates
        .par_iter()
        .with_min_len(128)
        .filter_map(|&(address, bytes)| parse(memory, fields, address, bytes))
        .collect()
}

fn parse(memory: &Memory, fields: &PageFields, address: Address, bytes: &[u8]) -> Option<Header> {
    let flags = number_at::<WORD>(bytes, fields.flags)?;
    let metadata = fields.metadata.map_or(Some(address), |offset| number_at::<WORD>(bytes, offset).map(Address))?;
    let bytes = if metadata == address { bytes } else { memory.bytes_from(metadata) };
    let field = |offset| number_at::<WORD>(bytes, offset);
    let (size, area) = (field(fields.size)?, Address(field(fields.area_start)?)..Address(field(fields.area_end)?));
    let is_plausible = size.is_multiple_of(OS_PAGE)
        && size <= MAX_PAGE_SIZE
        && address.0.checked_add(size).is_some()
        && (1..=MAX_AREA_OFFSET).contains(&(area.start - address))
        && area.start.0.is_multiple_of(WORD as u64)
        && (area.start - address..=size).contains(&(area.end - address));
    is_plausible.then_some(())?;
    Some(Header {
        address,
        metadata,
        flags,
        size,
        heap: Address(field(fields.heap)?),
        owner: Address(field(fields.owner)?),
        area,
        high_water_mark: field(fields.high_water_mark)?,
        allocated_bytes: fields.allocated_bytes.and_then(field),
    })
}
