//! Makes a table from an executable or `libnode`, which is read and never run.

mod emulator;
mod frames;
mod image;
mod rules;
mod sizes;
mod types;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use self::image::Image;
use self::rules::Rules;
use super::{Label, Table, parse};
use crate::dump::Binary;
use crate::error::{Error, Result};

/// The text of the table for the V8 in the file at `path`.
pub fn generate(path: &Path, label: &Label) -> Result<String> {
    let binary = Binary::open(path)?;
    Image::of(&binary).and_then(|image| write_table(&image, path, label)).map_err(|problem| {
        let cause = format!("cannot make a table from {}: {problem}", path.display());
        Error::input(cause, "give an x64 Linux `node` that has its symbols, the `libnode.so` that it loads, or a dump")
    })
}

/// The names that its symbols give, as a table with no layouts.
pub fn names_in(binary: &Binary) -> Option<&'static Table> {
    let (text, ..) = write_names(&Image::of(binary).ok()?, binary.path(), &Label::default()).ok()?;
    super::from_text(text + "end\n").ok()
}

/// With V8's version and its types.
fn write_names(image: &Image, path: &Path, label: &Label) -> Result<(String, String, BTreeMap<u16, String>), String> {
    let version = image.v8_version().ok_or("it has no symbol for V8's version")?;
    let types = types::names(image)?;
    let mut text = label.header(&format!("v8-{version}"), path) + &format!("v8 {version}\n");
    if let Some(build_id) = image.build_id() {
        let _ = writeln!(text, "build_id {build_id}");
    }
    text += &numbered("type", types.iter().map(|(number, name)| (u32::from(*number), name)));
    text += &numbered("root", (0..).zip(image.root_names().ok_or("it has no symbol for the names of V8's roots")?));
    text += &numbered("frame", frame_markers(image));
    text += &frames::rows(image, &version);
    Ok((text, version, types))
}

fn write_table(image: &Image, path: &Path, label: &Label) -> Result<String, String> {
    let (mut text, version, types) = write_names(image, path, label)?;
    let rules = Rules::for_version(&version)?;
    text += &numbered("space", (0..).zip(rules.spaces()));
    text += &rules.rows(image)?;
    text += &sizes::rows(image, &types, &rules)?;
    text += "\nend\n";
    sizes::verify(image, &parse::parse(text.clone().leak())?)?;
    Ok(text)
}

/// A paragraph of `KIND NUMBER NAME` rows.
fn numbered(kind: &str, rows: impl IntoIterator<Item = (u32, impl AsRef<str>)>) -> String {
    let rows = rows.into_iter().map(|(number, name)| format!("{kind} {number} {}\n", name.as_ref()));
    std::iter::once("\n".to_owned()).chain(rows).collect()
}

/// `v8dbg_frametype_BuiltinExitFrame` gives `BUILTIN_EXIT`.
fn frame_markers(image: &Image) -> BTreeMap<u32, String> {
    let markers = image.debug_constants().filter_map(|(name, value)| {
        let name = name.strip_prefix("frametype_")?.strip_suffix("Frame")?;
        Some((u32::try_from(value).ok()?, heck::ToShoutySnakeCase::to_shouty_snake_case(name)))
    });
    markers.collect()
}
