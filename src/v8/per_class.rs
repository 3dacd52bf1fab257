//! Keeps what has been worked out about a hidden class or a scope, for the next of its objects.

use std::cell::{Cell, Ref, RefCell};

use elsa::FrozenMap;
use rustc_hash::FxBuildHasher;
use thread_local::ThreadLocal;

use crate::dump::Address;

/// About how many bytes a thread keeps before it starts afresh.
const ROOM: usize = 8 << 20;
/// What an entry or a property takes beside its text.
const OVERHEAD: usize = 128;

/// Each thread has its own, since a lock or an atomic count for every object costs more than it saves.
pub struct PerClass<T: ?Sized + Send>(ThreadLocal<RefCell<Kept<T>>>);

/// Aligned so that no two threads write to one cache line.
#[repr(align(128))]
struct Kept<T: ?Sized> {
    by_map: FrozenMap<Address, Box<T>, FxBuildHasher>,
    size: Cell<usize>,
}

/// Something that holds names from the dump, and so can be of any size.
pub trait Names {
    fn names(&self) -> impl Iterator<Item = &str>;
}

impl<T: Names + ?Sized + Send> PerClass<T> {
    pub fn new() -> Self {
        Self(ThreadLocal::new())
    }

    #[inline]
    pub fn get(&self, map: Address, make: impl FnOnce() -> Box<T>) -> Ref<'_, T> {
        let kept = self.0.get_or(|| RefCell::new(Kept::new()));
        // Not while a part is lent, as an object's is during the previews of its members.
        if let Some(mut full) = kept.try_borrow_mut().ok().filter(|kept| kept.size.get() > ROOM) {
            *full = Kept::new();
        }
        Ref::map(kept.borrow(), |kept| kept.by_map.get(&map).unwrap_or_else(|| kept.add(map, make())))
    }
}

impl<T: Names + ?Sized> Kept<T> {
    fn new() -> Self {
        Self { by_map: FrozenMap::default(), size: Cell::new(0) }
    }

    #[cold]
    fn add(&self, map: Address, made: Box<T>) -> &T {
        self.size.update(|size| size + OVERHEAD + made.names().map(|name| OVERHEAD + name.len()).sum::<usize>());
        self.by_map.insert(map, made)
    }
}
