//! Makes a table from an executable or `libnode`, which is read and never run.

mod emulator;
mod frames;
mod image;
mod rules;
mod sizes;
mod types;

use std::fmt::Write;
use std::path::Path;

use self::image::Image;
use self::rules::Rules;
use super::{Label, parse};
use crate::error::{Error, Result};

/// The text of the table for the V8 in the file at `path`.
pub fn generate(path: &Path, label: &Label) -> Result<String> {
    let image = Image::open(path)?;
    write_table(&image, path, label).map_err(|problem| {
        let cause = format!("cannot make a table from {}: {problem}", path.display());
        Error::input(cause, "give an x64 Linux `node` that has its symbols, or the `libnode.so` that it loads")
    })
}

fn write_table(image: &Image, path: &Path, label: &Label) -> Result<String, String> {
    let version = image.v8_version().ok_or("it has no symbol for V8's version")?;
    let rules = Rules::for_version(&version)?;
    let types = types::names(image)?;

    let mut text = label.header(&format!("v8-{version}"), path) + &format!("v8 {version}\n");
    if let Some(build_id) = image.build_id() {
        let _ = writeln!(text, "build_id {build_id}");
    }
    text += &numbered("type", types.iter().map(|(number, name)| (u32::from(*number), name)));
    text += &numbered("root", (0..).zip(image.root_names().ok_or("it has no symbol for the names of V8's roots")?));
    text += &numbered("frame", frame_markers(image));
    text += &numbered("space", (0..).zip(rules.spaces()));
    text += &rules.rows(image)?;
    text += &frames::rows(image, &version);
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
fn frame_markers(image: &Image) -> std::collections::BTreeMap<u32, String> {
    let markers = image.debug_constants().filter_map(|(name, value)| {
        let name = name.strip_prefix("frametype_")?.strip_suffix("Frame")?;
        Some((u32::try_from(value).ok()?, heck::ToShoutySnakeCase::to_shouty_snake_case(name)))
    });
    markers.collect()
}
