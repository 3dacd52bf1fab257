//! The commands, grouped as the views are.

pub mod calls;
pub mod graph;
pub mod heap;
pub mod process;
pub mod setup;

const HEAP_HELP: &str = "A core, a full minidump or a heap snapshot";
const PAGES_HELP: &str = "A core or a full minidump";
const DUMP_HELP: &str = "A core or a minidump";
