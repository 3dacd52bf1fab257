//! Table files and `v8heapconst.py`, shown and then used on a minidump.
#![no_main]

use std::sync::LazyLock;

use heapgrok::consts;
use heapgrok::report::{OpenOptions, Session, View, tables};
use heapgrok_fuzz::{file_of, project_file, tour, use_one_thread};

static MINIDUMP: LazyLock<std::path::PathBuf> = LazyLock::new(|| project_file("samples/shop-stacks.dmp.zst"));

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    let (file, mut random) = (file_of(bytes), fastrand::Rng::with_seed(bytes.len() as u64));
    let Ok(table) = consts::load(file.path()) else { return };
    tour::export(&tables::show(table), &mut random);
    let options = OpenOptions { consts: Some(file.path().to_owned()), ..tour::without_modules() };
    if let Ok(session) = Session::open(&MINIDUMP, &options) {
        let _ = tour::visit(&session, &View::Summary, &mut random);
    }
});

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], length: usize, max_length: usize, seed: u32| {
    heapgrok_fuzz::mutate_text(buffer, length, max_length, seed)
});
