//! The process's memory: what the dump holds, and what the files that it mapped can add.

use std::borrow::Cow;
use std::sync::Arc;

use goblin::elf::program_header::PT_GNU_EH_FRAME;

use super::elf::{ElfHeaders, MAX_SEGMENT_GAP, PAGE_SIZE};
use super::encoding::{clamped, until_nul};
use super::{Address, Binary, Encoding, FileSearch, Module, files};
use crate::input::Input;

/// A run of memory whose bytes are in the dump.
#[derive(Clone, Debug)]
pub struct Region {
    pub start: Address,
    pub len: u64,
    pub writable: Option<bool>,
    pub executable: Option<bool>,
    /// Where its bytes are in the dump.
    pub file_offset: usize,
}

/// A run of memory that the process had, whether or not it was dumped.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub start: Address,
    pub len: u64,
    /// A mapping that cannot be read only reserves addresses.
    pub readable: bool,
    pub writable: bool,
    pub executable: bool,
    pub is_file_backed: bool,
    /// The file's path, or a name such as `[stack]`.
    pub name: Option<String>,
    /// Where in that file it begins.
    pub offset: u64,
}

/// In bytes. All but `dumped` are 0 in a dump that lists no mappings.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemorySizes {
    pub file_backed: u64,
    pub anonymous: u64,
    /// Addresses set aside with no access.
    pub reserved: u64,
    /// What the dump holds, not counting the holes of a sparse file.
    pub dumped: u64,
}

pub struct Memory {
    input: Arc<Input>,
    encoding: Encoding,
    regions: Vec<Region>,
    mappings: Vec<Mapping>,
    modules: Vec<Module>,
    search: FileSearch,
}

impl Region {
    pub(super) fn new(start: Address, len: u64, file_offset: usize) -> Self {
        Self { start, len, writable: None, executable: None, file_offset }
    }

    pub fn end(&self) -> Address {
        self.start + self.len
    }
}

/// The item that holds `address`, among those sorted by their start.
#[inline]
fn holding<T>(items: &[T], address: Address, span: impl Fn(&T) -> (Address, u64)) -> Option<&T> {
    let item = &items[items.partition_point(|item| span(item).0 <= address).checked_sub(1)?];
    (address - span(item).0 < span(item).1).then_some(item)
}

/// Sorts the regions, and cuts from each what lies past the file's end or is in an earlier one.
fn disjoint(mut regions: Vec<Region>, file_size: usize) -> Vec<Region> {
    regions.sort_by_key(|region| (region.start, u64::MAX - region.len));
    let mut covered = 0;
    regions.retain_mut(|region| {
        let in_file = file_size.saturating_sub(region.file_offset) as u64;
        let end = region.start.0.saturating_add(region.len.min(in_file));
        let start = region.start.0.max(covered);
        if start >= end {
            return false;
        }
        region.file_offset += (start - region.start.0) as usize;
        (region.start, region.len, covered) = (Address(start), end - start, end);
        true
    });
    regions
}

impl Memory {
    pub(super) fn new(input: Arc<Input>, encoding: Encoding, regions: Vec<Region>, mut mappings: Vec<Mapping>) -> Self {
        let mut regions = disjoint(regions, input.bytes().len());
        mappings.sort_by_key(|mapping| mapping.start);
        for region in &mut regions {
            let mapping = holding(&mappings, region.start, |mapping| (mapping.start, mapping.len));
            region.writable = mapping.map(|mapping| mapping.writable);
            region.executable = mapping.map(|mapping| mapping.executable);
        }
        Self { input, encoding, regions, mappings, modules: Vec::new(), search: FileSearch::default() }
    }

