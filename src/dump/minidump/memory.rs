//! A minidump's memory lists, read here because the library gives up on a list whose data is cut short.

use minidump::format::{MINIDUMP_STREAM_TYPE as StreamType, MemoryState, MemoryType};
use minidump::{MinidumpMemoryInfoList, MinidumpThreadList};

use super::Streams;
use crate::dump::{Address, Mapping, Region};

/// In either list, a descriptor is an address and 8 more bytes.
const DESCRIPTOR_SIZE: usize = 16;

impl Streams<'_> {
    /// Threads' stacks and both lists, which may overlap.
    pub(super) fn regions(&mut self, threads: Option<&MinidumpThreadList>) -> Vec<Region> {
        let stacks = threads.iter().flat_map(|list| &list.threads).map(|thread| thread.raw.stack);
        let mut regions: Vec<_> = stacks
            .map(|it| {
                Region::new(Address(it.start_of_memory_range), it.memory.data_size.into(), it.memory.rva as usize)
            })
            .collect();
        self.add_list(&mut regions);
        self.add_list_64(&mut regions);
        // A stack whose bytes are in the 64-bit list has no offset of its own.
        regions.retain(|region| region.file_offset != 0);
        if regions.iter().any(|region| region.len.saturating_add(region.file_offset as u64) > self.bytes.len() as u64) {
            self.note_truncation();
        }
        regions
    }

    /// A 32-bit count, which some writers pad, then each range's address, size and offset.
    fn add_list(&self, regions: &mut Vec<Region>) -> Option<()> {
        let list = self.raw(StreamType::MemoryListStream)?;
        let count = self.encoding.u32(list, 0)? as usize;
        let header_size = if list.len() == 8 + count * DESCRIPTOR_SIZE { 8 } else { 4 };
        for descriptor in list[header_size..].as_chunks::<DESCRIPTOR_SIZE>().0.iter().take(count) {
            let (len, offset) = (self.encoding.u32(descriptor, 8)?, self.encoding.u32(descriptor, 12)?);
            regions.push(Region::new(Address(self.encoding.number(descriptor, 0, 8)?), len.into(), offset as usize));
        }
        Some(())
    }

    /// A count and the offset from which the ranges' bytes follow each other, then each range's address and size.
    fn add_list_64(&self, regions: &mut Vec<Region>) -> Option<()> {
        let list = self.raw(StreamType::Memory64ListStream)?;
        let number = |bytes, offset| self.encoding.number(bytes, offset, 8);
        let (count, mut offset) = (number(list, 0)?, number(list, 8)?);
        for descriptor in list[DESCRIPTOR_SIZE..].as_chunks::<DESCRIPTOR_SIZE>().0.iter().take(count as usize) {
            let len = number(descriptor, 8)?;
            regions.push(Region::new(Address(number(descriptor, 0)?), len, offset as usize));
            offset = offset.checked_add(len)?;
        }
        Some(())
    }

    pub(super) fn mappings(&mut self) -> Vec<Mapping> {
        if let Some(maps) = self.raw(StreamType::LinuxMaps).filter(|maps| !maps.is_empty()) {
            return String::from_utf8_lossy(maps).lines().filter_map(parse_maps_line).collect();
        }
        let list = self.get::<MinidumpMemoryInfoList>("list of mappings").unwrap_or_default();
        let in_use = list.iter().filter(|info| !info.state.contains(MemoryState::MEM_FREE));
        let mappings = in_use.map(|info| Mapping {
            start: Address(info.raw.base_address),
            len: info.raw.region_size,
            readable: info.is_readable(),
            writable: info.is_writable(),
            executable: info.is_executable(),
            is_file_backed: info.ty.intersects(MemoryType::MEM_IMAGE | MemoryType::MEM_MAPPED),
            name: None,
            offset: 0,
        });
        mappings.collect()
    }
}

/// A line of `/proc/PID/maps`: `start-end rwxp offset device inode name`.
fn parse_maps_line(line: &str) -> Option<Mapping> {
    let hex = |digits| u64::from_str_radix(digits, 16).ok();
    let mut fields = line.splitn(6, ' ');
    let (start, end) = fields.next()?.split_once('-')?;
    let (access, offset) = (fields.next()?, hex(fields.next()?)?);
    let name = fields.nth(2).map(|name| name.trim().trim_end_matches(" (deleted)")).filter(|name| !name.is_empty());
    Some(Mapping {
        start: Address(hex(start)?),
        len: hex(end)?.checked_sub(hex(start)?)?,
        readable: access.contains('r'),
        writable: access.contains('w'),
        executable: access.contains('x'),
        is_file_backed: name.is_some_and(|name| name.starts_with('/')),
        name: name.map(str::to_owned),
        offset,
    })
}
