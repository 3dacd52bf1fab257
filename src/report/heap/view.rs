//! What can be asked of a heap's pages.

use crate::report::View;

#[derive(Clone, Debug)]
pub enum HeapView {
    Spaces,
    Pages {
        space: String,
    },
    Types,
    Environment,
    /// The objects on the page at this address, live or dead.
    OnPage {
        address: u64,
    },
    /// The objects of an instance type, live or dead.
    OfType {
        name: &'static str,
    },
}

impl HeapView {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Spaces => "Spaces",
            Self::Pages { .. } => "Pages",
            Self::Types => "Types",
            Self::Environment => "Environment",
            Self::OnPage { .. } | Self::OfType { .. } => "Objects",
        }
    }
}

impl From<HeapView> for View {
    fn from(view: HeapView) -> Self {
        Self::Heap(view)
    }
}
