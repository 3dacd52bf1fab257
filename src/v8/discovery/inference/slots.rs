//! Which slots of each type hold pointers, and of what form. With compression, half of all numbers look like one.

use super::Failure;
use super::draft::Draft;
use super::survey::Survey;
use super::vote::best;
use crate::dump::Address;
use crate::v8::heap::Heap;
use crate::v8::layout::{Kind, SizeRule, SlotForm};
use crate::v8::objects::Object;
use crate::v8::pointer_tables::{EntryForm, PointerTable, PointerTables, TablePlace};
use crate::v8::tagged::{CAGE_SIZE, COMPRESSED, Tagged};

const TRUSTED_FORMS: [EntryForm; 1] = [EntryForm { handle_shift: 9, words: 1, address_shift: 0 }];
const CODE_FORMS: [EntryForm; 3] = [
    EntryForm { handle_shift: 9, words: 2, address_shift: 0 },
    EntryForm { handle_shift: 12, words: 2, address_shift: 0 },
    TRUSTED_FORMS[0],
];
const EXTERNAL_FORMS: [EntryForm; 2] = [
    EntryForm { handle_shift: 6, words: 1, address_shift: 0 },
    EntryForm { handle_shift: 5, words: 1, address_shift: 0 },
];
/// A trusted object that has a handle keeps it after its map.
const OWN_HANDLE: usize = COMPRESSED;
const HANDLE_ZEROS: u32 = 0x1fe;
const WITNESSES: usize = 12;
const EXAMPLES_A_TYPE: usize = 256;
/// Where the header of an object of irregular size ends is not known. This many slots are judged one by one.
const IRREGULAR_HEADER_SLOTS: usize = 2;
const MAX_HEADER_SLOTS: usize = 64;
const BODY_SLOTS_AN_EXAMPLE: usize = 16;

pub fn settle(draft: &mut Draft, survey: &Survey) -> Result<(), Failure> {
    let heap = draft.heap()?;
    // Numbers hardly ever look like whole addresses.
    if heap.tagging.cage().is_none() {
        return Ok(());
    }
    if find_tables(draft, &heap, survey) {
        draft.set("Trusted.header", OWN_HANDLE + COMPRESSED);
    }
    let heap = draft.heap()?;
    for number in survey.types() {
        let all: Vec<Object> = survey.of_type(&heap, number).collect();
        let examples: Vec<Object> = all.iter().step_by(all.len() / EXAMPLES_A_TYPE + 1).copied().collect();
        for (row, offset) in unusual_slots(&examples) {
            draft.slot_lists.entry((row, number)).or_default().push(offset);
        }
    }
    Ok(())
}

/// Returns whether trusted objects have handles.
fn find_tables(draft: &mut Draft, heap: &Heap, survey: &Survey) -> bool {
    let (memory, cage) = (heap.memory(), heap.tagging.cage().unwrap_or_default());
    let mut record = |row, forms: &[EntryForm], witnesses: &[Object], test: &dyn Fn(&PointerTable, &Object) -> bool| {
        let passes = |table: &PointerTable| {
            witnesses.iter().filter(|witness| !test(table, witness)).nth(witnesses.len() / 4).is_none()
        };
        let place = TablePlace::find(memory, heap.isolate.place, forms, passes).filter(|_| !witnesses.is_empty());
        place.inspect(|place| draft.set_list(row, place.to_list())).is_some()
    };
    let handle = |object: &Object, offset| object.number::<COMPRESSED>(offset).unwrap_or(0) as u32;

    let has_own_entry = |table: &PointerTable, object: &Object| {
        table.get(memory, handle(object, OWN_HANDLE)).and_then(|entry| Tagged::pointing_to(entry).strong())
            == Some(object.address())
    };
    let with_handles = |marker: u32| {
        let has_handle = |object: &Object| {
            let handle = handle(object, OWN_HANDLE);
            (marker == 1 || object.address() - cage >= CAGE_SIZE)
                && handle > HANDLE_ZEROS
                && handle & (HANDLE_ZEROS | 1) == marker
        };
        let of_types = survey.types().map(|number| survey.of_type(heap, number).collect::<Vec<_>>());
        let mut examples =
            best(of_types.filter(|examples| examples.iter().all(has_handle)), Vec::len).unwrap_or_default();
        examples.truncate(WITNESSES);
        examples
    };
    let has_trusted_table = record(PointerTables::TRUSTED, &TRUSTED_FORMS, &with_handles(0), &has_own_entry);
    record(PointerTables::CODE, &CODE_FORMS, &with_handles(1), &has_own_entry);

    // The first handle leads to a C++ object, and the second to characters, which have no such pointer to a module.
    let resource = heap.layout.string.resource;
    let mut strings = survey.of_kind(heap, Kind::ExternalString);
    strings.retain(|string| {
        string.size() == Some(resource + (1 + usize::from(string.is_cached_external())) * COMPRESSED)
            && handle(string, resource) != 0
    });
    strings.truncate(WITNESSES);
    let is_resource = |table: &PointerTable, string: &Object| {
        let has_vtable = |offset| {
            let entry = table.get(memory, handle(string, offset))?;
            Some(memory.u64(entry).is_some_and(|vtable| memory.module_at(Address(vtable)).is_some()))
        };
        has_vtable(resource) == Some(true)
            && (!string.is_cached_external() || has_vtable(resource + COMPRESSED) == Some(false))
    };
    record(PointerTables::EXTERNAL_STRINGS, &EXTERNAL_FORMS, &strings, &is_resource);
    has_trusted_table
}

