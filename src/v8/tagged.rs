//! V8's tagged values: a small integer, or a strong or weak pointer.

use crate::dump::Address;

/// The size of a tagged value and of a pointer, and the alignment of objects.
pub const WORD: usize = 8;

const TAG_MASK: u64 = 7;
const STRONG: u64 = 1;
const WEAK: u64 = 3;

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

    /// While the collector moves an object, the old copy holds the new one's bare address in place of its map.
    #[inline]
    pub fn forwarding_address(self) -> Option<Address> {
        (self.0 & TAG_MASK == 0 && self.0 != 0).then_some(Address(self.0))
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
pub fn tagged_at(bytes: &[u8], offset: usize) -> Option<Tagged> {
    number_at::<WORD>(bytes, offset).map(Tagged)
}

#[inline]
pub fn words(bytes: &[u8]) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator + Clone + '_ {
    bytes.as_chunks::<WORD>().0.iter().map(|&word| u64::from_le_bytes(word))
}
