//! What people type: REFs, `--where` conditions, addresses, sizes and search patterns.
#![no_main]

use std::sync::LazyLock;

use heapgrok::report::graph::{GraphView, ObjectFilter};
use heapgrok::report::{Session, parse_size};
use heapgrok_fuzz::{project_file, tour, use_one_thread};

static SESSIONS: LazyLock<[Session; 3]> = LazyLock::new(|| {
    ["fuzz/seeds/snapshot/shop", "samples/shop-stacks.dmp.zst", "samples/shop.core.zst"]
        .map(|file| Session::open(&project_file(file), &tour::without_modules()).unwrap())
});

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |text: &str| {
    let [snapshot, minidump, core] = &*SESSIONS;
    let mut random = fastrand::Rng::with_seed(text.len() as u64);
    // Searching all of the core would take most of the time.
    for session in [snapshot, if text.trim().starts_with('/') { minidump } else { core }] {
        if let Ok(report) = session.locate(text).and_then(|view| session.report(&view)) {
            tour::export(&report, &mut random);
        }
    }
    let conditions = text.parse().into_iter().collect();
    let filter = ObjectFilter { conditions, min_size: parse_size(text).ok(), ..ObjectFilter::default() };
    let _ = snapshot.report(&GraphView::Objects(filter).into());
});
