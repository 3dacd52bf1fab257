//! What can be asked of a dump as a process.

use crate::stack::StackShape;

#[derive(Clone, Debug)]
pub enum ProcessView {
    Stacks(StackShape),
    Modules,
    Memory { address: Option<u64> },
}

impl ProcessView {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Stacks(_) => "Stacks",
            Self::Modules => "Modules",
            Self::Memory { .. } => "Memory",
        }
    }
}
