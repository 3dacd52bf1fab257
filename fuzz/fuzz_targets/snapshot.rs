//! Heap snapshots and timelines, alone and compared with a sound one.
#![no_main]

use heapgrok::report::Session;
use heapgrok_fuzz::{file_of, project_file, tour, tour_whole, use_one_thread};
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| -> Corpus {
    let (file, mut random) = (file_of(bytes), fastrand::Rng::with_seed(bytes.len() as u64));
    let verdict = tour_whole(file.path(), &mut random);
    let series = [project_file("fuzz/seeds/snapshot/shop"), file.path().to_owned(), file.path().to_owned()];
    if let Ok(session) = Session::of_files(&series[..random.usize(2..=3)], &tour::without_modules()) {
        let _ = tour::visit(&session, &random.choice(session.tabs()).unwrap(), &mut random);
    }
    verdict
});

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], length: usize, max_length: usize, seed: u32| {
    heapgrok_fuzz::mutate_text(buffer, length, max_length, seed)
});
