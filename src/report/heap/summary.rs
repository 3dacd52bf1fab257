//! What a dump's summary says about V8 and Node.

use std::sync::Arc;

use super::{HeapReports, HeapView, IsolateReports, Live};
use crate::error::{Error, Warning};
use crate::report::graph::{ClassFilter, GraphView};
use crate::report::{Facts, Report, Table, Value, View};
use crate::v8::{Census, Coverage, Detail, Engine, Heap, Object, Provenance, memory_outside};

const LISTED_ROWS: usize = 10;

impl HeapReports {
    /// Without `slow`, only what takes no walk of the heap.
    pub fn add_to_summary(&self, summary: Report, slow: bool) -> Report {
        let (engine, isolate) = match self.engine().and_then(|engine| Ok((engine, self.isolate()?))) {
            Ok(found) => found,
            Err(reason) => return without_heap(summary, &reason),
        };
        let summary = summary.with(self.runtime(engine, &isolate.heap, slow.then(|| isolate.census())));
        if !slow {
            return summary.with_warnings(&isolate.heap.isolate.warnings);
        }
        let summary = match isolate.live() {
            Ok(live) => {
                let summary = live.reports.summarise(summary.with(memory(engine, live)));
                summary.with(timers(live)).with(handles(live))
            }
            Err(reason) => summary.with_warnings([&Warning::new("no_graph", reason)]),
        };
        summary.with(isolate.spaces_table()).with(self.isolates_table()).with_warnings(&isolate.warnings())
    }

    fn runtime(&self, engine: &Engine, heap: &Heap, census: Option<&Census>) -> Facts {
        let table = engine.table;
        // A table serves several releases, so it vouches only for the first two numbers.
        let tables_own = if engine.has_own_table(&self.dump) { table.v8_version } else { table.v8_series() };
        let (source, described) = match engine.provenance {
            Provenance::Bundled => ("bundled", "bundled"),
            Provenance::Given => ("given", "from --consts"),
            Provenance::Generated => ("executable", "made from the executable"),
            Provenance::Inferred { has_used_symbols: true } => {
                ("inferred", "layouts from the dump, names from the executable")
            }
            Provenance::Inferred { .. } => ("inferred", "from the dump alone"),
            Provenance::Imported => ("imported", "layouts from the dump, names from --consts"),
        };
        let coverage = census.map(|census| census.coverage(heap));
        // Rounded down, so that 100% means all.
        let verdict = coverage.map_or("checked against the dump".to_owned(), |Coverage { explained, unexplained }| {
            let per_mille = explained * 1000 / (explained + unexplained).max(1);
            format!("explains {}.{}% of the heap", per_mille / 10, per_mille % 10)
        });
        let arguments = engine.heaps.first().and_then(|main| main.node_arguments());
        Facts::new("Runtime")
            .fact("node_version", "Node.js", heap.version_of("node"))
            .fact(
                "v8_version",
                "V8",
                Value::or_unknown(heap.version_of("v8").or((!tables_own.is_empty()).then(|| tables_own.to_owned()))),
            )
            .for_people("Arguments", arguments.as_ref().map(|arguments| Value::private(arguments.join(" "))))
            .for_scripts(
                "arguments",
                arguments.map(|arguments| Value::List(arguments.into_iter().map(Value::private).collect())),
            )
            .for_people(
                "Global object",
                heap.global_object().map(|global| Value::reference(global.address().to_string())),
            )
            .leading_to(View::inspect("globalThis"))
            .for_scripts("table", table.name)
            .for_scripts("table_source", source)
            .for_scripts("explained_size", coverage.map(|coverage| Value::Bytes(coverage.explained)))
            .for_scripts("unexplained_size", coverage.map(|coverage| Value::Bytes(coverage.unexplained)))
            .for_people("Table", format!("{} ({described}; {verdict})", table.name))
    }