/// Each with the name of the row that lists it.
fn unusual_slots(examples: &[Object]) -> Vec<(String, usize)> {
    let Some(first) = examples.first().filter(|first| !first.pointer_offsets().is_empty() || examples.len() > 1) else {
        return Vec::new();
    };
    let (slot, info) = (first.slot_size(), first.shape().info());
    let is_fixed = !first.has_own_size() || info.kind == Kind::Map;
    let header = match info.size {
        _ if is_fixed => MAX_HEADER_SLOTS * slot,
        Some(SizeRule::Linear(rule)) => usize::from(rule.base).next_multiple_of(slot),
        _ => (1 + IRREGULAR_HEADER_SLOTS) * slot,
    };
    let own_fields = |object: &Object| match object.pointer_offsets() {
        offsets if object.kind().is_js_object() => offsets.start..offsets.end.min(object.shape().in_object_start),
        offsets => offsets,
    };
    let name_of = |form| SlotForm::NAMED.iter().find(|named| named.0 == form).map(|named| named.1);
    let in_header = (slot..header).step_by(slot).filter_map(|offset| {
        let holders = examples.iter().filter(|object| own_fields(object).contains(&offset));
        Some((name_of(form_of(&holders.map(|object| (object, offset)).collect::<Vec<_>>(), true))?.to_owned(), offset))
    });
    let body = examples.iter().flat_map(|object| {
        (header..own_fields(object).end).step_by(slot).take(BODY_SLOTS_AN_EXAMPLE).map(move |offset| (object, offset))
    });
    let in_body = name_of(form_of(&body.collect::<Vec<_>>(), false)).map(|form| (format!("{form}_from"), header));
    in_header.chain(in_body).collect()
}

/// The form by which most of the values that are no Smis lead to an object.
fn form_of(slots: &[(&Object, usize)], can_be_handle: bool) -> SlotForm {
    let target = |form, &(object, offset): &(&Object, usize)| {
        let value = object.tagged_as(form, offset)?;
        object.heap().object(value.upgraded().unwrap_or(value)).map(|target| target.address())
    };
    let most = |part: usize, all: usize| part > 0 && part * 4 >= all * 3;
    let bits = |&(object, offset): &(&Object, usize)| object.number::<COMPRESSED>(offset).unwrap_or(0);
    let Some(heap) = slots.first().map(|(object, _)| object.heap()) else { return SlotForm::Tagged };

    if can_be_handle && heap.pointer_tables.trusted.is_some() {
        let is_handle = |slot: &&(&Object, usize)| {
            let trusted = target(SlotForm::Indirect, slot).filter(|&trusted| trusted != slot.0.address());
            trusted.is_some_and(|trusted| {
                heap.memory().u32(trusted + OWN_HANDLE as u64).map(u64::from) == Some(bits(slot))
            })
        };
        if most(slots.iter().filter(is_handle).count(), slots.iter().filter(|slot| bits(slot) != 0).count()) {
            return SlotForm::Indirect;
        }
    }
    // A value counts once, however many objects have it. The markers of empty slots cannot be read as objects.
    let is_pointer = |slot: &&(&Object, usize)| {
        let value = slot.0.tagged(slot.1).unwrap_or_default();
        value.smi().is_none() && !value.is_cleared() && !heap.isolate.is_hole(value)
    };
    let mut pointers: Vec<_> = slots.iter().filter(is_pointer).collect();
    pointers.sort_by_key(|slot| bits(slot));
    pointers.dedup_by_key(|slot| bits(slot));
    // The same bits can lead to an object in two cages. They then mean the usual one only if it is read-only there.
    let score = |form: SlotForm| {
        let pages = pointers.iter().filter_map(|slot| heap.pages.containing(target(form, slot)?));
        let has_read_only = pages.clone().any(|page| heap.pages.get(page).is_read_only());
        (pages.count(), has_read_only, form)
    };
    match [SlotForm::Tagged, SlotForm::Protected, SlotForm::Code].map(score).into_iter().max() {
        Some((count, _, form)) if form != SlotForm::Tagged && most(count, pointers.len()) => form,
        // Dead objects can point anywhere, and to take pointers for numbers would lose all that they hold.
        _ if score(SlotForm::Tagged).0 * 2 >= pointers.len() => SlotForm::Tagged,
        _ => SlotForm::Raw,
    }
}
