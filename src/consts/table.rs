//! The rows of a table. `build.rs` shares this file, so it uses nothing else of the crate but `formula`.

use super::formula::Formula;

/// The version of the text format. Files of every released version must keep opening.
pub const FORMAT: u32 = 1;

/// The name of the size rule for the types that have none of their own.
pub const OTHER_TYPES: &str = "*";

/// One build of V8. Tables live as long as the program: bundled ones are static, and a loaded one is leaked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Table {
    pub name: &'static str,
    /// As `process.versions.v8` gives it.
    pub v8_version: &'static str,
    pub origin: &'static str,
    /// Of the executable that the table was made from; empty if it has none.
    pub build_id: &'static str,
    /// Instance types, by number.
    pub types: &'static [Named],
    /// The known maps and objects, by their place in the Isolate's roots table.
    pub roots: &'static [Named],
    pub frame_markers: &'static [Named],
    pub spaces: &'static [Named],
    pub builtins: &'static [Named],
    /// Known maps and objects by space and offset, as `v8heapconst.py` gives them.
    pub known: &'static [Known],
    /// The low 32 bits of each space's first page, from `v8heapconst.py`.
    pub first_pages: &'static [Named],
    /// Offsets, masks and other numbers.
    pub fields: &'static [(&'static str, i64)],
    pub lists: &'static [(&'static str, &'static [i64])],
    pub formulas: &'static [Formula],
    /// For the types whose map gives no size; each is named for its type.
    pub sizes: &'static [Formula],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Named {
    pub number: u32,
    pub name: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    pub space: &'static str,
    pub offset: u32,
    /// For a map, the type of its instances.
    pub instance_type: Option<u32>,
    pub name: &'static str,
}

impl Table {
    /// The first two numbers of V8's version.
    pub fn v8_series(&self) -> &'static str {
        self.v8_version
            .match_indices('.')
            .nth(1)
            .map_or(self.v8_version, |(second_dot, _)| &self.v8_version[..second_dot])
    }

    pub fn field(&self, name: &str) -> Option<i64> {
        self.fields.iter().find(|field| field.0 == name).map(|field| field.1)
    }

    pub fn list(&self, name: &str) -> Option<&'static [i64]> {
        self.lists.iter().find(|list| list.0 == name).map(|list| list.1)
    }

    pub fn formula(&self, name: &str) -> Option<&'static Formula> {
        self.formulas.iter().find(|formula| formula.name == name)
    }
}

/// Rows are in ascending order, which the parser has checked.
pub fn name_of(rows: &[Named], number: u32) -> Option<&'static str> {
    rows.binary_search_by_key(&number, |row| row.number).ok().map(|index| rows[index].name)
}

pub fn number_of(rows: &[Named], name: &str) -> Option<u32> {
    rows.iter().find(|row| row.name == name).map(|row| row.number)
}
