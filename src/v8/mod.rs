//! Isolates, spaces, pages, objects, values and roots, read through a dump and a table.

mod blink;
mod boundaries;
mod census;
mod discovery;
mod frames;
mod heap;
mod inspect;
mod isolate;
mod known;
mod layout;
mod live;
mod lookup;
mod node;
mod objects;
mod outside;
mod pages;
mod per_class;
mod pointer_tables;
mod roots;
mod shapes;
mod tagged;
mod walk;

pub use census::{Census, Coverage, Tally};
pub use discovery::{Engine, Provenance};
pub use frames::UNNAMED_FRAME;
pub use heap::Heap;
pub use inspect::{Detail, typed_element};
pub use known::first_page;
pub use layout::{Kind, Mask};
pub(crate) use layout::{Row, rows};
pub use live::{HeapGraph, Liveness};
pub use objects::*;
pub use outside::memory_outside;
pub use pages::{Page, PageState};
pub use tagged::{Tagged, WORD};
pub use walk::PageCensus;
