//! Reports on a core or minidump.

mod calls;
mod code;
mod diagnosis;
mod frame;
mod meanings;
mod memory;
mod modules;
mod stacks;
mod summary;
mod triage;
mod view;

pub use triage::Inventory;
pub use view::ProcessView;

use std::sync::Arc;

use super::calls::CauseReports;
use super::graph::GraphReports;
use super::heap::HeapReports;
use super::session::{OpenOptions, Subject};
use super::{Report, View, parse_address};
use crate::dump::{Address, Dump};
use crate::error::{Error, Result};
use crate::input::{Input, Kind};
use crate::stack::{StackShape, Stacks};

/// How far the TUI can scroll from an address.
const BROWSED_WORDS: usize = 1 << 17;

struct DumpReports {
    title: String,
    stacks: Arc<Stacks>,
    heap: Arc<HeapReports>,
    /// The one that the heap's views are of.
    isolate: usize,
    causes: CauseReports,
}

pub(super) fn open(input: Arc<Input>, options: &OpenOptions) -> Result<Box<dyn Subject>> {
    let title = input.path().display().to_string();
    let dump = Arc::new(Dump::open(input, &options.file_search())?);
    let heap = Arc::new(HeapReports::new(dump.clone(), options)?);
    let finder = heap.clone();
    let stacks = Arc::new(Stacks::new(dump, heap.given_table(), move || finder.engine().ok().cloned()));
    Ok(Box::new(DumpReports { title, stacks, heap, isolate: options.isolate, causes: CauseReports::default() }))
}

impl DumpReports {
    fn process_report(&self, view: &ProcessView) -> Result<Report> {
        let stacks = &self.stacks;
        match *view {
            ProcessView::Stacks(ref shape) => Ok(stacks::report(stacks, shape)),
            ProcessView::Frame { thread, frame } => frame::report(stacks, thread, frame),
            ProcessView::Registers { thread } => code::registers(stacks, thread),
            ProcessView::Modules => Ok(modules::report(stacks)),
            ProcessView::Memory { address: None } => Ok(memory::regions(stacks)),
            ProcessView::Memory { address: Some(address) } => memory::words(stacks, Address(address), BROWSED_WORDS),
            ProcessView::Words { address, count } => memory::words(stacks, Address(address), count),
            ProcessView::Disassembly { address, count } => code::disassemble(stacks, address.map(Address), count),
            ProcessView::Search(ref pattern) => Ok(memory::search(stacks, pattern)),
        }
    }
}

impl Subject for DumpReports {
    fn described(&self) -> &'static str {
        if self.stacks.dump().kind() == Kind::Core { "a core" } else { "a minidump" }
    }

    fn tabs(&self) -> Vec<View> {
        let machine =
            [ProcessView::Registers { thread: None }, ProcessView::Memory { address: None }, ProcessView::Modules];
        [View::Summary, View::Process(ProcessView::Stacks(StackShape::default()))]
            .into_iter()
            .chain(self.heap.tabs())
            .chain(machine.map(View::Process))
            .collect()
    }

    fn first_look(&self) -> Report {
        summary::report(self, false).with_warnings(&self.stacks.warnings())
    }

    fn report(&self, view: &View) -> Result<Option<Report>> {
        let report = match view {
            View::Summary => Some(summary::report(self, true)),
            View::Process(view) => Some(self.process_report(view)?),
            View::Calls(view) => calls::report(&self.stacks, &self.causes, view)?,
            _ => self.heap.report(view)?,
        };
        Ok(report.map(|report| report.with_warnings(&self.stacks.warnings())))
    }

    fn graph(&self) -> Result<Option<GraphReports>> {
        Ok(Some(self.heap.graph()?.with_warnings(&self.stacks.dump().warnings())))
    }

    fn isolate_count(&self) -> usize {
        self.heap.engine().map_or(1, |engine| engine.heaps.len())
    }

    /// An address, a REF, or `/` and a pattern to search memory for.
    fn locate(&self, text: &str) -> Result<View> {
        if let Some(pattern) = text.strip_prefix('/') {
            return Ok(View::Process(ProcessView::Search(pattern.parse().map_err(Error::usage)?)));
        }
        let Ok(address) = parse_address(text) else { return Ok(View::inspect(text)) };
        Ok(meanings::of_word(&self.stacks, address, None)
            .and_then(|annotation| annotation.link)
            .unwrap_or(View::memory(address)))
    }
}
