//! Fills a graph's columns from a set of objects, a share of the pages to each task.
//!
//! The nodes are the root, "(GC roots)", the groups of roots, the objects by address, and last the bytes of each
//! ArrayBuffer.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::classify;
use super::edges::{EdgeWriter, Edges, Origin};
use super::mark::Marks;
use super::places::ObjectSet;
use super::source::HeapGraph;
use crate::dump::Address;
use crate::error::{Error, Result};
use crate::graph::{EdgeKind, EdgeTag, Graph, NameId, NodeIndex, NodeKind, NodeTag, WideColumn, column};
use crate::progress::Stage;
use crate::v8::heap::Heap;
use crate::v8::layout::Kind;
use crate::v8::objects::Object;

pub const GC_ROOTS: NodeIndex = NodeIndex(1);
pub const FIRST_ROOT_GROUP: u32 = 2;

// The names that no hidden class stands for.
pub const CONTEXT_NAME: NameId = NameId(0);
pub const BUFFER_DATA_NAME: NameId = NameId(1);
pub const FIRST_CLASS_NAME: u32 = 2;

/// Few, so that each task's edges are many enough to lie on huge pages.
const TASKS_A_THREAD: usize = 4;
/// Room that goes unused costs no memory, and most heaps have two or three.
const EXPECTED_EDGES_A_NODE: usize = 8;

/// V8's limit is 2^53 bytes, and no machine's is near this.
const MAX_BUFFER_SIZE: u64 = 1 << 44;

pub fn live(heap: &Arc<Heap>, marks: &Arc<Marks>) -> Result<HeapGraph> {
    build(heap, marks.live.clone(), Some(marks))
}

pub fn without_edges(heap: &Arc<Heap>, objects: Arc<ObjectSet>) -> Result<HeapGraph> {
    build(heap, objects, None)
}

/// A name id for each hidden class, with one of its objects.
#[derive(Default)]
struct Classes(Mutex<FxHashMap<Address, (NameId, Address)>>);

/// One task's share of the node columns.
struct Share<'a> {
    pages: Range<usize>,
    first_node: usize,
    tags: &'a mut [NodeTag],
    names: &'a mut [NameId],
    sizes: &'a mut [u32],
    places: &'a mut [u32],
    /// Counted from the task's own first edge, until all tasks are done.
    first_edges: &'a mut [u32],
}

#[derive(Default)]
struct Yield {
    edges: Edges,
    wide_sizes: Vec<(usize, u64)>,
    wide_places: Vec<(usize, u64)>,
    /// The edge to an ArrayBuffer's bytes, and their address and size.
    buffers: Vec<(usize, Address, u64)>,
}

