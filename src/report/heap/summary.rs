//! What a dump's summary says about V8.

use super::{HeapReports, HeapView};
use crate::error::{Error, Warning};
use crate::report::{Facts, Report, Table, Value, View};
use crate::v8::{Engine, Provenance};

impl HeapReports {
    /// Without `slow`, only what takes no walk of the heap.
    pub fn add_to_summary(&self, summary: Report, slow: bool) -> Report {
        let found = self.engine().and_then(|engine| Ok((engine, self.isolate()?)));
        let (engine, isolate) = match found {
            Ok(found) => found,
            Err(reason) => return without_heap(summary, &reason),
        };
        let summary = summary.with(self.runtime(engine));
        if !slow {
            return summary.with_warnings(&isolate.heap.isolate.warnings);
        }
        summary.with(self.isolates_table(engine)).with(isolate.spaces_table()).with_warnings(&isolate.warnings())
    }

    fn runtime(&self, engine: &Engine) -> Facts {
        let table = engine.table;
        let source = match engine.provenance {
            Provenance::Bundled => "bundled",
            Provenance::Given => "from --consts",
            Provenance::Generated => "made from the executable",
        };
        Facts::new("Runtime").fact("v8_version", "V8", table.v8_version).fact(
            "table",
            "Table",
            format!("{} ({source}, checked against the dump)", table.name),
        )
    }

    fn isolates_table(&self, engine: &Engine) -> Table {
        let threads = self.dump.threads();
        let rows = engine
            .heaps
            .iter()
            .enumerate()
            .map(|(index, heap)| (index, heap.isolate.thread.map(|thread| threads[thread].id)));
        Table::of("isolates", "Isolates", rows.collect())
            .column("index", "Isolate", |&(index, _)| Value::Number(index as i64))
            .link(|_| View::from(HeapView::Spaces))
            .build()
    }
}

fn without_heap(summary: Report, reason: &Error) -> Report {
    let facts =
        Facts::new("").for_scripts("v8_version", Value::Unknown).for_scripts("isolates", Value::List(Vec::new()));
    summary.with(facts).with_warnings([&Warning::new("no_heap", reason)])
}
