//! Leak suspects.

use std::sync::Arc;

use super::{GraphReports, cells, explanation};
use crate::error::Warning;
use crate::graph::leaks::{self, Suspect};
use crate::graph::{Analysis, ClassTotal, Detail, Ids};
use crate::report::{Facts, Report, Section, Table, Value, View};
use crate::text;

const CLASSES_HELD: usize = 5;
const SUSPECTS_IN_SUMMARY: usize = 3;

/// A suspect by its place in a list that the table shares.
type Row = (Arc<[Suspect]>, usize);

fn suspect((suspects, index): &Row) -> &Suspect {
    &suspects[*index]
}

fn in_words(words: impl Fn(Detail) -> String) -> Value {
    Value::partly_private(words(Detail::Full), words(Detail::WithoutKeys))
}

fn explained(heap: &Analysis, suspect: &Suspect) -> Value {
    in_words(|detail| format!("{} {}", explanation::finding(heap, suspect, detail), explanation::advice(suspect)))
}

fn held(heap: &Analysis, total: &ClassTotal) -> Value {
    Value::Record(vec![
        ("class", heap.classes().name(total.class).name.as_str().into()),
        ("count", Value::Count(total.count)),
        ("self_size", Value::Bytes(total.own_size)),
        ("retained_size", Value::Bytes(total.retained_size)),
    ])
}

impl GraphReports {
    fn suspects(&self) -> Arc<[Suspect]> {
        self.suspects.get_or_init(|| leaks::suspects(&self.analysis).into()).clone()
    }

    pub(super) fn leaks(&self, fail_above: Option<u64>) -> Report {
        let none = "No suspects: nothing accumulates enough to stand out. Two or three snapshots show smaller leaks.";
        self.leak_report("Leak suspects", self.suspects(), none, fail_above)
    }

    /// The suspects of the last heap, given the `earlier` ones.
    pub(super) fn leaks_since(&self, earlier: &[GraphReports], fail_above: Option<u64>) -> Report {
        let heaps: Vec<&Analysis> = earlier.iter().chain([self]).map(Self::analysis).collect();
        let Some(ids) = self.analysis.beside_lookups(|| Ids::shared(&heaps)) else {
            let none = "No suspects: nothing grows steadily from each heap to the next.";
            let report = self.leak_report("What grows steadily", leaks::growing(&heaps).into(), none, fail_above);
            return report.with_warnings(&super::diff::different_processes(&heaps));
        };
        let title = match earlier.len() {
            1 => "What was allocated between the two snapshots",
            _ => "What was allocated between the first two snapshots and is still in the last",
        };
        let is_in_order = ids.is_sorted_by_key(Ids::highest);
        let disorder = "the snapshots seem not to be in the order in which they were taken; give the oldest first";
        let report = self.leak_report(title, leaks::surviving(&heaps, &ids).into(), "No suspects.", fail_above);
        report.with_warnings(&(!is_in_order).then(|| Warning::new("out_of_order", disorder)))
    }

    fn leak_report(&self, title: &str, suspects: Arc<[Suspect]>, none: &str, fail_above: Option<u64>) -> Report {
        let size: u64 = suspects.iter().map(Suspect::growth).sum();
        let verdict = suspects.first().map_or(none.into(), |first| explained(&self.analysis, first));
        let sizes = Facts::new("").fact("total_size", "Heap", Value::Bytes(self.analysis.total_size())).fact(
            "suspected_size",
            "Suspected",
            Value::Bytes(size),
        );
        let mut report = Report::new(title).with(Section::Headline { key: "verdict", text: verdict }).with(sizes);
        report = report.with_main(self.suspect_table("Suspects", suspects.clone()));
        report.exceeded = fail_above.filter(|&limit| size > limit).map(|limit| {
            format!("the suspects account for {}, which is above {}", text::bytes(size), text::bytes(limit))
        });
        suspects.iter().enumerate().fold(report, |report, (index, suspect)| report.with(self.details(index, suspect)))
    }