fn build(heap: &Arc<Heap>, objects: Arc<ObjectSet>, marks: Option<&Arc<Marks>>) -> Result<HeapGraph> {
    let page_count = heap.pages.all().len();
    let stage = Stage::begin("Linking objects", page_count as u64);
    let first_object = marks.map_or(1, |marks| FIRST_ROOT_GROUP as usize + marks.roots.len());
    let count = first_object + objects.len();
    let mut graph = Graph {
        node_tags: column::zeroed(count),
        names: column::zeroed(count),
        first_edges: column::zeroed(count),
        ..Graph::default()
    };
    let (mut sizes, mut places): (Vec<u32>, Vec<u32>) = (column::zeroed(count), column::zeroed(count));
    graph.node_tags[..first_object].fill(NodeTag::new(NodeKind::Synthetic));

    let filler = Filler {
        heap,
        objects: &objects,
        marks: marks.map(|marks| &**marks),
        first_object,
        classes: Classes::default(),
    };
    let root_edges = filler.root_edges(&mut graph.first_edges);
    let (mut tags, mut names) = (&mut graph.node_tags[first_object..], &mut graph.names[first_object..]);
    let (mut rest_sizes, mut first_edges) = (&mut sizes[first_object..], &mut graph.first_edges[first_object..]);
    let mut rest_places = &mut places[first_object..];
    let pages_a_task = page_count.div_ceil(TASKS_A_THREAD * rayon::current_num_threads()).max(1);
    let shares = (0..page_count).step_by(pages_a_task).filter_map(|start| {
        let pages = start..page_count.min(start + pages_a_task);
        let ranks = objects.ranks_on(&pages);
        let own = ..ranks.len();
        let (tags, names) = (tags.split_off_mut(own)?, names.split_off_mut(own)?);
        let (sizes, first_edges) = (rest_sizes.split_off_mut(own)?, first_edges.split_off_mut(own)?);
        let places = rest_places.split_off_mut(own)?;
        Some(Share { pages, first_node: first_object + ranks.start, tags, names, sizes, places, first_edges })
    });
    let mut shares: Vec<Share> = shares.collect();
    let fill = |share: &mut Share| {
        stage.advance(share.pages.len() as u64);
        filler.fill(share)
    };
    let mut yields: Vec<Yield> = shares.par_iter_mut().with_max_len(1).map(fill).collect();

    let edge_count = root_edges.len() + yields.iter().map(|part| part.edges.len()).sum::<usize>();
    if count.max(edge_count) > Graph::MAX_COUNT {
        return Err(Error::input(
            "the heap has over four billion objects or pointers",
            "`types` and `inspect` still work",
        ));
    }
    let mut before = root_edges.len() as u32;
    for (share, part) in shares.iter_mut().zip(&yields) {
        share.first_edges.iter_mut().for_each(|first| *first += before);
        before += part.edges.len() as u32;
    }
    let buffers = number_buffers(&mut yields, count);
    let mut wide: Vec<_> = yields.iter_mut().flat_map(|part| part.wide_sizes.drain(..)).collect();
    for &(_, size) in &buffers {
        sizes.push(WideColumn::narrowed(sizes.len(), size, &mut wide));
    }
    graph.node_tags.resize(sizes.len(), NodeTag::new(NodeKind::Native));
    graph.names.resize(sizes.len(), BUFFER_DATA_NAME);
    graph.first_edges.resize(sizes.len() + 1, edge_count as u32);
    graph.sizes = WideColumn::new(sizes, wide);
    let places = WideColumn::new(places, yields.iter_mut().flat_map(|part| part.wide_places.drain(..)).collect());
    let edges =
        concatenate(std::iter::once(root_edges).chain(yields.into_iter().map(|part| part.edges)).collect(), edge_count);
    (graph.edge_tags, graph.targets) = (edges.tags, edges.targets);

    let mut classes: Vec<_> =
        filler.classes.0.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect();
    classes.sort_unstable();
    Ok(HeapGraph {
        heap: heap.clone(),
        graph: Arc::new(graph),
        marks: marks.cloned(),
        first_object: first_object as u32,
        labels: edges.labels,
        slot_names: classes.iter().map(|_| Default::default()).collect(),
        examples: classes.into_iter().map(|(_, example)| example).collect(),
        class_names: Default::default(),
        buffers,
        objects,
        places,
    })
}

/// Gives each backing store a node, which the ArrayBuffers that share it all point to.
fn number_buffers(yields: &mut [Yield], first_node: usize) -> Vec<(Address, u64)> {
    let (mut stores, mut numbers) = (Vec::<(Address, u64)>::new(), FxHashMap::default());
    for Yield { edges, buffers, .. } in yields {
        for &(edge, address, size) in &*buffers {
            let number = *numbers.entry(address).or_insert(stores.len());
            match stores.get_mut(number) {
                Some((_, largest)) => *largest = size.max(*largest),
                None => stores.push((address, size)),
            }
            edges.targets[edge] = NodeIndex((first_node + number) as u32);
        }
    }
    stores
}

fn concatenate(parts: Vec<Edges>, count: usize) -> Edges {
    let mut all = Edges { tags: column::zeroed(count), targets: column::zeroed(count), labels: column::zeroed(count) };
    let (mut tags, mut targets, mut labels) = (&mut all.tags[..], &mut all.targets[..], &mut all.labels[..]);
    let places = parts.into_iter().filter_map(|part| {
        let own = ..part.len();
        Some((tags.split_off_mut(own)?, targets.split_off_mut(own)?, labels.split_off_mut(own)?, part))
    });
    places.collect::<Vec<_>>().into_par_iter().for_each(|(tags, targets, labels, part)| {
        tags.copy_from_slice(&part.tags);
        targets.copy_from_slice(&part.targets);
        labels.copy_from_slice(&part.labels);
    });
    all
}

struct Filler<'a> {
    heap: &'a Heap,
    objects: &'a ObjectSet,
    marks: Option<&'a Marks>,
    first_object: usize,
    classes: Classes,
}

