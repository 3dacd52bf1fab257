//! Cores and minidumps, compressed or not, with their stacks, modules and memory.
#![no_main]

use heapgrok_fuzz::{file_of, tour_whole, use_one_thread};
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| -> Corpus {
    tour_whole(file_of(bytes).path(), &mut fastrand::Rng::with_seed(bytes.len() as u64))
});
