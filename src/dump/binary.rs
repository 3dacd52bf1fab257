//! An ELF executable, library or debug file on disk. Its addresses are the linker's, before relocation.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use goblin::elf::compression_header::{CompressionHeader, ELFCOMPRESS_ZLIB};
use goblin::elf::program_header::PT_LOAD;
use goblin::elf::section_header::{SHF_COMPRESSED, SHN_UNDEF, SHT_DYNSYM, SHT_NOBITS, SHT_SYMTAB};
use goblin::elf::{ProgramHeader, SectionHeader, Sym, Symtab, header, sym};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::elf::ElfHeaders;
use super::encoding::{clamped, until_nul};
use super::{Cpu, Encoding};
use crate::error::{Error, Result};
use crate::input::Input;

/// Past this a compressed section is taken as absent.
const MAX_UNPACKED_SECTION: u64 = 4 << 30;

/// Opening reads the headers alone; symbols are indexed when first looked up.
pub struct Binary {
    input: Input,
    pub(super) headers: ElfHeaders,
    sections: Vec<SectionHeader>,
    build_id: Option<String>,
    /// Addresses with their indexes in the symbol table, one symbol for each address.
    by_address: OnceLock<Vec<(u64, u32)>>,
    by_name: OnceLock<HashTable<u32>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    /// Mangled, as the file has it.
    pub name: &'a str,
    pub address: u64,
    /// 0 where the file does not say.
    pub size: u64,
    pub is_function: bool,
}

pub struct Section<'a> {
    pub address: u64,
    pub bytes: Cow<'a, [u8]>,
}

struct SymbolTable<'a> {
    entries: Symtab<'a>,
    names: &'a [u8],
    cpu: Cpu,
}

impl Binary {
    pub fn open(path: &Path) -> Result<Self> {
        Self::of(Input::open_regular(path)?)
    }

    pub fn of(input: Input) -> Result<Self> {
        let (path, bytes) = (input.path(), input.bytes());
        let headers = ElfHeaders::parse(bytes).filter(|headers| headers.header.e_type != header::ET_CORE);
        let headers = headers.ok_or_else(|| {
            Error::input(format!("{} is not an ELF executable or library", path.display()), "name a Linux binary")
        })?;
        let entry_size = SectionHeader::size(headers.context);
        let table = clamped(bytes, headers.header.e_shoff, u64::from(headers.header.e_shnum) * entry_size as u64);
        let sections = SectionHeader::parse_from(table, 0, table.len() / entry_size, headers.context);
        let build_id = headers.build_id(|segment| clamped(bytes, segment.p_offset, segment.p_filesz));
        let (by_address, by_name) = Default::default();
        Ok(Self { input, headers, sections: sections.unwrap_or_default(), build_id, by_address, by_name })
    }

    pub fn path(&self) -> &Path {
        self.input.path()
    }

    pub fn cpu(&self) -> Cpu {
        self.headers.cpu()
    }

    pub fn encoding(&self) -> Encoding {
        self.headers.encoding
    }

    /// In lower-case hexadecimal.
    pub fn build_id(&self) -> Option<&str> {
        self.build_id.as_deref()
    }

    /// The address of the start of the file, which is a module's base less its relocation.
    pub fn linked_base(&self) -> u64 {
        self.headers.linked_base()
    }

    /// The file's bytes from `address` to the end of its segment; empty where it has none.
    pub fn bytes_from(&self, address: u64) -> &[u8] {
        self.segment_at(address).map_or(&[], |segment| {
            clamped(self.input.bytes(), segment.p_offset, segment.p_filesz)
                .get((address - segment.p_vaddr) as usize..)
                .unwrap_or_default()
        })
    }

    pub(super) fn segment_at(&self, address: u64) -> Option<&ProgramHeader> {
        let holds =
            |segment: &&ProgramHeader| address.checked_sub(segment.p_vaddr).is_some_and(|at| at < segment.p_filesz);
        self.headers.segments_of(PT_LOAD).find(holds)
    }

    fn contents(&self, section: &SectionHeader) -> &[u8] {
        clamped(self.input.bytes(), section.sh_offset, section.sh_size)
    }

