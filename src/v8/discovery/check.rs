//! Checks a table against a dump. A neighbouring version's table decodes without complaint and gives nonsense, so none
//! is believed until the dump agrees with it.

use crate::consts::{Table, name_of, number_of};
use crate::dump::Memory;
use crate::v8::heap::Heap;
use crate::v8::isolate::IsolatePlace;
use crate::v8::known;
use crate::v8::layout::Layout;
use crate::v8::pages::{Page, READ_ONLY_SPACE};
use crate::v8::tagged::{Tagged, Tagging};

/// The roots table is within this many words of the Isolate's start.
const ROOTS_WITHIN: usize = 1024;
/// Damage spoils a root here and there, where another version's table has dozens wrong.
const DAMAGED_ROOTS: usize = 3;
const SAMPLED_PAGES: usize = 24;

/// Built-in constructors, and the type of their instances. Build options such as Intl shift these numbers.
const CONSTRUCTORS: [(&str, &str); 8] = [
    ("Array", "JS_ARRAY_TYPE"),
    ("ArrayBuffer", "JS_ARRAY_BUFFER_TYPE"),
    ("Date", "JS_DATE_TYPE"),
    ("Error", "JS_ERROR_TYPE"),
    ("Map", "JS_MAP_TYPE"),
    ("Promise", "JS_PROMISE_TYPE"),
    ("RegExp", "JS_REG_EXP_TYPE"),
    ("WeakRef", "JS_WEAK_REF_TYPE"),
];

fn instance_type(memory: &Memory, layout: &Layout, map: Tagged) -> Option<u16> {
    memory.u16(map.strong()? + layout.map.instance_type as u64)
}

fn map_of(memory: &Memory, slot_size: usize, object: Tagged) -> Option<Tagged> {
    let address = object.strong()?;
    Tagging::around(address, slot_size).read_at(memory, address)
}

/// The map that is its own map, and which of the Isolate's words it is.
pub fn meta_map(memory: &Memory, slot_size: usize, place: IsolatePlace) -> Option<(usize, Tagged)> {
    let mut words = place.data(memory).map(Tagged).take(ROOTS_WITHIN).enumerate();
    words.find(|&(_, word)| map_of(memory, slot_size, word) == Some(word))
}

/// The Isolate's roots table, if its known maps have the types that their names say. Otherwise the evidence.
pub fn roots(
    memory: &Memory,
    layout: &Layout,
    place: IsolatePlace,
    is_known_to_fit: bool,
) -> Result<Vec<Tagged>, String> {
    let table = layout.table;

    let Some((position, meta_map)) = meta_map(memory, layout.slot_size, place) else {
        let unchecked = is_known_to_fit.then(|| roots_by_shape(memory, table, place)).flatten();
        return unchecked.ok_or_else(|| "the page with V8's read-only roots is not in the dump".to_owned());
    };
    let map_type = instance_type(memory, layout, meta_map).unwrap_or_default();
    if map_type != layout.map_type {
        return Err(format!("MAP_TYPE is {map_type} in the dump and {} in the table", layout.map_type));
    }
    let start = number_of(table.roots, "meta_map").and_then(|index| position.checked_sub(index as usize));
    let start = start.ok_or("the meta map is not where the table's roots have it")?;
    let count = table.roots.last().map_or(0, |last| last.number as usize + 1);
    let roots: Vec<Tagged> = place.data(memory).map(Tagged).skip(start).take(count).collect();
    let mut disagreements = 0;
    for root in table.roots {
        let Some((expected, &map)) = layout.type_of_root_map(root.name).zip(roots.get(root.number as usize)) else {
            continue;
        };
        let is_map = map_of(memory, layout.slot_size, map).map(|meta_map| instance_type(memory, layout, meta_map));
        // A root on a page that the dump lacks is no evidence.
        if is_map.is_some_and(|is_map| is_map != Some(map_type) || instance_type(memory, layout, map) != Some(expected))
        {
            disagreements += 1;
        }
        if disagreements > DAMAGED_ROOTS {
            return Err(format!("the dump's root {} is not the map of type {expected}, `{}`", root.number, root.name));
        }
    }
    Ok(roots)
}

