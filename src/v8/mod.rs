//! Isolates, spaces, pages, objects, values and roots, read through a dump and a table.

mod census;
mod discovery;
mod heap;
mod inspect;
mod isolate;
mod layout;
mod live;
mod lookup;
mod node;
mod objects;
mod outside;
mod pages;
mod roots;
mod tagged;
mod walk;

pub use census::{Census, SpaceCensus, Tally};
pub use discovery::{Engine, Provenance};
pub use heap::Heap;
pub use inspect::{Detail, number_literal, typed_element};
pub use isolate::Isolate;
pub use layout::{Kind, Layout, Mask};
pub(crate) use layout::{Row, rows};
pub use live::{HeapGraph, Liveness};
pub use objects::*;
pub use outside::memory_outside;
pub use pages::{Page, PageIndex, PageState};
pub use tagged::{Tagged, WORD};
pub use walk::PageCensus;
