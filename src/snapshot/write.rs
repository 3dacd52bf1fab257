//! Any graph as a `.heapsnapshot` that DevTools opens.

use std::borrow::Cow;
use std::fmt::NumBuffer;
use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde_json::json;

use crate::graph::{
    Edge, EdgeFlag, EdgeIndex, EdgeKind, EdgeName, Graph, Location, NameId, NodeFlag, NodeIndex, NodeKind, Source,
    write_quoted,
};
use crate::overlap::write_in_order;
use crate::progress::Stage;
use crate::text::push_decimal;

const NODE_FIELDS: [&str; 6] = ["type", "name", "id", "self_size", "edge_count", "detachedness"];
const RECENT_NAMES: usize = 251;
const DETACHED: u64 = 2;
const BATCH_NODES: usize = 16_384;

/// Strings as JSON, each after a comma. Every batch has a table of its own: a string may stand twice in a snapshot,
/// unless it names a class.
struct StringTable<'a> {
    json: String,
    count: u32,
    known: hashbrown::HashMap<String, u32, FxBuildHasher>,
    /// By where in memory the source keeps a name. Most edges have one of a few, which are then not hashed again.
    recent: [(&'a str, u32); RECENT_NAMES],
}

impl<'a> StringTable<'a> {
    fn new() -> Self {
        Self { json: String::new(), count: 0, known: Default::default(), recent: [("", 0); RECENT_NAMES] }
    }

    fn add(&mut self, text: &str) -> u32 {
        self.json += ",\n";
        write_quoted(&mut self.json, text);
        self.count += 1;
        self.count - 1
    }

    #[inline]
    fn intern(&mut self, text: Cow<'a, str>) -> u32 {
        match text {
            Cow::Borrowed(text) if !text.is_empty() => {
                let slot = text.as_ptr().addr() / 4 % RECENT_NAMES;
                if !std::ptr::eq(self.recent[slot].0, text) {
                    self.recent[slot] = (text, self.look_up(text));
                }
                self.recent[slot].1
            }
            _ => self.look_up(&text),
        }
    }

    fn look_up(&mut self, text: &str) -> u32 {
        self.known.get(text).copied().unwrap_or_else(|| {
            let index = self.add(text);
            self.known.insert(text.to_owned(), index);
            index
        })
    }
}

/// The names of a run of nodes and of their edges.
struct Batch {
    nodes: Range<usize>,
    node_names: Vec<u32>,
    edge_names: Vec<u32>,
    strings: String,
    string_count: u32,
    /// The index of its first string in the file.
    base: u64,
}

struct Writer<'a> {
    graph: &'a Graph,
    source: &'a dyn Source,
    classes: FxHashMap<NameId, (u32, Option<Location>)>,
    weak_map_names: FxHashMap<EdgeIndex, String>,
}

pub fn write(graph: &Graph, source: &dyn Source, out: &mut dyn Write) -> io::Result<()> {
    let mut shared = StringTable::new();
    shared.add("<dummy>");
    let mut writer = Writer { graph, source, classes: FxHashMap::default(), weak_map_names: FxHashMap::default() };
    writer.name_classes(&mut shared);
    writer.name_weak_map_halves();

    let count = graph.node_count();
    let stage = Stage::begin("Writing the snapshot", 2 * count as u64);
    let starts = (0..count).into_par_iter().step_by(BATCH_NODES);
    let batches = starts.map(|start| writer.name(start..count.min(start + BATCH_NODES)));
    let mut batches: Vec<Batch> = batches.inspect(|batch| stage.advance(batch.nodes.len() as u64)).collect();
    let mut base = u64::from(shared.count);
    for batch in &mut batches {
        batch.base = base;
        base += u64::from(batch.string_count);
    }

    write_header(graph, out)?;
    write_array(out, "nodes", &batches, |batch, text| writer.nodes(batch, text))?;
    write_array(out, "edges", &batches, |batch, text| {
        writer.edges(batch, text);
        stage.advance(batch.nodes.len() as u64);
    })?;
    out.write_all(b",\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n\"samples\":[]")?;
    write_array(out, "locations", &batches, |batch, text| writer.locations(batch, text))?;
    out.write_all(b",\n\"strings\":[")?;
    out.write_all(&shared.json.as_bytes()[",\n".len()..])?;
    batches.iter().try_for_each(|batch| out.write_all(batch.strings.as_bytes()))?;
    out.write_all(b"]}\n")
}

