//! The terminal UI, driven by keystrokes, and the exporters that share its reports.

mod driver;
mod exports;
mod fixture;
mod interruptions;
mod journeys;
mod keys;
mod trees;
