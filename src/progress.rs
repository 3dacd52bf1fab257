//! How far the slow work has got. Workers report here; the command line and the TUI poll it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

static RUNNING: Mutex<Vec<Arc<Counter>>> = Mutex::new(Vec::new());

struct Counter {
    label: &'static str,
    total: u64,
    done: AtomicU64,
}

/// A piece of slow work, shown for as long as this value lives.
pub struct Stage(Arc<Counter>);

/// The state of the stage that began last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status {
    pub label: &'static str,
    /// From 0 to 1, where the amount of work is known.
    pub fraction: Option<f64>,
}

fn running() -> MutexGuard<'static, Vec<Arc<Counter>>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Stage {
    /// `total` is in any unit; 0 means unknown.
    pub fn begin(label: &'static str, total: u64) -> Self {
        let counter = Arc::new(Counter { label, total, done: AtomicU64::new(0) });
        running().push(counter.clone());
        Self(counter)
    }

    pub fn advance(&self, amount: u64) {
        self.0.done.fetch_add(amount, Relaxed);
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        running().retain(|counter| !Arc::ptr_eq(counter, &self.0));
    }
}

pub fn status() -> Option<Status> {
    running().last().map(|counter| Status {
        label: counter.label,
        fraction: (counter.total > 0).then(|| (counter.done.load(Relaxed) as f64 / counter.total as f64).min(1.0)),
    })
}
