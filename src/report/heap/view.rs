//! What can be asked of a heap's pages.

#[derive(Clone, Debug)]
pub enum HeapView {
    Spaces,
    Pages { space: String },
    Types,
}

impl HeapView {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Spaces => "Spaces",
            Self::Pages { .. } => "Pages",
            Self::Types => "Types",
        }
    }
}
