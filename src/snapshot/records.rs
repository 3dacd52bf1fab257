//! The `nodes`, `edges` and `locations` arrays, into columns.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::header::{Header, LocationFields};
use super::names::{self, Extra, Names, Place, Script};
use super::numbers::Chunks;
use crate::graph::{EdgeKind, EdgeTag, NameId, NodeIndex, NodeKind, NodeTag, WideColumn, column};

#[derive(Default)]
pub struct Nodes {
    pub tags: Vec<NodeTag>,
    pub names: Vec<NameId>,
    pub ids: Vec<u32>,
    pub sizes: Vec<u32>,
    /// With room for one more.
    pub edge_counts: Vec<u32>,
    pub trace_nodes: Vec<u32>,
    pub notes: Notes,
}

/// What few nodes have, by node index and in no order.
#[derive(Default)]
pub struct Notes {
    pub wide_ids: Vec<(usize, u64)>,
    pub wide_sizes: Vec<(usize, u64)>,
    pub detachedness: Vec<(usize, u64)>,
    /// The file's type, for nodes of kind `Other`.
    pub other_types: Vec<(usize, u64)>,
    pub unreadable: usize,
    /// The highest index of a string that names a node.
    pub highest_name: u64,
}

impl Notes {
    fn merge(mut self, mut other: Self) -> Self {
        self.wide_ids.append(&mut other.wide_ids);
        self.wide_sizes.append(&mut other.wide_sizes);
        self.detachedness.append(&mut other.detachedness);
        self.other_types.append(&mut other.other_types);
        self.unreadable += other.unreadable;
        self.highest_name = self.highest_name.max(other.highest_name);
        self
    }
}

#[derive(Default)]
pub struct Edges {
    pub tags: Vec<EdgeTag>,
    /// A string's index, or for element and hidden edges a plain number.
    pub names: Vec<u32>,
    pub targets: Vec<NodeIndex>,
    pub unreadable: usize,
}

/// The first `count` of `rest`, or as many as there are: a file may hold more records than it declares.
fn take<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    rest.split_off_mut(..count.min(rest.len())).unwrap_or_default()
}

impl Nodes {
    pub fn read(header: &Header, chunks: &mut Chunks) -> Self {
        let count = header.node_count.min(chunks.room());
        let mut nodes = Self {
            tags: column::zeroed_for_threads(count),
            names: column::zeroed_for_threads(count),
            ids: column::zeroed_for_threads(count),
            sizes: column::zeroed_for_threads(count),
            edge_counts: column::zeroed_for_threads(count + 1),
            trace_nodes: vec![0; count],
            notes: Notes::default(),
        };
        let (mut tags, mut names, mut ids) = (&mut nodes.tags[..], &mut nodes.names[..], &mut nodes.ids[..]);
        let (mut sizes, mut edge_counts) = (&mut nodes.sizes[..], &mut nodes.edge_counts[..count]);
        let mut trace_nodes = &mut nodes.trace_nodes[..];
        let work = chunks.map(|chunk| {
            let part = NodePart {
                tags: take(&mut tags, chunk.records),
                names: take(&mut names, chunk.records),
                ids: take(&mut ids, chunk.records),
                sizes: take(&mut sizes, chunk.records),
                edge_counts: take(&mut edge_counts, chunk.records),
                trace_nodes: take(&mut trace_nodes, chunk.records),
            };
            (chunk, part)
        });
        let notes = work.par_bridge().map_init(Vec::new, |buffer, (chunk, part)| {
            let (numbers, unreadable) = chunk.parse(buffer);
            Notes { unreadable, ..part.fill(header, chunk.first_record, numbers) }
        });
        nodes.notes = notes.reduce(Notes::default, Notes::merge);
        nodes
    }

    pub fn truncate(&mut self, count: usize) {
        self.tags.truncate(count);
        self.names.truncate(count);
        self.ids.truncate(count);
        self.sizes.truncate(count);
        self.edge_counts.truncate(count + 1);
        self.trace_nodes.truncate(count);
    }
}

struct NodePart<'a> {
    tags: &'a mut [NodeTag],
    names: &'a mut [NameId],
    ids: &'a mut [u32],
    sizes: &'a mut [u32],
    edge_counts: &'a mut [u32],
    trace_nodes: &'a mut [u32],
}

