//! What the fuzz targets share.

#[path = "../../tests/support/specimen.rs"]
pub mod specimen;
#[path = "../../tests/support/tour.rs"]
pub mod tour;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fastrand::Rng;
use heapgrok::gccause::Causes;
use heapgrok::report::{Session, View, calls};
use libfuzzer_sys::Corpus;
use regex::Regex;
use tempfile::NamedTempFile;

/// Handing small work to other threads costs more than the work. The pool is not the global one, which the threads that
/// this one waits for must be free to use.
pub fn use_one_thread() {
    std::mem::forget(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().unwrap());
}

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn file_of(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

/// Visits every view of the file. One that cannot be read is not kept, or such files would crowd out the others.
pub fn tour_whole(file: &Path, random: &mut Rng) -> Corpus {
    let session = Session::open(file, &tour::without_modules());
    // A snapshot has all its tabs only once it is read.
    let Some(session) = session.ok().filter(|session| session.report(&View::Summary).is_ok()) else {
        return Corpus::Reject;
    };
    tour::views(&session).iter().for_each(|view| drop(tour::visit(&session, view, random)));
    tour::export_heap(&session);
    Corpus::Keep
}

/// What `gccause` says of every function in the file.
pub fn tour_causes(file: &Path, random: &mut Rng) {
    static ANY_NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(".").unwrap());
    if let Ok(report) = Causes::open(file, None).and_then(|causes| calls::of_causes(causes, &ANY_NAME, random.bool())) {
        tour::export(&report, random);
    }
}

/// Half the time, gives one number of a text another value: changing bytes seldom leaves a text well-formed.
pub fn mutate_text(buffer: &mut [u8], length: usize, max_length: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    match with_another_number(&buffer[..length], &mut random) {
        Some(text) if text.len() <= max_length && random.bool() => {
            buffer[..text.len()].copy_from_slice(&text);
            text.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(buffer, length, max_length),
    }
}

fn with_another_number(text: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let start = random.choice(0..text.len())?;
    let start = start + text[start..].iter().position(u8::is_ascii_digit)?;
    let start = text[..start].iter().rposition(|byte| !byte.is_ascii_digit())? + 1;
    let end = start + text[start..].iter().position(|byte| !byte.is_ascii_digit())?;
    let old: i128 = str::from_utf8(&text[start..end]).ok()?.parse().ok()?;
    let new = match random.u8(..5) {
        0 => random.i128(-1..16),
        1 => old.saturating_add(random.i128(-8..=8)),
        // A multiple of the length of a snapshot's node, in either form.
        2 => random.i128(0..200) * random.i128(6..=7),
        3 => (1 << random.choice([24, 31, 32, 53, 57, 63, 64])?) - random.i128(0..=1),
        _ => (random.u64(..) >> random.u32(..64)).into(),
    };
    Some([&text[..start], new.to_string().as_bytes(), &text[end..]].concat())
}
