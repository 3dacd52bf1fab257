//! The tables through which objects in V8's sandbox point out of it. A field then holds a handle: an index, shifted.

use super::isolate::{IsolatePlace, members};
use super::tagged::WORD;
use crate::consts::Table;
use crate::dump::{Address, Memory};

/// An entry keeps a type tag and a mark in the bits above its address.
const ADDRESS_MASK: u64 = (1 << 48) - 1;
const LOWEST_ADDRESS: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntryForm {
    pub handle_shift: u32,
    /// The address is in the last of them.
    pub words: u64,
    pub address_shift: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct PointerTable {
    start: Address,
    form: EntryForm,
}

/// Where the Isolate has a table's address, or the address of the object that starts with that.
#[derive(Clone, Copy, Debug)]
pub struct TablePlace {
    offset: u64,
    is_indirect: bool,
    form: EntryForm,
}

impl PointerTable {
    #[inline]
    pub fn get(&self, memory: &Memory, handle: u32) -> Option<Address> {
        let EntryForm { handle_shift, words, address_shift } = self.form;
        let word = (u64::from(handle.checked_shr(handle_shift)?) + 1) * words - 1;
        let entry = members(memory, self.start + word * WORD as u64, WORD).next()?;
        Some(Address(entry.checked_shr(address_shift)? & ADDRESS_MASK)).filter(|address| address.0 != 0)
    }
}

impl TablePlace {
    /// The first place in the Isolate that leads to a table of one of these forms for which `test` holds.
    pub fn find(
        memory: &Memory,
        isolate: IsolatePlace,
        forms: &[EntryForm],
        test: impl Fn(&PointerTable) -> bool,
    ) -> Option<Self> {
        let pointers = isolate.all(memory).zip((0..).step_by(WORD));
        let offsets = pointers
            .filter(|&(word, _)| word >= LOWEST_ADDRESS && word.is_multiple_of(WORD as u64))
            .map(|(_, offset)| offset);
        let mut places = offsets.flat_map(|offset| {
            forms.iter().flat_map(move |&form| [false, true].map(|is_indirect| Self { offset, is_indirect, form }))
        });
        places.find(|place| place.table(memory, isolate).is_some_and(|table| test(&table)))
    }

    pub fn table(self, memory: &Memory, isolate: IsolatePlace) -> Option<PointerTable> {
        let member = Address(memory.u64(isolate.address + self.offset)?);
        let start = if self.is_indirect { Address(members(memory, member, WORD).next()?) } else { member };
        Some(PointerTable { start, form: self.form })
    }

    /// As a table's list has it.
    pub fn to_list(self) -> [u64; 5] {
        let EntryForm { handle_shift, words, address_shift } = self.form;
        [self.offset, self.is_indirect.into(), handle_shift.into(), words, address_shift.into()]
    }

    fn from_list(list: &[i64]) -> Option<Self> {
        let &[offset, is_indirect, handle_shift, words @ 1..=4, address_shift] = list else { return None };
        let form =
            EntryForm { handle_shift: handle_shift as u32, words: words as u64, address_shift: address_shift as u32 };
        Some(Self { offset: offset as u64, is_indirect: is_indirect != 0, form })
    }
}

/// All are `None` in a build without the sandbox.
pub struct PointerTables {
    pub trusted: Option<PointerTable>,
    /// For the handles that have their lowest bit set.
    pub code: Option<PointerTable>,
    pub external_strings: Option<PointerTable>,
}

impl PointerTables {
    pub const TRUSTED: &str = "PointerTable.trusted";
    pub const CODE: &str = "PointerTable.code";
    pub const EXTERNAL_STRINGS: &str = "PointerTable.external_strings";

    pub fn new(memory: &Memory, table: &Table, isolate: IsolatePlace) -> Self {
        let [trusted, code, external_strings] = [Self::TRUSTED, Self::CODE, Self::EXTERNAL_STRINGS]
            .map(|row| TablePlace::from_list(table.list(row)?)?.table(memory, isolate));
        Self { trusted, code, external_strings }
    }

    /// The tagged address of the trusted object that `handle` stands for.
    pub fn object(&self, memory: &Memory, handle: u32) -> Option<Address> {
        if handle & 1 == 1 { self.code } else { self.trusted }?.get(memory, handle)
    }
}
