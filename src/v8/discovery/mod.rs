//! Finds V8 in a dump: the table that fits it, and the heap of each isolate.

mod allocation;
mod assemble;
mod check;
mod headers;
mod lists;
mod salvage;

use std::cmp::Reverse;
use std::sync::Arc;

use self::headers::Header;
use super::heap::Heap;
use super::isolate::{Isolate, IsolatePlace};
use super::layout::{Layout, Page as PageFields};
use crate::consts::{self, Label, Table};
use crate::dump::{Address, Dump, Module};
use crate::error::{Error, Result, Warning};
use crate::input::Kind;

/// Far more workers than any process runs.
const MAX_ISOLATES: usize = 4096;
/// An idle isolate already has more than this in its pages.
const SMALLEST_HEAP: u64 = 4 << 20;

/// V8 as found in one dump.
pub struct Engine {
    pub table: &'static Table,
    pub provenance: Provenance,
    /// The main thread's first, then the workers' in the order of their threads.
    pub heaps: Vec<Arc<Heap>>,
    faults: Faults,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    Bundled,
    Given,
    /// Made just now from the executable.
    Generated,
}

/// Why a table was not taken. Later variants mean that it came closer.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Misfit {
    Lacks(&'static str),
    NoPages,
    Roots(String),
    Objects(String),
}

/// Ranks the tables that fit, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Faults {
    pages: usize,
    strings: Reverse<usize>,
}

impl Engine {
    /// With `given`, that table or none.
    pub fn find(dump: &Arc<Dump>, given: Option<&'static Table>) -> Result<Self> {
        let mut search = Search { dump, candidates: headers::aligned_addresses(dump.memory()), parsed: Vec::new() };
        let Some(table) = given else { return search.among_own() };
        let engine =
            search.best(&[table], Provenance::Given).map_err(|(_, misfit)| refusal_of_given(dump, table, misfit))?;
        // Pages can be unreadable for other reasons, so they speak against a table only if another reads them.
        match (engine.faults.pages > 0).then(|| search.among_own()) {
            Some(Ok(better)) if better.faults.pages < engine.faults.pages => {
                let evidence = format!("some pages do not walk to their ends, as they do with {}", better.table.name);
                Err(refusal_of_given(dump, table, Misfit::Objects(evidence)))
            }
            _ => Ok(engine),
        }
    }

    /// The heap that has `address` in one of its pages; the first, if they share the page.
    pub fn heap_containing(&self, address: Address) -> Option<&Arc<Heap>> {
        self.heaps.iter().find(|heap| heap.pages.containing(address).is_some())
    }

    /// Whether the table was made from the very executable that was dumped, and so also knows its patch level.
    pub fn has_own_table(&self, dump: &Dump) -> bool {
        self.provenance == Provenance::Generated || is_of_build(dump, self.table)
    }
}

fn is_truncated(dump: &Dump) -> bool {
    dump.warnings().iter().any(|warning| warning.code == "truncated")
}

fn is_of_build(dump: &Dump, table: &Table) -> bool {
    dump.modules().iter().any(|module| module.build_id.as_deref() == Some(table.build_id))
}

fn generate(dump: &Dump) -> Option<&'static Table> {
    let is_libnode = |module: &&Module| module.name().starts_with("libnode");
    let module = dump.modules().iter().find(is_libnode).or_else(|| dump.executable())?;
    consts::from_text(consts::generate(dump.memory().binary(module)?.path(), &Label::default()).ok()?).ok()
}

struct Search<'d> {
    dump: &'d Arc<Dump>,
    candidates: Vec<(Address, &'d [u8])>,
    /// What each layout of page headers has found. Most tables share theirs with others.
    parsed: Vec<(PageFields, Vec<Header>, Vec<IsolatePlace>)>,
}

