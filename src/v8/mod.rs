//! Isolates, spaces, pages, objects, values and roots, read through a dump and a table.

mod census;
mod discovery;
mod heap;
mod inspect;
mod isolate;
mod layout;
mod objects;
mod pages;
mod tagged;
mod walk;

pub use census::{Census, SpaceCensus, Tally};
pub use discovery::{Engine, Provenance};
pub use heap::Heap;
pub use inspect::{Detail, number_literal, typed_element};
pub use isolate::Isolate;
pub use layout::{Kind, Layout, Mask};
pub(crate) use layout::{Row, rows};
pub use objects::*;
pub use pages::{Page, PageIndex, PageState};
pub use tagged::{Tagged, WORD};
pub use walk::PageCensus;
