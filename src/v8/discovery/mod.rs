//! Finds V8 in a dump: the table that fits it, and the heap of each isolate.

mod allocation;
mod assemble;
mod check;
mod headers;
mod inference;
mod lists;
mod metadata;
mod refusal;
mod salvage;

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use self::headers::{Candidates, Header};
use self::inference::{Aids, Failure};
use self::refusal::{Misfit, absence, refusal, refusal_of_given};
use super::heap::Heap;
use super::isolate::{Isolate, IsolatePlace};
use super::layout::{Layout, Page as PageFields};
use crate::consts::{self, Label, Table};
use crate::dump::{Address, Cpu, Dump, Module};
use crate::error::{Result, Warning};

/// Far more workers than any process runs.
const MAX_ISOLATES: usize = 4096;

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
    /// Derived just now from the dump, with or without the names in the executable's symbols.
    Inferred {
        has_used_symbols: bool,
    },
    /// The same, with the names of a `v8heapconst.py`.
    Imported,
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
        let mut search = Search::new(dump);
        let Some(table) = given else { return search.among_own() };
        if table.roots.is_empty() {
            return search.with_imported(table);
        }
        let engine = search.best(&[table], Provenance::Given).map_err(|(_, misfit)| {
            // The table is not to blame if no other finds a heap.
            let absence = (misfit == Misfit::NoPages).then(|| search.among_own().err()).flatten();
            absence.unwrap_or_else(|| refusal_of_given(table, misfit))
        })?;
        // Pages can be unreadable for other reasons, so they speak against a table only if another reads them.
        match (engine.faults.pages > 0).then(|| search.among_own()) {
            Some(Ok(better)) if better.faults.pages < engine.faults.pages => {
                let evidence = format!("some pages do not walk to their ends, as they do with {}", better.table.name);
                Err(refusal_of_given(table, Misfit::Objects(evidence)))
            }
            _ => Ok(engine),
        }
    }

    /// The text of a table inferred from the dump, whether or not a bundled one fits it. The bundled tables of the V8
    /// version `withheld` take no part.
    pub fn infer_table(dump: &Arc<Dump>, label: &Label, withheld: Option<&str>) -> Result<String> {
        Search::new(dump).by_inference(label, &relatives(withheld), None).map(|(_, text)| text)
    }

    /// The heap that has `address` in one of its pages; the first, if they share the page.
    pub fn heap_containing(&self, address: Address) -> Option<&Arc<Heap>> {
        self.heaps.iter().find(|heap| heap.pages.containing(address).is_some())
    }

    /// Whether the table was made from the very executable that was dumped, and so also knows its patch level.
    pub fn has_own_table(&self, dump: &Dump) -> bool {
        matches!(self.provenance, Provenance::Generated | Provenance::Inferred { .. }) || is_of_build(dump, self.table)
    }
}

fn is_truncated(dump: &Dump) -> bool {
    dump.warnings().iter().any(|warning| warning.code == "truncated")
}

fn is_of_build(dump: &Dump, table: &Table) -> bool {
    dump.modules().iter().any(|module| module.build_id.as_deref() == Some(table.build_id))
}

fn relatives(withheld: Option<&str>) -> Vec<&'static Table> {
    let is_withheld = |table: &Table| withheld == Some(table.v8_series());
    consts::bundled().iter().filter(|table| !table.roots.is_empty() && !is_withheld(table)).collect()
}

/// Only for a version that a bundled table is of: the rules for any other have never been checked.
fn generate(dump: &Dump) -> Option<&'static Table> {
    let is_libnode = |module: &&Module| module.name().starts_with("libnode");
    let module = dump.modules().iter().find(is_libnode).or_else(|| dump.executable())?;
    let table =
        consts::from_text(consts::generate(dump.memory().binary(module)?.path(), &Label::default()).ok()?).ok()?;
    consts::bundled().iter().any(|bundled| bundled.v8_series() == table.v8_series()).then_some(table)
}

struct Search<'d> {
    dump: &'d Arc<Dump>,
    candidates: Candidates<'d>,
    /// What each layout of page headers has found. Most tables share theirs with others.
    parsed: Vec<(PageFields, Vec<Header>, Vec<IsolatePlace>)>,
}

impl<'d> Search<'d> {
    fn new(dump: &'d Arc<Dump>) -> Self {
        Self { dump, candidates: Candidates::new(dump.memory()), parsed: Vec::new() }
    }

    /// By a bundled table, or failing that by one made from the executable, or else by one inferred from the dump.
    fn among_own(&mut self) -> Result<Engine> {
        let dump = self.dump;
        let (of_build, others): (Vec<&Table>, Vec<&Table>) =
            consts::bundled().iter().partition(|table| is_of_build(dump, table));
        let bundled = self.best(&of_build, Provenance::Bundled).or_else(|_| self.best(&others, Provenance::Bundled));
        bundled.or_else(|(_, misfit)| {
            let generated = (misfit > Misfit::NoPages || is_truncated(dump)).then(|| generate(dump)).flatten();
            let engine = generated.and_then(|table| self.best(&[table], Provenance::Generated).ok());
            engine.map_or_else(
                || self.by_inference(&Label::default(), &relatives(None), None).map(|(engine, _)| engine),
                Ok,
            )
        })
    }

