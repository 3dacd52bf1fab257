//! The types that can be told before any object's size is known: by the bits of their number, or by their root maps.

use std::collections::BTreeMap;

use super::Failure;
use super::draft::{Draft, FIRST_SURE_JS_TYPE};
use super::vote::commonest;
use crate::consts::{CONVENTIONS, Table, name_of};
use crate::v8::heap::Heap;
use crate::v8::layout::Kind;
use crate::v8::objects::{ONE_BYTE_FLAG, Object};
use crate::v8::tagged::Tagged;

/// Symbols follow the strings, whose numbers are flags: six of them, and later seven.
const SYMBOL_TYPES: [u16; 2] = [64, 128];

/// One of the roots that is a map.
#[derive(Clone, Copy)]
pub struct RootMap {
    pub index: usize,
    pub instance_type: u16,
    /// 0 where each object has a size of its own.
    pub slots: usize,
}

pub fn root_maps(draft: &Draft) -> Vec<RootMap> {
    let (memory, slot) = (draft.memory(), draft.slots(1) as u64);
    let describe = |(index, root): (usize, &Tagged)| {
        let map = root
            .strong()
            .filter(|&map| draft.tagging.read_at(memory, map) == Some(Tagged::pointing_to(draft.meta_map)))?;
        Some(RootMap { index, instance_type: memory.u16(map + slot + 4)?, slots: memory.u8(map + slot)?.into() })
    };
    draft.roots.iter().enumerate().filter_map(describe).collect()
}

pub fn name_by_root_maps(draft: &mut Draft, relatives: &[&'static Table]) -> Result<(), Failure> {
    let maps = root_maps(draft);
    let sizes: BTreeMap<u16, usize> = maps.iter().map(|map| (map.instance_type, map.slots)).collect();
    let symbol = SYMBOL_TYPES
        .into_iter()
        .find(|number| sizes.contains_key(number))
        .ok_or(Failure::Lacks("the map of symbols"))?;
    draft.set("String.first_other_type", symbol);
    draft.types.retain(|number, _| *number >= symbol || sizes.contains_key(number));
    for &number in sizes.keys().take_while(|&&number| number < symbol) {
        let name = relatives.iter().rev().find_map(|table| name_of(table.types, number.into())?.strip_suffix("_TYPE"));
        name.into_iter().for_each(|name| draft.name(name, Some(number)));
        draft.name_family("STRING", [number]);
        if Kind::of_string(number.into()) == Kind::SeqString {
            let width = if number & ONE_BYTE_FLAG != 0 { 1 } else { 2 };
            draft.sizes.insert(number, format!("SeqString.characters + {width} * u32[String.length]"));
        }
    }

    // The other three primitives follow, and differ in size.
    draft.name("SYMBOL", Some(symbol));
    for (&number, &slots) in sizes.range(symbol + 1..=symbol + 3) {
        let name = match draft.slots(slots).checked_sub(draft.slots(1)) {
            None => "BIG_INT_BASE",
            Some(bytes) if bytes == size_of::<f64>() => "HEAP_NUMBER",
            Some(_) => "ODDBALL",
        };
        draft.name(name, Some(number));
    }

    let meta_map = maps.iter().find(|map| draft.roots[map.index].strong() == Some(draft.meta_map));
    draft.name("MAP", meta_map.map(|map| map.instance_type));
    let map_size = CONVENTIONS.rows.iter().find(|row| row.kind == "try" && row.name == "MAP");
    draft.sizes.extend(
        meta_map.filter(|map| map.slots == 0).zip(map_size).map(|(map, row)| (map.instance_type, row.value.to_owned())),
    );

    // Two types have two maps each: fillers of one slot and of two, and allocation sites with and without a link.
    let is_pair = |first: &RootMap, second: &RootMap| first.instance_type == second.instance_type;
    let fillers = maps
        .windows(3)
        .find(|run| is_pair(&run[1], &run[2]) && [run[0].slots, run[1].slots, run[2].slots] == [0, 1, 2]);
    let fillers = fillers.ok_or(Failure::Lacks("the maps of free space"))?;
    draft.name("FREE_SPACE", Some(fillers[0].instance_type));
    draft.name("FILLER", Some(fillers[1].instance_type));
    let sites = maps.windows(2).find(|run| is_pair(&run[0], &run[1]) && run[0].slots == run[1].slots + 1);
    draft.name("ALLOCATION_SITE", sites.map(|run| run[0].instance_type));
    Ok(())
}

/// A realm's context is what its own map names as its realm. It has most of the built-in objects.
pub fn name_by_native_context(draft: &mut Draft) -> Result<(), Failure> {
    let heap = draft.heap()?;
    let is_own_realm = |object: &Object| {
        let realm = object.hidden_class().and_then(|map| map.tagged(heap.layout.map.constructor_or_back_pointer));
        realm == Some(object.pointer()) && matches!(object.kind(), Kind::Internal | Kind::NativeContext)
    };
    let context = draft.place.all(heap.memory()).filter_map(|word| heap.object(Tagged(word))).find(is_own_realm);
    let context = context.ok_or(Failure::Lacks("a JavaScript realm"))?;
    draft.name("NATIVE_CONTEXT", Some(context.shape().instance_type));

    let built_ins = slots_of(&heap, &context).filter(|object| object.shape().instance_type >= FIRST_SURE_JS_TYPE);
    let no_elements =
        commonest(built_ins.filter_map(|object| object.tagged(heap.layout.object.elements)).map(|elements| elements.0));
    let no_elements =
        no_elements.and_then(|elements| heap.object(Tagged(elements))).ok_or(Failure::Lacks("its empty array"))?;
    draft.name("FIXED_ARRAY", Some(no_elements.shape().instance_type));
    draft.name_root(no_elements.pointer(), "empty_fixed_array");
    Ok(())
}

/// Its size is not known yet, so this goes by its length.
fn slots_of<'h>(heap: &'h Heap, context: &Object<'h>) -> impl Iterator<Item = Object<'h>> {
    let bytes = heap.bytes_from(context.address()).unwrap_or_default();
    let length = heap.tagging.read(bytes, heap.layout.array.length).and_then(Tagged::count).unwrap_or(0);
    (0..length)
        .map_while(|slot| heap.tagging.read(bytes, context.slot_offset(slot)))
        .filter_map(|word| heap.object(word))
}
