//! What must be undone when the process ends before its work does: the terminal's modes, and half-written files.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

type Undo = Box<dyn FnOnce() + Send>;

static PENDING: Mutex<BTreeMap<usize, Undo>> = Mutex::new(BTreeMap::new());

/// Dropping it says that there is nothing left to undo.
pub struct Guard(usize);

fn pending() -> MutexGuard<'static, BTreeMap<usize, Undo>> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn undo_with(undo: impl FnOnce() + Send + 'static) -> Guard {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let id = NEXT.fetch_add(1, Relaxed);
    pending().insert(id, Box::new(undo));
    Guard(id)
}

impl Drop for Guard {
    fn drop(&mut self) {
        pending().remove(&self.0);
    }
}

/// For the last moment of the process: a thread that then starts or finishes such work waits for ever.
pub fn undo_all() {
    let mut pending = pending();
    std::mem::take(&mut *pending).into_values().for_each(|undo| undo());
    std::mem::forget(pending);
}
