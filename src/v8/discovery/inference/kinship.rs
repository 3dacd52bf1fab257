//! Names the types that lie between two named ones, where that stretch has stayed the same through versions of V8 and
//! is just as long in the dump.
//!
//! V8 keeps its types in one order and their maps in another. One version's stretch would not do: it can lose a type
//! and gain another.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::{Draft, TypeName};
use super::first_types::root_maps;
use crate::consts::Table;

/// For each place in one of the two orders, the type that is there.
type Order<T> = BTreeMap<usize, T>;
/// For each type, the names proposed for it, and by which versions.
type Proposals = BTreeMap<u16, BTreeMap<&'static str, BTreeSet<&'static str>>>;

const AGREEING_MAJORS: usize = 3;

pub fn name_types_between(draft: &mut Draft, relatives: &[&'static Table]) {
    if draft.symbols.is_some() {
        return;
    }
    let by_number: Order<u16> = draft.types.keys().map(|&number| (number.into(), number)).collect();
    let by_root: Order<u16> = root_maps(draft).iter().map(|map| (map.index, map.instance_type)).collect();
    // One table speaks for all that have the same major version.
    let majors: BTreeMap<&str, &Table> =
        relatives.iter().filter_map(|&table| Some((table.v8_version.split_once('.')?.0, table))).collect();
    let orders: Vec<_> =
        majors.iter().map(|(&major, table)| (major, types_by_number(table), types_by_root(table))).collect();
    loop {
        let (before, mut proposals) = (draft.types.clone(), Proposals::new());
        for (major, their_numbers, their_roots) in &orders {
            for (number, name) in
                proposed(draft, &by_number, their_numbers).into_iter().chain(proposed(draft, &by_root, their_roots))
            {
                proposals.entry(number).or_default().entry(name).or_default().insert(major);
            }
        }
        for (number, names) in proposals {
            if let [(name, majors)] = &Vec::from_iter(names)[..]
                && majors.len() >= AGREEING_MAJORS
            {
                draft.name(name, Some(number));
            }
        }
        if draft.types == before {
            return;
        }
    }
}

fn stem(name: &'static str) -> &'static str {
    name.strip_suffix("_TYPE").unwrap_or(name)
}

fn types_by_number(table: &Table) -> Order<&'static str> {
    table.types.iter().map(|row| (row.number as usize, stem(row.name))).collect()
}

fn types_by_root(table: &Table) -> Order<&'static str> {
    let by_letters: BTreeMap<String, &str> =
        table.types.iter().map(|row| (stem(row.name).replace('_', ""), stem(row.name))).collect();
    let type_of = |root: &str| by_letters.get(&root.strip_suffix("_map")?.replace('_', "").to_uppercase()).copied();
    table.roots.iter().filter_map(|root| Some((root.number as usize, type_of(root.name)?))).collect()
}

fn proposed(draft: &Draft, ours: &Order<u16>, theirs: &Order<&'static str>) -> Vec<(u16, &'static str)> {
    let mut proposals = Vec::new();
    let their_places: BTreeMap<&str, usize> = theirs.iter().map(|(&place, &name)| (name, place)).collect();
    let shared = ours.iter().filter_map(|(&place, number)| match draft.types.get(number)? {
        TypeName::Exact(name) => Some((place, *their_places.get(name)?)),
        TypeName::Family(_) => None,
    });
    for pair in shared.collect::<Vec<_>>().windows(2) {
        let [(start, their_start), (end, their_end)] = [pair[0], pair[1]];
        if their_start + (end - start) != their_end {
            continue;
        }
        let between = ours
            .range(start + 1..end)
            .filter_map(|(place, &number)| Some((number, *theirs.get(&(their_start + place - start))?)));
        // A known type in the wrong place shows that the stretch has changed.
        if between.clone().all(|(number, name)| draft.is_unnamed(number) && draft.number_of(name).is_none()) {
            proposals.extend(between);
        }
    }
    proposals
}
