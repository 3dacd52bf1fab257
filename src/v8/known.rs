//! Where the known maps and objects of a `v8heapconst.py` are in a dump. It lists them by space and offset.

use super::pages::{PAGE_ALIGNMENT, READ_ONLY_SPACE};
use super::tagged::{CAGE_SIZE, Tagged};
use crate::consts::{Known, Table, number_of};
use crate::dump::{Address, Dump};

/// The compressed address of a space's first page, by the dump's crash keys or else by the table.
pub fn first_page(table: &Table, dump: &Dump, space: &str) -> Option<u32> {
    let crash_key = format!("v8_{}_firstpage_address", space.replace("read_only", "ro"));
    match dump.annotations().get(&crash_key) {
        Some(address) => u64::from_str_radix(address.trim_start_matches("0x"), 16).ok().map(|address| address as u32),
        None => number_of(table.first_pages, space),
    }
}

/// In the heap that has this map of maps, which is on the first read-only page.
pub fn places(table: &'static Table, dump: &Dump, meta_map: Address) -> impl Iterator<Item = (&'static Known, Tagged)> {
    table.known.iter().filter_map(move |known| {
        let page = match known.space {
            READ_ONLY_SPACE => meta_map - meta_map.0 % PAGE_ALIGNMENT,
            space => meta_map - meta_map.0 % CAGE_SIZE + first_page(table, dump, space)?.into(),
        };
        Some((known, Tagged((page + known.offset.into()).0)))
    })
}
