//! The pages of one heap, indexed for lookups by address.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::dump::Address;

/// Every page starts at a multiple of this, and all but large-object pages are this long.
pub const PAGE_ALIGNMENT: u64 = 256 * 1024;

const SHORTCUTS_A_PAGE: usize = 8;

pub const READ_ONLY_SPACE: &str = "read_only_space";
pub const NEW_SPACE: &str = "new_space";

pub fn unknown_space(is_large: bool) -> &'static str {
    if is_large { "unknown_large_object_space" } else { "unknown_space" }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageState {
    InUse,
    /// Committed but holding only stale bytes: from-space, and the pages of to-space that allocation has not reached.
    /// In the middle of a collection live objects can still be here.
    Idle,
    /// On no space's list. The same caveat holds.
    Released,
}

#[derive(Clone, Debug)]
pub struct Page {
    pub address: Address,
    pub size: u64,
    /// As `v8.getHeapSpaceStatistics()` names it.
    pub space: &'static str,
    pub state: PageState,
    /// Where objects lie.
    pub area: Range<Address>,
    /// V8's own count of the bytes that it has handed out here.
    pub allocated_bytes: Option<u64>,
    /// The linear allocation areas, which hold neither objects nor fillers. In ascending order.
    pub unused: Vec<Range<Address>>,
    /// The part of the area that the dump holds, as offsets into its file.
    pub in_file: Range<usize>,
}

impl Page {
    pub fn is_in_use(&self) -> bool {
        self.state == PageState::InUse
    }

    pub fn is_committed(&self) -> bool {
        self.state != PageState::Released
    }

    pub fn is_read_only(&self) -> bool {
        self.space == READ_ONLY_SPACE
    }

    pub fn is_code(&self) -> bool {
        self.space.starts_with("code")
    }

    /// Holds one object, however long its area is.
    pub fn is_large(&self) -> bool {
        self.space.ends_with("large_object_space")
    }

    pub fn missing_bytes(&self) -> u64 {
        (self.area.end - self.area.start).saturating_sub(self.in_file.len() as u64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PageIndex(pub u32);

/// In ascending order, and disjoint.
pub struct Pages {
    list: Vec<Page>,
    by_start: FxHashMap<u64, PageIndex>,
    /// Indexed by an address's bits. Pages that collide here are found through `by_start`.
    shortcuts: Box<[Shortcut]>,
}

/// Where in the file the objects that start on one page are.
#[derive(Clone, Copy, Default)]
struct Shortcut {
    start: Address,
    /// Of the addresses from `start` that it serves.
    reach: u64,
    in_file: usize,
    end_in_file: usize,
}

#[inline(always)]
fn shortcut_index(address: Address, count: usize) -> usize {
    (address.0 / PAGE_ALIGNMENT) as usize & (count - 1)
}

impl Pages {
    pub fn new(mut list: Vec<Page>) -> Self {
        // A large object can hold bytes that look like a page, and a released page's header can outlive its reuse.
        list.sort_by_key(|page| page.address);
        let mut end = Address(0);
        list.retain(|page| {
            let is_apart = page.address >= end;
            if is_apart && page.is_committed() {
                end = page.address + page.size;
            }
            is_apart
        });
        let by_start = list
            .iter()
            .enumerate()
            .rev()
            .map(|(index, page)| (page.address.0 / PAGE_ALIGNMENT, PageIndex(index as u32)))
            .collect();
        let mut shortcuts = vec![Shortcut::default(); (SHORTCUTS_A_PAGE * list.len()).next_power_of_two()];
        for page in list.iter().rev().filter(|page| page.is_committed()) {
            let (start, index) = (page.area.start, shortcut_index(page.address, shortcuts.len()));
            let reach = (page.in_file.len() as u64).min(PAGE_ALIGNMENT - start.0 % PAGE_ALIGNMENT);
            shortcuts[index] = Shortcut { start, reach, in_file: page.in_file.start, end_in_file: page.in_file.end };
        }
        Self { list, by_start, shortcuts: shortcuts.into() }
    }

    pub fn all(&self) -> &[Page] {
        &self.list
    }

    #[inline]
    pub fn get(&self, index: PageIndex) -> &Page {
        &self.list[index.0 as usize]
    }

    pub fn indexed(&self) -> impl Iterator<Item = (PageIndex, &Page)> {
        (0..).map(PageIndex).zip(&self.list)
    }

    /// The page on which an object at `address` would start.
    #[inline]
    pub fn of_object(&self, address: Address) -> Option<PageIndex> {
        self.by_start.get(&(address.0 / PAGE_ALIGNMENT)).copied()
    }

    /// The offsets in the file from where an object starts to the end of its page. Reading any object takes two of these.
    #[inline(always)]
    pub fn in_file_from(&self, address: Address) -> Option<Range<usize>> {
        let shortcut = &self.shortcuts[shortcut_index(address, self.shortcuts.len())];
        match address - shortcut.start {
            offset if offset < shortcut.reach => Some(shortcut.in_file + offset as usize..shortcut.end_in_file),
            _ => self.look_up_in_file(address),
        }
    }

    #[inline(never)]
    fn look_up_in_file(&self, address: Address) -> Option<Range<usize>> {
        let on_page = |index| {
            let Page { area, in_file, .. } = self.get(index);
            let offset = Some((address - area.start) as usize).filter(|&offset| offset <= in_file.len())?;
            Some(in_file.start + offset..in_file.end)
        };
        // A read-only page with inaccessible stretches is listed in pieces.
        on_page(self.of_object(address)?).or_else(|| on_page(self.containing(address)?))
    }

    /// Unlike `of_object`, also for an address far into a large object.
    #[inline(never)]
    pub fn containing(&self, address: Address) -> Option<PageIndex> {
        let index = self.list.partition_point(|page| page.address <= address).checked_sub(1)?;
        (address - self.list[index].address < self.list[index].size).then_some(PageIndex(index as u32))
    }
}
