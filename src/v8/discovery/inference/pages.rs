//! The size of a tagged value, the fields of a page's header, and the spaces.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Failure;
use super::vote::{best, commonest};
use crate::dump::{Address, Memory};
use crate::v8::discovery::check;
use crate::v8::discovery::headers::{Candidate, Candidates, Header, MAX_AREA_OFFSET, OS_PAGE};
use crate::v8::discovery::metadata::INDEX_OFFSET;
use crate::v8::isolate::{IsolatePlace, members};
use crate::v8::layout::Page as PageFields;
use crate::v8::pages::{NEW_SPACE, PAGE_ALIGNMENT, READ_ONLY_SPACE};
use crate::v8::tagged::{COMPRESSED, Tagging, WORD, number_at};

/// The map of maps is among the first objects of the read-only space.
const META_MAP_WITHIN: usize = 0x3000;
/// Below those of JavaScript objects, and above those of strings.
const MAP_TYPES: std::ops::Range<u64> = 64..1024;
/// A map's third bit field begins with ten bits that are all set until its object is enumerated.
const NO_ENUM_LENGTH: u64 = 0x3ff;
const HEADER_WORDS: usize = 24;
const SPACE_WORDS: usize = 12;
const MAX_SPACES: u32 = 32;
const VOTERS: usize = 256;

