//! Every object in a heap's pages, live or dead, counted by page, space and type.

use rayon::prelude::*;

use super::heap::Heap;
use super::layout::UNKNOWN_TYPE;
use super::pages::{Page, PageIndex};
use super::walk::PageCensus;
use crate::dump::Address;
use crate::error::{Error, Result, Warning};
use crate::progress::Stage;
use crate::text;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub count: u64,
    pub size: u64,
}

#[derive(Clone, Debug)]
pub struct SpaceCensus {
    pub name: &'static str,
    pub pages: u64,
    /// Committed.
    pub size: u64,
    pub used: u64,
    pub objects: u64,
}

/// How well a table fits, in bytes that are not free.
#[derive(Clone, Copy, Debug)]
pub struct Coverage {
    pub explained: u64,
    /// Unreadable, or in objects of a type that the table knows only by its number.
    pub unexplained: u64,
}

pub struct Census {
    /// By page index.
    pages: Vec<PageCensus>,
    /// By instance type.
    types: Vec<Tally>,
}

/// Enough work for a thread to be worth its own tally.
pub(super) const PAGES_A_TASK: usize = 16;

impl Census {
    pub fn take(heap: &Heap) -> Self {
        let stage = Stage::begin("Walking the heap", heap.pages.all().len() as u64);
        let no_types = || vec![Tally::default(); heap.layout.type_limit()];
        let mut pages = vec![PageCensus::default(); heap.pages.all().len()];
        let tasks = heap.pages.all().par_chunks(PAGES_A_TASK).zip(pages.par_chunks_mut(PAGES_A_TASK));
        let walk = |mut types: Vec<Tally>, (task, results): (&[Page], &mut [PageCensus])| {
            for (page, result) in task.iter().zip(results).filter(|(page, _)| page.is_in_use()) {
                *result = heap.walk(page, |_, size, shape| types[usize::from(shape.instance_type)].add(1, size as u64));
            }
            stage.advance(task.len() as u64);
            types
        };
        let add = |mut sum: Vec<Tally>, part: Vec<Tally>| {
            sum.iter_mut().zip(part).for_each(|(sum, part)| sum.add(part.count, part.size));
            sum
        };
        let types = tasks.fold(no_types, walk).reduce(no_types, add);
        Self { pages, types }
    }

    pub fn page(&self, index: PageIndex) -> &PageCensus {
        &self.pages[index.0 as usize]
    }

    /// The types that have objects, largest first.
    pub fn types(&self, heap: &Heap) -> Vec<(&'static str, Tally)> {
        let mut types: Vec<(&'static str, Tally)> = Vec::new();
        for (tally, number) in self.types.iter().zip(0..=u16::MAX).filter(|(tally, _)| tally.count > 0) {
            let Some(info) = heap.layout.type_info(number) else { continue };
            match types.last_mut() {
                // The embedder's types share one name.
                Some((name, sum)) if *name == info.name => sum.add(tally.count, tally.size),
                _ => types.push((info.name, *tally)),
            }
        }
        types.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.size));
        types
    }

    /// Every space of this V8, largest first.
    pub fn spaces(&self, heap: &Heap) -> Vec<SpaceCensus> {
        let describe = |name| {
            let mut space = SpaceCensus { name, pages: 0, size: 0, used: 0, objects: 0 };
            for (index, page) in heap.pages.indexed().filter(|(_, page)| page.space == name && page.is_committed()) {
                space.pages += 1;
                space.size += page.size;
                space.used += self.page(index).used;
                space.objects += self.page(index).objects;
            }
            space
        };
        let mut spaces: Vec<_> = heap.space_names().into_iter().map(describe).collect();
        spaces.sort_by_key(|space| std::cmp::Reverse((space.used, space.size)));
        spaces
    }

    pub fn coverage(&self, heap: &Heap) -> Coverage {
        let (unknown, known): (Vec<_>, Vec<_>) =
            self.types(heap).into_iter().partition(|(name, _)| name.contains(UNKNOWN_TYPE));
        let [unknown, explained] = [unknown, known].map(|types| types.iter().map(|(_, tally)| tally.size).sum::<u64>());
        Coverage { explained, unexplained: unknown + self.unreadable() }
    }

    fn unreadable(&self) -> u64 {
        self.pages.iter().map(|page| page.unreadable).sum()
    }

    pub fn warnings(&self, heap: &Heap) -> Vec<Warning> {
        let damaged = self.pages.iter().filter(|page| page.unreadable > 0).count() as u64;
        let mut warnings = heap.isolate.warnings.clone();
        if damaged > 0 {
            let (bytes, pages) = (text::bytes(self.unreadable()), text::plural(damaged, "page"));
            let message = format!(
                "{bytes} on {pages} hold no readable objects, because a GC was under way or the memory is damaged; \
                 totals by space and type, and the garbage, are approximate"
            );
            warnings.push(Warning::new("unreadable_pages", message));
        }
        warnings
    }
}

impl Tally {
    #[inline]
    pub fn add(&mut self, count: u64, size: u64) {
        self.count += count;
        self.size += size;
    }
}

impl Heap {
    /// The table's, and any other that has pages.
    fn space_names(&self) -> Vec<&'static str> {
        let mut names: Vec<&str> = self.layout.table.spaces.iter().map(|space| space.name).collect();
        for page in self.pages.all() {
            if !names.contains(&page.space) {
                names.push(page.space);
            }
        }
        names
    }

    /// `old_space` or `old`.
    pub fn space_named(&self, name: &str) -> Result<&'static str> {
        let spaces = self.space_names();
        let found = spaces.iter().find(|&&space| space == name || space.strip_suffix("_space") == Some(name));
        found
            .copied()
            .ok_or_else(|| Error::usage(format!("no space is named `{name}`; there are {}", spaces.join(", "))))
    }

    /// The addresses of the objects in the pages that `wanted` picks, live or dead, in ascending order.
    pub fn addresses(&self, wanted: impl Fn(&Page) -> bool + Sync, type_name: Option<&str>) -> Vec<Address> {
        let list = |task: &[Page]| {
            let mut addresses = Vec::new();
            for page in task.iter().filter(|page| page.is_in_use() && wanted(page)) {
                self.walk(page, |address, _, shape| {
                    if type_name.is_none_or(|name| name == shape.info().name) {
                        addresses.push(address);
                    }
                });
            }
            addresses
        };
        self.pages.all().par_chunks(PAGES_A_TASK).map(list).collect::<Vec<_>>().concat()
    }
}
