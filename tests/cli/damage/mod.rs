//! Files that are damaged, cut short, re-saved or past a limit, and runs that cannot finish.

mod findings;
#[cfg(target_os = "linux")]
mod limits;
mod resaved;
#[cfg(target_os = "linux")]
mod terminal;
mod variants;

use crate::support::sample;

fn unpacked(name: &str) -> Vec<u8> {
    zstd::decode_all(std::fs::File::open(sample(name)).unwrap()).unwrap()
}
