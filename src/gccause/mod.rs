//! Which calls can lead to a garbage collection.
