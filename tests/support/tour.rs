//! Looks at a file as a curious user would. The fuzz targets share this.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use heapgrok::consts::Label;
use heapgrok::dump::{Dump, FileSearch};
use heapgrok::error::Result;
use heapgrok::export::{self, Format};
use heapgrok::input::Input;
use heapgrok::report::calls::CallOptions;
use heapgrok::report::dump::ProcessView;
use heapgrok::report::graph::{ClassFilter, GraphView, ObjectFilter, Part};
use heapgrok::report::{OpenOptions, Report, Section, Session, Table, View};
use heapgrok::v8::Engine;

const ROWS_EXPORTED: usize = 60;
const LINKS_FOLLOWED: usize = 4;
const VIEWS_OF_A_VARIANT: usize = 2;

/// Damage can make a dump name any file, so its modules are looked for only where there are none.
pub fn without_modules() -> OpenOptions {
    OpenOptions { sysroot: Some(concat!(env!("CARGO_MANIFEST_DIR"), "/src").into()), ..OpenOptions::default() }
}

/// The file's tabs, and the views that only a command leads to.
pub fn views(session: &Session) -> Vec<View> {
    let classes = |garbage, only| GraphView::Classes(ClassFilter { garbage, only, ..ClassFilter::default() });
    let conditions = vec!["/^[a-n]/~7".parse().unwrap()];
    let of_heap = [
        classes(true, None),
        classes(false, Some(Part::DetachedDom)),
        classes(false, Some(Part::Unreachable)),
        GraphView::Objects(ObjectFilter { conditions, ..ObjectFilter::default() }),
        GraphView::Inspect { reference: "globalThis".to_owned() },
        GraphView::Paths { reference: r#"globalThis.app.sessions.get("k1").user"#.to_owned() },
    ];
    let mut views = session.tabs();
    if views.iter().any(|tab| matches!(tab, View::Graph(_))) {
        views.extend(of_heap.map(View::from));
    }
    if views.iter().any(|tab| matches!(tab, View::Process(_))) {
        views.push(View::Process(ProcessView::Disassembly { address: None, count: ROWS_EXPORTED }));
        views.push(CallOptions::default().into());
    }
    views
}

/// Exports `view` and the views that a chain of its links leads to, and gives the first report.
pub fn visit(session: &Session, view: &View, random: &mut Rng) -> Result<Report> {
    let first = session.report(view)?;
    let mut report = first.clone();
    for _ in 0..LINKS_FOLLOWED {
        export(&report, random);
        let link = random.choice(&report.sections).and_then(|section| any_link(section, random));
        let Some(next) = link.and_then(|link| session.report(&link).ok()) else { break };
        report = next;
    }
    Ok(first)
}

/// A cell is computed only when something shows it.
pub fn export(report: &Report, random: &mut Rng) {
    let format = random.choice(Format::all_for(report).collect::<Vec<_>>()).unwrap();
    export::write(report, format, Some(ROWS_EXPORTED), &mut io::sink()).unwrap();
}

/// Names every object and edge of the heap, if there is one.
pub fn export_heap(session: &Session) {
    if let Ok(graph) = session.graph() {
        heapgrok::snapshot::write(graph.analysis().graph(), graph.analysis().source(), &mut io::sink()).unwrap();
    }
}

/// A sample's own table fits it, so nothing else has one inferred.
pub fn infer_table(file: &Path) -> Result<String> {
    let search = FileSearch { sysroot: without_modules().sysroot, ..FileSearch::default() };
    let dump = Dump::open(Arc::new(Input::open(file)?), &search)?;
    Engine::infer_table(&Arc::new(dump), &Label::default(), None)
}

/// The codes of the warnings in each view that gave an answer, or `None` after a panic.
pub fn look_at(file: &Path, random: &mut Rng) -> Option<Vec<Vec<&'static str>>> {
    let look = || {
        let Ok(session) = Session::open(file, &without_modules()) else { return Vec::new() };
        let summary = visit(&session, &View::Summary, random);
        let views = random.choose_multiple(views(&session), VIEWS_OF_A_VARIANT);
        match random.u8(..16) {
            0 => export_heap(&session),
            1 | 2 => drop(infer_table(file)),
            _ => {}
        }
        let reports = views.iter().map(|view| visit(&session, view, random)).chain([summary]).flatten();
        reports.map(|report| report.warnings.iter().map(|warning| warning.code).collect()).collect()
    };
    catch_unwind(AssertUnwindSafe(look)).ok()
}

fn any_link(section: &Section, random: &mut Rng) -> Option<View> {
    match section {
        Section::Facts(facts) => random.choice(&facts.entries)?.link.clone(),
        Section::Table(table) => any_link_below(table.clone(), random),
        _ => None,
    }
}

fn any_link_below(mut table: Table, random: &mut Rng) -> Option<View> {
    loop {
        let row = random.choice(0..table.len())?;
        let link = table.link(row);
        match table.children(row) {
            Some(children) if link.is_none() || random.bool() => table = children,
            _ => return link,
        }
    }
}
