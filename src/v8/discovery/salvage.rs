//! What can be had of a heap when the dump was cut short before its Isolate.
//!
//! In a position-independent executable the C++ heap comes after V8's pages in the file, and with it go the Isolate and
//! the pages' metadata. The pages then tell neither their space nor their owner, and there are no roots; but they can be
//! walked.

use crate::dump::{Address, Memory};
use crate::v8::layout::Layout;
use crate::v8::pages::{PAGE_ALIGNMENT, Page, PageState, Pages, unknown_space};
use crate::v8::tagged::{Tagging, WORD, number_at};

/// The pages whose first word after the header points to a map of the table's `MAP_TYPE`.
pub fn pages(memory: &Memory, layout: &Layout, candidates: &[(Address, &[u8])]) -> Option<Pages> {
    let (fields, first_object) = (&layout.page, layout.page.metadata.filter(|_| layout.slot_size == WORD)? + WORD);
    let page = |&(address, bytes): &(Address, &[u8])| {
        let start = address + first_object as u64;
        let meta_map = Tagging::around(address, WORD).meta_map_of(memory, start)?;
        memory.u16(meta_map + layout.map.instance_type as u64).filter(|&found| found == layout.map_type)?;
        let is_from_space = fields.from_space_flag.is_set(number_at::<WORD>(bytes, fields.flags)?);
        // Only a large object's page has a length that is no multiple of the usual one.
        let mapped = memory.bytes_from(address).len() as u64;
        let is_large = mapped > PAGE_ALIGNMENT && !mapped.is_multiple_of(PAGE_ALIGNMENT);
        let size = if is_large { mapped } else { mapped.min(PAGE_ALIGNMENT) };
        let offset = memory.file_offset(start)?;
        Some(Page {
            address,
            size,
            space: unknown_space(is_large),
            state: if is_from_space { PageState::Idle } else { PageState::InUse },
            area: start..address + size,
            allocated_bytes: None,
            unused: Vec::new(),
            in_file: offset..offset + (address + size - start) as usize,
        })
    };
    Some(candidates.iter().filter_map(page).collect::<Vec<_>>()).filter(|pages| !pages.is_empty()).map(Pages::new)
}