    pub(super) fn with_modules(self, mut modules: Vec<Module>, search: &FileSearch) -> Self {
        modules.sort_by_key(|module| module.base);
        for module in &mut modules {
            // lldb gives the size of the first segment alone.
            let first = self.mappings.partition_point(|mapping| mapping.start < module.base);
            let same_file = |a: &Mapping, b: &Mapping| {
                a.name.is_some() && a.name == b.name && b.offset != 0 && b.start - (a.start + a.len) <= MAX_SEGMENT_GAP
            };
            if let Some([first, .., last]) = self.mappings[first..].chunk_by(same_file).next()
                && first.start == module.base
            {
                module.size = module.size.max(last.start + last.len - first.start);
            }
        }
        Self { modules, search: search.clone(), ..self }
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// Sorted and disjoint.
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// Sorted.
    pub fn mappings(&self) -> &[Mapping] {
        &self.mappings
    }

    pub(super) fn modules(&self) -> &[Module] {
        &self.modules
    }

    pub(super) fn search(&self) -> &FileSearch {
        &self.search
    }

    #[inline]
    pub fn region_at(&self, address: Address) -> Option<&Region> {
        holding(&self.regions, address, |region| (region.start, region.len))
    }

    pub fn mapping_at(&self, address: Address) -> Option<&Mapping> {
        holding(&self.mappings, address, |mapping| (mapping.start, mapping.len))
    }

    pub fn module_at(&self, address: Address) -> Option<&Module> {
        holding(&self.modules, address, |module| (module.base, module.size))
    }

    /// The module's file, if it can be found and is the one that was loaded.
    pub fn binary<'a>(&self, module: &'a Module) -> Option<&'a Arc<Binary>> {
        module.file.get_or_init(|| files::find_binary(module, self)).binary.as_ref()
    }

    /// Where a module has the bytes that a second mapping of its file shows at `address`. V8 maps its builtins again
    /// beside the code that it compiles.
    pub fn original_address(&self, address: Address) -> Option<Address> {
        let mapping = self.mapping_at(address)?;
        let is_second = mapping.is_file_backed && self.module_at(address).is_none();
        let module =
            self.modules.iter().filter(|_| is_second).find(|module| Some(&module.path) == mapping.name.as_ref())?;
        let offset = mapping.offset.wrapping_add(address - mapping.start);
        let first = self.mappings.partition_point(|own| own.start < module.base);
        let mut own = self.mappings[first..].iter().take_while(|own| own.start - module.base < module.size);
        let by_mapping = own.find(|own| own.name == mapping.name && offset.wrapping_sub(own.offset) < own.len);
        by_mapping.map(|own| own.start + offset.wrapping_sub(own.offset))
    }

    /// Where the module's `.eh_frame_hdr` is, by the headers in its file or else in the dump.
    pub fn unwind_index(&self, module: &Module) -> Option<Address> {
        let find = |headers: &ElfHeaders| {
            Some(module.base - headers.linked_base() + headers.segments_of(PT_GNU_EH_FRAME).next()?.p_vaddr)
        };
        match self.binary(module) {
            Some(binary) => find(&binary.headers),
            None => find(&ElfHeaders::parse(clamped(self.bytes_from(module.base), 0, PAGE_SIZE))?),
        }
    }

    /// The whole dump, which `file_offset` indexes.
    #[inline]
    pub fn file_bytes(&self) -> &[u8] {
        self.input.bytes()
    }

    #[inline]
    pub fn file_offset(&self, address: Address) -> Option<usize> {
        self.region_at(address).map(|region| region.file_offset + (address - region.start) as usize)
    }

    /// The dumped bytes from `address` to the end of its region; empty if it was not dumped.
    #[inline]
    pub fn bytes_from(&self, address: Address) -> &[u8] {
        self.region_at(address).map_or(&[], |region| {
            &self.file_bytes()[region.file_offset..][(address - region.start) as usize..region.len as usize]
        })
    }

    /// Like `bytes_from`, but what was not dumped comes from a module's file.
    pub fn available_from(&self, address: Address) -> &[u8] {
        match self.bytes_from(address) {
            [] => self.mapped_from(address).unwrap_or_default(),
            dumped => dumped,
        }
    }

    /// Only read-only segments come from a file: the process may have changed the others.
    fn mapped_from(&self, address: Address) -> Option<&[u8]> {
        let original = self.module_at(address).map(|_| address).or_else(|| self.original_address(address))?;
        let module = self.module_at(original)?;
        let binary = self.binary(module)?;
        let linked = binary.linked_base().wrapping_add(original - module.base);
        let bytes =
            binary.segment_at(linked).filter(|segment| !segment.is_write()).map(|_| binary.bytes_from(linked))?;
        let next_dumped = self.regions.get(self.regions.partition_point(|region| region.start <= address));
        Some(&bytes[..next_dumped.map_or(u64::MAX, |next| next.start - address).min(bytes.len() as u64) as usize])
    }

    /// All `len` bytes or none, from adjacent regions and modules' files.
    #[inline]
    pub fn read(&self, address: Address, len: usize) -> Option<Cow<'_, [u8]>> {
        match self.bytes_from(address).get(..len) {
            Some(bytes) => Some(Cow::Borrowed(bytes)),
            None => self.read_pieces(address, len),
        }
    }

    #[cold]
    fn read_pieces(&self, address: Address, len: usize) -> Option<Cow<'_, [u8]>> {
        let (mut pieces, mut found) = (Vec::new(), 0);
        while found < len {
            let available = self.available_from(Address(address.0.checked_add(found as u64)?));
            if available.is_empty() {
                return None;
            }
            pieces.push(&available[..available.len().min(len - found)]);
            found += available.len();
        }
        Some(if let [whole] = pieces[..] { Cow::Borrowed(whole) } else { Cow::Owned(pieces.concat()) })
    }

    #[inline]
    fn number(&self, address: Address, size: usize) -> Option<u64> {
        self.encoding.number(&self.read(address, size)?, 0, size)
    }

    #[inline]
    pub fn u8(&self, address: Address) -> Option<u8> {
        self.number(address, 1).map(|number| number as u8)
    }

    #[inline]
    pub fn u16(&self, address: Address) -> Option<u16> {
        self.number(address, 2).map(|number| number as u16)
    }

    #[inline]
    pub fn u32(&self, address: Address) -> Option<u32> {
        self.number(address, 4).map(|number| number as u32)
    }

    #[inline]
    pub fn u64(&self, address: Address) -> Option<u64> {
        self.number(address, 8)
    }

    /// A number of the size of the process's pointers.
    #[inline]
    pub fn word(&self, address: Address) -> Option<u64> {
        self.number(address, self.encoding.word_size)
    }

    /// The text up to a NUL, cut at `max_len` bytes.
    pub fn c_string(&self, address: Address, max_len: usize) -> Option<String> {
        let bytes = self.available_from(address);
        (!bytes.is_empty()).then(|| String::from_utf8_lossy(until_nul(&bytes[..bytes.len().min(max_len)])).into_owned())
    }

    /// All dumped memory, in order, without the holes of a sparse file.
    pub fn data(&self) -> impl Iterator<Item = (Address, &[u8])> {
        self.regions.iter().flat_map(|region| self.data_in(region))
    }

    /// The parts of one region that are not holes.
    pub fn data_in<'a>(&'a self, region: &'a Region) -> impl Iterator<Item = (Address, &'a [u8])> {
        let ranges = self.input.data_ranges(region.file_offset..region.file_offset + region.len as usize);
        ranges.map(|range| (region.start + (range.start - region.file_offset) as u64, &self.file_bytes()[range]))
    }

    pub fn sizes(&self) -> MemorySizes {
        let dumped = self.data().map(|(_, bytes)| bytes.len() as u64).sum();
        let mut sizes = MemorySizes { dumped, ..MemorySizes::default() };
        for mapping in &self.mappings {
            let total = match mapping {
                Mapping { readable: false, .. } => &mut sizes.reserved,
                Mapping { is_file_backed: true, .. } => &mut sizes.file_backed,
                _ => &mut sizes.anonymous,
            };
            *total = total.saturating_add(mapping.len);
        }
        sizes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_regions_keep_every_byte_once() {
        let regions = [(100, 50, 0), (120, 10, 50), (140, 30, 60), (u64::MAX - 4, 9, 90), (300, 50, 95), (400, 8, 200)];
        let regions = regions.map(|(start, len, offset)| Region::new(Address(start), len, offset));
        let kept: Vec<_> =
            disjoint(regions.into(), 100).iter().map(|it| (it.start.0, it.len, it.file_offset)).collect();
        assert_eq!(kept, [(100, 50, 0), (150, 20, 70), (300, 5, 95), (u64::MAX - 4, 4, 90)]);
    }
}
