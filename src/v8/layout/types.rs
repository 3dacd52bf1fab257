//! For each instance type: how large its objects are, and which of their words hold pointers.

use std::ops::Range;

use heck::ToUpperCamelCase;

use super::{Kind, Row};
use crate::consts::{Formula, Linear, Named, OTHER_TYPES, Table, number_of};
use crate::v8::tagged::WORD;

#[derive(Clone, Copy, Debug)]
pub enum SizeRule {
    Fixed(u32),
    Linear(Linear),
    Formula(&'static Formula),
}

#[derive(Clone, Debug)]
pub struct TypeInfo {
    pub name: &'static str,
    /// As snapshots name V8's own objects: `system / FixedArray`.
    pub system_name: String,
    pub kind: Kind,
    /// For objects whose map gives no size.
    pub size: Option<SizeRule>,
    /// The offsets that may hold pointers, beside the map. Characters, numbers and code lie outside it.
    pub pointers: Range<usize>,
    /// Where the pointers start in an object that has raw data before them.
    pub pointers_start: Option<&'static Formula>,
    /// A bit for each of the first words that does not keep its target alive.
    pub weak_words: u64,
}

pub const SYSTEM_PREFIX: &str = "system / ";

const RAW_TYPES: [&str; 6] = [
    "FEEDBACK_METADATA_TYPE",
    "HOLE_TYPE",
    "FOREIGN_TYPE",
    "COVERAGE_INFO_TYPE",
    "WASM_NULL_TYPE",
    "TRUSTED_FOREIGN_TYPE",
];

pub fn describe(table: &'static Table, first_non_string: usize) -> Vec<Option<TypeInfo>> {
    let mut types = vec![None; table.types.last().map_or(0, |last| last.number as usize + 1)];
    for row in table.types {
        types[row.number as usize] = Some(describe_one(table, row, first_non_string));
    }
    // An embedder numbers its own objects' types from this one up to the next that V8 names.
    if let Some(first) = number_of(table.types, "JS_API_OBJECT_TYPE") {
        let (named, following) = types.split_at_mut(first as usize + 1);
        following.iter_mut().take_while(|info| info.is_none()).for_each(|info| info.clone_from(&named[first as usize]));
    }
    types
}

fn describe_one(table: &'static Table, &Named { number, name }: &Named, first_non_string: usize) -> TypeInfo {
    let is_string = (number as usize) < first_non_string;
    let kind = if is_string { Kind::of_string(number) } else { Kind::of(name.trim_end_matches("_TYPE")) };
    let formula = [name, OTHER_TYPES].iter().find_map(|name| table.sizes.iter().find(|size| size.name == *name));
    let size = formula.map(|formula| formula.as_linear().map_or(SizeRule::Formula(formula), SizeRule::Linear));
    let until = |row: &str| usize::read(table, row).unwrap_or(usize::MAX);
    let pointers_end = match (kind, name, size) {
        (Kind::SeqString | Kind::ExternalString | Kind::HeapNumber | Kind::BigInt, ..) => WORD,
        (Kind::Filler | Kind::DoubleArray | Kind::ByteArray, ..) => WORD,
        (Kind::BytecodeArray, _, Some(SizeRule::Linear(rule))) => usize::from(rule.base) / WORD * WORD,
        (Kind::ContextCell, ..) => 3 * WORD,
        (_, "CODE_TYPE", _) => until("Code.pointers_end"),
        (_, "INSTRUCTION_STREAM_TYPE", _) => until("InstructionStream.pointers_end"),
        // It keeps no string alive.
        (_, "STRING_TABLE_TYPE", _) => WORD,
        _ if RAW_TYPES.contains(&name) => WORD,
        _ => usize::MAX,
    };
    let weak_offsets =
        table.lists.iter().filter(|list| list.0.strip_prefix("weak.") == Some(name)).flat_map(|list| list.1);
    TypeInfo {
        name,
        system_name: format!(
            "{SYSTEM_PREFIX}{}",
            name.trim_end_matches("_TYPE").to_upper_camel_case().replace("Js", "JS")
        ),
        kind,
        size,
        // A string or symbol has its hash and length, and a Map its sizes and flags, before any pointer.
        pointers: if is_string || matches!(kind, Kind::Symbol | Kind::Map) { 2 * WORD } else { WORD }..pointers_end,
        pointers_start: (name == "PREPARSE_DATA_TYPE").then(|| table.formula("PreparseData.children")).flatten(),
        weak_words: weak_offsets.fold(0, |bits, &offset| bits | 1u64.checked_shl((offset / 8) as u32).unwrap_or(0)),
    }
}