/// The evidence against the read-only maps of an imported table, which are the same in every heap of its build.
pub fn known_maps(heap: &Heap, table: &'static Table) -> Result<(), String> {
    let meta_map = heap.isolate.root("meta_map").and_then(Tagged::strong).unwrap_or_default();
    let maps = known::places(table, heap.dump(), meta_map).filter(|(known, _)| known.space == READ_ONLY_SPACE);
    let mut wrong = maps.filter_map(|(known, pointer)| {
        let found = heap.object(pointer).and_then(|map| map.as_hidden_class()?.instance_type());
        let expected = known.instance_type.filter(|&expected| found.map(u32::from) != Some(expected))?;
        let found = found.map_or("no map".to_owned(), |found| format!("a map of type {found}"));
        Some(format!(
            "at {:#x} in the read-only space the dump has {found}, not the {} of type {expected}",
            known.offset, known.name
        ))
    });
    let first = wrong.next();
    first.filter(|_| wrong.count() >= DAMAGED_ROOTS).map_or(Ok(()), Err)
}

/// No other part of an Isolate that comes before its roots is a run of as many pointers.
fn roots_by_shape(memory: &Memory, table: &Table, place: IsolatePlace) -> Option<Vec<Tagged>> {
    const RUN: usize = 100;
    let words: Vec<Tagged> = place.data(memory).map(Tagged).collect();
    let start = words.windows(RUN).take(ROOTS_WITHIN).position(|run| run.iter().all(|word| word.strong().is_some()))?;
    Some(words.get(start..start + table.roots.len())?.to_vec())
}

/// The evidence against the table's types for JavaScript objects, which no root map has.
pub fn constructors(heap: &Heap) -> Result<(), String> {
    let Some(context) = heap.native_context() else { return Ok(()) };
    for function in context.tagged_words().filter_map(|(_, word)| heap.object(word)?.as_function()) {
        let Some(map) =
            function.initial_map().filter(|_| function.shared().is_some_and(|shared| shared.script().is_none()))
        else {
            continue;
        };
        let name = function.name();
        let Some((_, expected)) = CONSTRUCTORS.iter().find(|(constructor, _)| *constructor == name) else { continue };
        let found = map.instance_type().unwrap_or_default();
        if name_of(heap.layout.table.types, found.into()) != Some(expected) {
            return Err(format!("the dump's {name} objects have type {found}, which is not the table's {expected}"));
        }
    }
    Ok(())
}

/// How many of a sample of pages do not walk to their ends, and how many were tried. It tells apart tables that differ
/// only in a size rule.
pub fn faulty_pages(heap: &Heap) -> (usize, usize) {
    let mut pages: Vec<&Page> = heap.pages.all().iter().filter(|page| page.is_in_use() && !page.is_large()).collect();
    // The small spaces have the widest variety of types, and pages with free space test the rule for that.
    pages.sort_by_key(|page| {
        (page.space.starts_with("old") || page.space.starts_with("new"), page.allocated_bytes.unwrap_or(u64::MAX))
    });
    pages.truncate(SAMPLED_PAGES);
    // The size of a NativeContext changes with nearly every new built-in function.
    pages.extend(
        heap.native_context()
            .and_then(|context| heap.pages.of_object(context.address()))
            .map(|page| heap.pages.get(page)),
    );
    (pages.iter().filter(|page| heap.walk(page, |_, _, _| {}).unreadable > 0).count(), pages.len())
}

/// How many roots such as `length_string` hold the text that their name suggests. Not all do, but a table that lacks a
/// root has all later ones wrong.
pub fn well_named_strings(heap: &Heap) -> usize {
    let is_well_named = |&(name, root): &(&str, Tagged)| {
        name.strip_suffix("_string").is_some_and(|text| {
            heap.object(root).and_then(|string| string.name_text()).is_some_and(|found| found == text)
        })
    };
    heap.isolate.roots().filter(is_well_named).count()
}
