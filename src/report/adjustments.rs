//! What an interface can read from a view, or change in it, without knowing which view it is.

use super::View;
use super::calls::{CallOptions, CallView};
use super::dump::ProcessView;
use super::graph::{ClassFilter, GraphView};
use crate::stack::{MAX_MERGE_DISTANCE, StackShape};

impl View {
    /// The REF of the object that it inspects.
    pub fn reference(&self) -> Option<&str> {
        match self {
            Self::Graph(GraphView::Inspect { reference, .. }) => Some(reference),
            _ => None,
        }
    }

    fn shape_mut(&mut self) -> Option<&mut StackShape> {
        match self {
            Self::Process(ProcessView::Stacks(shape)) => Some(shape),
            Self::Calls(CallView::Tree(options)) => Some(&mut options.shape),
            _ => None,
        }
    }

    /// `None` for a view that has no stacks.
    pub fn merge_distance(&self) -> Option<usize> {
        Some(self.clone().shape_mut()?.merge_recursive_frames.unwrap_or(0))
    }

    pub fn with_merge_distance(&self, distance: usize) -> Option<Self> {
        let mut view = self.clone();
        view.shape_mut()?.merge_recursive_frames = Some(distance.min(MAX_MERGE_DISTANCE));
        Some(view)
    }

    /// The classes allocated in two spans of time and between them.
    pub fn spanning(&self, other: &Self) -> Option<Self> {
        let (Self::Graph(GraphView::Classes(filter)), Self::Graph(GraphView::Classes(other))) = (self, other) else {
            return None;
        };
        let (a, b) = (filter.ids.as_ref()?, other.ids.as_ref()?);
        let ids = Some(a.start.min(b.start)..a.end.max(b.end));
        Some(GraphView::Classes(ClassFilter { ids, ..filter.clone() }).into())
    }

    /// The view whose report carries this one's stacks as a call tree.
    pub fn as_call_tree(&self) -> Option<Self> {
        match self {
            Self::Calls(CallView::Tree(_)) => Some(self.clone()),
            Self::Summary => Some(CallOptions::default().into()),
            _ => Some(CallOptions { shape: self.clone().shape_mut()?.clone(), ..CallOptions::default() }.into()),
        }
    }
}
