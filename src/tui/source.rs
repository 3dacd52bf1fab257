//! What the TUI needs from an open file.

use std::sync::Arc;

use crate::error::Result;
use crate::report::{Report, Session, View};

/// Every method may be slow, and is called on a worker thread.
pub trait Source: Send + Sync {
    fn tabs(&self) -> Vec<View>;
    fn first_look(&self) -> Report;
    fn report(&self, view: &View) -> Result<Report>;
    fn locate(&self, text: &str) -> Result<View>;
    fn isolate_count(&self) -> usize;
    fn with_isolate(&self, isolate: usize) -> Result<Arc<dyn Source>>;
}

impl Source for Session {
    fn tabs(&self) -> Vec<View> {
        self.tabs()
    }

    fn first_look(&self) -> Report {
        self.first_look()
    }

    fn report(&self, view: &View) -> Result<Report> {
        self.report(view)
    }

    fn locate(&self, text: &str) -> Result<View> {
        self.locate(text)
    }

    fn isolate_count(&self) -> usize {
        self.isolate_count()
    }

    fn with_isolate(&self, isolate: usize) -> Result<Arc<dyn Source>> {
        Ok(Arc::new(self.with_isolate(isolate)?))
    }
}

/// A source without the process's data, for a screen that others watch.
pub struct Redacted(pub Arc<dyn Source>);

impl Source for Redacted {
    fn tabs(&self) -> Vec<View> {
        self.0.tabs()
    }

    fn first_look(&self) -> Report {
        self.0.first_look().redacted()
    }

    fn report(&self, view: &View) -> Result<Report> {
        self.0.report(view).map(Report::redacted)
    }

    fn locate(&self, text: &str) -> Result<View> {
        self.0.locate(text)
    }

    fn isolate_count(&self) -> usize {
        self.0.isolate_count()
    }

    fn with_isolate(&self, isolate: usize) -> Result<Arc<dyn Source>> {
        Ok(Arc::new(Self(self.0.with_isolate(isolate)?)))
    }
}
