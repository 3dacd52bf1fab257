//! Heap snapshots and timelines, alone and compared with a sound one.
#![no_main]

use heapgrok::report::Session;
use heapgrok_fuzz::{file_of, project_file, tour, tour_whole, use_one_thread};

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    let (file, mut random) = (file_of(bytes), fastrand::Rng::with_seed(bytes.len() as u64));
    tour_whole(file.path(), &mut random);
    let series = [project_file("fuzz/seeds/snapshot/shop"), file.path().to_owned(), file.path().to_owned()];
    let Ok(session) = Session::of_files(&series[..random.usize(2..=3)], &tour::without_modules()) else { return };
    let tab = random.choice(session.tabs()).unwrap();
    let _ = tour::visit(&session, &tab, &mut random);
});
