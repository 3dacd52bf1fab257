//! Crashpad's crash keys, read here because the library rejects all of them for one bad or missing part.

use std::collections::BTreeMap;

use minidump::format::MINIDUMP_STREAM_TYPE as StreamType;

use super::Streams;
use crate::dump::encoding::clamped;

/// Offsets of (size, offset) pairs: in `MinidumpCrashpadInfo`, then in `MinidumpModuleCrashpadInfo`.
const PROCESS_DICTIONARY: usize = 36;
const MODULE_LIST: usize = 44;
const MODULE_DICTIONARY: usize = 12;
const MODULE_OBJECTS: usize = 20;
const STRING_ANNOTATION: u64 = 1;
/// Crashpad's own limits are a few hundred keys of 20 kB.
const MAX_ENTRIES: usize = 4096;
const MAX_TEXT: u64 = 64 << 10;

impl<'a> Streams<'a> {
    pub(super) fn annotations(&self) -> BTreeMap<String, String> {
        let info = self.raw(StreamType::CrashpadInfoStream).unwrap_or_default();
        let modules = self.entries(info, MODULE_LIST, 12).filter_map(|link| self.located(link, 4));
        let of_modules = modules.flat_map(|module| {
            let pairs = self.entries(module, MODULE_DICTIONARY, 8).map(|entry| self.pair(entry));
            pairs.chain(self.entries(module, MODULE_OBJECTS, 12).map(|entry| self.object(entry)))
        });
        let of_process = self.entries(info, PROCESS_DICTIONARY, 8).map(|entry| self.pair(entry));
        of_process.chain(of_modules).take(MAX_ENTRIES).flatten().collect()
    }

    /// The bytes that the size and offset at `field` describe.
    fn located(&self, record: &[u8], field: usize) -> Option<&'a [u8]> {
        let (size, offset) = (self.encoding.u32(record, field)?, self.encoding.u32(record, field + 4)?);
        Some(clamped(self.bytes, offset.into(), size.into()))
    }

    /// The entries of the counted list that `field` describes.
    fn entries(&self, record: &[u8], field: usize, entry_size: usize) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let list = self.located(record, field).unwrap_or_default();
        let count = self.encoding.u32(list, 0).unwrap_or(0) as usize;
        list.get(4..).unwrap_or_default().chunks_exact(entry_size).take(count)
    }

    /// The counted text whose offset is at `field`.
    fn text(&self, record: &[u8], field: usize) -> Option<String> {
        let offset = self.encoding.u32(record, field)?;
        let len = u64::from(self.encoding.u32(self.bytes, offset as usize)?);
        Some(String::from_utf8_lossy(clamped(self.bytes, u64::from(offset) + 4, len.min(MAX_TEXT))).into_owned())
    }

    fn pair(&self, entry: &[u8]) -> Option<(String, String)> {
        Some((self.text(entry, 0)?, self.text(entry, 4)?))
    }

    /// A name, a 16-bit type, padding and a value.
    fn object(&self, entry: &[u8]) -> Option<(String, String)> {
        self.encoding.number(entry, 4, 2).filter(|&kind| kind == STRING_ANNOTATION)?;
        Some((self.text(entry, 0)?, self.text(entry, 8)?))
    }
}
