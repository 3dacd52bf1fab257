//! What keeps objects alive from outside the heap.
//!
//! No table says where in an Isolate its handles and queues are: the offsets change from build to build. Each is
//! recognised by its shape, and by pointers that lead back to where the search came from.

mod handles;
mod stack;
mod tables;

pub use tables::DispatchTable;

use super::heap::Heap;
use super::isolate::members;
use super::tagged::{Tagged, WORD};
use crate::dump::Address;

#[derive(Clone, Copy, Debug)]
pub struct Root {
    pub pointer: Tagged,
    pub name: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct RootGroup {
    /// As in V8's snapshots.
    pub name: &'static str,
    pub roots: Vec<Root>,
    /// False where a word may only look like a pointer.
    pub is_exact: bool,
}

impl RootGroup {
    fn exact(name: &'static str, words: impl IntoIterator<Item = u64>) -> Self {
        let pointers = words.into_iter().map(Tagged).filter(|word| word.strong().is_some());
        Self { name, roots: pointers.map(|pointer| Root { pointer, name: None }).collect(), is_exact: true }
    }
}

/// The exact groups come first.
pub fn find(heap: &Heap) -> Vec<RootGroup> {
    let search = Search { heap };
    let named = heap.isolate.roots().map(|(name, pointer)| Root { pointer, name: Some(name) }).collect();
    let others = heap.isolate.place.data(heap.memory()).filter(|&word| heap.known_name(Tagged(word)).is_none());
    vec![
        RootGroup { name: "(Strong roots)", roots: named, is_exact: true },
        RootGroup::exact("(Startup object cache)", search.object_caches()),
        RootGroup::exact("(Compilation cache)", search.compilation_cache()),
        RootGroup::exact("(Global handles)", search.global_handles()),
        RootGroup::exact("(Traced handles)", search.traced_handles()),
        RootGroup::exact("(Eternal handles)", search.eternal_handles()),
        RootGroup::exact("(Handle scope)", search.handle_scopes()),
        RootGroup::exact("(Micro tasks)", search.microtasks()),
        RootGroup { is_exact: false, ..RootGroup::exact("(Isolate)", others) },
        RootGroup { is_exact: false, ..RootGroup::exact("(Stack roots)", search.stack()) },
    ]
}

#[derive(Clone, Copy)]
struct Search<'h> {
    heap: &'h Heap,
}

impl<'h> Search<'h> {
    /// `count` words from `address`, as far as the dump has them.
    fn words(self, address: u64, count: u64) -> impl Iterator<Item = u64> + Clone + 'h {
        members(self.heap.memory(), Address(address), (count as usize).saturating_mul(WORD))
    }

    fn word(self, address: u64, index: u64) -> Option<u64> {
        self.words(address.wrapping_add(index * WORD as u64), 1).next()
    }

    fn isolate_words(self) -> impl Iterator<Item = u64> + Clone + 'h {
        self.heap.isolate.place.all(self.heap.memory())
    }

    /// The C++ objects that the Isolate points to and that point back to it with their first member.
    fn owned_objects(self) -> impl Iterator<Item = u64> + 'h {
        let mut owned: Vec<u64> = self
            .isolate_words()
            .filter(|&object| self.word(object, 0) == Some(self.heap.isolate.place.address.0))
            .collect();
        owned.sort_unstable();
        owned.dedup();
        owned.into_iter()
    }

    /// A linked list, up to its end or to where it runs into itself.
    fn chain(self, first: u64, next: impl Fn(u64) -> Option<u64>) -> impl Iterator<Item = u64> {
        let mut seen = rustc_hash::FxHashSet::default();
        std::iter::successors(Some(first), move |&node| next(node))
            .take_while(move |&node| node != 0 && seen.insert(node))
    }

    /// At most as many as the dump has words, so that lists which name the same memory over and over stay cheap.
    fn bounded(self, words: impl Iterator<Item = u64>) -> Vec<u64> {
        words.take(self.heap.object_limit()).collect()
    }
}
