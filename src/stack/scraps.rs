//! Names for the scraps of a heap in a small minidump, from the known maps and objects of a `v8heapconst.py`.

use crate::consts::{Known, Table};
use crate::dump::{Address, Dump};
use crate::v8::first_page;

const PAGE_MASK: u32 = (256 << 10) - 1;
const POINTER_TAG: u32 = 1;

/// The known map or object that a pointer, compressed or not, leads to.
pub fn known(table: &Table, dump: &Dump, pointer: u32) -> Option<&'static Known> {
    let (page, offset) = (pointer & !PAGE_MASK, pointer & PAGE_MASK);
    table.known.iter().find(|known| known.offset == offset && first_page(table, dump, known.space) == Some(page))
}

/// The known map of the object that `pointer` leads to, if its first bytes are in the dump.
pub fn map_of(table: &Table, dump: &Dump, pointer: u64) -> Option<&'static Known> {
    let object = (pointer as u32 & 3 == POINTER_TAG).then(|| Address(pointer) - u64::from(POINTER_TAG))?;
    known(table, dump, dump.memory().u32(object)?).filter(|map| map.instance_type.is_some())
}
