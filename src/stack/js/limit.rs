//! The size that the old generation may grow to, which `--max-old-space-size` sets.

use super::Isolate;
use crate::dump::Address;
use crate::v8::WORD;

const PAGE_SIZE: u64 = 256 << 10;
/// The limits are among the first members of the Heap, or of an object of its own that begins by pointing back to it.
const HEAP_WORDS: usize = 64;
const LIMITS_WORDS: u64 = 16;

impl Isolate<'_> {
    /// V8 keeps it two words before the limit for all memory, which is twice as much.
    pub fn old_generation_limit(&self) -> Option<u64> {
        let (memory, place) = (self.memory(), self.heap.isolate.place);
        let among = |words: Vec<u64>| {
            let is_limit = |run: &&[u64]| {
                run[0] > 0
                    && run[0].is_multiple_of(PAGE_SIZE)
                    && run[1] < run[0]
                    && run[0].checked_mul(2) == Some(run[2])
            };
            words.windows(3).rfind(is_limit).map(|run| run[0])
        };
        let members = |object: u64| {
            (0..LIMITS_WORDS).map_while(|index| memory.u64(Address(object) + index * WORD as u64)).collect()
        };
        let mut owned = place.rest(memory).filter(|&object| memory.u64(Address(object)) == Some(place.heap.0));
        among(place.rest(memory).take(HEAP_WORDS).collect()).or_else(|| owned.find_map(|object| among(members(object))))
    }
}
