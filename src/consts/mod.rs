//! One build of V8 as data: instance types, known maps and objects, frame markers, field offsets and size rules.

mod conventions;
mod formula;
mod generate;
mod import;
mod parse;
mod table;
mod variant;

use std::path::Path;

pub use conventions::CONVENTIONS;
pub use formula::{Formula, Linear, SLOT_SIZE};
pub use generate::{generate, names_in};
pub use import::import;
pub use table::{Known, Named, OTHER_TYPES, Table, name_of, number_of};

use crate::error::{Error, Result};
use crate::input::Input;

/// Thirty times the largest real table.
const MAX_FILE_SIZE: usize = 4_000_000;

pub fn bundled() -> &'static [Table] {
    use formula::{Operator::*, Step::*};
    static TABLES: &[Table] = include!(concat!(env!("OUT_DIR"), "/tables.rs"));
    TABLES
}

/// Reads a table file, or a `v8heapconst.py`.
pub fn load(path: &Path) -> Result<&'static Table> {
    let text = read_text(path)?;
    let text = if text.contains("INSTANCE_TYPES") { import::convert(path, &text, &Label::default())? } else { text };
    from_text(text).map_err(|problem| {
        let cause = format!("{} is not a usable table: {problem}", path.display());
        Error::input(cause, "make one with `heapgrok consts generate EXE -o FILE`")
    })
}

pub fn from_text(text: String) -> Result<&'static Table, String> {
    Ok(Box::leak(Box::new(parse::parse(text.leak())?)))
}

fn read_text(path: &Path) -> Result<String> {
    let input = Input::open(path)?;
    if input.bytes().len() > MAX_FILE_SIZE {
        let cause = format!("{} is too large for a table", path.display());
        return Err(Error::input(cause, "an executable goes to `heapgrok consts generate` or --exe"));
    }
    Ok(encoding_rs::UTF_8.decode(input.bytes()).0.into_owned())
}

/// What a new table says about itself.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Label {
    /// The table's name [default: from the V8 version or the file's name]
    #[arg(long)]
    pub name: Option<String>,
    /// Where the table came from [default: the file's name]
    #[arg(long, value_name = "TEXT")]
    pub origin: Option<String>,
}

impl Label {
    /// The rows that every table starts with.
    pub fn header(&self, default_name: &str, source: &Path) -> String {
        let file_name = source.file_name().unwrap_or_default().to_string_lossy();
        let name = crate::text::printable(self.name.as_deref().unwrap_or(default_name));
        let origin = crate::text::printable(self.origin.as_deref().unwrap_or(&file_name));
        format!("# Made by `heapgrok consts`.\nformat {}\nname {name}\norigin {origin}\n", table::FORMAT)
    }
}