    /// `None` for a heap without any.
    pub(super) fn top_suspect(&self) -> Option<Section> {
        let text = explained(&self.analysis, self.suspects().first()?);
        Some(Section::Headline { key: "top_suspect", text })
    }

    pub(super) fn top_suspects(&self) -> Table {
        self.suspect_table("Leak suspects", self.suspects()).first(SUSPECTS_IN_SUMMARY)
    }

    fn suspect_table(&self, title: &str, suspects: Arc<[Suspect]>) -> Table {
        let example = |heap: &Analysis, row: &Row| suspect(row).path.target().map(|node| cells::reference(heap, node));
        let holder = |heap: &Analysis, row: &Row| suspect(row).holder.target().map(|node| cells::reference(heap, node));
        let holds = |heap: &Analysis, row: &Row| {
            Value::List(suspect(row).holds.iter().take(CLASSES_HELD).map(|total| held(heap, total)).collect())
        };
        let earlier = |row: &Row| {
            Value::List(suspect(row).earlier_sizes.iter().map(|size| size.map(Value::Bytes).into()).collect())
        };
        let total = self.analysis.total_size();
        Table::lazy("suspects", title, suspects.len(), move |index| (suspects.clone(), index))
            .column("class", "Class", self.cell(|heap, row| heap.classes().name(suspect(row).class).name.clone()))
            .column("count", "Count", |row| Value::Count(suspect(row).count as u64))
            .column("retained_size", "Retained", |row| Value::Bytes(suspect(row).retained_size))
            .share_of(total)
            .column("kind", "Kind", |row| explanation::kind_name(suspect(row).kind))
            .column("path", "Path to one", self.cell(|heap, row| cells::path(heap, &suspect(row).path)))
            .for_scripts("explanation", self.cell(|heap, row| explained(heap, suspect(row))))
            .for_scripts("location", |row| cells::location(suspect(row).location.as_ref()))
            .for_scripts("variable", |row| suspect(row).variable.clone())
            .for_scripts("ref", self.cell(example))
            .for_scripts("holder", self.cell(holder))
            .for_scripts("holds", self.cell(holds))
            .for_scripts("earlier_sizes", earlier)
            .link(self.cell(|heap, row| suspect(row).path.target().map(|node| super::paths::view(heap, node))))
            .when_empty("No suspects.")
            .build()
    }

    /// For people, who get in a few lines what scripts have in the table.
    fn details(&self, index: usize, suspect: &Suspect) -> Facts {
        let heap = self.analysis();
        let inspect = |node| View::inspect(heap.source().reference(node));
        let held =
            suspect.holds.iter().filter(|total| total.own_size >= suspect.retained_size / 100).take(CLASSES_HELD);
        let held = held.map(|total| {
            let name = &heap.classes().name(total.class).name;
            format!("{} × {name} ({})", text::count(total.count), text::bytes(total.own_size)).into()
        });
        let sizes = suspect.earlier_sizes.iter().copied().chain([Some(suspect.retained_size)]);
        let sizes: Vec<String> = sizes.map(|size| size.map_or("little".to_owned(), text::bytes)).collect();
        let (example, holder) = (suspect.path.target(), suspect.holder.target());
        Facts::new(format!("Suspect {}", index + 1))
            .for_people("What", in_words(|detail| explanation::finding(heap, suspect, detail)))
            .for_people("Why", explanation::advice(suspect))
            .for_people("Growth", (sizes.len() > 1).then(|| sizes.join(" → ")))
            .for_people("Made of", Value::List(held.collect()))
            .for_people("One of them", example.map(|node| cells::reference(heap, node)))
            .leading_to(example.map(inspect))
            .for_people("Their holder", holder.filter(|_| holder != example).map(|node| cells::reference(heap, node)))
            .leading_to(holder.map(inspect))
    }
}
