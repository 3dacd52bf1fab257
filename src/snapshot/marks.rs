//! What DevTools decides from names and fields, turned into the graph's flags.

use rayon::prelude::*;

use super::names::{Extra, Names};
use super::strings::{Role, Strings};
use crate::graph::{EdgeFlag, EdgeIndex, EdgeKind, Graph, NodeFlag, NodeIndex, NodeKind, WideColumn, column};

const ATTACHED: u64 = 1;
const DETACHED: u64 = 2;
/// A hidden class's descriptors are triples, after two slots of header.
const DESCRIPTOR_SLOTS: u64 = 3;

/// Flags the nodes, and the edges that distances skip. The names of native nodes must still be plain.
pub fn by_node_names(graph: &mut Graph, edge_names: &[u32], strings: &Strings, has_detachedness: bool) {
    let may_have_role =
        |kind| matches!(kind, NodeKind::Native | NodeKind::Synthetic | NodeKind::Hidden | NodeKind::Array);
    let role = |node: NodeIndex| (node, strings.role(graph.names[node.get()].0));
    let named = graph.par_nodes().filter(|&node| may_have_role(graph.kind(node))).map(role);
    for (node, role) in named.filter(|&(_, role)| role != Role::None).collect::<Vec<_>>() {
        let flag = match (graph.kind(node), role) {
            (NodeKind::Native, Role::ExternalStringData) => NodeFlag::ExternalStringData,
            (NodeKind::Native, Role::Detached) if !has_detachedness => NodeFlag::Detached,
            (NodeKind::Synthetic, Role::DocumentTrees) => NodeFlag::DocumentTrees,
            (NodeKind::Hidden, Role::NativeContext) | (NodeKind::Array, Role::MapDescriptors) => {
                skip_for_distance(graph, node, edge_names, strings);
                continue;
            }
            _ => continue,
        };
        graph.node_tags[node.get()] = graph.tag(node).with(flag);
    }
}

fn skip_for_distance(graph: &mut Graph, node: NodeIndex, edge_names: &[u32], strings: &Strings) {
    let is_descriptors = graph.kind(node) == NodeKind::Array;
    for edge in graph.edge_range(node) {
        let (tag, name) = (graph.edge_tags[edge], edge_names[edge]);
        let is_skipped = if is_descriptors {
            let slot = if tag.is_numbered() { Some(name.into()) } else { strings.get(name).parse::<u64>().ok() };
            slot.is_some_and(|slot| slot >= 2 && slot % DESCRIPTOR_SLOTS == 1)
        } else {
            !tag.is_numbered() && strings.role(name) == Role::SloppyFunctionMap
        };
        if is_skipped {
            graph.edge_tags[edge] = tag.with(EdgeFlag::NoDistance);
        }
    }
}

pub fn weak_map_halves(graph: &mut Graph, edge_names: &[u32], strings: &Strings, ids: &WideColumn) {
    let mut tags = std::mem::take(&mut graph.edge_tags);
    let batches = tags.par_chunks_mut(column::BATCH).zip(edge_names.par_chunks(column::BATCH)).enumerate();
    batches.for_each(|(batch, (tags, names))| {
        for (offset, (tag, &name)) in tags.iter_mut().zip(names).enumerate() {
            if strings.role(name) == Role::WeakMapHalf && tag.is(EdgeKind::Internal) {
                let origin = graph.origin(EdgeIndex((batch * column::BATCH + offset) as u32));
                let is_table =
                    strings.weak_map_entry(name).is_some_and(|entry| entry.table_id == ids.get(origin.get()));
                *tag = tag.with(if is_table { EdgeFlag::WeakMapTable } else { EdgeFlag::WeakMapKey });
            }
        }
    });
    graph.edge_tags = tags;
}

/// Being attached or detached spreads from the nodes that the file marks through native nodes, attached first.
pub fn detachedness(graph: &mut Graph, names: &mut Names, marked: &[(usize, u64)]) {
    let is_native = |graph: &Graph, node: usize| graph.node_tags[node].is(NodeKind::Native);
    let mut is_decided: fixedbitset::FixedBitSet = marked.iter().map(|&(node, _)| node).collect();
    is_decided.grow(graph.node_count());
    for state in [ATTACHED, DETACHED] {
        let mut pending: Vec<usize> = marked.iter().filter(|mark| mark.1 == state).map(|mark| mark.0).collect();
        while let Some(node) = pending.pop() {
            if state == DETACHED {
                graph.node_tags[node] = graph.node_tags[node].with(NodeFlag::Detached);
            }
            if !is_native(graph, node) {
                continue;
            }
            if state == DETACHED {
                names.extend(&mut graph.names[node], Extra::Detached);
            }
            let visible = graph.edges(NodeIndex(node as u32));
            let visible = visible.filter(|edge| !edge.tag.is(EdgeKind::Hidden) && !edge.tag.is(EdgeKind::Weak));
            let targets = visible.map(|edge| edge.target.get());
            pending.extend(targets.filter(|&target| is_native(graph, target) && !is_decided.put(target)));
        }
    }
}