impl Search<'_> {
    /// By a bundled table, or failing that by one made from the executable.
    fn among_own(&mut self) -> Result<Engine> {
        let dump = self.dump;
        let (of_build, others): (Vec<&Table>, Vec<&Table>) =
            consts::bundled().iter().partition(|table| is_of_build(dump, table));
        let bundled = self.best(&of_build, Provenance::Bundled).or_else(|_| self.best(&others, Provenance::Bundled));
        bundled.or_else(|(nearest, misfit)| {
            let generated = (misfit > Misfit::NoPages || is_truncated(dump)).then(|| generate(dump)).flatten();
            generated
                .and_then(|table| self.best(&[table], Provenance::Generated).ok())
                .ok_or_else(|| refusal(dump, nearest, misfit))
        })
    }

    /// The engine by the table that fits best; or the name of the one that came closest, and why it does not fit.
    fn best(&mut self, tables: &[&'static Table], provenance: Provenance) -> Result<Engine, (&'static str, Misfit)> {
        let (mut best, mut closest) = (None::<Engine>, ("", Misfit::Lacks("")));
        for &table in tables.iter().rev() {
            match self.try_table(table, provenance == Provenance::Generated || is_of_build(self.dump, table)) {
                Ok((faults, heaps)) if best.as_ref().is_none_or(|best| faults < best.faults) => {
                    best = Some(Engine { table, provenance, heaps, faults });
                }
                Err(misfit) if misfit > closest.1 => closest = (table.name, misfit),
                _ => {}
            }
        }
        best.ok_or(closest)
    }

    /// `is_own` says that the table is of the very executable that was dumped.
    fn try_table(&mut self, table: &'static Table, is_own: bool) -> Result<(Faults, Vec<Arc<Heap>>), Misfit> {
        let dump = self.dump;
        let (headers, places) = self.headers(PageFields::read(table).map_err(Misfit::Lacks)?);
        if places.is_empty() {
            return is_own.then(|| self.salvage(table)).flatten().ok_or(Misfit::NoPages);
        }
        let layout = Arc::new(Layout::new(table).map_err(Misfit::Lacks)?);
        let (mut heaps, mut misfit) = (Vec::new(), Misfit::NoPages);
        for &place in places {
            // A worker that has ended leaves pages that name a Heap which is gone.
            match check::roots(dump.memory(), &layout, place, is_own && is_truncated(dump)) {
                Ok(roots) => {
                    let mut isolate = Isolate::new(dump, table, place, &roots);
                    let pages;
                    (pages, isolate.warnings) = assemble::pages(dump.memory(), &layout, place, headers);
                    heaps.push(Arc::new(Heap::new(dump.clone(), layout.clone(), isolate, pages)));
                }
                Err(evidence) => misfit = Misfit::Roots(evidence),
            }
        }
        heaps.retain(|heap| heap.pages.all().iter().any(|page| page.is_in_use() && !page.is_read_only()));
        heaps.sort_by_key(|heap| {
            heap.isolate
                .thread
                .map(|index| &dump.threads()[index])
                .map_or((true, u64::MAX), |thread| (!thread.is_main, thread.id))
        });
        let main = heaps.first().ok_or(misfit)?;
        // Only a crafted dump maps the same bytes of its file to many pages, to make the work on it unbounded.
        let mapped: usize = heaps
            .iter()
            .flat_map(|heap| heap.pages.all())
            .filter(|page| page.is_in_use() && !page.is_read_only())
            .map(|page| page.in_file.len())
            .sum();
        if mapped > dump.memory().file_bytes().len() {
            return Err(Misfit::Objects("its pages overlap in the file".to_owned()));
        }
        check::constructors(main).map_err(Misfit::Objects)?;
        match check::faulty_pages(main) {
            (faulty, tried) if faulty * 4 > tried * 3 && main.isolate.warnings.is_empty() => {
                Err(Misfit::Objects(format!("{faulty} of {tried} pages do not walk to their ends")))
            }
            (pages, _) => Ok((Faults { pages, strings: Reverse(check::well_named_strings(main)) }, heaps)),
        }
    }

    fn salvage(&self, table: &'static Table) -> Option<(Faults, Vec<Arc<Heap>>)> {
        let layout = is_truncated(self.dump).then(|| Layout::new(table).ok())??;
        let pages = salvage::pages(self.dump.memory(), &layout, &self.candidates)?;
        let mut isolate = Isolate::new(self.dump, table, IsolatePlace { address: Address(0), heap: Address(0) }, &[]);
        let message = "the dump ends before V8's record of its spaces and roots; only the objects on the pages that it has \
                       can be listed, of all isolates together and with no telling live from dead";
        isolate.warnings.push(Warning::new("missing_pages", message));
        Some((
            Faults { pages: 0, strings: Reverse(0) },
            vec![Arc::new(Heap::new(self.dump.clone(), Arc::new(layout), isolate, pages))],
        ))
    }

    fn headers(&mut self, fields: PageFields) -> (&[Header], &[IsolatePlace]) {
        let index = self.parsed.iter().position(|(known, ..)| *known == fields).unwrap_or_else(|| {
            let headers = headers::parse_all(self.dump.memory(), &fields, &self.candidates);
            let heaps: std::collections::BTreeSet<Address> = headers.iter().map(|header| header.heap).collect();
            let places = heaps.into_iter().filter_map(|heap| IsolatePlace::of_heap(self.dump.memory(), heap));
            self.parsed.push((fields, headers, places.take(MAX_ISOLATES).collect()));
            self.parsed.len() - 1
        });
        (&self.parsed[index].1, &self.parsed[index].2)
    }
}

