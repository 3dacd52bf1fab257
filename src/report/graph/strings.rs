//! Strings that are there more than once.

use super::{GraphReports, cells, paths};
use crate::error::Warning;
use crate::graph::subsets::{self, Duplicates};
use crate::report::{Facts, Report, Table, Value};
use crate::text;

/// A row holds this much of a string; `inspect` has the rest.
const MAX_TEXT_WIDTH: usize = 1024;
const SHOWN_WIDTH: usize = 100;

impl GraphReports {
    pub(super) fn strings(&self) -> Report {
        let (heap, title) = (self.analysis(), "Duplicate strings");
        let rows = subsets::duplicate_strings(heap, heap.graph().par_nodes());
        let wasted: u64 = rows.iter().map(|row| row.wasted).sum();
        let cut = rows.iter().filter(|row| heap.source().is_string_cut(row.copies[0])).count();
        let warning = (cut > 0).then(|| {
            let rows = text::plural(cut as u64, "row");
            let message =
                format!("the file holds only the start of long strings, so the copies in {rows} may differ later");
            Warning::new("strings_cut", message)
        });
        let table = Table::of("strings", title, rows)
            .column("count", "Copies", |row| Value::Count(row.copies.len() as u64))
            .column("wasted", "Wasted", |row| Value::Bytes(row.wasted))
            .share_of(wasted)
            .column("ref", "First", self.cell(|heap, row: &Duplicates| cells::reference(heap, row.copies[0])))
            .for_scripts("cut", self.cell(|heap, row: &Duplicates| heap.source().is_string_cut(row.copies[0])))
            .for_scripts(
                "text",
                self.cell(|heap, row: &Duplicates| {
                    Value::private(text::clipped(&heap.source().string_text(row.copies[0]), MAX_TEXT_WIDTH))
                }),
            )
            .for_people(
                "Text",
                self.cell(|heap, row: &Duplicates| {
                    Value::private(text::clipped(&heap.source().preview(row.copies[0]), SHOWN_WIDTH))
                }),
            )
            .link(self.cell(|heap, row: &Duplicates| paths::view(heap, row.copies[0])))
            .when_empty("No string is there twice.");
        let total = Facts::new("").fact("total_wasted", "Wasted", Value::Bytes(wasted));
        Report::new(title).with(total).with_main(table).with_warnings(&warning)
    }
}