pub struct Found {
    pub slot_size: usize,
    /// The `field` rows for pages.
    pub fields: Vec<(&'static str, usize)>,
    /// The isolate that has the most pages.
    pub place: IsolatePlace,
}

/// The row that says how a page leads to its metadata, and that way.
type Route<'a> = (Option<&'static str>, &'a dyn Fn(&Candidate) -> Option<Address>);

/// A page, and the first words of its metadata.
struct Voter {
    page: Address,
    words: Vec<u64>,
}

pub fn find(memory: &Memory, candidates: &Candidates) -> Result<Found, Failure> {
    // The read-only space has one, and in newer versions so has each realm.
    let meta_maps: Vec<(Address, usize)> = candidates.list.par_iter().filter_map(meta_map_on).collect();
    let &(meta_map, slot_size) = meta_maps.first().ok_or(Failure::NoHeap)?;
    let has_meta_map =
        |page: Address| meta_maps.binary_search_by_key(&page, |&(map, _)| map - map.0 % PAGE_ALIGNMENT).is_ok();
    let tagging = Tagging::around(meta_map, slot_size);
    let is_object = |address| tagging.meta_map_of(memory, address).is_some();

    // The metadata is the page's header, or else that has its address or its index in a table.
    let in_table =
        |&(_, bytes): &Candidate| candidates.metadata_table(memory)?.get(memory, number_at::<4>(bytes, INDEX_OFFSET)?);
    let routes: [Route; 3] = [
        (None, &|&(page, _)| Some(page)),
        (Some("Page.metadata"), &|&(_, bytes)| number_at::<WORD>(bytes, WORD).map(Address)),
        (Some("Page.metadata_index"), &in_table),
    ];
    let poll = |(row, metadata_of): Route| {
        let first_object = |voter: &Voter| {
            let is_first =
                |&word: &u64| (1..=MAX_AREA_OFFSET).contains(&(Address(word) - voter.page)) && is_object(Address(word));
            voter.words.iter().position(is_first)
        };
        // A read-only page lacks some fields that look like the wanted ones on any other, so one must have a vote.
        let with_meta_maps = candidates.list.iter().filter(|candidate| has_meta_map(candidate.0)).take(VOTERS / 2);
        let voters = with_meta_maps.chain(&candidates.list).filter_map(|candidate| {
            let voter = Voter {
                page: candidate.0,
                words: members(memory, metadata_of(candidate)?, HEADER_WORDS * WORD).collect(),
            };
            (voter.words.len() == HEADER_WORDS).then(|| Some((first_object(&voter)?, voter)))?
        });
        let mut voters: Vec<(usize, Voter)> = voters.take(VOTERS).collect();
        let area_start = commonest(voters.iter().map(|&(index, _)| index))?;
        voters.retain(|&(index, _)| index == area_start);
        Some((row, area_start, voters.into_iter().map(|(_, voter)| voter).collect::<Vec<_>>()))
    };
    // Now and then a piece of the C++ heap passes for a page, so the route that most pages take is tried first.
    let mut polls: Vec<_> = routes.into_iter().filter_map(poll).collect();
    polls.sort_by_key(|(_, _, voters)| Reverse(voters.len()));
    let by_route = polls.into_iter().find_map(|(row, area_start, voters)| {
        let (mut fields, place) = header_fields(memory, slot_size, &voters, area_start)?;
        // The flags come first, except in an old header that starts with the page's size.
        let is_size_first = row.is_none() && fields.contains(&("Page.size", 0));
        fields.push(("Page.flags", if is_size_first { WORD } else { 0 }));
        fields.extend(row.map(|row| (row, WORD)));
        Some(Found { slot_size, fields, place })
    });
    by_route.ok_or(Failure::Lacks("the headers of its pages"))
}

/// A word that points to itself, has the fields of a map after it, and is as wide as the heap's tagged values.
fn meta_map_on(&(page, bytes): &Candidate) -> Option<(Address, usize)> {
    let bytes = &bytes[..bytes.len().min(META_MAP_WITHIN)];
    (0..bytes.len()).step_by(COMPRESSED).find_map(|offset| {
        let pointer = (page + offset as u64 + 1).0;
        number_at::<COMPRESSED>(bytes, offset).filter(|&low| low as u32 == pointer as u32)?;
        let size = if number_at::<WORD>(bytes, offset) == Some(pointer) { WORD } else { COMPRESSED };
        let is_map = MAP_TYPES.contains(&number_at::<2>(bytes, offset + size + 4)?)
            && number_at::<4>(bytes, offset + size + 8)? & NO_ENUM_LENGTH == NO_ENUM_LENGTH;
        is_map.then_some((page + offset as u64, size))
    })
}

fn header_fields(
    memory: &Memory,
    slot_size: usize,
    voters: &[Voter],
    area_start: usize,
) -> Option<(Vec<(&'static str, usize)>, IsolatePlace)> {
    let vote = |test: &dyn Fn(&Voter, usize) -> bool| {
        best(0..HEADER_WORDS, |&index| voters.iter().filter(|voter| test(voter, index)).count())
    };
    let from_page = |voter: &Voter, index: usize| Address(voter.words[index]) - voter.page;
    let area_end =
        vote(&|voter, index| (from_page(voter, area_start) + 1..=PAGE_ALIGNMENT).contains(&from_page(voter, index)))?;
    let is_size = |voter: &Voter, index: usize| {
        let size = voter.words[index];
        size.is_multiple_of(OS_PAGE) && size.wrapping_sub(from_page(voter, area_end)) < MAX_AREA_OFFSET
    };
    let size = vote(&is_size)?;

    let owners = |index: usize| voters.iter().map(move |voter| Address(voter.words[index])).filter(|word| word.0 != 0);
    let with_roots =
        |heap| IsolatePlace::of_heap(memory, heap).filter(|&place| check::meta_map(memory, slot_size, place).is_some());
    let (heap, place) = (0..HEADER_WORDS).find_map(|index| Some((index, with_roots(commonest(owners(index))?)?)))?;
    // A space points back to the heap, just before its id.
    let back_pointer =
        |space: Address| members(memory, space, SPACE_WORDS * WORD).position(|word| word == place.heap.0);
    let owner = vote(&|voter, index| {
        index != heap && voter.words[index] != voter.page.0 && back_pointer(Address(voter.words[index])).is_some()
    })?;
    let space_id = commonest(owners(owner).filter_map(back_pointer))? + 1;

    // From here on one voter can veto, so what only passes for a page has no say.
    let voters: Vec<&Voter> = voters.iter().filter(|voter| is_size(voter, size)).collect();
    // The high-water mark counts from the page's start, so on a page that was filled once it is more than the
    // allocated bytes by just the header.
    let is_count = |&index: &usize| {
        voters.iter().all(|voter| (from_page(voter, area_start)..=voter.words[size]).contains(&voter.words[index]))
            && voters.iter().any(|voter| voter.words[index] != voter.words[size])
    };
    let exceeds_by_header = |&index: &usize| {
        1 + voters
            .iter()
            .filter(|voter| voter.words.contains(&(voter.words[index] - from_page(voter, area_start))))
            .count()
    };
    let high_water_mark = best((0..HEADER_WORDS).filter(is_count), exceeds_by_header).unwrap_or(size);

    let words = [
        ("Page.size", size),
        ("Page.heap", heap),
        ("Page.area_start", area_start),
        ("Page.area_end", area_end),
        ("Page.owner", owner),
        ("Page.high_water_mark", high_water_mark),
        ("Space.id", space_id),
    ];
    Some((words.map(|(name, index)| (name, index * WORD)).into(), place))
}

/// The names of the spaces that have pages, by their ids. The type of a page's first object tells the trusted space,
/// and the one that old versions keep for maps.
pub fn spaces(
    memory: &Memory,
    fields: &PageFields,
    headers: &[Header],
    first_type: impl Fn(&Header) -> Option<&'static str>,
) -> BTreeMap<u32, String> {
    let mut by_id = BTreeMap::<u32, Vec<&Header>>::new();
    for header in headers {
        let id = memory.u32(header.owner + fields.space_id as u64).filter(|id| (1..MAX_SPACES).contains(id));
        id.into_iter().for_each(|id| by_id.entry(id).or_default().push(header));
    }
    let usual_header = commonest(headers.iter().map(|header| header.area.start - header.address));
    let mut names = BTreeMap::from([(0, READ_ONLY_SPACE.to_owned())]);
    for (id, pages) in by_id {
        let mostly = |test: &dyn Fn(&Header) -> bool| pages.iter().filter(|page| test(page)).count() * 2 > pages.len();
        let is_young =
            mostly(&|page| fields.from_space_flag.is_set(page.flags) || fields.to_space_flag.is_set(page.flags));
        // Code is aligned more strictly than other objects, or has a guard page before it.
        let is_code = mostly(&|page| Some(page.area.start - page.address) > usual_header);
        let name = match (mostly(&Header::is_large), is_young, is_code) {
            (false, true, _) => NEW_SPACE,
            (true, true, _) => "new_large_object_space",
            (false, _, true) => "code_space",
            (true, _, true) => "code_large_object_space",
            (false, ..) if !names.values().any(|name| name == "old_space") => "old_space",
            (false, ..) if pages.iter().any(|page| first_type(page).is_some_and(is_trusted)) => "trusted_space",
            (true, ..) if mostly(&|page| first_type(page).is_some_and(is_trusted)) => "trusted_large_object_space",
            (false, ..) if mostly(&|page| first_type(page) == Some("MAP_TYPE")) => "map_space",
            (false, ..) => "space",
            (true, ..) => "large_object_space",
        };
        let is_taken = names.values().any(|taken| taken == name);
        names.insert(id, if is_taken || name == "space" { format!("unknown_{id}_{name}") } else { name.to_owned() });
    }
    names
}

fn is_trusted(type_name: &str) -> bool {
    type_name.starts_with("TRUSTED_") || type_name.starts_with("PROTECTED_")
}
