//! The heap by class, and by kind of memory.

use fixedbitset::FixedBitSet;

use super::{ClassFilter, GraphReports, GraphView, ObjectFilter, Part, cells};
use crate::graph::{ClassTotal, Distance, NodeFlag, Statistics, class_table, subsets};
use crate::report::{Facts, Report, Table, TableBuilder, Value, View};

const CLASSES_IN_SUMMARY: usize = 10;

type Row = (ClassTotal, Distance);

impl GraphReports {
    pub(super) fn classes(&self, filter: &ClassFilter) -> Report {
        let title = match filter.only {
            None if filter.garbage => "Classes of dead objects",
            None => "Classes",
            Some(Part::DetachedDom) => "Classes held by detached DOM",
            Some(Part::Unreachable) => "Classes of unreachable objects",
            Some(Part::DuplicateStrings) => "Classes of duplicate strings",
        };
        let is_whole = filter.only.is_none() && filter.ids.is_none();
        let only = if is_whole { None } else { self.analysis.beside_lookups(|| self.selection(filter)) };
        let rows = class_table(&self.analysis, only.as_ref());
        let selected = only.map(|_| Value::Bytes(rows.iter().map(|(total, _)| total.own_size).sum()));
        let sizes = Facts::new("").fact("total_size", "Total size", Value::Bytes(self.analysis.total_size())).fact(
            "selected_size",
            "Selected",
            selected,
        );
        Report::new(title).with(sizes).with_main(self.class_columns(Table::of("classes", title, rows), filter))
    }

    pub(super) fn top_classes(&self) -> TableBuilder<Row> {
        let mut rows = class_table(&self.analysis, None);
        rows.truncate(CLASSES_IN_SUMMARY);
        self.class_columns(Table::of("classes", "Classes that retain the most", rows), &ClassFilter::default())
    }

    /// `None` for the whole heap.
    pub(super) fn selection(&self, filter: &ClassFilter) -> Option<FixedBitSet> {
        let heap = self.analysis();
        let part = filter.only.map(|part| match part {
            Part::DetachedDom => subsets::held_by_detached_dom(heap),
            Part::Unreachable => subsets::unreachable(heap),
            Part::DuplicateStrings => subsets::duplicated(heap),
        });
        let Some(ids) = &filter.ids else { return part };
        Some(heap.graph().select(|node| {
            heap.source().stable_id(node).is_some_and(|id| ids.contains(&id))
                && part.as_ref().is_none_or(|part| part.contains(node.get()))
        }))
    }

    fn class_columns(&self, table: TableBuilder<Row>, filter: &ClassFilter) -> TableBuilder<Row> {
        let among = filter.clone();
        table
            .column("name", "Class", self.cell(|heap, row: &Row| heap.classes().name(row.0.class).name.clone()))
            .column("count", "Count", |row| Value::Count(row.0.count))
            .column("self_size", "Self", |row| Value::Bytes(row.0.own_size))
            .column("retained_size", "Retained", |row| Value::Bytes(row.0.retained_size))
            .share_of(self.analysis.total_size())
            .column("distance", "Distance", |row| cells::distance(row.1))
            .column(
                "location",
                "Defined at",
                self.cell(|heap, row: &Row| cells::location(heap.classes().name(row.0.class).location.as_ref())),
            )
            .link(self.cell(move |heap, row: &Row| {
                let (class, class_id) = (Some(heap.classes().name(row.0.class).name.clone()), Some(row.0.class));
                let filter = ObjectFilter { class, class_id, among: among.clone(), ..ObjectFilter::default() };
                View::from(GraphView::Objects(filter))
            }))
    }

    pub(super) fn statistics(&self) -> Facts {
        let heap = self.analysis();
        let sizes = Statistics::new(heap);
        let detached = heap.graph().select(|node| heap.graph().tag(node).has(NodeFlag::Detached)).count_ones(..);
        let of_part = |part| View::from(GraphView::Classes(ClassFilter { only: Some(part), ..ClassFilter::default() }));
        Facts::under("statistics", "Memory by kind")
            .fact("total", "Total", Value::Bytes(sizes.total))
            .leading_to(View::from(GraphView::Classes(ClassFilter::default())))
            .fact("strings", "Strings", Value::Bytes(sizes.strings))
            .leading_to(View::from(GraphView::Strings))
            .fact("arrays", "Arrays", Value::Bytes(sizes.arrays))
            .fact("code", "Code", Value::Bytes(sizes.code))
            .fact("system", "V8's own objects", Value::Bytes(sizes.system))
            .fact("other_objects", "Other objects", Value::Bytes(sizes.other_objects()))
            .fact("typed_arrays", "Typed arrays and Buffers", Value::Bytes(sizes.typed_arrays))
            .for_people("Other native memory", Value::Bytes(sizes.native - sizes.typed_arrays))
            .for_scripts("native", Value::Bytes(sizes.native))
            .fact("detached_nodes", "Detached nodes", (detached > 0).then_some(Value::Count(detached as u64)))
            .leading_to(of_part(Part::DetachedDom))
    }
}
