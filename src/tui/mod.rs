//! The terminal UI. It shows any report and knows nothing of V8.
//!
//! `App` holds the state and takes events, `draw` paints it, and all that is slow runs as a `Job` on another thread.

mod actions;
mod app;
mod content;
mod dialog;
mod draw;
mod flame;
mod grid;
mod job;
mod keys;
mod outline;
mod page;
mod reader;
mod source;
mod terminal;

pub use app::{App, Request, Settings};
pub use source::Source;
pub use terminal::run;
