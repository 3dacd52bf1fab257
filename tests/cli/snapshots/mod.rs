//! Heap snapshots: the views of the sample, and the same file as people bring it.

mod comparisons;
mod files;
mod views;

use std::path::PathBuf;

use serde_json::Value;

use crate::support::{file_of, sample};

/// Of `samples/programs/shop.js`, which keeps 2,000 sessions.
fn shop() -> PathBuf {
    sample("shop.heapsnapshot.zst")
}

fn shop_bytes() -> Vec<u8> {
    zstd::decode_all(std::fs::File::open(shop()).unwrap()).unwrap()
}

fn shop_json() -> Value {
    serde_json::from_slice(&shop_bytes()).unwrap()
}
