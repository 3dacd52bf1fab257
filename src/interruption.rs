//! What must be undone when the process ends before its work does: the terminal's modes, and half-written files.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Returns what the user must be told about it.
type Undo = Box<dyn FnOnce() -> Option<String> + Send>;

static PENDING: Mutex<BTreeMap<usize, Undo>> = Mutex::new(BTreeMap::new());

/// Dropping it says that there is nothing left to undo.
pub struct Guard(usize);

fn pending() -> MutexGuard<'static, BTreeMap<usize, Undo>> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does something, and keeps the way to undo it, with no interruption between the two.
pub fn undoable<T, E, U>(act: impl FnOnce() -> Result<(T, U), E>) -> Result<(T, Guard), E>
where
    U: FnOnce() -> Option<String> + Send + 'static,
{
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let (mut pending, id) = (pending(), NEXT.fetch_add(1, Relaxed));
    let (done, undo) = act()?;
    pending.insert(id, Box::new(undo));
    Ok((done, Guard(id)))
}

impl Drop for Guard {
    fn drop(&mut self) {
        pending().remove(&self.0);
    }
}

/// For the last moment of the process: a thread that then starts or finishes such work waits for ever.
pub fn undo_all() -> Vec<String> {
    let mut pending = pending();
    let notes = std::mem::take(&mut *pending).into_values().filter_map(|undo| undo()).collect();
    std::mem::forget(pending);
    notes
}
