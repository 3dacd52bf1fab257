//! Storage for one value a node or edge.

use std::alloc::{Layout, handle_alloc_error};
use std::collections::BTreeMap;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::NodeIndex;
use crate::platform::{HUGE_PAGE, prefer_huge_pages};

/// The fewest nodes or edges that are worth handing to another thread.
pub const BATCH: usize = 1 << 15;
/// How many steps before its use a value is prefetched.
pub(super) const LOOKAHEAD: usize = 16;
/// What `inverse` gives for a node that is not in the order.
pub(super) const NOWHERE: u32 = u32::MAX;

/// A column of zeros, on huge pages where the system has them. A walk over a graph lands on another page at nearly
/// every step, so small pages cost it a third of its time.
pub fn zeroed<T: Zeroable>(len: usize) -> Vec<T> {
    // Ends as any other failed allocation does, where `zeroed_vec` would panic.
    let out_of_memory = |()| handle_alloc_error(Layout::array::<T>(len).unwrap_or(Layout::new::<T>()));
    let mut column = bytemuck::try_zeroed_vec(len).unwrap_or_else(out_of_memory);
    prefer_huge_pages(&mut column);
    column
}

/// An empty column that can grow to `capacity` without moving. Room that is never used costs no memory.
pub fn reserved<T>(capacity: usize) -> Vec<T> {
    let mut column = Vec::with_capacity(capacity);
    prefer_huge_pages(column.spare_capacity_mut());
    column
}

/// The same for threads that will write next to each other. On reaching a new huge page each would clear one, and all
/// but one be thrown away, so the pages are first touched apart.
pub fn zeroed_for_threads<T: Zeroable + Send>(len: usize) -> Vec<T> {
    let mut column = zeroed::<T>(len);
    let pages = column.par_chunks_exact_mut(HUGE_PAGE / size_of::<T>());
    pages.for_each(|page| *std::hint::black_box(&mut page[0]) = T::zeroed());
    column
}

pub fn filled<T: Clone>(len: usize, value: T) -> Vec<T> {
    let mut column = reserved(len);
    column.resize(len, value);
    column
}

/// Starts to fetch a value that will soon be read, so that the waits for memory overlap. Any `index` will do.
#[inline]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<T>(column: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 processor has this instruction, which is a hint: it never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(column.as_ptr().wrapping_add(index).cast());
    }
}

/// Each node's position in `order`.
pub(super) fn inverse(order: &[NodeIndex], node_count: usize) -> Vec<u32> {
    let mut positions = filled(node_count, NOWHERE);
    order.iter().zip(0..).for_each(|(node, position)| positions[node.get()] = position);
    positions
}

/// 64-bit values of which nearly all fit in 32 bits, in half the memory.
#[derive(Debug, Default)]
pub struct WideColumn {
    narrow: Vec<u32>,
    /// By index.
    wide: Vec<(usize, u64)>,
}

impl WideColumn {
    /// Stands in `narrow` for a value that is this large or larger.
    pub const WIDE: u32 = u32::MAX;

    /// `wide` gives the index and true value of each `WIDE` in `narrow`, in any order.
    pub fn new(narrow: Vec<u32>, mut wide: Vec<(usize, u64)>) -> Self {
        wide.sort_unstable();
        Self { narrow, wide }
    }

    /// What to store in `narrow` for `value`, which is added to `wide` if it belongs there.
    #[inline]
    pub fn narrowed(index: usize, value: u64, wide: &mut Vec<(usize, u64)>) -> u32 {
        if value < u64::from(Self::WIDE) {
            return value as u32;
        }
        wide.push((index, value));
        Self::WIDE
    }

    #[inline]
    pub fn get(&self, index: usize) -> u64 {
        match self.narrow[index] {
            Self::WIDE => self.get_wide(index),
            value => value.into(),
        }
    }

    #[inline]
    pub fn prefetch(&self, index: usize) {
        prefetch(&self.narrow, index);
    }

    /// Moves the value at `from` onto the value at `to`, for each such pair. No value moves twice.
    pub(super) fn with_moves(&self, moves: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut narrow = reserved(self.narrow.len());
        narrow.extend_from_slice(&self.narrow);
        let mut wide: BTreeMap<usize, u64> = self.wide.iter().copied().collect();
        for (from, to) in moves {
            let amount = self.get(from);
            narrow[from] = 0;
            match u32::try_from(u64::from(narrow[to]) + amount) {
                Ok(sum) if sum < Self::WIDE => narrow[to] = sum,
                _ => *wide.entry(to).or_insert(std::mem::replace(&mut narrow[to], Self::WIDE).into()) += amount,
            }
        }
        Self { narrow, wide: wide.into_iter().collect() }
    }

    #[cold]
    fn get_wide(&self, index: usize) -> u64 {
        let found = self.wide.binary_search_by_key(&index, |&(index, _)| index);
        found.map_or(Self::WIDE.into(), |at| self.wide[at].1)
    }
}
