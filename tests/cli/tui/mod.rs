//! Keystroke journeys.
