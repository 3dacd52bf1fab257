//! Files, lines and inlined calls from DWARF.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use gimli::{Dwarf, EndianSlice, RunTimeEndian, SectionId};

use super::demangle;
use crate::dump::Binary;
use crate::stack::Site;

/// Locations of variables, which are large and of no use here.
const UNUSED_SECTIONS: [SectionId; 2] = [SectionId::DebugLoc, SectionId::DebugLocLists];

/// The library parses each unit when it is first asked for, which needs the lock.
pub struct DebugInfo(Mutex<addr2line::Context<EndianSlice<'static, RunTimeEndian>>>);

impl DebugInfo {
    /// The sections are never freed: this is made once for a file and kept until the program ends.
    pub fn load(binary: Arc<Binary>) -> Option<Self> {
        let binary: &'static Binary = Box::leak(Box::new(binary));
        let endian = if binary.encoding().big_endian { RunTimeEndian::Big } else { RunTimeEndian::Little };
        let section = |id: SectionId| {
            let found = (!UNUSED_SECTIONS.contains(&id)).then(|| binary.section(id.name())).flatten();
            let bytes: &'static [u8] = match found.map(|section| section.bytes).unwrap_or_default() {
                Cow::Borrowed(bytes) => bytes,
                Cow::Owned(bytes) => bytes.leak(),
            };
            Ok::<_, gimli::Error>(EndianSlice::new(bytes, endian))
        };
        addr2line::Context::from_dwarf(Dwarf::load(section).ok()?).ok().map(|context| Self(Mutex::new(context)))
    }

    /// The calls at a linker's address, innermost first.
    pub fn sites(&self, address: u64) -> Vec<Site> {
        let context = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Ok(mut frames) = context.find_frames(address).skip_all_loads() else { return Vec::new() };
        let sites = std::iter::from_fn(|| frames.next().ok()?).map(|frame| Site {
            function: frame.function.and_then(|name| Some(demangle(&name.raw_name().ok()?).into_owned())),
            file: frame.location.as_ref().and_then(|location| location.file).map(str::to_owned),
            line: frame.location.as_ref().and_then(|location| location.line),
            column: frame.location.and_then(|location| location.column).filter(|&column| column > 0),
            ..Site::default()
        });
        sites.collect()
    }
}
