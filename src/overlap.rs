//! Makes the parts of a long output on all cores, and writes them in order.

use std::io;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// No part is begun while this many bytes before it wait to be written.
const MAX_BYTES_AHEAD: usize = 16 << 20;
/// What a shorter part counts as, so that the search for the next is short too.
const MIN_PART_BYTES: usize = 64 << 10;

/// `make` appends the bytes of a part, or only of its start, and returns the parts that are left of it.
///
/// The helpers are not rayon's threads, which must not wait for a slow reader.
pub fn write_in_order<P: Send>(
    parts: Vec<P>,
    make: impl Fn(P, &mut Vec<u8>) -> io::Result<Vec<P>> + Sync,
    mut write: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let helpers = if parts.is_empty() { 0..0 } else { 1..rayon::current_num_threads() };
    let slots = parts.into_iter().rev().map(Slot::Waiting).collect();
    let (shared, make) =
        (&Shared { queue: Mutex::new(Queue { slots, spare: Vec::new() }), changed: Condvar::new() }, &make);
    thread::scope(|scope| {
        // This thread can do without those that the system refuses.
        let spawn = |worker| thread::Builder::new().spawn_scoped(scope, move || shared.work(worker, make, None)).ok();
        let helpers: Vec<_> = helpers.filter_map(spawn).collect();
        shared.work(0, make, Some(&mut write))?;
        helpers
            .into_iter()
            .try_for_each(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

enum Slot<P> {
    Waiting(P),
    /// By the worker of that number.
    Taken(usize),
    Made(Vec<u8>),
}

struct Queue<P> {
    /// From last to first, since nearly all changes are among the first few.
    slots: Vec<Slot<P>>,
    /// Buffers that have been written, and are still in the processor's cache.
    spare: Vec<Vec<u8>>,
}

struct Shared<P> {
    queue: Mutex<Queue<P>>,
    changed: Condvar,
}

/// A worker that ends, also by an error or a panic, leaves nothing for the others to wait for.
struct Leaving<'a, P>(&'a Shared<P>);

impl<P> Drop for Leaving<'_, P> {
    fn drop(&mut self) {
        self.0.lock().slots.clear();
        self.0.changed.notify_all();
    }
}

type Write<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

impl<P> Shared<P> {
    fn lock(&self) -> MutexGuard<'_, Queue<P>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The worker that can `write` does that before anything else.
    fn work(
        &self,
        worker: usize,
        make: impl Fn(P, &mut Vec<u8>) -> io::Result<Vec<P>>,
        mut write: Option<Write>,
    ) -> io::Result<()> {
        let _leaving = Leaving(self);
        let mut queue = self.lock();
        while !queue.slots.is_empty() {
            if let Some(write) = &mut write
                && let Some(Slot::Made(mut bytes)) = queue.slots.pop_if(|slot| matches!(slot, Slot::Made(_)))
            {
                drop(queue);
                write(&bytes)?;
                bytes.clear();
                queue = self.lock();
                queue.spare.push(bytes);
            } else if let Some(part) = queue.take(worker) {
                let mut bytes = queue.spare.pop().unwrap_or_default();
                drop(queue);
                let rest = make(part, &mut bytes)?;
                queue = self.lock();
                queue.put_back(worker, bytes, rest);
            } else {
                queue = self.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
                continue;
            }
            self.changed.notify_all();
        }
        Ok(())
    }
}

impl<P> Queue<P> {
    fn take(&mut self, worker: usize) -> Option<P> {
        let mut ahead = 0;
        for slot in self.slots.iter_mut().rev() {
            match std::mem::replace(slot, Slot::Taken(worker)) {
                Slot::Waiting(part) => return Some(part),
                other => *slot = other,
            }
            ahead += if let Slot::Made(bytes) = slot { bytes.len().max(MIN_PART_BYTES) } else { 0 };
            if ahead >= MAX_BYTES_AHEAD {
                break;
            }
        }
        None
    }

    fn put_back(&mut self, worker: usize, bytes: Vec<u8>, rest: Vec<P>) {
        let is_own = |slot: &Slot<P>| matches!(*slot, Slot::Taken(taker) if taker == worker);
        let Some(at) = self.slots.iter().rposition(is_own) else { return };
        let made = if bytes.is_empty() {
            self.spare.push(bytes);
            None
        } else {
            Some(Slot::Made(bytes))
        };
        self.slots.splice(at..=at, rest.into_iter().rev().map(Slot::Waiting).chain(made));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A part is a stretch of numbers, of which it writes the first and halves the rest.
    fn count_to(end: u32, failing: u32, write: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let make = |(start, end): (u32, u32), bytes: &mut Vec<u8>| {
            bytes.extend(start.to_le_bytes());
            let middle = (start + 1).midpoint(end);
            let rest = [(start + 1, middle), (middle, end)].into_iter().filter(|(start, end)| start < end);
            if start == failing { Err(io::Error::other("not made")) } else { Ok(rest.collect()) }
        };
        write_in_order(vec![(0, end)], make, write)
    }

    #[test]
    fn parts_are_written_in_order() {
        let mut written = Vec::new();
        count_to(20_000, u32::MAX, |bytes| io::Write::write_all(&mut written, bytes)).unwrap();
        assert!(written.into_iter().eq((0..20_000u32).flat_map(u32::to_le_bytes)));
    }

    #[test]
    fn an_error_on_any_thread_ends_all() {
        for failing in (0..2000).step_by(97) {
            assert_eq!(count_to(2000, failing, |_| Ok(())).unwrap_err().to_string(), "not made");
        }
        assert_eq!(count_to(20_000, u32::MAX, |_| Err(io::Error::other("full"))).unwrap_err().to_string(), "full");
    }
}
