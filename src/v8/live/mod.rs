//! The objects that the roots keep alive, and the dead ones, each as a graph like a snapshot's.

mod build;
mod classify;
mod edges;
mod mark;
mod names;
mod places;
mod slots;
mod source;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use self::mark::Marks;
use self::places::ObjectSet;
pub use self::source::HeapGraph;
use super::census::{Census, PAGES_A_TASK, Tally};
use super::heap::Heap;
use crate::error::{Result, Warning};
use crate::text;

/// The outcome of tracing a heap from its roots, as the collector would.
pub struct Liveness {
    heap: Arc<Heap>,
    marks: Arc<Marks>,
}

impl Liveness {
    pub fn trace(heap: Arc<Heap>) -> Result<Self> {
        Ok(Self { marks: Arc::new(mark::trace(&heap)?), heap })
    }

    /// Of objects in the heap's pages. Read-only objects, which all isolates share, are neither live nor dead.
    pub fn live(&self) -> Tally {
        self.marks
            .by_page
            .iter()
            .fold(Tally::default(), |sum, page| Tally { count: sum.count + page.count, size: sum.size + page.size })
    }

    pub fn garbage(&self, census: &Census) -> Tally {
        let mut garbage = Tally::default();
        for ((index, _), live) in
            self.heap.pages.indexed().zip(&self.marks.by_page).filter(|((_, page), _)| !page.is_read_only())
        {
            let all = census.page(index);
            garbage.add(all.objects.saturating_sub(live.count), all.used.saturating_sub(live.size));
        }
        garbage
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let Marks { was_collecting, dangling, damaged, .. } = *self.marks;
        let mut warnings = Vec::new();
        if was_collecting {
            let message = "the dump was taken during a GC; moved objects were followed, so live objects are exact, \
                           but totals by space and type, and the garbage, are approximate";
            warnings.push(Warning::new("during_gc", message));
        }
        if dangling + damaged > 0 {
            let (pointers, objects) = (text::plural(dangling, "pointer"), text::plural(damaged, "live object"));
            let message = format!(
                "the heap has {pointers} to no object and {objects} of impossible length; what only they hold counts as garbage"
            );
            warnings.push(Warning::new("damaged_objects", message));
        }
        warnings
    }

    pub fn live_graph(&self) -> Result<HeapGraph> {
        build::live(&self.heap, &self.marks)
    }

    /// It has no edges: a dead object's pointers may lead to memory that has been used again.
    pub fn garbage_graph(&self) -> Result<HeapGraph> {
        let (heap, live) = (&self.heap, &self.marks.live);
        let dead_in = |pages: &[super::Page]| {
            let mut dead = Vec::new();
            for page in pages.iter().filter(|page| page.is_in_use()) {
                heap.walk(page, |address, _, _| {
                    dead.extend(live.places.of(address).filter(|&place| !live.contains(place)))
                });
            }
            dead
        };
        let mut bits = FixedBitSet::with_capacity(live.places.count());
        let tasks: Vec<_> = heap.pages.all().par_chunks(PAGES_A_TASK).map(dead_in).collect();
        tasks.into_iter().flatten().for_each(|place| bits.insert(place.0));
        build::without_edges(heap, Arc::new(ObjectSet::new(live.places.clone(), bits)))
    }
}
