//! The pointers that the dynamic linker fills, and the stubs that jump through them.

use std::ffi::CStr;
use std::ops::Range;

use goblin::container::{Container, Ctx, Endian};
use goblin::elf::{RelocSection, Sym, Symtab};
use rustc_hash::FxHashMap;

use super::calls::{Architecture, Transfer};
use crate::dump::Binary;

const STUB_SECTIONS: [&str; 3] = [".plt", ".plt.sec", ".plt.got"];
/// The jump is within this many bytes of a stub's start, after landing pads and pointer authentication.
const MAX_STUB_SIZE: usize = 24;

pub struct Imports {
    /// Mangled names by the address of their pointer.
    slots: FxHashMap<u64, String>,
    stubs: Vec<Range<u64>>,
}

impl Imports {
    pub fn of(binary: &Binary) -> Self {
        let section = |name| binary.section(name).map(|section| section.bytes).unwrap_or_default();
        let (context, symbols, names) =
            (Ctx::new(Container::Big, Endian::Little), section(".dynsym"), section(".dynstr"));
        let symbols =
            Symtab::parse(&symbols, 0, symbols.len() / Sym::size(context.container), context).unwrap_or_default();
        let name = |index| CStr::from_bytes_until_nul(names.get(symbols.get(index)?.st_name..)?).ok()?.to_str().ok();
        let mut slots = FxHashMap::default();
        for bytes in [section(".rela.plt"), section(".rela.dyn")] {
            let relocations = RelocSection::parse(&bytes, 0, bytes.len(), true, context).unwrap_or_default();
            let named = relocations.iter().filter(|relocation| relocation.r_sym != 0);
            slots
                .extend(named.filter_map(|relocation| Some((relocation.r_offset, name(relocation.r_sym)?.to_owned()))));
        }
        let stubs = STUB_SECTIONS.iter().filter_map(|name| binary.section(name));
        Self {
            slots,
            stubs: stubs.map(|stubs| stubs.address..stubs.address.saturating_add(stubs.bytes.len() as u64)).collect(),
        }
    }

    /// The function that `transfer` leads to, if the dynamic linker finds that by name.
    pub fn target(&self, binary: &Binary, architecture: Architecture, transfer: Transfer) -> Option<&str> {
        match transfer {
            Transfer::Through(slot) => self.slots.get(&slot).map(String::as_str),
            Transfer::To(address) if self.stubs.iter().any(|stubs| stubs.contains(&address)) => {
                let (code, mut first) = (binary.bytes_from(address), None);
                architecture
                    .transfers(&code[..code.len().min(MAX_STUB_SIZE)], address, |found| first = first.or(Some(found)));
                let Transfer::Through(slot) = first? else { return None };
                self.slots.get(&slot).map(String::as_str)
            }
            _ => None,
        }
    }
}
