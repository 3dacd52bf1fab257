//! CPU and allocation profiles, and gcmole's files.
#![no_main]

use heapgrok_fuzz::{file_of, tour_causes, tour_whole, use_one_thread};

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    let (file, mut random) = (file_of(bytes), fastrand::Rng::with_seed(bytes.len() as u64));
    tour_whole(file.path(), &mut random);
    tour_causes(file.path(), &mut random);
});

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], length: usize, max_length: usize, seed: u32| {
    heapgrok_fuzz::mutate_text(buffer, length, max_length, seed)
});
