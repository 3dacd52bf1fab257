//! The questions that can be asked of a file. Commands, TUI tabs and links between rows are all views.

use super::calls::CallView;
use super::dump::ProcessView;
use super::graph::GraphView;
use super::heap::HeapView;

#[derive(Clone, Debug)]
pub enum View {
    Summary,
    /// Threads, modules and memory of a dump.
    Process(ProcessView),
    /// The pages of a dump's JavaScript heap.
    Heap(HeapView),
    /// Objects and what retains them, in a dump or a snapshot.
    Graph(GraphView),
    /// Call trees.
    Calls(CallView),
}

impl View {
    /// A word or two for tabs, breadcrumbs and messages.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Summary => "Summary",
            Self::Process(view) => view.name(),
            Self::Heap(view) => view.name(),
            Self::Graph(view) => view.name(),
            Self::Calls(view) => view.name(),
        }
    }

    pub fn inspect(reference: impl Into<String>) -> Self {
        Self::Graph(GraphView::Inspect { reference: reference.into() })
    }

    pub fn memory(address: u64) -> Self {
        Self::Process(ProcessView::Memory { address: Some(address) })
    }
}

/// Hexadecimal, with or without `0x`.
pub fn parse_address(text: &str) -> Result<u64, String> {
    let digits = text.trim().trim_start_matches("0x").trim_start_matches("0X").replace(['`', '_'], "");
    u64::from_str_radix(&digits, 16).map_err(|_| format!("`{text}` is not a hexadecimal address such as 0x3f2a0040"))
}

pub fn parse_size(text: &str) -> Result<u64, String> {
    parse_size::parse_size(text).map_err(|_| format!("`{text}` is not a size such as 512, 64kB or 1MiB"))
}
