//! CPU and allocation profiles, gcmole's files, and the ELF binaries that `gccause` disassembles.
#![no_main]

use std::sync::LazyLock;

use heapgrok::dump::Binary;
use heapgrok::gccause::Causes;
use heapgrok::report::calls;
use heapgrok_fuzz::{file_of, tour, tour_whole, use_one_thread};
use regex::Regex;

static ANY_NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(".").unwrap());

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    let (file, mut random) = (file_of(bytes), fastrand::Rng::with_seed(bytes.len() as u64));
    tour_whole(file.path(), &mut random);
    let causes = Causes::open(file.path(), None);
    if let Ok(report) = causes.and_then(|causes| calls::of_causes(causes, &ANY_NAME, random.bool())) {
        tour::export(&report, &mut random);
    }
    if let Ok(binary) = Binary::open(file.path()) {
        for symbol in binary.symbols() {
            binary.symbol_named(symbol.name);
            binary.symbol_at(symbol.address.wrapping_add(1));
        }
        binary.section(".debug_info");
    }
});

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], length: usize, max_length: usize, seed: u32| {
    heapgrok_fuzz::mutate_text(buffer, length, max_length, seed)
});
