//! Leak suspects, from one heap or from a series of them.

mod search;
mod series;
mod suspect;

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use self::search::Search;
pub use self::series::{growing, surviving};
pub use self::suspect::{Kind, Suspect};
use super::Analysis;
use crate::progress::Stage;

/// How large a suspect is at least: a size, and one part in so many of what was searched.
#[derive(Clone, Copy)]
struct Threshold {
    size: u64,
    share: u64,
}

/// One heap cannot tell a leak from a cache, so only what is large in any program counts.
const IN_ONE_HEAP: Threshold = Threshold { size: 1_000_000, share: 10 };

/// The largest first.
pub fn suspects(heap: &Analysis) -> Vec<Suspect> {
    find(heap, None, IN_ONE_HEAP)
}

fn find(heap: &Analysis, counted: Option<&FixedBitSet>, threshold: Threshold) -> Vec<Suspect> {
    let search = heap.beside_lookups(|| Search::new(heap, counted));
    let _stage = Stage::begin("Looking for leaks", 0);
    let findings = search.run(threshold.size.max(search.total_weight() / threshold.share));
    let mut suspects: Vec<Suspect> =
        findings.iter().filter_map(|finding| Suspect::new(heap, &search, finding, counted.is_some())).collect();
    suspects.sort_by_key(|suspect| (Reverse(suspect.retained_size), suspect.path.target()));
    suspects
}
