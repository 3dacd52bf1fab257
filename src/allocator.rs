//! The system's allocator, but small blocks grow by moving.
//!
//! glibc caches a small block on the thread that frees it, yet grows it under the lock of the thread that first had it.
//! Threads that pass on a few blocks would wait for each other at every text that they build.

use std::alloc::{GlobalAlloc, Layout, System};

/// The largest that glibc caches.
const SMALL: usize = 1024;

pub struct Allocator;

#[allow(unsafe_code)]
// SAFETY: every block comes from `System` and goes back to it, with the caller's own layouts.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if layout.size() > SMALL {
            return unsafe { System.realloc(block, layout, size) };
        }
        // SAFETY: the caller vouches that `size` fits the alignment, and a new block overlaps no other.
        unsafe {
            let moved = System.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                System.dealloc(block, layout);
            }
            moved
        }
    }
}
