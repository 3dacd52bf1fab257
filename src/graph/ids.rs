//! The ids by which an object is known in each snapshot of one process.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::{Analysis, NodeIndex, NodeKind};

/// How many objects are compared to tell whether two snapshots are of one process, and how many of them may differ.
const SAMPLE: usize = 4096;
const MAX_MISMATCH_SHARE: usize = 50;
/// V8 counts its ids in twos, and dead objects leave gaps.
const LOW_IDS_A_NODE: usize = 32;

pub struct Ids {
    /// By id.
    nodes: Vec<(u64, NodeIndex)>,
    /// Which of the low ids it has. Nearly all are low, and a search for each would take as long as the loading.
    low: OnceLock<FixedBitSet>,
}

impl Ids {
    /// The ids of each heap, if all are snapshots of one process.
    pub fn shared(heaps: &[&Analysis]) -> Option<Vec<Self>> {
        let all: Vec<Self> = heaps.iter().map(|heap| Self::of(heap)).collect::<Option<_>>()?;
        let agree = |at: usize| all[at - 1].agrees(heaps[at - 1], &all[at], heaps[at]);
        (1..heaps.len()).all(agree).then_some(all)
    }

    fn of(heap: &Analysis) -> Option<Self> {
        heap.source().stable_id(NodeIndex::ROOT)?;
        let with_id = |node| (heap.source().stable_id(node).unwrap_or(0), node);
        let mut nodes: Vec<_> = heap.graph().par_nodes().map(with_id).collect();
        nodes.par_sort_unstable();
        Some(Self { nodes, low: OnceLock::new() })
    }

    /// Every process counts its ids up from 1, so only the objects that have them can tell two apart.
    fn agrees(&self, heap: &Analysis, other_ids: &Self, other: &Analysis) -> bool {
        let is_named = |node| matches!(heap.graph().kind(node), NodeKind::Object | NodeKind::Closure);
        let sample = self.nodes.chunks(self.nodes.len().div_ceil(SAMPLE));
        let sample = sample.filter_map(|run| run.iter().find(|&&(_, node)| is_named(node)));
        let pairs: Vec<_> = sample.filter_map(|&(id, node)| Some((node, other_ids.node(id)?))).collect();
        let differs = |&&(node, twin): &&(NodeIndex, NodeIndex)| heap.source().name(node) != other.source().name(twin);
        pairs.iter().filter(differs).count() <= pairs.len() / MAX_MISMATCH_SHARE
    }

    pub fn node(&self, id: u64) -> Option<NodeIndex> {
        self.nodes.binary_search_by_key(&id, |&(id, _)| id).ok().map(|at| self.nodes[at].1)
    }

    pub fn contains(&self, id: u64) -> bool {
        let low = self.low.get_or_init(|| {
            let mut low = FixedBitSet::with_capacity(self.nodes.len() * LOW_IDS_A_NODE);
            let limit = low.len() as u64;
            self.nodes.iter().take_while(|&&(id, _)| id < limit).for_each(|&(id, _)| low.insert(id as usize));
            low
        });
        if id < low.len() as u64 { low.contains(id as usize) } else { self.node(id).is_some() }
    }

    /// Any object with a higher id was allocated after this snapshot. Only V8's own objects, whose ids are odd, tell: the
    /// ids of native ones may be addresses.
    pub fn highest(&self) -> u64 {
        self.nodes.iter().map(|&(id, _)| id).rfind(|id| id % 2 == 1).unwrap_or(0)
    }

    /// The nodes that both snapshots have, each with its twin in `other`.
    pub(super) fn common<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (NodeIndex, NodeIndex)> + 'a {
        let mut others = other.nodes.iter().peekable();
        self.nodes.iter().filter_map(move |&(id, node)| {
            while others.next_if(|other| other.0 < id).is_some() {}
            others.next_if(|other| other.0 == id).map(|&(_, twin)| (node, twin))
        })
    }
}
