//! Derives a table from a dump of a V8 that no table fits.
//!
//! Each step adds rows to a draft, and reads the heap through the draft so far with the ordinary decoders. The result
//! is then checked against the dump like any other table.

mod code;
mod draft;
mod fields;
mod first_types;
mod frames;
mod kinship;
mod pages;
mod roots;
mod sizes;
mod slots;
mod survey;
mod types;
mod vote;

use std::sync::Arc;

use self::draft::Draft;
use super::headers::{Candidates, Header};
use crate::consts::Table;
use crate::dump::{Dump, Module};

/// What inference may use beside the dump.
pub struct Aids<'a> {
    /// A table with names but no layouts, given the module that has V8.
    pub symbols: &'a dyn Fn(Option<&Module>) -> Option<&'static Table>,
    /// Tables of other builds, whose order of types and roots can name what lies between two known ones.
    pub relatives: &'a [&'static Table],
}

/// Why no table came of it.
#[derive(Debug)]
pub enum Failure {
    /// Nothing in the dump looks like a V8 heap.
    NoHeap,
    /// What was not found.
    Lacks(&'static str),
}

pub struct Inferred {
    /// The table's text, without the rows that say what it is.
    pub rows: String,
    pub has_used_symbols: bool,
}

pub fn infer(dump: &Arc<Dump>, candidates: &Candidates, aids: &Aids) -> Result<Inferred, Failure> {
    let mut draft = Draft::new(dump, pages::find(dump.memory(), candidates)?, aids)?;
    first_types::name_by_root_maps(&mut draft, aids.relatives)?;
    let page_fields = draft.layout()?.page;
    draft.headers = candidates.headers(dump.memory(), &page_fields);
    let own_headers: Vec<Header> =
        draft.headers.iter().filter(|header| header.heap == draft.place.heap).cloned().collect();
    draft.spaces = pages::spaces(dump.memory(), &page_fields, &own_headers, |_| None);
    first_types::name_by_native_context(&mut draft)?;
    roots::name_values(&mut draft)?;

    let survey = sizes::settle(&mut draft)?;
    slots::settle(&mut draft, &survey)?;
    types::name_by_structure(&mut draft, &survey)?;
    fields::settle_properties(&mut draft, &survey);
    roots::name_symbols(&mut draft, &survey)?;
    kinship::name_types_between(&mut draft, aids.relatives);
    roots::name_maps(&mut draft)?;
    fields::settle(&mut draft, &survey)?;
    frames::settle(&mut draft, &survey)?;
    code::settle(&mut draft, &survey)?;

    let heap = draft.heap()?;
    let first_type = |header: &Header| heap.object_at(header.area.start).map(|object| object.type_name());
    draft.spaces = pages::spaces(dump.memory(), &page_fields, &own_headers, first_type);
    Ok(Inferred { rows: draft.rows(), has_used_symbols: draft.symbols.is_some() })
}
