//! The heap in a dump.
