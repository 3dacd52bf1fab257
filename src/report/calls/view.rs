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
