//! ELF binaries: their symbols, and the code that `consts generate` interprets and `gccause` disassembles.
#![no_main]

use heapgrok::consts::{self, Label};
use heapgrok::dump::Binary;
use heapgrok_fuzz::{file_of, tour_causes, use_one_thread};

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    let file = file_of(bytes);
    let Ok(binary) = Binary::open(file.path()) else { return };
    for symbol in binary.symbols() {
        binary.symbol_named(symbol.name);
        binary.symbol_at(symbol.address.wrapping_add(1));
    }
    binary.section(".debug_info");
    let _ = consts::generate(file.path(), &Label::default());
    tour_causes(file.path(), &mut fastrand::Rng::with_seed(bytes.len() as u64));
});
