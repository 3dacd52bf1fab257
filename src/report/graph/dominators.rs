//! The dominator tree, in which a long chain of one class is one row.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::{GraphReports, cells};
use crate::graph::{Analysis, EdgeIndex, EdgeKind, NodeIndex, Retention, column};
use crate::report::{Audience, Branches, Cell, Report, Shape, Table, Value, View};
use crate::text;

/// Shorter chains are ordinary nesting.
const MIN_CHAIN: u32 = 5;
/// How many objects of other classes may lie between two links, as a reaction does between two promises.
const MAX_GAP: usize = 3;
/// Text shows a row if it retains one part in this many of what the whole tree does, and at least so many rows.
const SHOWN_SHARE: u64 = 100;
const MIN_SHOWN_ROWS: usize = 3;
/// The most objects that a small span retains, and the most edges that it has.
const SMALL_SPAN: usize = 64;
/// A shorter level is sorted again in no time.
const MIN_KEPT_ROWS: usize = 1000;

/// An object, or a chain from it down through the largest child of each.
#[derive(Clone, Copy)]
struct Span {
    /// The positions of its first object and its last.
    ends: [u32; 2],
    /// How many objects of the first one's class it has.
    links: u32,
}

#[derive(Clone, Copy)]
struct Row {
    span: Span,
    node: NodeIndex,
    retained: u64,
    /// From its dominator, if that points straight to it.
    edge: Option<(NodeIndex, EdgeIndex)>,
}

impl Row {
    #[inline(always)]
    fn at(heap: &Analysis, position: u32) -> Self {
        let (retention, position) = (heap.retention(), position as usize);
        Self {
            span: Span::from(heap, position),
            node: retention.node_at(position),
            retained: retention.retained_at(position),
            edge: None,
        }
    }

    /// The levels of a small span are too short to prefetch one by one, so they come with its first row.
    fn prefetched_nodes<'h>(&self, heap: &'h Analysis) -> &'h [NodeIndex] {
        match &heap.retention().nodes()[heap.retention().run(self.span.first())] {
            all if all.len() <= SMALL_SPAN => all,
            all => &all[..1],
        }
    }
}

impl Span {
    fn single(position: usize) -> Self {
        Self { ends: [position as u32; 2], links: 1 }
    }

    fn first(self) -> usize {
        self.ends[0] as usize
    }

    fn last(self) -> usize {
        self.ends[1] as usize
    }

    #[inline(always)]
    fn from(heap: &Analysis, first: usize) -> Self {
        // Every link but the last has children. Counting those is quick, as it takes no look at any class.
        let retention = heap.retention();
        let mut parents = retention.run(first).filter(|&position| retention.run(position).len() > 1);
        let may_be_chain =
            retention.run(first).len() >= MIN_CHAIN as usize && parents.nth(MIN_CHAIN as usize - 2).is_some();
        if may_be_chain { Self::chain(heap, first) } else { Self::single(first) }
    }

    #[inline(never)]
    fn chain(heap: &Analysis, first: usize) -> Self {
        let (retention, classes) = (heap.retention(), heap.classes());
        let class = classes.of(retention.node_at(first));
        let largest =
            |&position: &usize| retention.children(position).max_by_key(|&child| retention.retained_at(child));
        let mut chain = Self::single(first);
        loop {
            let mut below = std::iter::successors(Some(chain.last()), largest).skip(1).take(MAX_GAP + 1);
            let Some(next) = below.find(|&position| classes.of(retention.node_at(position)) == class) else { break };
            (chain.ends[1], chain.links) = (next as u32, chain.links + 1);
        }
        if chain.links >= MIN_CHAIN { chain } else { Self::single(first) }
    }

