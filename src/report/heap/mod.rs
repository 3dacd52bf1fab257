//! Reports on the JavaScript heap in a dump.

mod pages;
mod summary;
mod view;

use std::sync::{Arc, OnceLock};

pub use view::HeapView;

use super::graph::GraphReports;
use super::{OpenOptions, Report, View};
use crate::consts;
use crate::dump::Dump;
use crate::error::{Error, Result, Warning};
use crate::text;
use crate::v8::{Census, Engine, Heap};

/// Cheap to make: V8 is looked for when something first asks.
pub struct HeapReports {
    dump: Arc<Dump>,
    given_table: Option<&'static consts::Table>,
    chosen_isolate: usize,
    found: OnceLock<Result<(Arc<Engine>, Vec<IsolateReports>)>>,
}

/// What has been computed so far about one isolate.
struct IsolateReports {
    heap: Arc<Heap>,
    census: OnceLock<Census>,
}

impl HeapReports {
    pub fn new(dump: Arc<Dump>, options: &OpenOptions) -> Result<Self> {
        let given_table = options.consts.as_deref().map(consts::load).transpose()?;
        let reports = Self { dump, given_table, chosen_isolate: options.isolate, found: OnceLock::new() };
        // What the user asked for by name is checked at once, rather than passed over by a view that can do without.
        if given_table.is_some_and(|table| !table.roots.is_empty()) || options.isolate > 0 {
            reports.isolate()?;
        }
        Ok(reports)
    }

    fn found(&self) -> Result<&(Arc<Engine>, Vec<IsolateReports>)> {
        let find = || {
            let engine = Engine::find(&self.dump, self.given_table)?;
            let isolates = engine.heaps.iter().map(|heap| IsolateReports::new(heap.clone())).collect();
            Ok((Arc::new(engine), isolates))
        };
        self.found.get_or_init(find).as_ref().map_err(Error::clone)
    }

    pub fn given_table(&self) -> Option<&'static consts::Table> {
        self.given_table
    }

    /// The error says why the dump has no heap.
    pub fn engine(&self) -> Result<&Arc<Engine>> {
        Ok(&self.found()?.0)
    }

    fn isolate(&self) -> Result<&IsolateReports> {
        let isolates = &self.found()?.1;
        isolates.get(self.chosen_isolate).ok_or_else(|| {
            let count = text::plural(isolates.len() as u64, "isolate");
            Error::usage(format!("there is no isolate {}: the dump has {count}, numbered from 0", self.chosen_isolate))
        })
    }

    pub fn tabs(&self) -> Vec<View> {
        match self.engine() {
            Ok(_) => {
                GraphReports::tabs().into_iter().chain([HeapView::Spaces, HeapView::Types].map(View::from)).collect()
            }
            Err(_) => Vec::new(),
        }
    }

    /// The live objects.
    pub fn graph(&self) -> Result<GraphReports> {
        Err(Error::usage("this build makes no graph of a dump"))
    }

    /// `None` for a view that is not about the heap.
    pub fn report(&self, view: &View) -> Result<Option<Report>> {
        match view {
            View::Heap(view) => self.isolate()?.report(view).map(Some),
            View::Graph(view) => self.graph()?.report(view).map(Some),
            _ => Ok(None),
        }
    }
}

impl IsolateReports {
    fn new(heap: Arc<Heap>) -> Self {
        Self { heap, census: OnceLock::new() }
    }

    fn census(&self) -> &Census {
        self.census.get_or_init(|| Census::take(&self.heap))
    }

    fn warnings(&self) -> Vec<Warning> {
        self.census().warnings(&self.heap)
    }

    fn report(&self, view: &HeapView) -> Result<Report> {
        let report = match view {
            HeapView::Spaces => Report::new("Spaces").with_main(self.spaces_table()),
            HeapView::Pages { space } => self.pages(space)?,
            HeapView::Types => self.types(),
            HeapView::OnPage { address } => self.objects_on_page(*address),
            HeapView::OfType { name } => self.objects_of_type(name),
        };
        Ok(report.with_warnings(&self.warnings()))
    }
}
