//! Lists of single objects: those that pass a filter, and those that point to one.

use std::cmp::Reverse;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{GraphReports, GraphView, ObjectFilter, cells};
use crate::error::Result;
use crate::graph::{Condition, Edge, EdgeKind, NodeIndex, NodeTest, Placement, Retention, column};
use crate::report::{Facts, Report, Table, Tone, Value, View};

/// Objects that retain this many bytes or more are sorted by comparing.
const LARGE: usize = 4096;

/// A node with its retained size, up to 4 GB, in one word that sorts the largest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
struct Ranked(u64);

impl Ranked {
    fn new(node: NodeIndex, retained: u32) -> Self {
        Self(!u64::from(retained) << u32::BITS | u64::from(node.0))
    }

    fn node(self) -> NodeIndex {
        NodeIndex(self.0 as u32)
    }

    fn is_huge(self) -> bool {
        self.0 >> u32::BITS == 0
    }

    fn retained(self, retention: &Retention) -> u64 {
        if self.is_huge() { retention.retained(self.node()) } else { !self.0 >> u32::BITS }
    }
}

/// `nodes` ascend. Nearly all objects are small, and counting their sizes puts them in order.
fn ranked(retention: &Retention, nodes: &[NodeIndex]) -> Vec<Ranked> {
    let sizes = retention.retained_sizes();
    let bucket = |node: &NodeIndex| LARGE.saturating_sub(sizes[node.get()] as usize);
    let mut next = vec![0; LARGE + 1];
    nodes.iter().for_each(|node| next[bucket(node)] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let mut rows = column::zeroed(nodes.len());
    for node in nodes {
        let next = &mut next[bucket(node)];
        rows[*next] = Ranked::new(*node, sizes[node.get()]);
        *next += 1;
    }
    rows[..next[0]].par_sort_unstable();
    let huge = rows.partition_point(|row| row.is_huge());
    rows[..huge].sort_by_cached_key(|row| Reverse(row.retained(retention)));
    rows
}

impl GraphReports {
    pub(super) fn objects(&self, filter: &ObjectFilter) -> Result<Report> {
        let heap = self.analysis();
        let placement =
            Placement { type_name: filter.type_name.clone(), space: filter.space.clone(), page: filter.page };
        let is_placed = (placement != Placement::default()).then(|| heap.source().placed(&placement)).transpose()?;
        let (has_class, found) = heap.beside_retention(Retention::retained_sizes, || self.passing(filter, is_placed));
        let rows = ranked(heap.retention(), &found);

        let when_empty = if !has_class {
            "No class has that name; `heapgrok classes` lists them."
        } else if !filter.conditions.is_empty() && heap.source().stable_id(NodeIndex::ROOT).is_some() {
            "None. A snapshot leaves out most numbers, so a condition on one may never hold; a core has them."
        } else {
            "None."
        };
        let title = filter.class.as_ref().map_or("Objects".to_owned(), |class| format!("Objects of class {class}"));
        let count = Facts::new("").fact("count", "Count", Value::Count(rows.len() as u64));
        let table = self
            .object_columns(
                Table::of("objects", &title, rows),
                |row| row.node(),
                |heap, row| row.retained(heap.retention()),
            )
            .when_empty(when_empty);
        Ok(Report::new(title).with(count).with_main(table))
    }

    /// Whether the heap has the class that `filter` asks for, and the nodes that pass.
    fn passing(&self, filter: &ObjectFilter, is_placed: Option<NodeTest>) -> (bool, Vec<NodeIndex>) {
        let heap = self.analysis();
        let (classes, own_sizes) = (heap.classes(), heap.own_sizes());
        let is_wanted = |class| match (filter.class_id, &filter.class) {
            (Some(id), _) => class == id,
            (None, name) => name.as_ref().is_none_or(|name| classes.name(class).name == *name),
        };
        let wanted: Vec<bool> = classes.ids().map(is_wanted).collect();
        let selection = self.selection(&filter.among);
        // A list by class is as long as the class's count, which leaves out what has no size of its own.
        let min_size = filter.min_size.unwrap_or(is_placed.is_none().into());
        let passes = |conditions: &mut Vec<Condition>, node: NodeIndex| {
            wanted[classes.of(node).get()]
                && own_sizes.get(node.get()) >= min_size
                && selection.as_ref().is_none_or(|selection| selection.contains(node.get()))
                && is_placed.as_ref().is_none_or(|is_placed| is_placed(node))
                && conditions.iter().all(|condition| condition.holds(heap, node))
        };
        // Each thread gets a clone of the conditions, which spares them a lock on a regex's cache.
        let verdicts = heap
            .graph()
            .par_nodes()
            .map_with(filter.conditions.clone(), |conditions, node| passes(conditions, node).then_some(node));
        (wanted.contains(&true), verdicts.flatten_iter().collect())
    }

    /// The nearest to a root first, and weak ones last.
    pub(super) fn retainers(&self, node: NodeIndex) -> Report {
        self.analysis.prepare_lookups();
        let (graph, distances) = (self.analysis.graph(), self.analysis.distances());
        let edges = graph.edges_into(|target| target == node).into_par_iter();
        let mut rows: Vec<(NodeIndex, Edge)> = edges.map(|edge| (graph.origin(edge.index), edge)).collect();
        let is_weak = |edge: &Edge| edge.tag.is(EdgeKind::Weak);
        rows.par_sort_by_cached_key(|(from, edge)| (is_weak(edge), distances.position(*from).unwrap_or(usize::MAX)));

        let table = Table::of("objects", "Retainers", rows)
            .column(
                "edge",
                "Edge",
                self.cell(|heap, (from, edge): &(_, Edge)| cells::edge(heap.source().edge_name(*from, edge.index))),
            )
            .for_scripts("edge_kind", |(_, edge)| edge.tag.kind().name())
            .for_people("Weak", move |(_, edge)| is_weak(edge).then_some("weak"));
        let table = self
            .object_columns(table, |row| row.0, |heap, row| heap.retention().retained(row.0))
            .tone(move |(_, edge)| if is_weak(edge) { Tone::Faint } else { Tone::default() })
            .link(self.cell(|heap, (from, _): &(_, Edge)| {
                View::from(GraphView::Retainers { reference: heap.source().reference(*from).into() })
            }))
            .when_empty("Nothing points to it.");
        Report::new("Retainers").with(self.identity(node)).with_main(table)
    }
}