    /// The objects between the links are members too.
    #[inline]
    fn members(self, retention: &Retention) -> impl Iterator<Item = NodeIndex> + '_ {
        let next = move |&position: &usize| {
            let leads_on = |&child: &usize| retention.run(child).contains(&self.last());
            if position == self.last() { None } else { retention.children(position).find(leads_on) }
        };
        std::iter::successors(Some(self.first()), next).map(|position| retention.node_at(position))
    }

    /// What the members dominate besides each other, in the order of their positions.
    #[inline]
    fn below(self, retention: &Retention) -> impl Iterator<Item = u32> + '_ {
        let mut rest = retention.run(self.first());
        rest.start += 1;
        std::iter::from_fn(move || {
            loop {
                let run = retention.run(rest.next()?);
                if !run.contains(&self.last()) {
                    rest.start = run.end;
                    return Some(run.start as u32);
                }
            }
        })
    }

    /// Nearly all are. Putting off their rows costs more than it saves.
    fn is_small(self, heap: &Analysis) -> bool {
        let retention = heap.retention();
        let edge_counts = self.members(retention).map(|member| heap.graph().edge_range(member).len());
        retention.run(self.first()).len() <= SMALL_SPAN && edge_counts.sum::<usize>() <= SMALL_SPAN
    }

    fn small_rows(self, heap: &Analysis) -> Vec<Row> {
        let (retention, mut rows) = (heap.retention(), Vec::with_capacity(8));
        self.below(retention).for_each(|position| rows.push(Row::at(heap, position)));
        self.finish(heap, &mut rows, |rows, node| rows.iter().position(|row| row.node == node));
        rows
    }

    fn many_rows(self, heap: &Analysis, positions: &[u32]) -> Vec<Row> {
        let mut rows = column::reserved(positions.len());
        rows.extend(positions.iter().map(|&position| Row::at(heap, position)));
        let indexes: FxHashMap<NodeIndex, u32> = rows.iter().map(|row| row.node).zip(0..).collect();
        self.finish(heap, &mut rows, |_, node| indexes.get(&node).map(|&index| index as usize));
        rows
    }

    /// Gives the rows their edges, and sorts them. `find` tells which is that of a node.
    #[inline]
    fn finish(self, heap: &Analysis, rows: &mut [Row], find: impl Fn(&[Row], NodeIndex) -> Option<usize>) {
        for from in self.members(heap.retention()) {
            // From last to first, so that the first of several edges to one object names it.
            for edge in heap.graph().edges(from).rev().filter(|edge| !edge.tag.is(EdgeKind::Weak)) {
                if let Some(index) = find(rows, edge.target) {
                    rows[index].edge = Some((from, edge.index));
                }
            }
        }
        rows.sort_by_key(|row| Reverse(row.retained));
    }
}

/// The rows below one span. They are sorted only when one of them is looked at.
struct Level {
    heap: Arc<Analysis>,
    above: Span,
    positions: Vec<u32>,
    /// How many of them text shows.
    large: usize,
    rows: OnceLock<Vec<Row>>,
}

impl Level {
    fn new(heap: &Arc<Analysis>, above: Span, whole: u64) -> Self {
        let retention = heap.retention();
        let positions: Vec<u32> = above.below(retention).collect();
        let large = positions.iter().filter(|&&child| is_large(retention.retained_at(child as usize), whole)).count();
        Self { heap: heap.clone(), above, positions, large, rows: OnceLock::new() }
    }

    fn row(&self, index: usize) -> Row {
        self.rows.get_or_init(|| self.above.many_rows(&self.heap, &self.positions))[index]
    }
}

/// Makes the levels of one tree, and keeps the long ones: a search or a paged answer asks for each several times.
struct Levels {
    heap: Arc<Analysis>,
    whole: u64,
    /// By the position of the row above.
    long: Mutex<FxHashMap<usize, Arc<Level>>>,
}

impl Levels {
    #[inline]
    fn below(&self, above: Span) -> Option<Branches<Row>> {
        match self.heap.retention().run(above.first()).len() - 1 {
            0 => None,
            descendants => self.branches(above, descendants),
        }
    }

