//! Work that is done off the drawing thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use crate::error::{Error, Result};

/// Dropping a job abandons it: its result is never seen, and work that watches its `Wanted` stops.
pub struct Job<T> {
    result: Receiver<Result<T>>,
    wanted: Wanted,
}

#[derive(Clone)]
pub struct Wanted(Arc<AtomicBool>);

impl Wanted {
    pub fn always() -> Self {
        Self(Arc::new(AtomicBool::new(true)))
    }

    pub fn still(&self) -> bool {
        self.0.load(Relaxed)
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(work: impl FnOnce(&Wanted) -> Result<T> + Send + 'static) -> Self {
        let (sender, result) = mpsc::channel();
        let wanted = Wanted::always();
        let watched = wanted.clone();
        thread::spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&watched)));
            // Nobody listens to an abandoned job.
            let _ = sender.send(outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic))));
        });
        Self { result, wanted }
    }

    /// The result of the job in `slot`, which is emptied, if it has finished.
    pub fn finished(slot: &mut Option<Self>) -> Option<Result<T>> {
        let result = slot.as_ref()?.result.try_recv().ok()?;
        *slot = None;
        Some(result)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.wanted.0.store(false, Relaxed);
    }
}

/// Freeing ten million rows takes longer than a key may.
pub fn discard(value: impl Send + 'static) {
    thread::spawn(move || drop(value));
}
