//! V8's tagged values: a small integer, or a strong or weak pointer.

use crate::dump::{Address, Memory};

/// The size of a pointer, and of a tagged value outside the heap.
pub const WORD: usize = 8;
/// The size of a tagged value in the heap of a build that compresses pointers.
pub const COMPRESSED: usize = 4;
/// Compressed pointers are offsets into a cage of this size and alignment.
pub const CAGE_SIZE: u64 = 1 << 32;

const TAG_MASK: u64 = 3;
const STRONG: u64 = 1;
const WEAK: u64 = 3;

/// Always in the form of a build that does not compress: a whole address, or a Smi in the upper half.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tagged(pub u64);

impl Tagged {
    #[inline]
    pub fn pointing_to(object: Address) -> Self {
        Self(object.0 | STRONG)
    }

    #[inline]
    pub fn smi(self) -> Option<i32> {
        (self.0 as u32 == 0).then_some((self.0 >> 32) as i32)
    }

    /// A Smi that is a length or an index.
    #[inline]
    pub fn count(self) -> Option<usize> {
        self.smi()?.try_into().ok()
    }

    #[inline]
    pub fn strong(self) -> Option<Address> {
        (self.0 & TAG_MASK == STRONG).then(|| Address(self.0 - STRONG))
    }

    /// The strong form of a weak pointer that the collector has not cleared.
    pub fn upgraded(self) -> Option<Self> {
        (self.0 & TAG_MASK == WEAK && self.0 != WEAK).then(|| Self(self.0 - WEAK + STRONG))
    }

    pub fn is_cleared(self) -> bool {
        self.0 == WEAK
    }
}

/// How one heap stores tagged values. Its objects are aligned to their size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tagging {
    /// The base of compressed pointers.
    cage: Option<u64>,
}

impl Tagging {
    /// For values of `size` bytes, in the heap that has `address`.
    pub fn around(address: Address, size: usize) -> Self {
        Self { cage: (size == COMPRESSED).then_some(address.0 / CAGE_SIZE * CAGE_SIZE) }
    }

    #[inline]
    pub fn cage(self) -> Option<Address> {
        self.cage.map(Address)
    }

    #[inline]
    pub fn size(self) -> usize {
        1 << self.size_shift()
    }

    #[inline]
    pub fn size_shift(self) -> u32 {
        if self.cage.is_some() { COMPRESSED.ilog2() } else { WORD.ilog2() }
    }

    /// Rounds a size up to the alignment of objects.
    #[inline]
    pub fn aligned(self, size: u64) -> u64 {
        let mask = self.size() as u64 - 1;
        size.saturating_add(mask) & !mask
    }

    #[inline]
    pub fn read(self, bytes: &[u8], offset: usize) -> Option<Tagged> {
        match self.cage {
            None => number_at::<WORD>(bytes, offset).map(Tagged),
            Some(cage) => Some(decompress(cage, number_at::<COMPRESSED>(bytes, offset)? as u32)),
        }
    }

    pub fn read_at(self, memory: &Memory, address: Address) -> Option<Tagged> {
        self.read(memory.bytes_from(address), 0)
    }

    /// The map of the object's map, if that is its own map. Nothing but an object leads to one.
    pub fn meta_map_of(self, memory: &Memory, object: Address) -> Option<Address> {
        let map_of = |object: Address| self.read_at(memory, object)?.strong();
        map_of(object).and_then(map_of).filter(|&meta_map| map_of(meta_map) == Some(meta_map))
    }

    /// Calls `visit` with the offset and target of each strong pointer. Each width has a loop of its own.
    #[inline(always)]
    pub fn for_each_strong(self, bytes: &[u8], visit: impl FnMut(usize, Address)) {
        match self.cage {
            None => for_each_strong::<WORD>(0, bytes, visit),
            Some(cage) => for_each_strong::<COMPRESSED>(cage, bytes, visit),
        }
    }

    /// A register or a slot of a frame. Compressing code leaves the upper half of a Smi undefined, and may not have
    /// restored that of a pointer.
    pub fn of_word(self, word: u64) -> Tagged {
        match self.cage {
            Some(cage) if word & STRONG == 0 || word < CAGE_SIZE => decompress(cage, word as u32),
            _ => Tagged(word),
        }
    }
}

#[inline(always)]
fn for_each_strong<const SIZE: usize>(base: u64, bytes: &[u8], mut visit: impl FnMut(usize, Address)) {
    for (index, slot) in bytes.as_chunks::<SIZE>().0.iter().enumerate() {
        if let Some(value) = number_at::<SIZE>(slot, 0).filter(|value| value % SIZE as u64 == STRONG) {
            visit(index * SIZE, Address(base + value - STRONG));
        }
    }
}

#[inline]
fn decompress(cage: u64, value: u32) -> Tagged {
    match u64::from(value) {
        WEAK => Tagged(WEAK),
        pointer if pointer & STRONG != 0 => Tagged(cage | pointer),
        _ => Tagged((((value as i32) >> 1) as u64) << 32),
    }
}

/// The little-endian number of `N` bytes at `offset`.
#[inline]
pub fn number_at<const N: usize>(bytes: &[u8], offset: usize) -> Option<u64> {
    let mut padded = [0; 8];
    padded[..N].copy_from_slice(bytes.get(offset..)?.first_chunk::<N>()?);
    Some(u64::from_le_bytes(padded))
}

#[inline]
pub fn words(bytes: &[u8]) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator + Clone + '_ {
    bytes.as_chunks::<WORD>().0.iter().map(|&word| u64::from_le_bytes(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compressed_values_read_as_whole_ones() {
        let tagging = Tagging::around(Address(0x1234_0100_0010), COMPRESSED);
        let read = |value: i32| tagging.read(&value.to_le_bytes(), 0).unwrap();
        assert_eq!([-84, 0, i32::MIN].map(|value| read(value).smi()), [Some(-42), Some(0), Some(-(1 << 30))]);
        assert_eq!(read(0x475).strong(), Some(Address(0x1234_0000_0474)));
        assert_eq!(read(0x477).upgraded(), Some(read(0x475)));
        assert!(read(3).is_cleared());
        assert_eq!(tagging.of_word(0x1234_0000_0054).smi(), Some(42));
    }
}
