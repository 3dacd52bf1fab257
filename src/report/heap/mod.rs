//! Reports on the JavaScript heap in a dump.

mod environment;
mod extract;
mod inspect;
mod members;
mod pages;
mod summary;
mod view;

use std::sync::{Arc, OnceLock};

pub use extract::extract;
pub use view::HeapView;

use super::graph::{ClassFilter, GraphReports, GraphView};
use super::{Facts, OpenOptions, Report, Value, View};
use crate::consts;
use crate::dump::{Address, Dump};
use crate::error::{Error, Result, Warning};
use crate::graph::{Origin, Reference};
use crate::text;
use crate::v8::{Census, Engine, Heap, HeapGraph, Liveness, Tally};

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
    live: OnceLock<Result<Live>>,
    garbage: OnceLock<Result<GraphReports>>,
}

struct Live {
    liveness: Liveness,
    objects: Arc<HeapGraph>,
    reports: GraphReports,
    garbage: Tally,
}

impl HeapReports {
    pub fn new(dump: Arc<Dump>, options: &OpenOptions) -> Result<Self> {
        let given_table = options.consts.as_deref().map(consts::load).transpose()?;
        let reports = Self { dump, given_table, chosen_isolate: options.isolate, found: OnceLock::new() };
        // What the user asked for by name is checked at once, rather than passed over by a view that can do without.
        // An imported table is also of use in a dump that has no heap.
        let is_for_heap = |table: &consts::Table| {
            !table.roots.is_empty() || reports.engine().is_err() && Engine::find(&reports.dump, None).is_ok()
        };
        if given_table.is_some_and(is_for_heap) || options.isolate > 0 {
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
        Ok(self.isolate()?.live()?.reports.clone())
    }

    /// `None` for a view that is not about the heap.
    pub fn report(&self, view: &View) -> Result<Option<Report>> {
        match view {
            View::Heap(HeapView::Environment) => environment::report(&self.dump).map(Some),
            View::Heap(view) => self.isolate()?.report(view).map(Some),
            View::Graph(view) => self.isolate()?.graph_report(view).map(Some),
            _ => Ok(None),
        }
    }
}

impl IsolateReports {
    fn new(heap: Arc<Heap>) -> Self {
        Self { heap, census: OnceLock::new(), live: OnceLock::new(), garbage: OnceLock::new() }
    }

    fn census(&self) -> &Census {
        self.census.get_or_init(|| Census::take(&self.heap))
    }

    fn warnings(&self) -> Vec<Warning> {
        self.census().warnings(&self.heap)
    }

    fn live(&self) -> Result<&Live> {
        let build = || {
            // Marking keeps one core busy, which leaves the others for the walk.
            let liveness = std::thread::scope(|scope| {
                scope.spawn(|| self.census());
                Liveness::trace(self.heap.clone())
            })?;
            let objects = Arc::new(liveness.live_graph()?);
            let reports = self.reports_on(objects.clone(), &liveness);
            Ok(Live { garbage: liveness.garbage(self.census()), liveness, objects, reports })
        };
        self.live.get_or_init(build).as_ref().map_err(Error::clone)
    }

    fn reports_on(&self, objects: Arc<HeapGraph>, liveness: &Liveness) -> GraphReports {
        GraphReports::new(objects.graph().clone(), objects)
            .with_warnings(&self.warnings())
            .with_warnings(&liveness.warnings())
    }

    fn garbage(&self) -> Result<&GraphReports> {
        let liveness = &self.live()?.liveness;
        let build = || Ok(self.reports_on(Arc::new(liveness.garbage_graph()?), liveness));
        self.garbage.get_or_init(build).as_ref().map_err(Error::clone)
    }

    fn graph_report(&self, view: &GraphView) -> Result<Report> {
        match view {
            GraphView::Inspect { reference } => self.inspect(reference).or_else(|error| {
                // The graph has nodes that are no objects: groups of roots, and the bytes of buffers.
                let is_elsewhere = match reference.parse::<Reference>()?.origin {
                    Origin::Address(address) => self.heap.pages.containing(Address(address)).is_none(),
                    origin => origin != Origin::Global,
                };
                is_elsewhere.then(|| self.live().ok()?.reports.report(view).ok()).flatten().ok_or(error)
            }),
            _ if view.is_about_garbage() => self.garbage()?.report(view),
            GraphView::Classes(filter) => {
                let (live, garbage) = (self.live()?, ClassFilter { garbage: true, ..filter.clone() });
                let figures = Facts::new("")
                    .for_scripts("garbage_count", Value::Count(live.garbage.count))
                    .fact("garbage_size", "Garbage, not counted above", Value::Bytes(live.garbage.size))
                    .leading_to(View::from(GraphView::Classes(garbage)));
                Ok(live.reports.report(view)?.with(figures))
            }
            _ => self.live()?.reports.report(view),
        }
    }

    fn report(&self, view: &HeapView) -> Result<Report> {
        let report = match view {
            HeapView::Environment => return environment::report(self.heap.dump()),
            HeapView::Spaces => Report::new("Spaces").with_main(self.spaces_table()),
            HeapView::Pages { space } => self.pages(space)?,
            HeapView::Types => self.types(),
            HeapView::OnPage { address } => self.objects_on_page(*address),
            HeapView::OfType { name } => self.objects_of_type(name),
        };
        Ok(report.with_warnings(&self.warnings()))
    }
}