/// DevTools looks for the members in this order, with these very separators.
fn write_header(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    let header = json!({
        "meta": {
            "node_fields": NODE_FIELDS,
            "node_types": [NodeKind::ALL.map(|(_, name)| name), "string", "number", "number", "number", "number"],
            "edge_fields": ["type", "name_or_index", "to_node"],
            "edge_types": [EdgeKind::ALL.map(|(_, name)| name), "string_or_number", "node"],
            "trace_function_info_fields": ["function_id", "name", "script_name", "script_id", "line", "column"],
            "trace_node_fields": ["id", "function_info_index", "count", "size", "children"],
            "sample_fields": ["timestamp_us", "last_assigned_id"],
            "location_fields": ["object_index", "script_id", "line", "column"],
        },
        "node_count": graph.node_count(),
        "edge_count": graph.targets.len(),
        "trace_function_count": 0,
        "extra_native_bytes": graph.extra_native_bytes,
    });
    write!(out, "{{\"snapshot\":{header}")
}

/// `format` puts a comma before each number.
fn write_array(
    out: &mut dyn Write,
    name: &str,
    batches: &[Batch],
    format: impl Fn(&Batch, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    write!(out, ",\n\"{name}\":[")?;
    let make = |batch, text: &mut Vec<u8>| {
        format(batch, text);
        Ok(Vec::new())
    };
    let mut leading_comma = 1;
    write_in_order(batches.iter().collect(), make, |text| out.write_all(&text[std::mem::take(&mut leading_comma)..]))?;
    out.write_all(b"]")
}

#[inline]
fn put<const N: usize>(text: &mut Vec<u8>, numbers: [u64; N]) {
    for number in numbers {
        text.push(b',');
        push_decimal(text, number);
    }
}

fn offset(node: NodeIndex) -> u64 {
    u64::from(node.0) * NODE_FIELDS.len() as u64
}

fn indexes(nodes: &Range<usize>) -> impl Iterator<Item = NodeIndex> + use<> {
    (nodes.start as u32..nodes.end as u32).map(NodeIndex)
}

impl Writer<'_> {
    /// V8's objects have odd ids.
    fn id(&self, node: NodeIndex) -> u64 {
        self.source.stable_id(node).unwrap_or(2 * u64::from(node.0) + 1)
    }

    fn class_id(&self, node: NodeIndex) -> Option<NameId> {
        matches!(self.graph.kind(node), NodeKind::Object | NodeKind::Native).then(|| self.graph.names[node.get()])
    }

    fn name_classes(&mut self, strings: &mut StringTable) {
        let used =
            self.graph.par_nodes().filter_map(|node| self.class_id(node)).fold(FxHashSet::default, |mut ids, id| {
                ids.insert(id);
                ids
            });
        let mut used: Vec<NameId> = used.flatten_iter().collect();
        used.sort_unstable();
        used.dedup();
        // By name, since a dump's ids depend on which thread met a class first.
        let mut classes: Vec<_> = used.into_iter().map(|id| (self.source.class_name(id), id)).collect();
        classes.sort_unstable();
        for (class, id) in classes {
            self.classes.insert(id, (strings.look_up(&class.name), class.location));
        }
    }

    /// DevTools knows the two halves of a WeakMap's entry by their names.
    fn name_weak_map_halves(&mut self) {
        let halves = self.graph.edge_tags.par_iter().positions(|tag| tag.is_weak_map_half());
        let halves = halves.map(|index| self.graph.edge(EdgeIndex(index as u32)));
        let mut halves: Vec<_> =
            halves.map(|half| ((half.target, self.source.weak_map_entry(half.index)), half)).collect();
        halves.sort_by_key(|&(entry, _)| entry);
        for same in halves.chunk_by(|a, b| a.0 == b.0) {
            let sides = |flag| same.iter().map(|&(_, half)| half).filter(move |half| half.tag.has(flag));
            for (key, table) in sides(EdgeFlag::WeakMapKey).zip(sides(EdgeFlag::WeakMapTable)) {
                let [key_id, value_id, table_id] =
                    [self.graph.origin(key.index), key.target, self.graph.origin(table.index)]
                        .map(|node| self.id(node));
                let name = format!(
                    "1 / part of key (key @{key_id}) -> value (value @{value_id}) pair in WeakMap (table @{table_id})"
                );
                self.weak_map_names.extend([(key.index, name.clone()), (table.index, name)]);
            }
        }
    }

    fn name(&self, nodes: Range<usize>) -> Batch {
        let mut strings = StringTable::new();
        let (mut node_names, mut edge_names) = (Vec::with_capacity(nodes.len()), Vec::new());
        for node in indexes(&nodes) {
            node_names.push(match self.class_id(node) {
                Some(class) => self.classes[&class].0,
                None if self.graph.kind(node) == NodeKind::String => strings.add(&self.source.name(node)),
                None => strings.intern(self.source.name(node)),
            });
            let mut edges = self.graph.edges(node);
            self.source.edge_names(node, &mut |name| {
                edge_names.extend(edges.next().map(|edge| self.name_edge(edge, name, &mut strings)));
            });
            edge_names.extend(edges.map(|edge| self.name_edge(edge, EdgeName::Index(0), &mut strings)));
        }
        Batch { nodes, node_names, edge_names, strings: strings.json, string_count: strings.count, base: 0 }
    }

    #[inline(always)]
    fn name_edge<'s>(&self, edge: Edge, name: EdgeName<'s>, strings: &mut StringTable<'s>) -> u32 {
        if let Some(name) = edge.tag.is_weak_map_half().then(|| self.weak_map_names.get(&edge.index)).flatten() {
            return strings.add(name);
        }
        match name {
            EdgeName::Index(index) if edge.tag.is_numbered() => index as u32,
            _ if edge.tag.is_numbered() => 0,
            EdgeName::Index(index) => strings.add(index.format_into(&mut NumBuffer::new())),
            EdgeName::Property(name) | EdgeName::Variable(name) | EdgeName::Internal(name) => strings.intern(name),
            EdgeName::Key => strings.intern("key".into()),
            EdgeName::Entry(_) => strings.add(&name.to_string()),
        }
    }

    fn nodes(&self, batch: &Batch, text: &mut Vec<u8>) {
        for (node, &name) in indexes(&batch.nodes).zip(&batch.node_names) {
            let tag = self.graph.tag(node);
            let name = u64::from(name) + if self.class_id(node).is_some() { 0 } else { batch.base };
            let (size, edge_count) = (self.graph.sizes.get(node.get()), self.graph.edges(node).len() as u64);
            // A native node's name says that it is detached, and DevTools would say so again.
            let detachedness = if tag.has(NodeFlag::Detached) && !tag.is(NodeKind::Native) { DETACHED } else { 0 };
            put(text, [tag.kind() as u64, name, self.id(node), size, edge_count, detachedness]);
        }
    }

    fn edges(&self, batch: &Batch, text: &mut Vec<u8>) {
        let first = self.graph.first_edges[batch.nodes.start];
        for (index, &name) in (first..).zip(&batch.edge_names) {
            let edge = self.graph.edge(EdgeIndex(index));
            let name = u64::from(name) + if edge.tag.is_numbered() { 0 } else { batch.base };
            put(text, [edge.tag.kind() as u64, name, offset(edge.target)]);
        }
    }

    fn locations(&self, batch: &Batch, text: &mut Vec<u8>) {
        for node in indexes(&batch.nodes) {
            let of_closure = (self.graph.kind(node) == NodeKind::Closure).then(|| self.source.location(node)).flatten();
            let of_class = self.class_id(node).and_then(|class| self.classes[&class].1.as_ref());
            if let Some(at) = of_class.or(of_closure.as_ref()) {
                let [line, column] = [at.line, at.column].map(|from_one| u64::from(from_one.saturating_sub(1)));
                put(text, [offset(node), at.script_id.into(), line, column]);
            }
        }
    }
}
