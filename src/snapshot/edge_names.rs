//! What an edge is called, including the entries of Maps and Sets, which the file knows only as numbered slots.

use std::borrow::Cow;

use super::Snapshot;
use crate::graph::{Edge, EdgeFlag, EdgeIndex, EdgeKind, EdgeName, NodeIndex};

/// An ordered hash table starts with three counts, then has its buckets, then two entries for each bucket.
const TABLE_COUNTS: u64 = 3;
const ENTRIES_PER_BUCKET: u64 = 2;
/// A key, a value and a link to the next entry.
const MAP_ENTRY_SLOTS: u64 = 3;
/// The hidden class and the length.
const ARRAY_HEADER_SLOTS: u64 = 2;
/// Without and with pointer compression.
const SLOT_SIZES: [u64; 2] = [8, 4];

/// The hidden classes of Maps' and Sets' tables.
#[derive(Default)]
pub struct TableMaps {
    of_map: Option<NodeIndex>,
    of_set: Option<NodeIndex>,
}

impl Snapshot {
    /// The edge's name as the file has it, unless it has only a number.
    #[inline]
    pub(super) fn label(&self, edge: Edge) -> Option<Cow<'_, str>> {
        (!edge.tag.is_numbered()).then(|| self.strings.get(self.edge_names[edge.index.get()]))
    }

    #[inline(always)]
    pub(super) fn is_labelled(&self, edge: Edge, label: &str) -> bool {
        !edge.tag.is_numbered() && self.strings.is(self.edge_names[edge.index.get()], label)
    }

    /// Where one of V8's own fields leads. They come last, after what may be millions of elements.
    #[inline]
    pub(super) fn field(&self, node: NodeIndex, name: &str) -> Option<NodeIndex> {
        let mut fields = self.graph.edges(node).rev().filter(|edge| edge.tag.is(EdgeKind::Internal));
        fields.find(|&edge| self.is_labelled(edge, name)).map(|edge| edge.target)
    }

    #[inline(always)]
    pub(super) fn name_edge(&self, from: NodeIndex, edge: Edge) -> EdgeName<'_> {
        let Some(label) = self.label(edge) else { return EdgeName::Index(self.edge_names[edge.index.get()].into()) };
        match edge.tag.kind() {
            EdgeKind::Property => EdgeName::Property(label),
            EdgeKind::Context => EdgeName::Variable(label),
            _ => self.name_internal(from, edge, label),
        }
    }

    fn name_internal<'s>(&'s self, from: NodeIndex, edge: Edge, label: Cow<'s, str>) -> EdgeName<'s> {
        if edge.tag.has(EdgeFlag::WeakMapKey) {
            EdgeName::Internal("value in a WeakMap".into())
        } else if edge.tag.has(EdgeFlag::WeakMapTable) {
            let key = label.split_once("key (").and_then(|(_, rest)| rest.split_once(") -> value"));
            EdgeName::Entry(key.map_or("", |(key, _)| key).to_owned().into())
        } else {
            match label.parse() {
                Ok(slot) => self.name_slot(from, edge.index, slot).unwrap_or(EdgeName::Index(slot)),
                Err(_) => EdgeName::Internal(label),
            }
        }
    }

    fn name_slot(&self, table: NodeIndex, edge: EdgeIndex, slot: u64) -> Option<EdgeName<'_>> {
        // Looking for the hidden class further back would take a pass over an array for each of its elements.
        let last = self.graph.edges(table).next_back()?;
        let maps = self.table_maps.get_or_init(|| self.find_table_maps());
        if Some(last.target) == maps.of_set {
            return Some(EdgeName::Key);
        }
        maps.of_map.filter(|&map| map == last.target)?;
        if slot.checked_sub(self.first_entry_slot(table)?)? % MAP_ENTRY_SLOTS == 0 {
            return Some(EdgeName::Key);
        }
        // A key that is a small integer has no edge, and so is unknown.
        let before = self.graph.edge_range(table).contains(&edge.get().wrapping_sub(1));
        let key = before.then(|| self.graph.edge(EdgeIndex(edge.0 - 1)));
        let key = key.filter(|&key| self.label(key).is_some_and(|label| label.parse() == Ok(slot - 1)));
        Some(EdgeName::Entry(key.map(|key| self.brief(key.target)).unwrap_or_default().into()))
    }

    /// Follows from the table's size, since the number of its buckets is a power of two.
    fn first_entry_slot(&self, table: NodeIndex) -> Option<u64> {
        const SLOTS_PER_BUCKET: u64 = 1 + ENTRIES_PER_BUCKET * MAP_ENTRY_SLOTS;
        SLOT_SIZES.iter().find_map(|slot_size| {
            let slots =
                (self.graph.sizes.get(table.get()) / slot_size).checked_sub(ARRAY_HEADER_SLOTS + TABLE_COUNTS)?;
            let buckets = slots / SLOTS_PER_BUCKET;
            buckets.is_power_of_two().then_some(TABLE_COUNTS + buckets)
        })
    }

    /// V8's table of roots names them.
    fn find_table_maps(&self) -> TableMaps {
        let root = |name| self.root_groups().find_map(|group| self.field(group, name));
        TableMaps { of_map: root("ordered_hash_map_map"), of_set: root("ordered_hash_set_map") }
    }
}
