//! What can be asked of a dump as a process.

use crate::stack::StackShape;
use crate::stack::search::Pattern;

#[derive(Clone, Debug)]
pub enum ProcessView {
    Stacks(StackShape),
    /// By its place in the whole stack.
    Frame {
        thread: Option<u64>,
        frame: usize,
    },
    /// Of the thread with that id, or else of the one that crashed.
    Registers {
        thread: Option<u64>,
    },
    Modules,
    /// The words from an address on or, without one, the regions.
    Memory {
        address: Option<u64>,
    },
    Words {
        address: u64,
        count: usize,
    },
    /// Around an address, or else around the crash.
    Disassembly {
        address: Option<u64>,
        count: usize,
    },
    Search(Pattern),
}

impl ProcessView {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Stacks(_) => "Stacks",
            Self::Frame { .. } => "Frame",
            Self::Registers { .. } => "Registers",
            Self::Modules => "Modules",
            Self::Memory { .. } | Self::Words { .. } => "Memory",
            Self::Disassembly { .. } => "Code",
            Self::Search(_) => "Search",
        }
    }
}
