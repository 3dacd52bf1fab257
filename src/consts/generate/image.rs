//! An executable as it would be in memory, with the V8 symbols that the generator asks for.

use std::collections::BTreeMap;
use std::ops::Range;

use goblin::elf::reloc::R_X86_64_RELATIVE;
use rustc_hash::FxHashMap;

use crate::dump::{Binary, Cpu};

const MAX_SIZE: u64 = 1 << 30;
const MAX_TEXT: usize = 200;
const POINTER: usize = 8;
/// A relocation is its place, its kind and symbol, and its addend. A symbol is as long, with its value in the middle.
const ENTRY_SIZE: usize = 3 * POINTER;

pub struct Image<'b> {
    binary: &'b Binary,
    /// The pointers that the loader would fill in.
    relocations: FxHashMap<u64, u64>,
    /// The addresses of the `v8dbg_*` constants, by their names without that prefix.
    debug_constants: BTreeMap<&'b str, u64>,
}

impl<'b> Image<'b> {
    pub fn of(binary: &'b Binary) -> Result<Self, String> {
        if binary.cpu() != Cpu::X64 {
            return Err("it is not for x64".to_owned());
        }
        let [symbols, data, calls] = [".dynsym", ".rela.dyn", ".rela.plt"]
            .map(|name| binary.section(name).map(|section| section.bytes).unwrap_or_default());
        let word = |entry: &[u8], index| binary.encoding().word(entry, index);
        let entries = [&data, &calls].into_iter().flat_map(|table| table.as_chunks::<ENTRY_SIZE>().0);
        let relocations = entries.filter_map(|entry| {
            let info = word(entry, 1)?;
            let base = match info as u32 {
                R_X86_64_RELATIVE => 0,
                _ => word(symbols.get((info >> 32) as usize * ENTRY_SIZE..)?, 1)?,
            };
            Some((word(entry, 0)?, base.wrapping_add(word(entry, 2)?)))
        });
        let debug_constants =
            binary.symbols().filter_map(|symbol| Some((symbol.name.strip_prefix("v8dbg_")?, symbol.address)));
        Ok(Self { binary, relocations: relocations.collect(), debug_constants: debug_constants.collect() })
    }

    pub fn build_id(&self) -> Option<&str> {
        self.binary.build_id()
    }

    pub fn address_of(&self, symbol: &str) -> Option<u64> {
        self.extent_of(symbol).map(|extent| extent.start)
    }

    pub fn extent_of(&self, symbol: &str) -> Option<Range<u64>> {
        let symbol = self.binary.symbol_named(symbol)?;
        Some(symbol.address..symbol.address.checked_add(symbol.size)?)
    }

    pub fn bytes_from(&self, address: u64) -> &[u8] {
        self.binary.bytes_from(address)
    }

    pub fn may_hold(&self, address: u64) -> bool {
        address.wrapping_sub(self.binary.linked_base()) < MAX_SIZE
    }

    /// What the file does not have starts out as zeros.
    pub fn number_at(&self, address: u64, size: usize) -> u64 {
        let relocated = self.relocations.get(&address).filter(|_| size == POINTER).copied();
        relocated.or_else(|| self.binary.encoding().number(self.bytes_from(address), 0, size)).unwrap_or(0)
    }

    pub fn text_at(&self, address: u64) -> Option<&str> {
        let bytes = self.bytes_from(address);
        std::ffi::CStr::from_bytes_until_nul(&bytes[..bytes.len().min(MAX_TEXT)]).ok()?.to_str().ok()
    }

    pub fn text_pointed_to_from(&self, address: u64) -> Option<&str> {
        self.text_at(self.number_at(address, POINTER)).filter(|text| text.bytes().all(|byte| byte.is_ascii_graphic()))
    }

    pub fn v8_version(&self) -> Option<String> {
        self.text_pointed_to_from(self.address_of("_ZN2v88internal7Version15version_string_E")?).map(str::to_owned)
    }

    pub fn root_names(&self) -> Option<Vec<&str>> {
        let entries = self.extent_of("_ZN2v88internal10RootsTable11root_names_E")?.step_by(POINTER);
        entries.map(|entry| self.text_pointed_to_from(entry)).collect()
    }

    /// The `v8dbg_*` constants, without that prefix.
    pub fn debug_constants(&self) -> impl Iterator<Item = (&str, i64)> {
        self.debug_constants.iter().map(|(&name, &address)| (name, (self.number_at(address, 4) as i32).into()))
    }
}
