//! `.heapsnapshot` files in and out.