    /// Decompressed where need be.
    pub fn section(&self, name: &str) -> Option<Section<'_>> {
        let names = self.contents(self.sections.get(usize::from(self.headers.header.e_shstrndx))?);
        let is_named = |section: &&SectionHeader| names.get(section.sh_name..).map(until_nul) == Some(name.as_bytes());
        let section = self.sections.iter().filter(|section| section.sh_type != SHT_NOBITS).find(is_named)?;
        let bytes = match section.sh_flags & u64::from(SHF_COMPRESSED) {
            0 => Cow::Borrowed(self.contents(section)),
            _ => Cow::Owned(self.decompress(self.contents(section))?),
        };
        Some(Section { address: section.sh_addr, bytes })
    }

    fn decompress(&self, section: &[u8]) -> Option<Vec<u8>> {
        let header = CompressionHeader::parse(section, 0, self.headers.context).ok()?;
        let stream = section.get(CompressionHeader::size(self.headers.context)..)?;
        let decoder: Box<dyn Read> = match header.ch_type {
            ELFCOMPRESS_ZLIB => Box::new(flate2::bufread::ZlibDecoder::new(stream)),
            _ => Box::new(zstd::Decoder::new(stream).ok()?),
        };
        let mut bytes = Vec::new();
        decoder.take(header.ch_size.min(MAX_UNPACKED_SECTION)).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    /// Whether it has lost its full symbol table, and names only what it exports.
    pub fn is_stripped(&self) -> bool {
        !self.sections.iter().any(|section| section.sh_type == SHT_SYMTAB)
    }

    fn symbol_table(&self) -> Option<SymbolTable<'_>> {
        let of_type = |kind| self.sections.iter().find(|section| section.sh_type == kind);
        let section = of_type(SHT_SYMTAB).or_else(|| of_type(SHT_DYNSYM))?;
        let (bytes, context) = (self.contents(section), self.headers.context);
        let entries = Symtab::parse(bytes, 0, bytes.len() / Sym::size(context.container), context).ok()?;
        Some(SymbolTable {
            entries,
            names: self.contents(self.sections.get(section.sh_link as usize)?),
            cpu: self.cpu(),
        })
    }

    /// The functions and data that it defines, in the file's order.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol<'_>> {
        let table = self.symbol_table();
        table.into_iter().flat_map(|table| (0..table.entries.len() as u32).filter_map(move |index| table.get(index)))
    }

    pub fn symbol_named(&self, name: &str) -> Option<Symbol<'_>> {
        let table = self.symbol_table()?;
        let index = self.by_name.get_or_init(|| table.index_by_name());
        table.get(*index.find(FxBuildHasher.hash_one(name.as_bytes()), |&at| table.name(at) == name.as_bytes())?)
    }

    /// The symbol that covers `address`. One without a size runs to the next, within its section.
    pub fn symbol_at(&self, address: u64) -> Option<Symbol<'_>> {
        let table = self.symbol_table()?;
        let index = self.by_address.get_or_init(|| table.index_by_address());
        let (_, nearest) = index[index.partition_point(|&(start, _)| start <= address).checked_sub(1)?];
        let symbol = table.get(nearest)?;
        let end = match symbol.size {
            0 if self.is_stripped() => symbol.address.saturating_add(1),
            0 => self.sections.get(table.entries.get(nearest as usize)?.st_shndx)?.vm_range().end as u64,
            size => symbol.address.saturating_add(size),
        };
        (address < end).then_some(symbol)
    }
}

impl<'a> SymbolTable<'a> {
    fn defined(&self, index: u32) -> Option<Sym> {
        let mut entry = self.entries.get(index as usize)?;
        let is_named = entry.st_name != 0 && self.names.get(entry.st_name) != Some(&b'$');
        let is_placed = matches!(entry.st_type(), sym::STT_FUNC | sym::STT_OBJECT | sym::STT_NOTYPE);
        if self.cpu == Cpu::Arm && entry.is_function() {
            // The low bit marks Thumb code.
            entry.st_value &= !1;
        }
        (is_named && is_placed && entry.st_shndx != SHN_UNDEF as usize).then_some(entry)
    }

    fn name(&self, index: u32) -> &'a [u8] {
        self.entries.get(index as usize).and_then(|entry| self.names.get(entry.st_name..)).map_or(&[], until_nul)
    }

    fn get(&self, index: u32) -> Option<Symbol<'a>> {
        let entry = self.defined(index)?;
        let name = str::from_utf8(self.name(index)).ok()?;
        Some(Symbol { name, address: entry.st_value, size: entry.st_size, is_function: entry.is_function() })
    }

    fn index_by_name(&self) -> HashTable<u32> {
        let hash = |&index: &u32| FxBuildHasher.hash_one(self.name(index));
        let mut table = HashTable::with_capacity(self.entries.len());
        for index in (0..self.entries.len() as u32).filter(|&index| self.defined(index).is_some()) {
            table.entry(hash(&index), |&other| self.name(other) == self.name(index), hash).or_insert(index);
        }
        table
    }

    /// Of the names for one address the best is a function's, then one with a size, then a global one.
    fn index_by_address(&self) -> Vec<(u64, u32)> {
        let ranked = |index| {
            let entry = self.defined(index)?;
            let binding = [sym::STB_GLOBAL, sym::STB_WEAK].iter().position(|&binding| binding == entry.st_bind());
            let rank = u8::from(!entry.is_function()) << 3 | u8::from(entry.st_size == 0) << 2;
            Some((entry.st_value, rank | binding.unwrap_or(2) as u8, index))
        };
        let mut index: Vec<_> = (0..self.entries.len() as u32).filter_map(ranked).collect();
        index.sort_unstable();
        index.dedup_by_key(|&mut (address, ..)| address);
        index.into_iter().map(|(address, _, index)| (address, index)).collect()
    }
}