    fn isolates_table(&self) -> Table {
        struct Row {
            index: usize,
            heap: Arc<Heap>,
            size: u64,
            used: u64,
        }
        let describe = |(index, isolate): (usize, &IsolateReports)| {
            let spaces = isolate.census().spaces(&isolate.heap);
            let (size, used) =
                (spaces.iter().map(|space| space.size).sum(), spaces.iter().map(|space| space.used).sum());
            Row { index, heap: isolate.heap.clone(), size, used }
        };
        let isolates = self.found().map_or(&[][..], |(_, isolates)| isolates);
        let thread = |row: &Row| row.heap.isolate.thread.map(|thread| row.heap.dump().threads()[thread].clone());
        let (chosen, is_alone) = (self.chosen_isolate, isolates.len() == 1);
        Table::of("isolates", "Isolates", isolates.iter().enumerate().map(describe).collect())
            .column("index", "Isolate", |row| Value::Number(row.index as i64))
            .column("role", "Role", move |row| {
                Value::or_unknown(thread(row).map(|thread| if thread.is_main || is_alone { "main" } else { "worker" }))
            })
            .column("thread", "Thread", move |row| {
                Value::or_unknown(thread(row).map(|thread| Value::Number(thread.id as i64)))
            })
            .column("address", "Address", |row| Value::Address(row.heap.isolate.place.address.0))
            .column("size", "Size", |row| Value::Bytes(row.size))
            .column("used", "Used", |row| Value::Bytes(row.used))
            .for_people("", move |row| {
                if row.index == chosen { "shown here".to_owned() } else { format!("--isolate {}", row.index) }
            })
            .only_for_scripts(move |_| is_alone)
            .when_empty("")
            .link(move |row| (row.index == chosen).then(|| View::from(HeapView::Spaces)))
            .build()
    }
}

fn without_heap(summary: Report, reason: &Error) -> Report {
    let facts =
        Facts::new("").for_scripts("v8_version", Value::Unknown).for_scripts("isolates", Value::List(Vec::new()));
    summary.with(facts).with_warnings([&Warning::new("no_heap", reason)])
}

fn memory(engine: &Engine, live: &Live) -> Facts {
    let buffers = live.objects.buffers();
    let pages = engine
        .heaps
        .iter()
        .flat_map(|heap| heap.pages.all())
        .filter(|page| page.is_committed() && !page.is_read_only());
    let classes = |garbage| View::from(GraphView::Classes(ClassFilter { garbage, ..ClassFilter::default() }));
    Facts::under("process_memory", "Where the memory is")
        .fact(
            "js_heap",
            if engine.heaps.len() > 1 { "JS heaps" } else { "JS heap" },
            Value::Bytes(pages.map(|page| page.size).sum()),
        )
        .leading_to(View::from(HeapView::Spaces))
        .fact("live", "  live objects", Value::Bytes(live.liveness.live().size))
        .leading_to(classes(false))
        .fact("garbage", "  garbage", Value::Bytes(live.garbage.size))
        .leading_to(classes(true))
        .fact("buffers", "Buffers and typed arrays", Value::Bytes(buffers.iter().map(|&(_, size)| size).sum()))
        .fact("other", "Other memory in use", Value::Bytes(memory_outside(engine, buffers)))
}

/// Reports outlive the borrow that an `Object` is, so rows hold text.
fn reference(object: &Object) -> String {
    object.address().to_string()
}

fn timers(live: &Live) -> Table {
    struct Row {
        reference: String,
        repeats: bool,
        delay: Option<f64>,
        callback: String,
        location: Option<String>,
    }
    let rows = live.objects.timers().into_iter().map(|timer| Row {
        reference: reference(&timer.object),
        repeats: timer.repeats,
        delay: timer.milliseconds,
        callback: timer
            .callback
            .as_function()
            .map_or_else(|| timer.callback.preview(Detail::KEY), |function| function.name().into_owned()),
        location: timer.callback.as_function().and_then(|function| Some(function.shared()?.location()?.to_string())),
    });
    Table::of("timers", "Pending timers", rows.collect())
        .column("ref", "REF", |row| Value::reference(row.reference.clone()))
        .column("kind", "Kind", |row| if row.repeats { "interval" } else { "timeout" })
        .column("delay_microseconds", "Delay", |row| {
            Value::or_unknown(row.delay.map(|delay| Value::Microseconds((delay * 1000.0) as u64)))
        })
        .column("callback", "Callback", |row| row.callback.clone())
        .column("location", "Defined at", |row| row.location.clone())
        .link(|row| View::inspect(&row.reference))
        .when_empty("")
        .top_rows(LISTED_ROWS)
        .build()
}

fn handles(live: &Live) -> Table {
    let rows = live.objects.handles().into_iter().map(|handle| {
        let owner = handle.owner.map(|owner| owner.class_name().into_owned());
        (reference(&handle.owner.unwrap_or(handle.object)), handle.object.class_name().into_owned(), owner)
    });
    Table::of("handles", "Open handles", rows.collect())
        .column("ref", "REF", |(reference, ..)| Value::reference(reference.clone()))
        .column("kind", "Kind", |(_, kind, _)| kind.clone())
        .column("owner", "Owner", |(.., owner)| owner.clone())
        .link(|(reference, ..)| View::inspect(reference))
        .when_empty("")
        .top_rows(LISTED_ROWS)
        .build()
}
