//! Spaces, pages, types and their objects: what the page walk finds, with no graph.

use std::sync::Arc;

use super::{HeapView, IsolateReports};
use crate::dump::Address;
use crate::error::Result;
use crate::report::{Facts, Report, Table, Tone, Value, View};
use crate::v8::{Detail, Heap, Object, Page, PageCensus, PageState};

impl IsolateReports {
    pub(super) fn spaces_table(&self) -> Table {
        let spaces = self.census().spaces(&self.heap);
        let used = spaces.iter().map(|space| space.used).sum();
        Table::of("spaces", "Spaces", spaces)
            .column("name", "Space", |space| space.name)
            .column("pages", "Pages", |space| Value::Count(space.pages))
            .column("size", "Size", |space| Value::Bytes(space.size))
            .column("objects", "Objects", |space| Value::Count(space.objects))
            .column("used", "Used", |space| Value::Bytes(space.used))
            .share_of(used)
            .link(|space| View::from(HeapView::Pages { space: space.name.to_owned() }))
            .only_for_scripts(|space| space.pages == 0)
            .build()
    }

    pub(super) fn pages(&self, space: &str) -> Result<Report> {
        let space = self.heap.space_named(space)?;
        let pages = self.heap.pages.indexed().filter(|(_, page)| page.space == space && page.is_committed());
        let mut pages: Vec<(Page, PageCensus)> =
            pages.map(|(index, page)| (page.clone(), *self.census().page(index))).collect();
        pages.sort_by_key(|(_, census)| std::cmp::Reverse(census.used));
        let title = format!("Pages of {space}");
        let table = Table::of("pages", &title, pages)
            .column("address", "Page", |(page, _)| Value::Address(page.address.0))
            .column("size", "Size", |(page, _)| Value::Bytes(page.size))
            .column("objects", "Objects", |(_, census)| Value::Count(census.objects))
            .column("used", "Used", |(_, census)| Value::Bytes(census.used))
            .for_scripts("allocated", |(page, _)| page.allocated_bytes.map(Value::Bytes))
            .for_scripts("unreadable", |(_, census)| Value::Bytes(census.unreadable))
            .column("note", "Note", |(page, census)| note(page, census))
            .tone(|(page, census)| match page.state {
                _ if census.unreadable > 0 => Tone::Alarm,
                PageState::InUse => Tone::default(),
                _ => Tone::Faint,
            })
            .link(|(page, _)| View::from(HeapView::OnPage { address: page.address.0 }))
            .when_empty("This space has no pages.");
        Ok(Report::new(title).with_main(table))
    }

    pub(super) fn types(&self) -> Report {
        let types = self.census().types(&self.heap);
        let (count, size) =
            types.iter().fold((0, 0), |(count, size), (_, tally)| (count + tally.count, size + tally.size));
        let totals = Facts::new("").fact("total_count", "Objects, live or dead", Value::Count(count)).fact(
            "total_size",
            "Size",
            Value::Bytes(size),
        );
        let table = Table::of("types", "Types", types)
            .column("name", "Type", |(name, _)| *name)
            .column("count", "Count", |(_, tally)| Value::Count(tally.count))
            .column("size", "Size", |(_, tally)| Value::Bytes(tally.size))
            .share_of(size)
            .link(|&(name, _)| View::from(HeapView::OfType { name }));
        Report::new("Types").with(totals).with_main(table)
    }

    pub(super) fn objects_on_page(&self, address: u64) -> Report {
        let addresses = self.heap.addresses(|page| page.address == Address(address), None);
        objects(&self.heap, format!("Objects on page {address:#x}, live or dead"), addresses)
    }

    pub(super) fn objects_of_type(&self, name: &str) -> Report {
        objects(&self.heap, format!("{name} objects, live or dead"), self.heap.addresses(|_| true, Some(name)))
    }
}

fn note(page: &Page, census: &PageCensus) -> Option<&'static str> {
    match page.state {
        PageState::Idle => Some("reserved for the next GC or allocation"),
        _ if page.missing_bytes() > 0 => Some("not all in the dump"),
        _ if census.unreadable > 0 => Some("partly unreadable"),
        _ if census.moved > 0 => Some("being evacuated"),
        _ if census.exceeds_allocated(page) => Some("holds dead objects that V8 has yet to sweep"),
        _ => None,
    }
}

fn objects(heap: &Arc<Heap>, title: String, addresses: Vec<Address>) -> Report {
    let cell = |cell: fn(Object) -> Value| {
        let heap = heap.clone();
        move |&address: &Address| heap.object_at(address).map_or(Value::Unknown, cell)
    };
    let table = Table::of("objects", &title, addresses)
        .column("ref", "REF", |address| Value::reference(address.to_string()))
        .column("type", "Type", cell(|object| object.short_type_name().into()))
        .column("size", "Size", cell(|object| Value::or_unknown(object.size().map(|size| Value::Bytes(size as u64)))))
        .column("preview", "Value", cell(|object| Value::private(object.preview(Detail::BRIEF))))
        .link(|address| View::inspect(address.to_string()));
    Report::new(title).with_main(table)
}
