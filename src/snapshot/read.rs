//! From the file's members to a graph that holds together, whatever was missing from them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::members::Members;
use super::names::{Extra, Names};
use super::numbers::Chunks;
use super::records::{self, Edges, Nodes};
use super::strings::Strings;
use super::{Header, MAX_SIZE, Snapshot, marks};
use crate::error::{Error, Result, Warning};
use crate::graph::{EdgeKind, EdgeTag, Graph, NodeIndex, WideColumn};
use crate::input::Input;
use crate::progress::Stage;
use crate::text;

struct Parts {
    nodes: Nodes,
    edges: Edges,
    names: Names,
    strings: Strings,
    others: FxHashMap<String, Range<usize>>,
    /// How many of each the file holds, which need not be what it declares.
    nodes_found: usize,
    edges_found: usize,
    is_whole: bool,
}

impl Parts {
    fn read(input: &Arc<Input>, header: &Header) -> Self {
        let stage = Stage::begin("Reading the snapshot", input.bytes().len() as u64);
        let mut parts = Self {
            nodes: Nodes::default(),
            edges: Edges::default(),
            names: Names::default(),
            strings: Strings::with_room(input.clone(), 0),
            others: FxHashMap::default(),
            nodes_found: 0,
            edges_found: 0,
            is_whole: false,
        };
        let mut members = Members::new(input.bytes());
        while let Some(name) = members.next_name() {
            let start = members.position();
            let chunks = |fields| Chunks::new(input, start, fields, &stage);
            let end;
            match name.as_str() {
                "nodes" => {
                    let mut chunks = chunks(header.node.count);
                    parts.nodes = Nodes::read(header, &mut chunks);
                    (parts.nodes_found, end) = chunks.finish();
                    parts.nodes.truncate(parts.nodes_found);
                }
                "edges" => {
                    let mut chunks = chunks(header.edge.count);
                    parts.edges = Edges::read(header, &mut chunks);
                    (parts.edges_found, end) = chunks.finish();
                    parts.edges.truncate(parts.edges_found);
                }
                "strings" => {
                    // They are read on one thread, so the others have time for the locations.
                    let mut strings = Strings::with_room(input.clone(), parts.nodes.tags.len());
                    (end, ()) = rayon::join(|| strings.read(start, &stage), || parts.locate(input, header, &stage));
                    parts.strings = strings;
                }
                _ => {
                    let Some(range) = members.skip(&name) else { break };
                    end = range.end;
                    parts.others.insert(name, range);
                }
            }
            members.resume_at(end);
        }
        parts.is_whole = members.is_at_end();
        parts.locate(input, header, &stage);
        parts
    }

    /// Reads the locations, if both they and the nodes have come by, and only once.
    fn locate(&mut self, input: &Input, header: &Header, stage: &Stage) {
        let Some(fields) = header.location.as_ref().filter(|_| self.nodes_found > 0) else { return };
        let Some(range) = self.others.remove("locations") else { return };
        let mut chunks = Chunks::new(input, range.start, fields.count, stage);
        records::locate(header, fields, &mut chunks, &mut self.nodes, &mut self.names);
        chunks.finish();
    }

    fn warnings(&self, header: &Header) -> Vec<Warning> {
        let share = |found: usize, declared: usize, noun: &str| {
            format!("{} of {} {noun}", text::count(found as u64), text::count(declared as u64))
        };
        let nodes = share(self.nodes_found, header.node_count, "nodes");
        let edges = share(self.edges_found, header.edge_count, "edges");
        let is_as_declared = (self.nodes_found, self.edges_found) == (header.node_count, header.edge_count);
        let mut warnings = Vec::new();
        if !self.is_whole {
            let loss = match is_as_declared {
                true => "all nodes and edges, but not all names; results are partial, as some rules go by name",
                false => &format!("{nodes} and {edges}; results are partial, and retained sizes are too small"),
            };
            warnings.push(Warning::new("truncated", format!("the snapshot is cut short and holds {loss}")));
        } else if !is_as_declared {
            warnings
                .push(Warning::new("damaged", format!("the snapshot holds {nodes} and {edges}; results are partial")));
        }
        let highest_name = self.nodes.notes.highest_name.max(self.edges.highest_name().into());
        if warnings.is_empty() && highest_name >= self.strings.len() as u64 {
            let strings = share(self.strings.len(), (highest_name as usize).saturating_add(1), "strings that it uses");
            let message = format!("the snapshot holds {strings}; names may be missing, or those of other objects");
            warnings.push(Warning::new("damaged", message));
        }
        let unreadable = self.nodes.notes.unreadable + self.edges.unreadable;
        if unreadable > 0 {
            let what = text::plural(unreadable as u64, "unreadable field");
            warnings.push(Warning::new("damaged", format!("the snapshot has {what}; results are partial")));
        }
        warnings
    }