impl<'a> Filler<'a> {
    fn writer(&self, first_page: usize, nodes: usize) -> Option<EdgeWriter<'a>> {
        let marks = self.marks?;
        let next_ephemeron = marks
            .ephemerons
            .partition_point(|entry| entry.key.is_none_or(|key| key < marks.live.places.first_on(first_page)));
        Some(EdgeWriter {
            heap: self.heap,
            marks,
            first_object: self.first_object as u32,
            edges: Edges::with_room_for(nodes * EXPECTED_EDGES_A_NODE),
            next_ephemeron,
        })
    }

    /// The edges of the synthetic nodes.
    fn root_edges(&self, first_edges: &mut [u32]) -> Edges {
        let Some(mut writer) = self.writer(0, 0) else { return Edges::default() };
        let (element, numbered) = (EdgeTag::new(EdgeKind::Element), Origin::Numbered);
        writer.edges.push(element, GC_ROOTS, numbered(0));
        let globals = self.heap.global_objects().into_iter().filter_map(|global| writer.node_at(global.address()));
        for (global, number) in globals.zip(1..).collect::<Vec<_>>() {
            writer.edges.push(EdgeTag::new(EdgeKind::Shortcut), global, numbered(number));
        }
        first_edges[GC_ROOTS.get()] = writer.edges.len() as u32;
        let groups = writer.marks.roots.iter().zip(FIRST_ROOT_GROUP..);
        groups.clone().for_each(|(_, node)| {
            writer.edges.push(element, NodeIndex(node), numbered((node - FIRST_ROOT_GROUP) as usize))
        });
        for (group, node) in groups {
            first_edges[node as usize] = writer.edges.len() as u32;
            for (number, root) in group.roots.iter().enumerate() {
                let Some(target) = root.pointer.strong().and_then(|address| writer.node_at(address)) else { continue };
                writer.edges.push(
                    if root.name.is_some() { EdgeTag::new(EdgeKind::Internal) } else { element },
                    target,
                    numbered(number),
                );
            }
        }
        writer.edges
    }

    fn fill(&self, share: &mut Share) -> Yield {
        let (mut writer, mut out) = (self.writer(share.pages.start, share.tags.len()), Yield::default());
        let mut names: FxHashMap<Address, NameId> = FxHashMap::default();
        let mut row = 0;
        for index in share.pages.clone() {
            self.objects.for_each_on(index, |place| {
                let node = row;
                row += 1;
                share.places[node] =
                    WideColumn::narrowed(share.first_node + node, place.0 as u64, &mut out.wide_places);
                share.first_edges[node] = writer.as_ref().map_or(0, |writer| writer.edges.len() as u32);
                let Some(object) = self.objects.places.object(place, self.heap) else { return };
                let kind = classify::node_kind(object.kind());
                share.tags[node] = NodeTag::new(kind);
                if kind == NodeKind::Object && object.kind() != Kind::Context {
                    share.names[node] = *names.entry(object.shape().map).or_insert_with(|| self.name_for(&object));
                }
                let mut size = (object.bytes().len() + object.external_size().unwrap_or(0)) as u64;
                let buffer = object.of_kind(Kind::ArrayBuffer).and_then(|buffer| buffer.byte_range());
                let buffer = buffer.filter(|&(start, size)| start.0 != 0 && (1..MAX_BUFFER_SIZE).contains(&size));
                if let Some(writer) = &mut writer {
                    writer.add_object(&object, place);
                    if let Some((start, size)) = buffer {
                        out.buffers.push((writer.edges.len(), start, size));
                        writer.edges.push(
                            EdgeTag::new(EdgeKind::Internal),
                            NodeIndex::ROOT,
                            Origin::Own(object.layout().buffer.backing_store),
                        );
                    }
                } else {
                    size += buffer.map_or(0, |(_, size)| size);
                }
                share.sizes[node] = WideColumn::narrowed(share.first_node + node, size, &mut out.wide_sizes);
            });
        }
        Yield { edges: writer.map(|writer| writer.edges).unwrap_or_default(), ..out }
    }

    fn name_for(&self, object: &Object) -> NameId {
        let mut classes = self.classes.0.lock().unwrap_or_else(PoisonError::into_inner);
        let next = NameId(FIRST_CLASS_NAME + classes.len() as u32);
        classes.entry(object.shape().map).or_insert((next, object.address())).0
    }
}
