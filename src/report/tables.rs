//! Reports on the tables themselves.

use std::path::Path;
use std::sync::Arc;

use super::{Facts, OpenOptions, Report, Table, Value};
use crate::consts::{self, Formula, Known, Label, Named};
use crate::dump::Dump;
use crate::error::Result;
use crate::input::{Input, Kind};
use crate::v8::Engine;

/// The text of a table for the executable or the dump at `path`.
pub fn generate(path: &Path, options: &OpenOptions, label: &Label, withheld: Option<&str>) -> Result<String> {
    let input = Arc::new(Input::open(path)?);
    match input.kind() {
        Ok(Kind::Core | Kind::Minidump) => {
            Engine::infer_table(&Arc::new(Dump::open(input, &options.file_search())?), label, withheld)
        }
        _ => consts::generate(path, label),
    }
}

pub fn list() -> Report {
    let count = |rows: usize| Value::Count(rows as u64);
    let table = Table::of("tables", "Bundled tables", consts::bundled().iter().collect())
        .column("name", "Name", |table| table.name)
        .column("v8_version", "V8", |table| present(table.v8_version))
        .column("types", "Types", move |table| count(table.types.len()))
        .column("known", "Known", move |table| count(table.roots.len() + table.known.len()))
        .column("origin", "Origin", |table| table.origin)
        .top_rows(usize::MAX);
    Report::new("Bundled tables").with_main(table)
}

pub fn show(table: &'static consts::Table) -> Report {
    let facts = Facts::new("")
        .fact("name", "Name", table.name)
        .fact("v8_version", "V8", present(table.v8_version))
        .fact("origin", "Origin", table.origin)
        .fact("build_id", "Build id", present(table.build_id));
    let (maps, objects) = known(table).partition(|known| known.is_map);
    let fields = Table::of("fields", "Fields", table.fields.to_vec())
        .column("value", "Value", |field| Value::Number(field.1))
        .column("name", "Name", |field| field.0)
        .top_rows(usize::MAX);
    Report::new(format!("Table {}", table.name))
        .with(facts)
        .with_main(numbered("instance_types", "Instance types", table.types))
        .with(known_table("known_maps", "Known maps", maps))
        .with(known_table("known_objects", "Known objects", objects))
        .with(numbered("frame_markers", "Frame markers", table.frame_markers))
        .with(numbered("spaces", "Spaces", table.spaces))
        .with(numbered("first_pages", "First pages", table.first_pages))
        .with(fields)
        .with(formulas("sizes", "Size rules", table.sizes))
        .with(formulas("formulas", "Formulas", table.formulas))
}

fn present(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

fn numbered(key: &'static str, title: &str, rows: &[Named]) -> Table {
    Table::of(key, title, rows.to_vec())
        .column("number", "Number", |row| Value::Number(row.number.into()))
        .column("name", "Name", |row| row.name)
        .top_rows(usize::MAX)
        .build()
}

fn formulas(key: &'static str, title: &str, rows: &[Formula]) -> Table {
    Table::of(key, title, rows.to_vec())
        .column("name", "Name", |row| row.name)
        .column("formula", "Formula", |row| row.text)
        .top_rows(usize::MAX)
        .build()
}

/// A known map or object, found through the roots table or at a fixed place.
struct KnownRow {
    name: &'static str,
    is_map: bool,
    root: Option<u32>,
    place: Option<Known>,
}

fn known(table: &'static consts::Table) -> impl Iterator<Item = KnownRow> {
    let root = |root: &Named| KnownRow {
        name: root.name,
        is_map: root.name.ends_with("_map"),
        root: Some(root.number),
        place: None,
    };
    let placed = |known: &Known| KnownRow {
        name: known.name,
        is_map: known.instance_type.is_some(),
        root: None,
        place: Some(*known),
    };
    table.roots.iter().map(root).chain(table.known.iter().map(placed))
}

fn known_table(key: &'static str, title: &str, rows: Vec<KnownRow>) -> Table {
    let number = |number: u32| Value::Number(number.into());
    Table::of(key, title, rows)
        .column("root", "Root", move |row| row.root.map(number))
        .column("space", "Space", |row| row.place.map(|place| place.space))
        .column("offset", "Offset", |row| row.place.map(|place| Value::Address(place.offset.into())))
        .column("instance_type", "Type", move |row| row.place.and_then(|place| place.instance_type).map(number))
        .column("name", "Name", |row| row.name)
        .top_rows(usize::MAX)
        .build()
}
