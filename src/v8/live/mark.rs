//! Marking: follows strong pointers from the roots. It does not depend on the page walk, so what is live stays exact
//! where pages cannot be walked, as in the middle of a GC.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::places::{ObjectSet, Place, Places};
use super::slots;
use crate::dump::Address;
use crate::error::{Error, Result};
use crate::progress::Stage;
use crate::v8::census::Tally;
use crate::v8::heap::Heap;
use crate::v8::layout::Kind;
use crate::v8::objects::Object;
use crate::v8::pages::PageIndex;
use crate::v8::roots::{self, DispatchTable, Root, RootGroup};

pub struct Marks {
    pub live: Arc<ObjectSet>,
    /// The backing stores that nothing but their one owner points to.
    pub owned_stores: FixedBitSet,
    pub roots: Vec<RootGroup>,
    pub dispatch: Option<DispatchTable>,
    /// The live entries of WeakMaps whose values are objects, in the order of their keys.
    pub ephemerons: Vec<Ephemeron>,
    pub by_page: Vec<Tally>,
    pub was_collecting: bool,
    pub dangling: u64,
    pub damaged: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Ephemeron {
    /// `None` for a read-only key, which never dies.
    pub key: Option<Place>,
    pub value: Address,
    pub table: Address,
    pub key_slot: usize,
}

impl Ephemeron {
    pub fn order(&self) -> (Option<Place>, Address, usize) {
        (self.key, self.table, self.key_slot)
    }
}

struct Marker<'h> {
    heap: &'h Heap,
    places: Places,
    dispatch: Option<DispatchTable>,
    marked: FixedBitSet,
    reached_again: FixedBitSet,
    stores: FixedBitSet,
    pending: Vec<Place>,
    /// WeakMap entries, by the key that has yet to be reached.
    waiting: FxHashMap<Place, Vec<Ephemeron>>,
    ephemerons: Vec<Ephemeron>,
    by_page: Vec<Tally>,
    /// Where the objects start, on the pages that an inexact root points into.
    starts: FxHashMap<PageIndex, FxHashSet<Address>>,
    total: Tally,
    was_collecting: bool,
    dangling: u64,
    damaged: u64,
}

pub fn trace(heap: &Heap) -> Result<Marks> {
    if heap.isolate.roots().next().is_none() {
        return Err(Error::input(
            "the dump ends before V8's roots, so what is live cannot be told",
            "`types` and `inspect` still work",
        ));
    }
    let stage = Stage::begin("Marking live objects", 0);
    let places = Places::new(&heap.pages, heap.tagging);
    let no_bits = || FixedBitSet::with_capacity(places.count());
    let mut marker = Marker {
        heap,
        dispatch: DispatchTable::find(heap),
        marked: no_bits(),
        reached_again: no_bits(),
        stores: no_bits(),
        places,
        pending: Vec::new(),
        waiting: FxHashMap::default(),
        ephemerons: Vec::new(),
        by_page: vec![Tally::default(); heap.pages.all().len()],
        starts: FxHashMap::default(),
        total: Tally::default(),
        was_collecting: false,
        dangling: 0,
        damaged: 0,
    };
    let mut roots = roots::find(heap);
    for group in &mut roots {
        let is_exact = group.is_exact;
        group.roots.retain_mut(|root| marker.add_root(root, is_exact));
        marker.drain()?;
    }
    drop(stage);

    let Marker {
        places,
        marked,
        reached_again,
        mut stores,
        mut ephemerons,
        by_page,
        dispatch,
        was_collecting,
        dangling,
        damaged,
        ..
    } = marker;
    stores.difference_with(&reached_again);
    ephemerons.sort_by_key(Ephemeron::order);
    let was_collecting =
        was_collecting || heap.pages.all().iter().zip(&by_page).any(|(page, live)| !page.is_in_use() && live.count > 0);
    let live = Arc::new(ObjectSet::new(places, marked));
    Ok(Marks { live, owned_stores: stores, roots, dispatch, ephemerons, by_page, was_collecting, dangling, damaged })
}

