//! Weighted call trees.
