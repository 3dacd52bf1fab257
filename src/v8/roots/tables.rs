//! The Isolate's caches and queues, and the table of its functions' code.

use super::Search;
use crate::dump::Address;
use crate::v8::heap::Heap;
use crate::v8::objects::Object;
use crate::v8::pointer_tables::{EntryForm, PointerTable, TablePlace};
use crate::v8::tagged::{Tagged, WORD};

const COMPILATION_CACHE_WORDS: u64 = 24;

// The members of a MicrotaskQueue, after its vtable.
const QUEUE_SIZE: u64 = 1;
const QUEUE_CAPACITY: u64 = 2;
const QUEUE_START: u64 = 3;
const QUEUE_RING: u64 = 4;
const QUEUE_NEXT: u64 = 6;
const QUEUE_PREVIOUS: u64 = 7;

impl Search<'_> {
    /// The vectors of objects that the startup snapshot refers to. Each ends in `undefined`, which the Heap's weak
    /// lists do not.
    pub(super) fn object_caches(self) -> Vec<u64> {
        let words: Vec<u64> = self.heap.isolate.place.rest(self.heap.memory()).collect();
        let vectors = words.windows(3).filter(|vector| {
            vector.is_sorted()
                && vector[0] < vector[1]
                && self.word(vector[1].wrapping_sub(WORD as u64), 0) == Some(self.heap.isolate.undefined.0)
        });
        let objects = vectors.flat_map(|vector| {
            self.words(vector[0], (vector[1] - vector[0]) / WORD as u64)
                .take_while(|&word| self.heap.object(Tagged(word)).is_some())
        });
        self.bounded(objects)
    }

    pub(super) fn compilation_cache(self) -> Vec<u64> {
        let is_table =
            |&word: &u64| self.heap.object(Tagged(word)).is_some_and(|table| table.type_name() == "HASH_TABLE_TYPE");
        self.owned_objects().flat_map(|owner| self.words(owner, COMPILATION_CACHE_WORDS)).filter(is_table).collect()
    }

    /// The queues form a ring, and each keeps its tasks in a ring buffer.
    pub(super) fn microtasks(self) -> Vec<u64> {
        let tasks_of = move |queue: u64| {
            let [size, capacity, start, ring] =
                [QUEUE_SIZE, QUEUE_CAPACITY, QUEUE_START, QUEUE_RING].map(|member| self.word(queue, member));
            let (size, capacity, start, ring) = (size?, capacity?, start?, ring?);
            let is_linked = self.word(self.word(queue, QUEUE_NEXT)?, QUEUE_PREVIOUS) == Some(queue);
            let is_ring =
                size <= capacity && start <= capacity && capacity <= u32::MAX.into() && capacity.count_ones() <= 1;
            (is_linked && is_ring).then(|| (0..size).map_while(move |task| self.word(ring, (start + task) % capacity)))
        };
        let has_vtable = |queue: u64| {
            self.word(queue, 0)
                .is_some_and(|vtable| vtable != 0 && self.heap.pages.of_object(Address(vtable)).is_none())
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let heads = self.isolate_words().filter(|&queue| has_vtable(queue) && tasks_of(queue).is_some());
        let queues = heads.flat_map(|head| {
            self.chain(head, move |queue| self.word(queue, QUEUE_NEXT))
                .take_while(move |&queue| tasks_of(queue).is_some())
        });
        self.bounded(queues.filter(|&queue| seen.insert(queue)).filter_map(tasks_of).flatten())
    }
}

/// Where newer versions keep each function's code. It holds code only for as long as the function lives, so its entries
/// are edges rather than roots.
#[derive(Clone, Copy, Debug)]
pub struct DispatchTable {
    table: PointerTable,
    handle_offset: usize,
}

impl DispatchTable {
    /// An entry has the entry point, and then the code's address above a count of parameters.
    const FORMS: [EntryForm; 2] = [
        EntryForm { handle_shift: 8, words: 2, address_shift: 16 },
        EntryForm { handle_shift: 12, words: 2, address_shift: 16 },
    ];
    const WITNESSES: usize = 8;

    /// Built-in functions tell which of the Isolate's words leads to it.
    pub fn find(heap: &Heap) -> Option<Self> {
        let (memory, handle_offset) = (heap.memory(), heap.layout.function.dispatch_handle?);
        let known = heap.native_context()?.tagged_words().filter_map(|(_, word)| heap.object(word)?.as_function());
        let known: Vec<_> = known.take(Self::WITNESSES).collect();
        let has_their_code = |&table: &PointerTable| {
            let code = |function| heap.object(Self { table, handle_offset }.code(function)?.1);
            known.iter().all(|function| code(function).is_some_and(|code| code.type_name() == "CODE_TYPE"))
        };
        let place =
            TablePlace::find(memory, heap.isolate.place, &Self::FORMS, has_their_code).filter(|_| !known.is_empty())?;
        Some(Self { table: place.table(memory, heap.isolate.place)?, handle_offset })
    }

    /// The offset of the function's handle, and the code that it stands for.
    pub fn code(&self, function: &Object) -> Option<(usize, Tagged)> {
        let code = self.table.get(function.heap().memory(), function.number::<4>(self.handle_offset)? as u32)?;
        Some((self.handle_offset, Tagged::pointing_to(code)))
    }
}