impl<'h> Marker<'h> {
    /// Whether the root holds an object. It is updated if the object has moved.
    fn add_root(&mut self, root: &mut Root, is_exact: bool) -> bool {
        let Some(object) = self.heap.object(root.pointer) else { return false };
        let Some(place) = self.places.of(object.address()) else { return false };
        root.pointer = object.pointer();
        if self.marked.contains(place.0) {
            return true;
        }
        let is_object = is_exact || self.starts_object(place, object.address());
        if is_object {
            self.reach(object.address());
        }
        is_object
    }

    fn starts_object(&mut self, place: Place, address: Address) -> bool {
        let page = self.heap.pages.get(self.places.page(place));
        // Outside a GC a page that is not in use holds only stale copies, which no exact pointer leads to.
        if !page.is_in_use() {
            return self.by_page[self.places.page(place).0 as usize].count > 0;
        }
        let walk = || {
            let mut starts = FxHashSet::default();
            self.heap.walk(page, |start, _, _| starts.extend([start]));
            starts
        };
        self.starts.entry(self.places.page(place)).or_insert_with(walk).contains(&address)
    }

    #[inline(always)]
    fn reach(&mut self, address: Address) -> Option<Place> {
        let place = self.places.of(address)?;
        if self.marked.put(place.0) {
            self.reached_again.insert(place.0);
        } else {
            self.pending.push(place);
        }
        Some(place)
    }

    fn drain(&mut self) -> Result<()> {
        while let Some(place) = self.pending.pop() {
            let Some(object) = self.places.object(place, self.heap) else {
                self.unmark(place);
                continue;
            };
            let size = object.bytes().len() as u64;
            self.by_page[self.places.page(place).0 as usize].add(1, size);
            self.total.add(1, size);
            // Real objects do not overlap. Crafted ones could, to make the work grow with the square of the file's size.
            if self.total.size > 2 * (self.heap.object_limit() * self.heap.tagging.size()) as u64 {
                return Err(Error::input(
                    "the heap is too damaged to trace: its objects overlap",
                    "`types` and `inspect` still work",
                ));
            }
            self.damaged += u64::from(object.size().is_none());
            self.reach(object.shape().map);
            let dispatch = self.dispatch;
            slots::for_each_strong(&object, dispatch.as_ref(), |offset, target| {
                if let Some(store) = self.reach(target).filter(|_| slots::is_backing_store_field(&object, offset)) {
                    self.stores.insert(store.0);
                }
            });
            if object.kind() == Kind::EphemeronTable {
                self.add_ephemerons(object);
            }
            if !self.waiting.is_empty() {
                self.waiting.remove(&place).into_iter().flatten().for_each(|entry| self.keep(entry));
            }
        }
        Ok(())
    }

    /// Takes back the mark of a place at which no object starts, and passes it on if the object has moved.
    #[cold]
    fn unmark(&mut self, place: Place) {
        let address = self.places.address(place);
        self.marked.remove(place.0);
        match self.heap.object_at(address) {
            Some(copy) => {
                self.was_collecting = true;
                // Its owner's edge still leads to the old place, so the copy keeps its own edges.
                self.reach(copy.address()).into_iter().for_each(|copy| self.reached_again.insert(copy.0));
            }
            None => self.dangling += u64::from(self.heap.pages.get(self.places.page(place)).missing_bytes() == 0),
        }
    }

    fn add_ephemerons(&mut self, table: Object) {
        for key_slot in table.used_key_slots() {
            let [key, value] =
                [0, 1].map(|part| self.heap.object(table.slot(key_slot + part)?).map(|object| object.address()));
            let Some((key, value)) = key.zip(value) else { continue };
            let entry = Ephemeron { key: self.places.of(key), value, table: table.address(), key_slot };
            match entry.key.filter(|key| !self.marked.contains(key.0)) {
                Some(key) => self.waiting.entry(key).or_default().push(entry),
                None => self.keep(entry),
            }
        }
    }

    fn keep(&mut self, entry: Ephemeron) {
        if self.reach(entry.value).is_some() {
            self.ephemerons.push(entry);
        }
    }
}
