//! Table files and `v8heapconst.py`, shown and then used on the sample core.
#![no_main]

use std::sync::LazyLock;

use heapgrok::consts;
use heapgrok::report::{OpenOptions, Session, tables};
use heapgrok_fuzz::specimen::Specimen;
use heapgrok_fuzz::{file_of, project_file, tour, use_one_thread};

static CORE: LazyLock<Specimen> = LazyLock::new(|| Specimen::of(&project_file("samples/shop.core.zst")));

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    let (file, mut random) = (file_of(bytes), fastrand::Rng::with_seed(bytes.len() as u64));
    let Ok(table) = consts::load(file.path()) else { return };
    tour::export(&tables::show(table), &mut random);
    let options = OpenOptions { consts: Some(file.path().to_owned()), ..tour::without_modules() };
    if let Ok(session) = Session::open(CORE.path(), &options) {
        let _ = tour::visit(&session, &random.choice(tour::views(&session)).unwrap(), &mut random);
    }
});

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], length: usize, max_length: usize, seed: u32| {
    heapgrok_fuzz::mutate_text(buffer, length, max_length, seed)
});
