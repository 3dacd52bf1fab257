//! How much of a process's memory is neither V8's heap nor the bytes of buffers.

use rayon::prelude::*;

use super::discovery::Engine;
use crate::dump::Address;

const OS_PAGE: usize = 4096;

/// The bytes of the writable pages that hold anything but zeros. A dump does not say what was resident, and `gcore`
/// writes out even what was never touched.
pub fn memory_outside(engine: &Engine, buffers: &[(Address, u64)]) -> u64 {
    let Some(memory) = engine.heaps.first().map(|heap| heap.memory()) else { return 0 };
    let mut buffers = buffers.to_vec();
    buffers.sort_unstable();
    let is_in_buffer = |address: Address| {
        let before = &buffers[..buffers.partition_point(|&(start, _)| start <= address)];
        before.last().is_some_and(|&(start, size)| address - start < size)
    };
    let regions = memory.regions().iter().filter(|region| region.writable != Some(false));
    let runs: Vec<(Address, &[u8])> = regions.flat_map(|region| memory.data_in(region)).collect();
    let pages = runs.par_iter().flat_map(|&(start, bytes)| {
        bytes.par_chunks(OS_PAGE).enumerate().map(move |(index, page)| (start + (index * OS_PAGE) as u64, page))
    });
    let in_use = pages.filter(|&(address, page)| {
        engine.heap_containing(address).is_none() && !is_in_buffer(address) && page != &[0; OS_PAGE][..page.len()]
    });
    in_use.map(|(_, page)| page.len() as u64).sum()
}
