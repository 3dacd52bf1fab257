//! An executable as it would be in memory, with the V8 symbols that the generator asks for.

use std::collections::BTreeMap;
use std::path::Path;

use goblin::elf::{Elf, ProgramHeader, header, note, program_header, reloc};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::input::Input;

const MAX_TEXT: usize = 200;

pub struct Image {
    input: Input,
    segments: Vec<ProgramHeader>,
    /// The pointers that the loader would fill in.
    relocations: FxHashMap<u64, u64>,
    symbols: BTreeMap<String, std::ops::Range<u64>>,
    build_id: Option<String>,
}

impl Image {
    pub fn open(path: &Path) -> Result<Self> {
        let input = Input::open(path)?;
        let refusal = |what: &str| {
            Error::input(format!("{} is {what}", path.display()), "give an x64 Linux `node` or `libnode.so`")
        };
        let elf = Elf::parse(input.bytes()).map_err(|_| refusal("not an ELF executable"))?;
        if elf.header.e_machine != header::EM_X86_64 || elf.header.e_type == header::ET_CORE {
            return Err(refusal("not an x64 executable or library"));
        }
        let named = elf
            .syms
            .iter()
            .map(|symbol| (symbol, &elf.strtab))
            .chain(elf.dynsyms.iter().map(|symbol| (symbol, &elf.dynstrtab)));
        let symbols = named.filter(|(symbol, _)| symbol.st_value != 0).filter_map(|(symbol, names)| {
            let name = names.get_at(symbol.st_name).filter(|name| name.contains("v8"))?;
            Some((name.to_owned(), symbol.st_value..symbol.st_value.checked_add(symbol.st_size)?))
        });
        let relocations = elf.dynrelas.iter().chain(elf.pltrelocs.iter()).filter_map(|relocation| {
            let base = match relocation.r_type {
                reloc::R_X86_64_RELATIVE => 0,
                _ => elf.dynsyms.get(relocation.r_sym)?.st_value,
            };
            Some((relocation.r_offset, base.wrapping_add_signed(relocation.r_addend?)))
        });
        let notes = elf.iter_note_headers(input.bytes()).into_iter().flatten().map_while(|note| note.ok());
        let mut build_ids = notes.filter(|note| note.n_type == note::NT_GNU_BUILD_ID);
        let build_id = build_ids.next().map(|note| note.desc.iter().map(|byte| format!("{byte:02x}")).collect());
        let segments =
            elf.program_headers.iter().filter(|segment| segment.p_type == program_header::PT_LOAD).cloned().collect();
        Ok(Self { symbols: symbols.collect(), relocations: relocations.collect(), segments, build_id, input })
    }

    pub fn build_id(&self) -> Option<&str> {
        self.build_id.as_deref()
    }

    pub fn address_of(&self, symbol: &str) -> Option<u64> {
        self.symbols.get(symbol).map(|extent| extent.start)
    }

    pub fn extent_of(&self, symbol: &str) -> Option<std::ops::Range<u64>> {
        self.symbols.get(symbol).cloned()
    }

    pub fn bytes_from(&self, address: u64) -> Option<&[u8]> {
        let segment = self.segments.iter().find(|segment| address.wrapping_sub(segment.p_vaddr) < segment.p_memsz)?;
        let bytes = self.input.bytes().get(segment.p_offset as usize..)?.get(..segment.p_filesz as usize)?;
        // What lies beyond the file's part of a segment starts out as zeros.
        Some(bytes.get((address - segment.p_vaddr) as usize..).filter(|rest| !rest.is_empty()).unwrap_or(&[0; 8]))
    }

    pub fn number_at(&self, address: u64, size: usize) -> Option<u64> {
        let stored =
            self.bytes_from(address)?.get(..size)?.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
        Some(self.relocations.get(&address).filter(|_| size == 8).map_or(stored, |&pointer| pointer))
    }

    pub fn text_at(&self, address: u64) -> Option<&str> {
        let bytes = self.bytes_from(address)?;
        std::ffi::CStr::from_bytes_until_nul(&bytes[..bytes.len().min(MAX_TEXT)]).ok()?.to_str().ok()
    }

    fn text_pointed_to_from(&self, address: u64) -> Option<&str> {
        self.text_at(self.number_at(address, 8)?).filter(|text| text.bytes().all(|byte| byte.is_ascii_graphic()))
    }

    pub fn v8_version(&self) -> Option<String> {
        self.text_pointed_to_from(self.address_of("_ZN2v88internal7Version15version_string_E")?).map(str::to_owned)
    }

    pub fn root_names(&self) -> Option<Vec<&str>> {
        let entries = self.symbols.get("_ZN2v88internal10RootsTable11root_names_E")?.clone().step_by(8);
        entries.map(|entry| self.text_pointed_to_from(entry)).collect()
    }

    /// The `v8dbg_*` constants, without that prefix.
    pub fn debug_constants(&self) -> impl Iterator<Item = (&str, i64)> {
        let symbols = self.symbols.range("v8dbg_".to_owned()..);
        let constants = symbols.map_while(|(name, extent)| Some((name.strip_prefix("v8dbg_")?, extent.start)));
        constants.filter_map(|(name, address)| Some((name, (self.number_at(address, 4)? as i32).into())))
    }
}
