//! The system's allocator, but small blocks grow by moving.
//!
//! glibc caches small blocks by thread, whoever allocated them, yet grows each under the lock of its first owner. Two
//! threads that had passed on a few blocks then waited for each other at every text that they built.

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
        unsafe {
            if layout.size() <= SMALL {
                Moving.realloc(block, layout, size)
            } else {
                System.realloc(block, layout, size)
            }
        }
    }
}

/// Has the trait's own `realloc`, which allocates, copies and frees.
struct Moving;

#[allow(unsafe_code)]
// SAFETY: as above.
unsafe impl GlobalAlloc for Moving {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
