//! What the fuzz targets share.

#[path = "../../tests/cli/damage/specimen.rs"]
pub mod specimen;
#[path = "../../tests/cli/damage/tour.rs"]
pub mod tour;

use std::io::Write;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use heapgrok::report::{Session, View};
use tempfile::NamedTempFile;

/// With one thread, an input takes the same path each time.
pub fn use_one_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
}

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn file_of(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

/// Visits every view of the file, if it opens.
pub fn tour_whole(file: &Path, random: &mut Rng) {
    let Ok(session) = Session::open(file, &tour::without_modules()) else { return };
    // A snapshot has all its tabs only once it is read.
    if session.report(&View::Summary).is_ok() {
        tour::views(&session).iter().for_each(|view| drop(tour::visit(&session, view, random)));
        tour::export_heap(&session);
    }
}