    /// Turns the counts of edges into positions, and makes harmless the edges that lead to a lost node.
    fn connect(&mut self, header: &Header) -> bool {
        let (node_count, edge_count) = (self.nodes.tags.len(), self.edges.tags.len());
        let mut claimed = 0;
        for slot in &mut self.nodes.edge_counts {
            claimed += u64::from(std::mem::replace(slot, claimed.min(edge_count as u64) as u32));
        }
        self.edges.truncate(claimed as usize);
        if node_count < header.node_count {
            let edges = self.edges.tags.iter_mut().zip(&mut self.edges.targets);
            for (tag, target) in edges.filter(|(_, target)| target.get() >= node_count) {
                (*tag, *target) = (EdgeTag::new(EdgeKind::Weak), NodeIndex::ROOT);
            }
        }
        claimed == edge_count as u64
    }

    /// Rotates the nodes so that `root` is the first. The counts of edges must not yet be positions.
    fn move_to_front(&mut self, root: usize) {
        let Self { nodes, edges, names, .. } = self;
        let count = nodes.tags.len();
        let moved = |index: usize| if index < count { (index + count - root) % count } else { index };
        let first_edge = nodes.edge_counts[..root].iter().map(|&edges| edges as usize).sum::<usize>();
        let first_edge = first_edge.min(edges.tags.len());
        nodes.tags.rotate_left(root);
        nodes.names.rotate_left(root);
        for column in [&mut nodes.ids, &mut nodes.sizes, &mut nodes.edge_counts, &mut nodes.trace_nodes] {
            column[..count].rotate_left(root);
        }
        edges.tags.rotate_left(first_edge);
        edges.names.rotate_left(first_edge);
        edges.targets.rotate_left(first_edge);
        for node in edges.targets.iter_mut().chain(names.scripts.values_mut().map(|script| &mut script.closure)) {
            *node = NodeIndex(moved(node.get()) as u32);
        }
        let notes = &mut nodes.notes;
        for list in [&mut notes.wide_ids, &mut notes.wide_sizes, &mut notes.detachedness, &mut notes.other_types] {
            list.iter_mut().for_each(|(index, _)| *index = moved(*index));
        }
    }
}

impl Snapshot {
    pub fn read(input: Arc<Input>, header: Arc<Header>) -> Result<Self> {
        let mut parts = Parts::read(&input, &header);
        let path = input.path().display();
        if parts.nodes.tags.is_empty() {
            return Err(Error::input(
                format!("{path} holds no nodes"),
                "its writer was probably killed; write it again",
            ));
        }
        if parts.nodes.notes.wide_sizes.iter().map(|&(_, size)| u128::from(size)).sum::<u128>() > MAX_SIZE.into() {
            let cause = format!("the objects in {path} claim over {}", text::bytes(MAX_SIZE));
            return Err(Error::input(cause, "it is damaged; write it again"));
        }
        let mut warnings = parts.warnings(&header);
        if (1..parts.nodes.tags.len()).contains(&header.root) {
            parts.move_to_front(header.root);
        }
        if !parts.connect(&header) && warnings.is_empty() {
            let message = "the snapshot's nodes do not claim the edges that it holds; results are unreliable";
            warnings.push(Warning::new("damaged", message));
        }

        let Parts { nodes, edges, mut names, strings, others, .. } = parts;
        let ids = WideColumn::new(nodes.ids, nodes.notes.wide_ids);
        let mut graph = Graph {
            node_tags: nodes.tags,
            names: nodes.names,
            sizes: WideColumn::new(nodes.sizes, nodes.notes.wide_sizes),
            first_edges: nodes.edge_counts,
            edge_tags: edges.tags,
            targets: edges.targets,
            extra_native_bytes: header.extra_native_bytes,
        };
        marks::by_node_names(&mut graph, &edges.names, &strings, header.node.detachedness.is_some());
        marks::weak_map_halves(&mut graph, &edges.names, &strings, &ids);
        marks::detachedness(&mut graph, &mut names, &nodes.notes.detachedness);
        for (node, number) in nodes.notes.other_types {
            names.extend(&mut graph.names[node], Extra::Type(number));
        }
        Ok(Self {
            input,
            header,
            graph: Arc::new(graph),
            ids,
            edge_names: edges.names,
            trace_nodes: nodes.trace_nodes,
            strings,
            names: names.finished(),
            others,
            warnings,
            global: OnceLock::new(),
            table_maps: OnceLock::new(),
        })
    }
}
