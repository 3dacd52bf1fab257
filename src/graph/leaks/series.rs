//! Suspects from several heaps, the oldest first.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::search::is_plain;
use super::{Suspect, Threshold, find};
use crate::graph::{Analysis, EdgeName, Ids, NodeIndex, NodeKind};

/// What survives is suspicious at a far smaller size than what is merely there.
const SURVIVING: Threshold = Threshold { size: 16_000, share: 20 };
const GROWING: Threshold = Threshold { size: 100_000, share: 200 };
/// Lower, so that what is just above the threshold in the last heap is not taken for new.
const EARLIER: Threshold = Threshold { size: GROWING.size / 2, share: GROWING.share * 2 };
/// To grow steadily is to gain one part in this many from each heap to the next.
const MIN_GROWTH: u64 = 100;
/// How many names at the end of a path say where it leads. Its start depends on which way happens to be shortest.
const NAMES_IN_PLACE: usize = 2;

/// For snapshots of one process, with their ids: what was allocated between the first two and is still in the last.
pub fn surviving(heaps: &[&Analysis], ids: &[Ids]) -> Vec<Suspect> {
    let Some(last) = heaps.last() else { return Vec::new() };
    let (graph, source) = (last.graph(), last.source());
    let own_sizes: Vec<_> = heaps.iter().map(|heap| heap.own_sizes()).collect();
    // An array of numbers grows without any new object to show for it.
    let has_grown = |id: u64| {
        let sizes = ids.iter().zip(&own_sizes).map(|(ids, sizes)| ids.node(id).map(|node| sizes.get(node.get())));
        sizes.collect::<Option<Vec<u64>>>().is_some_and(|sizes| sizes.is_sorted_by(|a, b| a < b))
    };
    let counted = graph.select(|node| {
        let is_programs = !matches!(graph.kind(node), NodeKind::Code | NodeKind::ObjectShape | NodeKind::Synthetic);
        source.stable_id(node).filter(|_| is_programs).is_some_and(|id| match ids[0].contains(id) {
            false => ids[1].contains(id),
            true => last.own_size(node) >= SURVIVING.size && has_grown(id),
        })
    });
    find(last, Some(&counted), SURVIVING)
}

/// For heaps without ids in common: the groups of one class in one place that grow from each heap to the next.
pub fn growing(heaps: &[&Analysis]) -> Vec<Suspect> {
    let Some((last, earlier)) = heaps.split_last() else { return Vec::new() };
    let history = |heap: &&Analysis| -> Vec<(Place, Suspect)> {
        find(heap, None, EARLIER).into_iter().map(|suspect| (Place::of(heap, &suspect), suspect)).collect()
    };
    let histories: Vec<_> = earlier.iter().map(history).collect();
    let mut suspects = find(last, None, GROWING);
    suspects.retain_mut(|suspect| {
        let place = Place::of(last, suspect);
        let size_in = |history: &Vec<(Place, Suspect)>| {
            // Just as many of the same class are the same group, reached another way.
            let is_twin = |(at, other): &&(Place, Suspect)| at.class == place.class && other.count == suspect.count;
            let twin = || history.iter().find(is_twin).filter(|_| suspect.count > 1);
            history.iter().find(|(at, _)| *at == place).or_else(twin).map(|(_, other)| other.retained_size)
        };
        suspect.earlier_sizes = histories.iter().map(size_in).collect();
        let sizes: Vec<_> = suspect.earlier_sizes.iter().copied().chain([Some(suspect.retained_size)]).collect();
        let is_steady = sizes.is_sorted_by(|before, after| match (before, after) {
            (Some(before), Some(after)) => *after > before + before / MIN_GROWTH,
            (before, _) => before.is_none(),
        });
        // Where it did not stand out it may have been small, or have been there by another path. Its class tells.
        let has_class_grown = || {
            let amounts: Vec<u64> = heaps.iter().map(|heap| place.amount_in(heap, suspect.count == 1)).collect();
            let own_amount = if suspect.count == 1 { suspect.retained_size } else { suspect.count as u64 };
            amounts.is_sorted_by(|a, b| a < b) && amounts[amounts.len() - 1] - amounts[0] >= own_amount / 2
        };
        is_steady && (sizes[0].is_some() || has_class_grown())
    });
    suspects.sort_by_key(|suspect| Reverse(suspect.growth()));
    suspects
}

impl Suspect {
    /// What it has gained over the series: all of its size, unless it stood out in the first heap already.
    pub fn growth(&self) -> u64 {
        self.retained_size.saturating_sub(self.earlier_sizes.first().copied().flatten().unwrap_or(0))
    }
}

/// What identifies a suspect from one heap to the next.
#[derive(PartialEq)]
struct Place {
    class: String,
    function: Option<String>,
    names: Vec<String>,
}

impl Place {
    fn of(heap: &Analysis, suspect: &Suspect) -> Self {
        let names =
            (0..suspect.holder.hops.len()).rev().filter_map(|hop| match suspect.holder.edge_name(heap, hop)? {
                EdgeName::Property(name) | EdgeName::Variable(name) => Some(name.into_owned()),
                _ => None,
            });
        let closure = suspect.path.target().filter(|&node| heap.graph().kind(node) == NodeKind::Closure);
        Self {
            class: family(&heap.classes().name(suspect.class).name).to_owned(),
            function: closure.map(|closure| heap.source().name(closure).into_owned()),
            names: names.take(NAMES_IN_PLACE).collect(),
        }
    }

    /// The count of the class in the whole heap, or for a single large object the class's size.
    fn amount_in(&self, heap: &Analysis, is_single: bool) -> u64 {
        let classes = heap.classes();
        let is_same: Vec<bool> = classes.ids().map(|class| family(&classes.name(class).name) == self.class).collect();
        let amount = |node: NodeIndex| if is_single { heap.own_size(node) } else { 1 };
        heap.graph().par_nodes().filter(|&node| is_same[classes.of(node).get()]).map(amount).sum()
    }
}

/// Plain objects are named after what is common in each heap, which changes.
fn family(class_name: &str) -> &str {
    if is_plain(class_name) { "Object" } else { class_name }
}
