//! Numbers and text, as the dumped machine stored them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub big_endian: bool,
    /// The bytes in a pointer.
    pub word_size: usize,
}

impl Encoding {
    /// That of x64 and arm64.
    pub const LITTLE_64: Self = Self { big_endian: false, word_size: 8 };

    /// The unsigned number of `size` bytes, at most 8, at `offset`.
    #[inline]
    pub fn number(self, bytes: &[u8], offset: usize, size: usize) -> Option<u64> {
        let mut padded = [0; 8];
        padded[..size].copy_from_slice(bytes.get(offset..)?.get(..size)?);
        Some(if self.big_endian { u64::from_be_bytes(padded) >> (64 - 8 * size) } else { u64::from_le_bytes(padded) })
    }

    #[inline]
    pub fn u32(self, bytes: &[u8], offset: usize) -> Option<u32> {
        self.number(bytes, offset, 4).map(|number| number as u32)
    }

    /// The word at `index` in an array of words.
    #[inline]
    pub fn word(self, bytes: &[u8], index: usize) -> Option<u64> {
        self.number(bytes, index.checked_mul(self.word_size)?, self.word_size)
    }
}

/// As much of the `len` bytes at `offset` as there is.
pub fn clamped(bytes: &[u8], offset: u64, len: u64) -> &[u8] {
    let rest = &bytes[offset.min(bytes.len() as u64) as usize..];
    &rest[..len.min(rest.len() as u64) as usize]
}

pub fn until_nul(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]
}

pub fn c_string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(until_nul(bytes)).into_owned()
}