    /// A table from `v8heapconst.py` has names, and the dump gives the layouts.
    fn with_imported(&mut self, table: &'static Table) -> Result<Engine> {
        let own = self.among_own()?;
        check::known_maps(&own.heaps[0], table).map_err(|evidence| refusal_of_given(table, Misfit::Roots(evidence)))?;
        let label = Label { name: Some(table.name.to_owned()), origin: Some(table.origin.to_owned()) };
        let (engine, _) = self.by_inference(&label, &[], Some(table))?;
        Ok(Engine { provenance: Provenance::Imported, ..engine })
    }

    /// With the table's text.
    fn by_inference(
        &mut self,
        label: &Label,
        relatives: &[&'static Table],
        imported: Option<&'static Table>,
    ) -> Result<(Engine, String)> {
        let dump = self.dump;
        let symbols = |module: Option<&Module>| imported.or_else(|| consts::names_in(dump.memory().binary(module?)?));
        let inferred = inference::infer(dump, &self.candidates, &Aids { symbols: &symbols, relatives });
        let inferred = inferred.map_err(|failure| match failure {
            Failure::Lacks(part) if !is_truncated(dump) => refusal(&format!("it does not show {part}")),
            _ => absence(dump),
        })?;
        let text = label.header("inferred", Path::new("inferred from a dump")) + &inferred.rows;
        let mut table = consts::from_text(text.clone()).map_err(|problem| refusal(&problem))?;
        if let Some(&Table { known, first_pages, .. }) = imported {
            table = Box::leak(Box::new(Table { known, first_pages, ..*table }));
        }
        let engine = self.best(&[table], Provenance::Inferred { has_used_symbols: inferred.has_used_symbols });
        Ok((engine.map_err(|(_, misfit)| refusal(&misfit.evidence()))?, text))
    }

    /// The engine by the table that fits best; or the name of the one that came closest, and why it does not fit.
    fn best(&mut self, tables: &[&'static Table], provenance: Provenance) -> Result<Engine, (&'static str, Misfit)> {
        let (mut best, mut closest) = (None::<Engine>, ("", Misfit::Lacks("")));
        for &table in tables.iter().rev() {
            let table = (self.dump.cpu() == Cpu::Arm64).then(|| table.variant("arm64")).flatten().unwrap_or(table);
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
        // Such a table is trusted for the parts of the heap that can no longer vouch for it.
        let is_trusted = is_own && is_truncated(dump);
        let (headers, places) = self.headers(PageFields::read(table).map_err(Misfit::Lacks)?);
        if places.is_empty() {
            return is_trusted.then(|| self.salvage(table)).flatten().ok_or(Misfit::NoPages);
        }
        let layout = Arc::new(Layout::new(table).map_err(Misfit::Lacks)?);
        let (mut heaps, mut misfit) = (Vec::new(), Misfit::NoPages);
        for &place in places {
            // A worker that has ended leaves pages that name a Heap which is gone.
            match check::roots(dump.memory(), &layout, place, is_trusted) {
                Ok(roots) => {
                    let mut isolate = Isolate::new(dump, table, place, &roots);
                    let pages;
                    (pages, isolate.warnings) = assemble::pages(dump.memory(), &layout, place, headers);
                    heaps.push(Arc::new(Heap::new(dump.clone(), layout.clone(), isolate, Arc::new(pages))));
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
        let layout = Layout::new(table).ok()?;
        let pages = salvage::pages(self.dump.memory(), &layout, &self.candidates.list)?;
        let mut isolate = Isolate::new(self.dump, table, IsolatePlace { address: Address(0), heap: Address(0) }, &[]);
        let message = "the dump ends before V8's record of its spaces and roots; only the objects on the pages that it has \
                       can be listed, of all isolates together and with no telling live from dead";
        isolate.warnings.push(Warning::new("missing_pages", message));
        Some((
            Faults { pages: 0, strings: Reverse(0) },
            vec![Arc::new(Heap::new(self.dump.clone(), Arc::new(layout), isolate, Arc::new(pages)))],
        ))
    }

    fn headers(&mut self, fields: PageFields) -> (&[Header], &[IsolatePlace]) {
        let index = self.parsed.iter().position(|(known, ..)| *known == fields).unwrap_or_else(|| {
            let headers = self.candidates.headers(self.dump.memory(), &fields);
            let heaps: std::collections::BTreeSet<Address> = headers.iter().map(|header| header.heap).collect();
            let places = heaps.into_iter().filter_map(|heap| IsolatePlace::of_heap(self.dump.memory(), heap));
            self.parsed.push((fields, headers, places.take(MAX_ISOLATES).collect()));
            self.parsed.len() - 1
        });
        (&self.parsed[index].1, &self.parsed[index].2)
    }
}
