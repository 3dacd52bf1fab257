//! A table in the making, and the heap as it reads by that.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::pages::Found;
use super::vote::{best, commonest};
use super::{Aids, Failure};
use crate::consts::{self, CONVENTIONS, Named, SLOT_SIZE, Table, number_of};
use crate::dump::{Address, Dump, Memory};
use crate::v8::discovery::headers::Header;
use crate::v8::discovery::{assemble, check};
use crate::v8::heap::Heap;
use crate::v8::isolate::{Isolate, IsolatePlace};
use crate::v8::layout::{Layout, UNKNOWN_TYPE};
use crate::v8::pages::Pages;
use crate::v8::tagged::{Tagged, Tagging};

/// Beyond the highest type of any V8 so far.
const TYPE_LIMIT: u16 = 2400;
/// Only JavaScript objects have types from here on.
pub const FIRST_SURE_JS_TYPE: u16 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeName {
    /// V8's own, without `_TYPE`.
    Exact(&'static str),
    /// What is known of it, which its number is added to.
    Family(&'static str),
}

pub const UNKNOWN: TypeName = TypeName::Family(UNKNOWN_TYPE);
pub const UNKNOWN_JS: TypeName = TypeName::Family("JS_UNKNOWN");

pub struct Draft {
    dump: Arc<Dump>,
    pub tagging: Tagging,
    pub place: IsolatePlace,
    pub meta_map: Address,
    /// The names in the executable, which leave only layouts to infer.
    pub symbols: Option<&'static Table>,
    pub roots: Vec<Tagged>,
    pub types: BTreeMap<u16, TypeName>,
    pub sizes: BTreeMap<u16, String>,
    pub root_names: BTreeMap<usize, String>,
    pub spaces: BTreeMap<u32, String>,
    /// The offsets of a type's slots that have one form, by the form's name and the type.
    pub slot_lists: BTreeMap<(String, u16), Vec<usize>>,
    /// Rows that were found, by name. They replace conventions of the same name.
    found: BTreeMap<&'static str, (&'static str, String)>,
    chosen: FxHashMap<&'static str, usize>,
    pub headers: Vec<Header>,
    pages: Option<Arc<Pages>>,
}

impl Draft {
    pub fn new(dump: &Arc<Dump>, Found { slot_size, fields, place }: Found, aids: &Aids) -> Result<Self, Failure> {
        let memory = dump.memory();
        let (position, meta_map) = check::meta_map(memory, slot_size, place).ok_or(Failure::Lacks("its roots"))?;
        let meta_map = meta_map.strong().unwrap_or_default();
        let words: Vec<Tagged> = place.data(memory).map(Tagged).collect();

        // The Isolate has the address of every builtin, so the module that it points to most is V8's.
        let modules = words.iter().filter_map(|word| memory.module_at(Address(word.0)));
        let module = commonest(modules.map(|module| module.base)).and_then(|base| memory.module_at(base));
        let map_type = memory.u16(meta_map + slot_size as u64 + 4).map(u32::from);
        let symbols = (aids.symbols)(module).filter(|names| number_of(names.types, "MAP_TYPE") == map_type);
        let named_start = symbols.and_then(|names| position.checked_sub(number_of(names.roots, "meta_map")? as usize));

        let is_pointer = |word: &&Tagged| word.strong().is_some();
        let start = named_start.unwrap_or(position - words[..position].iter().rev().take_while(is_pointer).count());
        let unnamed = |number| (number, if number < FIRST_SURE_JS_TYPE { UNKNOWN } else { UNKNOWN_JS });
        let exact =
            |row: &Named| (row.number as u16, TypeName::Exact(row.name.strip_suffix("_TYPE").unwrap_or(row.name)));
        let mut draft = Self {
            dump: dump.clone(),
            tagging: Tagging::around(meta_map, slot_size),
            place,
            meta_map,
            symbols,
            roots: words[start..].iter().take_while(is_pointer).copied().collect(),
            types: symbols.map_or_else(
                || (0..TYPE_LIMIT).map(unnamed).collect(),
                |names| names.types.iter().map(exact).collect(),
            ),
            sizes: BTreeMap::new(),
            root_names: BTreeMap::from([(position - start, "meta_map".to_owned())]),
            spaces: BTreeMap::new(),
            slot_lists: BTreeMap::new(),
            found: BTreeMap::new(),
            chosen: FxHashMap::default(),
            headers: Vec::new(),
            pages: None,
        };
        draft.set(SLOT_SIZE, slot_size);
        fields.into_iter().for_each(|(name, offset)| draft.set(name, offset));
        Ok(draft)
    }

    pub fn memory(&self) -> &Memory {
        self.dump.memory()
    }

    /// The size of so many tagged values.
    pub fn slots(&self, count: usize) -> usize {
        count * self.tagging.size()
    }

    pub fn set(&mut self, field: &'static str, value: impl ToString) {
        self.found.insert(field, ("field", value.to_string()));
    }

    pub fn set_list(&mut self, list: &'static str, items: impl IntoIterator<Item = impl ToString>) {
        self.found.insert(list, ("list", spaced(items)));
    }

    pub fn number_of(&self, name: &str) -> Option<u16> {
        self.types
            .iter()
            .find(|(_, found)| matches!(found, TypeName::Exact(found) if *found == name))
            .map(|(&number, _)| number)
    }

    pub fn is_unnamed(&self, number: u16) -> bool {
        matches!(self.types.get(&number), Some(TypeName::Family(_)))
    }

    /// No type gets a second name, and no name goes to a second type.
    pub fn name(&mut self, name: &'static str, number: Option<u16>) {
        if let Some(number) = number.filter(|&number| self.is_unnamed(number) && self.number_of(name).is_none()) {
            self.types.insert(number, TypeName::Exact(name));
        }
    }

    pub fn name_family(&mut self, family: &'static str, numbers: impl IntoIterator<Item = u16>) {
        for number in numbers {
            if self.is_unnamed(number) {
                self.types.insert(number, TypeName::Family(family));
            }
        }
    }

    /// Takes the alternatives of these choices that together get the highest score, or else the first ones.
    pub fn choose(&mut self, choices: &[&'static str], judge: impl Fn(&Heap) -> usize) {
        let counts: Vec<usize> = choices.iter().map(|choice| CONVENTIONS.alternatives(choice)).collect();
        let take = |draft: &mut Self, mut combination: usize| {
            for (&choice, count) in choices.iter().zip(&counts) {
                draft.chosen.insert(choice, combination % count);
                combination /= count;
            }
            if choices.contains(&"allocation_area") {
                draft.forget_pages();
            }
        };
        let winner = best(0..counts.iter().product(), |&combination| {
            take(self, combination);
            self.heap().map_or(0, |heap| judge(&heap))
        });
        take(self, winner.unwrap_or(0));
    }

    /// For after a change to what they are made from.
    pub fn forget_pages(&mut self) {
        self.pages = None;
    }

    pub fn layout(&self) -> Result<Layout, Failure> {
        let table = consts::from_text(format!("format 1\nname draft\norigin draft\n{}", self.rows()));
        Layout::new(table.map_err(|_| Failure::Lacks("a consistent set of types"))?).map_err(Failure::Lacks)
    }

    pub fn heap(&mut self) -> Result<Heap, Failure> {
        let layout = Arc::new(self.layout()?);
        let assembled = || Arc::new(assemble::pages(self.dump.memory(), &layout, self.place, &self.headers).0);
        let pages = self.pages.get_or_insert_with(assembled).clone();
        let isolate = Isolate::new(&self.dump, layout.table, self.place, &self.roots);
        Ok(Heap::new(self.dump.clone(), layout, isolate, pages))
    }

    fn type_name(&self, number: u16) -> Option<String> {
        Some(match self.types.get(&number)? {
            TypeName::Exact(name) => format!("{name}_TYPE"),
            TypeName::Family(family) => format!("{family}_{number}_TYPE"),
        })
    }

    /// The table's text after its name and origin.
    pub fn rows(&self) -> String {
        let mut text = String::new();
        let mut add = |kind: &str, name: &dyn std::fmt::Display, value: &str| {
            let _ = writeln!(text, "{kind} {name} {value}");
        };
        if let Some(names) = self.symbols.filter(|names| !names.v8_version.is_empty()) {
            add("v8", &names.v8_version, "");
        }
        for &number in self.types.keys() {
            add("type", &number, &self.type_name(number).unwrap_or_default());
        }
        match self.symbols.filter(|names| !names.roots.is_empty()) {
            Some(names) => names.roots.iter().for_each(|root| add("root", &root.number, root.name)),
            None => self.root_names.iter().for_each(|(index, name)| add("root", index, name)),
        }
        super::frames::markers(self).for_each(|(marker, name)| add("frame", &marker, &name));
        self.spaces.iter().for_each(|(id, name)| add("space", id, name));
        if let Some(names) = self.symbols {
            names.builtins.iter().for_each(|builtin| add("builtin", &builtin.number, builtin.name));
            names.fields.iter().for_each(|(name, value)| add("field", name, &value.to_string()));
            names.lists.iter().for_each(|(name, items)| add("list", name, &spaced(*items)));
        }
        self.found.iter().for_each(|(name, (kind, value))| add(kind, name, value));

        let is_chosen = |(choice, index)| self.chosen.get(choice).copied().unwrap_or(0) == index;
        let conventions = CONVENTIONS.rows.iter().filter(|row| row.alternative.is_none_or(is_chosen));
        for row in conventions.filter(|row| !matches!(row.kind, "try" | "size") && !self.found.contains_key(row.name)) {
            add(row.kind, &row.name, row.value);
        }
        for ((form, number), offsets) in &self.slot_lists {
            self.type_name(*number)
                .into_iter()
                .for_each(|name| add("list", &format!("{form}.{name}"), &spaced(offsets)));
        }
        for (name, size) in self.sizes.iter().filter_map(|(&number, size)| Some((self.type_name(number)?, size))) {
            let conventional = CONVENTIONS.rows.iter().find(|row| row.kind == "size" && row.name == name);
            add("size", &name, conventional.map_or(size, |row| row.value));
        }
        text + "size * 0\nend\n"
    }
}

fn spaced(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}
