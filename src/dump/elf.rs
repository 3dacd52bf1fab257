//! What cores, binaries and the images loaded in a dump have in common: a header, segments and notes.

use goblin::container::Ctx;
use goblin::elf::program_header::{PT_LOAD, PT_NOTE};
use goblin::elf::{Elf, Header, ProgramHeader, SectionHeader, header, note};

use super::encoding::{clamped, until_nul};
use super::{Cpu, Encoding};
use crate::text::hex;

/// `e_phnum` where the real count is in the first section header.
const PN_XNUM: u16 = 0xffff;
pub const PAGE_SIZE: u64 = 4096;
/// Linkers align segments to at most this, so a mapping further off is no part of the same image.
pub const MAX_SEGMENT_GAP: u64 = 4 << 20;

pub struct ElfHeaders {
    pub header: Header,
    pub context: Ctx,
    pub encoding: Encoding,
    /// As many as the bytes hold.
    pub segments: Vec<ProgramHeader>,
}

pub struct Note<'a> {
    pub owner: &'a [u8],
    pub kind: u32,
    pub body: &'a [u8],
    /// The rest of the segment.
    pub following: &'a [u8],
}

impl ElfHeaders {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let header = Elf::parse_header(bytes).ok()?;
        let context = Ctx::new(header.container().ok()?, header.endianness().ok()?);
        let encoding = Encoding { big_endian: !context.is_little_endian(), word_size: context.size() };
        let count = match header.e_phnum {
            PN_XNUM => Self::extended_count(bytes, &header, context),
            count => u64::from(count),
        };
        let entry_size = ProgramHeader::size(context);
        let table = clamped(bytes, header.e_phoff, count * entry_size as u64);
        let segments = ProgramHeader::parse(table, 0, table.len() / entry_size, context).ok()?;
        Some(Self { header, context, encoding, segments })
    }

    /// The section header stands at the end of a core, so a truncated one has lost it. The table then runs up to the
    /// first segment's data.
    fn extended_count(bytes: &[u8], header: &Header, context: Ctx) -> u64 {
        let section = clamped(bytes, header.e_shoff, SectionHeader::size(context) as u64);
        if let Some(first) = SectionHeader::parse_from(section, 0, 1, context).unwrap_or_default().first() {
            return first.sh_info.into();
        }
        let entry_size = ProgramHeader::size(context) as u64;
        let first = ProgramHeader::parse(clamped(bytes, header.e_phoff, entry_size), 0, 1, context).unwrap_or_default();
        first.first().map_or(0, |first| first.p_offset.saturating_sub(header.e_phoff) / entry_size)
    }

    pub fn cpu(&self) -> Cpu {
        match (self.header.e_machine, self.encoding.word_size) {
            (header::EM_X86_64, 8) => Cpu::X64,
            (header::EM_386, 4) => Cpu::X86,
            (header::EM_AARCH64, 8) => Cpu::Arm64,
            (header::EM_ARM, 4) => Cpu::Arm,
            (header::EM_S390, 8) => Cpu::S390x,
            _ => Cpu::Other,
        }
    }

    pub fn segments_of(&self, kind: u32) -> impl Iterator<Item = &ProgramHeader> {
        self.segments.iter().filter(move |segment| segment.p_type == kind)
    }

    /// The address that the linker gave to the start of the file.
    pub fn linked_base(&self) -> u64 {
        self.segments_of(PT_LOAD).next().map_or(0, |first| first.p_vaddr.wrapping_sub(first.p_offset))
    }

    /// From the start of the file in memory to the end of its last segment.
    pub fn loaded_size(&self) -> u64 {
        let end = self.segments_of(PT_LOAD).map(|segment| segment.p_vaddr.saturating_add(segment.p_memsz)).max();
        end.unwrap_or(0).saturating_sub(self.linked_base())
    }

    /// The notes in `bytes`, up to the first that is cut short or empty.
    pub fn notes<'a>(&self, mut bytes: &'a [u8]) -> impl Iterator<Item = Note<'a>> + use<'a> {
        const HEADER_SIZE: usize = 12;
        let encoding = self.encoding;
        std::iter::from_fn(move || {
            let owner_size = encoding.u32(bytes, 0).filter(|&size| size > 0)? as usize;
            let (body_size, kind) = (encoding.u32(bytes, 4)? as usize, encoding.u32(bytes, 8)?);
            let body_start = HEADER_SIZE + owner_size.next_multiple_of(4);
            let owner = until_nul(bytes.get(HEADER_SIZE..HEADER_SIZE + owner_size)?);
            let body = bytes.get(body_start..body_start + body_size)?;
            bytes = bytes.get(body_start + body_size.next_multiple_of(4)..).unwrap_or_default();
            Some(Note { owner, kind, body, following: bytes })
        })
    }

    /// `contents` gives a segment's bytes, which lie at one place in a file and at another in memory.
    pub fn build_id<'a>(&self, contents: impl Fn(&ProgramHeader) -> &'a [u8]) -> Option<String> {
        let mut notes = self.segments_of(PT_NOTE).flat_map(|segment| self.notes(contents(segment)));
        notes.find(|found| found.owner == b"GNU" && found.kind == note::NT_GNU_BUILD_ID).map(|found| hex(found.body))
    }
}
