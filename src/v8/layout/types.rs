//! For each instance type: how large its objects are, and which of their words hold pointers.

use std::ops::Range;
use std::sync::Arc;

use heck::ToUpperCamelCase;

use super::{JSArrayBuffer, Kind, Map, Row, Strings};
use crate::consts::{Formula, Linear, Named, OTHER_TYPES, Table, number_of};

#[derive(Clone, Copy, Debug)]
pub enum SizeRule {
    Fixed(u32),
    Linear(Linear),
    Formula(&'static Formula),
    /// The object reaches to the next one.
    Open,
}

/// What a field holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SlotForm {
    #[default]
    Tagged,
    /// A pointer that looks strong, but that the collector clears rather than follows.
    Weak,
    /// Bits that may look like a pointer.
    Raw,
    /// A pointer that is compressed within the cage of trusted objects.
    Protected,
    /// A pointer that is compressed within the range of machine code.
    Code,
    /// A handle of a trusted object.
    Indirect,
}

impl SlotForm {
    /// Each form but the usual one, by the name that a table's rows begin with.
    pub const NAMED: [(Self, &str); 5] = [
        (Self::Weak, "weak"),
        (Self::Raw, "raw"),
        (Self::Protected, "protected"),
        (Self::Code, "code"),
        (Self::Indirect, "indirect"),
    ];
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
    /// Of its first slots, where the last stands for all later ones. Empty if all are plain tagged values.
    pub slot_forms: Vec<SlotForm>,
}

pub const SYSTEM_PREFIX: &str = "system / ";

/// More than the header of any object has.
const MAX_DESCRIBED_SLOTS: usize = 256;

const RAW_TYPES: [&str; 6] = [
    "FEEDBACK_METADATA_TYPE",
    "HOLE_TYPE",
    "FOREIGN_TYPE",
    "COVERAGE_INFO_TYPE",
    "WASM_NULL_TYPE",
    "TRUSTED_FOREIGN_TYPE",
];

pub struct Describer {
    pub table: &'static Table,
    pub slot_size: usize,
    pub string: Strings,
    pub map: Map,
    pub buffer: JSArrayBuffer,
}

impl Describer {
    /// By instance type.
    pub fn all(&self) -> Vec<Option<Arc<TypeInfo>>> {
        let mut types = vec![None; self.table.types.last().map_or(0, |last| last.number as usize + 1)];
        for row in self.table.types {
            types[row.number as usize] = Some(self.describe(row).into());
        }
        // An embedder numbers its own objects' types from this one up to the next that V8 names.
        if let Some(first) = number_of(self.table.types, "JS_API_OBJECT_TYPE") {
            let (named, following) = types.split_at_mut(first as usize + 1);
            let unnamed = following.iter_mut().take_while(|info| info.is_none());
            unnamed.for_each(|info| info.clone_from(&named[first as usize]));
        }
        types
    }

    fn describe(&self, &Named { number, name }: &Named) -> TypeInfo {
        let is_string = (number as usize) < self.string.first_other_type;
        let kind = if is_string { Kind::of_string(number) } else { Kind::of(name.trim_end_matches("_TYPE")) };
        let formula =
            [name, OTHER_TYPES].iter().find_map(|name| self.table.sizes.iter().find(|size| size.name == *name));
        let size = formula.map(|formula| match formula.as_linear() {
            Some(linear) => SizeRule::Linear(linear),
            None if formula.text == "0" => SizeRule::Open,
            None => SizeRule::Formula(formula),
        });
        let camel_case = name.trim_end_matches("_TYPE").to_upper_camel_case().replace("Js", "JS");
        TypeInfo {
            name,
            system_name: format!("{SYSTEM_PREFIX}{camel_case}"),
            kind,
            size,
            pointers: self.first_pointer(name, kind, size)..self.pointers_end(name, kind, size),
            pointers_start: (name == "PREPARSE_DATA_TYPE")
                .then(|| self.table.formula("PreparseData.children"))
                .flatten(),
            slot_forms: self.slot_forms(name, kind),
        }
    }

    /// Before it a string or symbol has its hash and length, and a Map its sizes and flags.
    fn first_pointer(&self, name: &str, kind: Kind, size: Option<SizeRule>) -> usize {
        let slot = self.slot_size;
        match (kind, name, size) {
            _ if kind.is_string() || kind == Kind::Symbol => self.string.characters,
            (Kind::Map, ..) => self.map.prototype,
            // Where its length comes first, two counters follow, and one of those can be left unset.
            (_, "FEEDBACK_VECTOR_TYPE", Some(SizeRule::Linear(rule))) if usize::from(rule.offset) == slot => {
                (slot + 3 * size_of::<u32>()).next_multiple_of(slot)
            }
            _ => slot,
        }
    }

    fn pointers_end(&self, name: &str, kind: Kind, size: Option<SizeRule>) -> usize {
        let (slot, until) = (self.slot_size, |row: &str| usize::read(self.table, row).unwrap_or(usize::MAX));
        match (kind, name, size) {
            (Kind::SeqString | Kind::ExternalString | Kind::HeapNumber | Kind::BigInt, ..) => slot,
            (Kind::Filler | Kind::DoubleArray | Kind::ByteArray, ..) => slot,
            (Kind::BytecodeArray, _, Some(SizeRule::Linear(rule))) => usize::from(rule.base) / slot * slot,
            (Kind::ContextCell, ..) => 3 * slot,
            (_, "CODE_TYPE", _) => until("Code.pointers_end"),
            (_, "INSTRUCTION_STREAM_TYPE", _) => until("InstructionStream.pointers_end"),
            // It keeps no string alive.
            (_, "STRING_TABLE_TYPE", _) => slot,
            _ if RAW_TYPES.contains(&name) => slot,
            _ => usize::MAX,
        }
    }

    /// `list raw.NAME` has single offsets, and `list raw_from.NAME` one from which all later slots have that form.
    fn slot_forms(&self, type_name: &str, kind: Kind) -> Vec<SlotForm> {
        let mut forms = Vec::new();
        // The buffer of a small typed array gets no maximum length, so that word is whatever was there before.
        if kind == Kind::ArrayBuffer {
            let lengths = self.buffer.byte_length..self.buffer.backing_store;
            let form = |slot| if lengths.contains(&(slot * self.slot_size)) { SlotForm::Raw } else { SlotForm::Tagged };
            forms.extend((0..MAX_DESCRIBED_SLOTS).map(form));
        }
        for &(row, offsets) in self.table.lists {
            let Some(prefix) = row.strip_suffix(type_name).and_then(|prefix| prefix.strip_suffix('.')) else {
                continue;
            };
            let named = SlotForm::NAMED.iter().find(|(_, name)| prefix.trim_end_matches("_from") == *name);
            let Some(&(form, name)) = named else { continue };
            forms.resize(MAX_DESCRIBED_SLOTS, SlotForm::Tagged);
            for &offset in offsets {
                let later = forms.iter_mut().skip(offset as usize / self.slot_size);
                later.take(if prefix == name { 1 } else { usize::MAX }).for_each(|slot| *slot = form);
            }
        }
        forms
    }
}
