//! Reports on the JavaScript heap in a dump.

mod view;

pub use view::HeapView;
