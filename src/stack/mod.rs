//! Unwinding, symbols, merging, buckets and signatures.
