//! What can be asked of a dump as a process.

#[derive(Clone, Debug)]
pub enum ProcessView {
    Stacks,
    Modules,
    Memory { address: Option<u64> },
}

impl ProcessView {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Stacks => "Stacks",
            Self::Modules => "Modules",
            Self::Memory { .. } => "Memory",
        }
    }
}
