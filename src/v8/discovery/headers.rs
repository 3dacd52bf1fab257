//! Finds what look like the headers of V8's pages.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::metadata::MetadataTable;
use crate::dump::{Address, Memory};
use crate::v8::layout::Page as PageFields;
use crate::v8::pages::PAGE_ALIGNMENT;
use crate::v8::tagged::{COMPRESSED, WORD, number_at};

/// A page's header and marking bitmap, and the guard page that code has after them.
pub const MAX_AREA_OFFSET: u64 = 0x8000;
pub const OS_PAGE: u64 = 4096;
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

impl Header {
    /// It is as long as its one object needs. A short page that V8 has shrunk differs in its high-water mark.
    pub fn is_large(&self) -> bool {
        self.size > PAGE_ALIGNMENT
            || self.size < PAGE_ALIGNMENT && self.address + self.high_water_mark <= self.area.start
    }
}

/// An address at which a page could start, with the bytes there.
pub type Candidate<'d> = (Address, &'d [u8]);

pub struct Candidates<'d> {
    pub list: Vec<Candidate<'d>>,
    metadata_table: OnceLock<Option<MetadataTable>>,
}

impl<'d> Candidates<'d> {
    /// Holes in the file are not looked at.
    pub fn new(memory: &'d Memory) -> Self {
        let mut list = Vec::new();
        for (start, bytes) in memory.data() {
            let first = start.0.wrapping_neg() % PAGE_ALIGNMENT;
            let offsets = (first as usize..bytes.len()).step_by(PAGE_ALIGNMENT as usize);
            list.extend(offsets.map(|offset| (start + offset as u64, &bytes[offset..])));
        }
        Self { list, metadata_table: OnceLock::new() }
    }

    pub fn metadata_table(&self, memory: &Memory) -> Option<MetadataTable> {
        *self.metadata_table.get_or_init(|| MetadataTable::find(memory, &self.list))
    }

    pub fn headers(&self, memory: &Memory, fields: &PageFields) -> Vec<Header> {
        let table = fields.metadata_index.and_then(|_| self.metadata_table(memory));
        // In parallel because the first touch of each is a page fault.
        self.list
            .par_iter()
            .with_min_len(128)
            .filter_map(|&candidate| parse(memory, fields, table, candidate))
            .collect()
    }
}

fn parse(
    memory: &Memory,
    fields: &PageFields,
    table: Option<MetadataTable>,
    (address, bytes): Candidate,
) -> Option<Header> {
    let flags = number_at::<WORD>(bytes, fields.flags)?;
    let metadata = match (fields.metadata, fields.metadata_index) {
        (Some(pointer), _) => Address(number_at::<WORD>(bytes, pointer)?),
        (_, Some(index)) => table?.get(memory, number_at::<4>(bytes, index)?)?,
        _ => address,
    };
    let bytes = if metadata == address { bytes } else { memory.bytes_from(metadata) };
    let field = |offset| number_at::<WORD>(bytes, offset);
    let (size, area) = (field(fields.size)?, Address(field(fields.area_start)?)..Address(field(fields.area_end)?));
    let is_plausible = size.is_multiple_of(OS_PAGE)
        && size <= MAX_PAGE_SIZE
        && address.0.checked_add(size).is_some()
        && (1..=MAX_AREA_OFFSET).contains(&(area.start - address))
        && area.start.0.is_multiple_of(COMPRESSED as u64)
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
