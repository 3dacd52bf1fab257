//! Turns the page headers of a dump into the pages of one heap.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::allocation::{AllocationArea, Finder};
use super::headers::Header;
use super::lists::Lists;
use crate::consts::name_of;
use crate::dump::{Address, Memory};
use crate::error::Warning;
use crate::v8::isolate::IsolatePlace;
use crate::v8::layout::Layout;
use crate::v8::pages::{NEW_SPACE, PAGE_ALIGNMENT, Page, PageState, Pages, READ_ONLY_SPACE, unknown_space};
use crate::v8::tagged::{Tagged, WORD};

pub fn pages(memory: &Memory, layout: &Layout, place: IsolatePlace, headers: &[Header]) -> (Pages, Vec<Warning>) {
    let fields = &layout.page;
    let space_of = |header: &Header| name_of(layout.table.spaces, memory.u32(header.owner + fields.space_id as u64)?);
    let is_read_only =
        |header: &Header| header.owner.0 == 0 || header.heap.0 == 0 || space_of(header) == Some(READ_ONLY_SPACE);
    let own: Vec<&Header> =
        headers.iter().filter(|header| header.heap == place.heap && !is_read_only(header)).collect();
    let lists = Lists::new(memory, &own);

    let mut pages: Vec<(&Header, Page)> = Vec::new();
    for &header in &own {
        // A table inferred from one dump lacks the spaces that had no pages in it.
        let has_space = || memory.u64(header.owner + fields.space_id.saturating_sub(WORD) as u64) == Some(place.heap.0);
        let Some(space) = space_of(header).or_else(|| has_space().then(|| unknown_space(header.is_large()))) else {
            continue;
        };
        let state = match lists.is_listed(header) {
            false => PageState::Released,
            true if space == NEW_SPACE && fields.from_space_flag.is_set(header.flags) => PageState::Idle,
            true => PageState::InUse,
        };
        pages.push((header, page(memory, header, space, state, header.area.clone())));
    }
    let allocating = pages.iter().filter(|(_, page)| page.is_in_use() && !page.is_large());
    let finder = Finder {
        memory,
        fields,
        slot_size: layout.slot_size as u64,
        place,
        pages: allocating.map(|&(header, _)| (header.address, header)).collect(),
    };
    mark_unused(&finder, &lists, &mut pages, |header| {
        space_of(header) == Some(NEW_SPACE) && fields.to_space_flag.is_set(header.flags)
    });

    // Read-only pages that all isolates share name no heap. Older ones name that which made them, or this one has roots there.
    let objects = place.data(memory).filter_map(|word| Tagged(word).strong());
    let with_roots: FxHashSet<u64> = objects.map(|object| object.0 / PAGE_ALIGNMENT).collect();
    let is_shared = |header: &Header| header.heap.0 == 0 && header.owner.0 == 0;
    let read_only = headers.iter().filter(|header| {
        is_shared(header) || with_roots.contains(&(header.address.0 / PAGE_ALIGNMENT)) && is_read_only(header)
    });
    let read_only: Vec<Page> =
        read_only.flat_map(|header| read_only_pieces(memory, header, layout.slot_size)).collect();

    let is_partial = read_only.is_empty()
        || finder.has_space_with_lost_page()
        || pages
            .iter()
            .any(|(header, page)| page.is_in_use() && (page.missing_bytes() > 0 || lists.adjoins_missing_page(header)));
    let message = "some of the heap's pages are not in the dump; every figure covers only the rest";
    let warnings = is_partial.then(|| Warning::new("missing_pages", message)).into_iter().collect();

    (Pages::new(pages.into_iter().map(|(_, page)| page).chain(read_only).collect()), warnings)
}

fn page(memory: &Memory, header: &Header, space: &'static str, state: PageState, area: Range<Address>) -> Page {
    let Header { address, size, allocated_bytes, .. } = *header;
    let allocated_bytes = allocated_bytes.filter(|_| space != NEW_SPACE);
    Page { address, size, space, state, in_file: in_file(memory, &area), area, allocated_bytes, unused: Vec::new() }
}

/// The markers for empty slots are objects whose bodies are made inaccessible, so that reading one crashes. A page that
/// has any is in the dump in pieces, most of which end with such an object's map.
fn read_only_pieces(memory: &Memory, header: &Header, slot_size: usize) -> Vec<Page> {
    let end = (header.address + header.high_water_mark).clamp(header.area.start, header.area.end);
    let (mut pieces, mut address, mut start) = (Vec::new(), header.address, header.area.start);
    loop {
        let dumped_end = start + in_file(memory, &(start..end)).len() as u64;
        let later = &memory.regions()[memory.regions().partition_point(|region| region.start <= dumped_end)..];
        let next = later.first().map(|region| region.start).filter(|&next| next < end);
        let last_slot = (dumped_end - slot_size as u64).max(start);
        let ends_with_map = dumped_end < end && memory.u8(last_slot).is_some_and(|low| low % 2 == 1);
        let area = start..if ends_with_map { last_slot } else { dumped_end };
        let size = next.unwrap_or(header.address + header.size) - address;
        pieces.push(Page {
            address,
            size,
            allocated_bytes: None,
            ..page(memory, header, READ_ONLY_SPACE, PageState::InUse, area)
        });
        let Some(next) = next else { return pieces };
        (address, start) = (next, next);
    }
}

/// An area can span several regions of the dump, which then follow one another in the file.
fn in_file(memory: &Memory, area: &Range<Address>) -> Range<usize> {
    let Some(start) = memory.file_offset(area.start) else { return 0..0 };
    let (wanted, mut length) = ((area.end - area.start) as usize, 0);
    while length < wanted && memory.file_offset(area.start + length as u64) == Some(start + length) {
        length += memory.bytes_from(area.start + length as u64).len();
    }
    start..start + length.min(wanted)
}

fn mark_unused(finder: &Finder, lists: &Lists, pages: &mut [(&Header, Page)], is_to_space: impl Fn(&Header) -> bool) {
    let (young, old): (Vec<_>, Vec<_>) = finder.areas().into_iter().partition(|area| is_to_space(area.page));
    // To-space fills in the order of its list, and everything after its top is stale.
    let furthest = |marks: Vec<AllocationArea>| {
        let with_following =
            marks.into_iter().map(|mark| (lists.following(mark.page), mark.page.address, mark.unused.start));
        with_following.min_by_key(|(following, _, top)| (following.len(), std::cmp::Reverse(*top)))
    };
    let top = furthest(young).or_else(|| furthest(finder.marks_in(&is_to_space)));
    for (header, page) in pages {
        match &top {
            Some((_, current, top)) if *current == header.address => page.unused.push(*top..page.area.end),
            Some((following, ..)) if following.contains(&header.address) => page.state = PageState::Idle,
            _ => {
                let own = old.iter().filter(|area| area.page.address == header.address && !area.unused.is_empty());
                page.unused = own.map(|area| area.unused.clone()).collect();
                page.unused.sort_by_key(|unused| unused.start);
            }
        }
    }
}