impl NodePart<'_> {
    fn fill(self, header: &Header, first: usize, numbers: &[u64]) -> Notes {
        let fields = &header.node;
        let mut notes = Notes::default();
        for (at, record) in numbers.chunks_exact(fields.count).take(self.tags.len()).enumerate() {
            let index = first + at;
            let kind = header.node_types.get(record[fields.kind] as usize).map_or(NodeKind::Other, |known| known.0);
            if kind == NodeKind::Other {
                notes.other_types.push((index, record[fields.kind]));
            }
            self.tags[at] = NodeTag::new(kind);
            self.names[at] = names::plain(record[fields.name]);
            notes.highest_name = notes.highest_name.max(record[fields.name]);
            self.ids[at] = WideColumn::narrowed(index, record[fields.id], &mut notes.wide_ids);
            self.sizes[at] = WideColumn::narrowed(index, record[fields.size], &mut notes.wide_sizes);
            self.edge_counts[at] = record[fields.edge_count] as u32;
            let set = |field: Option<usize>| field.map(|field| record[field]).filter(|&value| value != 0);
            notes.detachedness.extend(set(fields.detachedness).map(|state| (index, state)));
            // Left untouched, the column takes no memory.
            if let Some(trace_node) = set(fields.trace_node) {
                self.trace_nodes[at] = trace_node as u32;
            }
        }
        notes
    }
}

/// Turns a position in the `nodes` array into a node's index, without the cost of a division.
#[derive(Clone, Copy)]
struct NodeDivisor(u128);

impl NodeDivisor {
    fn new(header: &Header) -> Self {
        Self((1u128 << 64).div_ceil(header.node.count as u128))
    }

    /// Exact for every position in a file that we accept.
    #[inline]
    fn index(self, position: u64) -> u64 {
        ((u128::from(position) * self.0) >> 64) as u64
    }
}

impl Edges {
    pub fn read(header: &Header, chunks: &mut Chunks) -> Self {
        let count = header.edge_count.min(chunks.room());
        let (tags, names, targets) =
            (column::zeroed_for_threads(count), column::zeroed_for_threads(count), column::zeroed_for_threads(count));
        let mut edges = Self { tags, names, targets, unreadable: 0 };
        let (mut tags, mut names, mut targets) = (&mut edges.tags[..], &mut edges.names[..], &mut edges.targets[..]);
        let work = chunks.map(|chunk| {
            let count = chunk.records;
            (chunk, take(&mut tags, count), take(&mut names, count), take(&mut targets, count))
        });
        let (fields, divisor) = (&header.edge, NodeDivisor::new(header));
        let unreadable = work.par_bridge().map_init(Vec::new, |buffer, (chunk, tags, names, targets)| {
            let (numbers, mut unreadable) = chunk.parse(buffer);
            for (record, ((tag, name), target)) in
                numbers.chunks_exact(fields.count).zip(tags.iter_mut().zip(names).zip(targets))
            {
                let node = divisor.index(record[fields.target]);
                *name = record[fields.name] as u32;
                match header.edge_types.get(record[fields.kind] as usize) {
                    Some(&kind) if node < header.node_count as u64 => {
                        (*tag, *target) = (EdgeTag::new(kind), NodeIndex(node as u32));
                    }
                    _ => (*tag, unreadable) = (EdgeTag::new(EdgeKind::Weak), unreadable + 1),
                }
            }
            unreadable
        });
        edges.unreadable = unreadable.sum();
        edges
    }

    /// The highest index of a string that names an edge.
    pub fn highest_name(&self) -> u32 {
        let batches = self.tags.par_chunks(column::BATCH).zip(self.names.par_chunks(column::BATCH));
        let highest = |(tags, names): (&[EdgeTag], &[u32])| {
            tags.iter().zip(names).map(|(tag, &name)| if tag.is_numbered() { 0 } else { name }).fold(0, u32::max)
        };
        batches.map(highest).max().unwrap_or(0)
    }

    pub fn truncate(&mut self, count: usize) {
        self.tags.truncate(count);
        self.names.truncate(count);
        self.targets.truncate(count);
    }
}

/// Adds to the names of objects and closures where they are defined.
pub fn locate(header: &Header, fields: &LocationFields, chunks: &mut Chunks, nodes: &mut Nodes, names: &mut Names) {
    let divisor = NodeDivisor::new(header);
    let shared = Mutex::new((nodes, names));
    chunks.par_bridge().for_each_init(Vec::new, |buffer, chunk| {
        let (numbers, _) = chunk.parse(buffer);
        let (nodes, names) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
        for record in numbers.chunks_exact(fields.count) {
            let [script_id, line, column] = [fields.script_id, fields.line, fields.column].map(|at| record[at] as u32);
            let index = divisor.index(record[fields.node]) as usize;
            let kind = nodes.tags.get(index).map(|tag| tag.kind());
            if kind == Some(NodeKind::Closure) {
                let node = NodeIndex(index as u32);
                let script =
                    names.scripts.entry(script_id).or_insert(Script { closure: node, name: Default::default() });
                script.closure = script.closure.min(node);
            }
            if let Some(NodeKind::Object | NodeKind::Closure) = kind {
                names.extend(&mut nodes.names[index], Extra::Place(Place { script_id, line, column }));
            }
        }
    });
}