    fn branches(&self, above: Span, descendants: usize) -> Option<Branches<Row>> {
        if above.is_small(&self.heap) {
            let rows = above.small_rows(&self.heap);
            let large = rows.partition_point(|row| is_large(row.retained, self.whole));
            return (!rows.is_empty()).then(|| Branches::of(rows).top_rows(large).prefetched());
        }
        let long = || self.long.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = (descendants >= MIN_KEPT_ROWS).then(|| long().get(&above.first()).cloned()).flatten();
        let level = kept.unwrap_or_else(|| {
            let level = Arc::new(Level::new(&self.heap, above, self.whole));
            if level.positions.len() >= MIN_KEPT_ROWS {
                long().insert(above.first(), level.clone());
            }
            level
        });
        let (len, large) = (level.positions.len(), level.large);
        (len > 0).then(|| Branches::lazy(len, move |index| level.row(index)).top_rows(large))
    }
}

fn is_large(retained: u64, whole: u64) -> bool {
    retained > whole / SHOWN_SHARE
}

impl GraphReports {
    pub(super) fn dominators(&self, node: NodeIndex, depth: usize) -> Report {
        self.analysis.prepare_tree();
        let (heap, retention) = (self.analysis(), self.analysis.retention());
        let top = Span::single(retention.position(node));
        let table = self.tree(top, retention.retained(node), depth);
        match node {
            NodeIndex::ROOT => Report::new("Dominators"),
            _ => Report::new("Dominators").with(self.identity(node).fact(
                "retained_size",
                "Retained size",
                Value::Bytes(heap.retention().retained(node)),
            )),
        }
        .with_main(table)
    }

    fn tree(&self, top: Span, whole: u64, depth: usize) -> Table {
        let first = Level::new(&self.analysis, top, whole);
        let levels = Levels { heap: self.analysis.clone(), whole, long: Mutex::default() };
        let top_rows = first.large.max(MIN_SHOWN_ROWS);
        let edge = |heap: &Analysis, row: &Row, cell: &mut Cell| match row.edge {
            Some((from, edge)) => cells::fill_edge(&heap.source().edge_name(from, edge), cell),
            None => cell.set(Value::Absent),
        };
        let title = |heap: &Analysis, row: &Row, cell: &mut Cell| match row.span.links {
            1 => cells::fill_class(heap, row.node, cell),
            links => cell.set(format!("{} ×{}", cells::class(heap, row.node), text::count(links.into())).into()),
        };
        let heap = self.analysis.clone();
        Table::lazy("objects", "Dominators", first.positions.len(), move |index| first.row(index))
            .filled_column("", "Class", self.filler(title))
            .only_for(Audience::People)
            .filled_column("class", "", self.filler(|heap, row: &Row, cell| cells::fill_class(heap, row.node, cell)))
            .only_for(Audience::Scripts)
            .for_scripts("chain_length", |row| Value::Count(row.span.links.into()))
            .column("retained_size", "Retained", |row| Value::Bytes(row.retained))
            .share_of(whole)
            .column("self_size", "Self", self.cell(|heap, row: &Row| Value::Bytes(heap.own_size(row.node))))
            .for_scripts("distance", self.cell(|heap, row: &Row| cells::distance(heap.distances().of(row.node))))
            .filled_column(
                "ref",
                "REF",
                self.filler(|heap, row: &Row, cell| cells::fill_reference(heap, row.node, cell)),
            )
            .filled_column("edge", "Edge", self.filler(edge))
            .filled_column(
                "preview",
                "Preview",
                self.filler(|heap, row: &Row, cell| cells::fill_preview(heap, row.node, cell)),
            )
            .prefetch(move |row, nodes| nodes.extend(row.prefetched_nodes(&heap)), self.prefetcher())
            .link(self.cell(|heap, row: &Row| View::inspect(heap.source().reference(row.node))))
            .branches(move |row| levels.below(row.span))
            .top_rows(top_rows)
            .export_depth(depth)
            .shape(Shape::Treemap)
            .when_empty("It retains nothing but itself.")
            .build()
    }
}
