//! Keeps what has been worked out about a hidden class, for the next of its objects.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use thread_local::ThreadLocal;

use crate::dump::Address;

/// About how many bytes a thread keeps before it starts afresh.
const ROOM: usize = 8 << 20;
/// What an entry or a property takes beside its text.
const OVERHEAD: usize = 128;

/// Each thread has its own, since a lock that all of them take for every object costs more than it saves.
pub struct PerClass<T: ?Sized + Send + Sync>(ThreadLocal<RefCell<Kept<T>>>);

/// Aligned so that no two threads write to one cache line.
#[repr(align(128))]
struct Kept<T: ?Sized> {
    by_map: FxHashMap<Address, Arc<T>>,
    size: usize,
}

/// Something that holds names from the dump, and so can be of any size.
pub trait Names {
    fn names(&self) -> impl Iterator<Item = &str>;
}

impl<T: Names + ?Sized + Send + Sync> PerClass<T> {
    pub fn new() -> Self {
        Self(ThreadLocal::new())
    }

    #[inline]
    pub fn get(&self, map: Address, make: impl FnOnce() -> Arc<T>) -> Arc<T> {
        let kept = self.0.get_or(|| RefCell::new(Kept { by_map: FxHashMap::default(), size: 0 }));
        let known = kept.borrow().by_map.get(&map).cloned();
        known.unwrap_or_else(|| {
            let made = make();
            kept.borrow_mut().add(map, made.clone());
            made
        })
    }
}

impl<T: Names + ?Sized> Kept<T> {
    #[cold]
    fn add(&mut self, map: Address, made: Arc<T>) {
        if self.size > ROOM {
            self.by_map.clear();
            self.size = 0;
        }
        self.size += OVERHEAD + made.names().map(|name| OVERHEAD + name.len()).sum::<usize>();
        self.by_map.insert(map, made);
    }
}
