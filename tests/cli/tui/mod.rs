//! The terminal UI, driven by keystrokes, and the exporters that share its reports.

mod driver;
mod fixture;
mod keys;
mod trees;