fn refusal(dump: &Dump, nearest: &str, misfit: Misfit) -> Error {
    match misfit {
        Misfit::Roots(evidence) | Misfit::Objects(evidence) => Error::input(
            format!("the dump has V8 pages, but no table fits them (with {nearest}, {evidence})"),
            "give the executable as --exe, or a table from `heapgrok consts generate` as --consts",
        ),
        Misfit::NoPages | Misfit::Lacks(_) => absence(dump),
    }
}

fn refusal_of_given(dump: &Arc<Dump>, table: &Table, misfit: Misfit) -> Error {
    let evidence = match misfit {
        Misfit::Lacks(row) => format!("it has no row {row}; an imported table names things but has no layouts"),
        Misfit::NoPages if Engine::find(dump, None).is_err() => return absence(dump),
        Misfit::NoPages => "no page has a header as it describes".to_owned(),
        Misfit::Roots(evidence) | Misfit::Objects(evidence) => evidence,
    };
    Error::input(
        format!("the table {} does not fit the dump: {evidence}", table.name),
        "leave out --consts, or generate it from the executable that was dumped",
    )
}

/// Why a dump shows no page of V8's.
fn absence(dump: &Dump) -> Error {
    let is_v8 = |module: &Module| {
        ["node", "chrom", "electron", "deno", "v8"].iter().any(|part| module.name().to_lowercase().contains(part))
    };
    let has_v8 = dump.modules().iter().any(is_v8) || dump.annotations().keys().any(|key| key.starts_with("v8"));
    let (cause, next_step) = match dump.kind() {
        _ if is_truncated(dump) => {
            ("the dump is cut short before V8's heap can be found", "raise the limit on its size, and dump again")
        }
        Kind::Minidump if dump.memory().sizes().dumped < SMALLEST_HEAP => (
            "this minidump holds stacks but no heap, as most do",
            "for the heap, take a core or a full-memory minidump",
        ),
        _ if has_v8 => (
            "no page in the dump is laid out as in a V8 that heapgrok has a table for",
            "dumps of the even majors of Node.js 14 to 26 give a heap; of any other runtime, take a heap snapshot",
        ),
        _ => (
            "the process shows no sign of V8, so it has no JavaScript heap",
            "its stacks, modules and memory can still be read",
        ),
    };
    Error::input(cause, next_step)
}
