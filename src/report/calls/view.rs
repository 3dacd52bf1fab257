//! What can be asked of a call tree.

#[derive(Clone, Debug)]
pub enum CallView {
    Calls,
}

impl CallView {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Calls => "Calls",
        }
    }
}

impl crate::report::View {
    pub fn merge_distance(&self) -> Option<usize> {
        None
    }
    pub fn with_merge_distance(&self, _: usize) -> Option<Self> {
        None
    }
    pub fn spanning(&self, _: &Self) -> Option<Self> {
        None
    }
    pub fn reference(&self) -> Option<&str> {
        match self {
            Self::Graph(crate::report::graph::GraphView::Inspect { reference, .. }) => Some(reference),
            _ => None,
        }
    }
}
