//! Compiles `consts/*.consts` into static tables, and fails on one that is inconsistent.
#![allow(dead_code, reason = "the shared files also serve the library")]

#[path = "src/consts/formula.rs"]
mod formula;
#[path = "src/consts/parse.rs"]
mod parse;
#[path = "src/consts/table.rs"]
mod table;

use std::error::Error;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::{env, fs};

use formula::Formula;
use table::Table;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=consts");
    let mut paths =
        fs::read_dir("consts")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<PathBuf>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "consts"));
    paths.sort();
    let mut source = String::from("&[");
    for path in paths {
        let table =
            parse::parse(fs::read_to_string(&path)?.leak()).map_err(|problem| format!("{path:?}: {problem}"))?;
        if path.file_stem().is_none_or(|stem| stem != table.name) {
            return Err(format!("{path:?} holds a table of another name, {}", table.name).into());
        }
        source += &literal(&table);
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("tables.rs"), source + "]")?)
}

fn literal(table: &Table) -> String {
    let Table {
        name,
        v8_version,
        origin,
        build_id,
        types,
        roots,
        frame_markers,
        spaces,
        builtins,
        known,
        first_pages,
        fields,
        lists,
        formulas,
        sizes,
    } = table;
    let members = [
        format!("name: {name:?}, v8_version: {v8_version:?}, origin: {origin:?}, build_id: {build_id:?}"),
        slice("types", types),
        slice("roots", roots),
        slice("frame_markers", frame_markers),
        slice("spaces", spaces),
        slice("builtins", builtins),
        slice("known", known),
        slice("first_pages", first_pages),
        slice("fields", fields),
        format!(
            "lists: &[{}]",
            lists.iter().map(|(name, items)| format!("({name:?}, &{items:?}),")).collect::<String>()
        ),
        format!("formulas: &[{}]", formulas.iter().map(formula_literal).collect::<String>()),
        format!("sizes: &[{}]", sizes.iter().map(formula_literal).collect::<String>()),
    ];
    format!("Table {{\n{}\n}},\n", members.join(",\n"))
}

/// The rows' `Debug` form is Rust source.
fn slice(member: &str, rows: &[impl Debug]) -> String {
    format!("{member}: &{rows:?}")
}

fn formula_literal(Formula { name, text, steps }: &Formula) -> String {
    format!("Formula {{ name: {name:?}, text: {text:?}, {} }},\n", slice("steps", steps))
}
