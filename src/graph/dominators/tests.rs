//! The dominator tree against its definition: a node dominates what cannot be reached without it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::graph::{EdgeKind, EdgeTag, NodeKind, NodeTag};

fn graph_of(count: usize, mut edges: Vec<(usize, usize, EdgeKind)>) -> Graph {
    edges.sort_by_key(|&(from, ..)| from);
    Graph {
        node_tags: vec![NodeTag::new(NodeKind::Object); count],
        sizes: WideColumn::new((1..=count as u32).collect(), Vec::new()),
        first_edges: (0..=count).map(|node| edges.partition_point(|&(from, ..)| from < node) as u32).collect(),
        edge_tags: edges.iter().map(|&(.., kind)| EdgeTag::new(kind)).collect(),
        targets: edges.iter().map(|&(_, to, _)| NodeIndex(to as u32)).collect(),
        ..Graph::default()
    }
}

fn reachable(count: usize, edges: &[(usize, usize)], without: Option<usize>) -> Vec<bool> {
    let mut reached = vec![false; count];
    let mut pending = vec![0];
    while let Some(node) = pending.pop() {
        if Some(node) != without && !std::mem::replace(&mut reached[node], true) {
            pending.extend(edges.iter().filter(|edge| edge.0 == node).map(|edge| edge.1));
        }
    }
    reached
}

/// The edges that retain, by DevTools' rules as they are stated, with an edge from the root to each orphan.
fn retaining(count: usize, edges: &[(usize, usize, EdgeKind)]) -> Vec<(usize, usize)> {
    let pairs = |keep: &dyn Fn(usize, usize, EdgeKind) -> bool| -> Vec<(usize, usize)> {
        let strong = edges.iter().filter(|&&(from, to, kind)| kind != EdgeKind::Weak && keep(from, to, kind));
        strong.map(|&(from, to, _)| (from, to)).collect()
    };
    let page = reachable(count, &pairs(&|from, _, kind| from != 0 || kind == EdgeKind::Shortcut), None);
    let mut kept =
        pairs(&|from, to, kind| from != to && (from == 0 || kind != EdgeKind::Shortcut && (page[from] || !page[to])));
    let orphans: Vec<usize> = (1..count).filter(|&node| kept.iter().all(|edge| edge.1 != node)).collect();
    kept.extend(orphans.into_iter().map(|orphan| (0, orphan)));
    kept
}

fn edges_among(count: usize) -> impl Strategy<Value = (usize, Vec<(usize, usize, EdgeKind)>)> {
    let kind = prop_oneof![6 => Just(EdgeKind::Property), 1 => Just(EdgeKind::Shortcut), 1 => Just(EdgeKind::Weak)];
    (Just(count), prop::collection::vec((0..count, 1..count, kind), 0..count * 3))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_node_dominates_what_is_lost_without_it((count, edges) in (2..24usize).prop_flat_map(edges_among)) {
        let kept = retaining(count, &edges);
        let with = reachable(count, &kept, None);
        let graph = graph_of(count, edges);
        let retention = Retention::new(Dominators::new(&graph), &graph.sizes);
        prop_assert_eq!(retention.run(0), 0..count);
        for node in 1..count {
            let without = reachable(count, &kept, Some(node));
            let lost: Vec<usize> = (0..count).filter(|&other| other == node || with[other] && !without[other]).collect();
            let run = retention.run(retention.position(NodeIndex(node as u32)));
            let mut dominated: Vec<usize> = run.map(|position| retention.node_at(position).get()).collect();
            dominated.sort_unstable();
            prop_assert_eq!(&dominated, &lost);
            let size: usize = lost.iter().map(|node| node + 1).sum();
            prop_assert_eq!(retention.retained(NodeIndex(node as u32)), size as u64);
        }
    }
}

#[test]
fn a_long_list_held_at_both_ends_belongs_to_its_holder() {
    const LAST: usize = 1_000_000;
    let links = (2..LAST).flat_map(|node| [(node, node + 1), (node + 1, node)]);
    let edges = links.chain([(0, 1), (1, 2), (1, LAST)]).map(|(from, to)| (from, to, EdgeKind::Property));
    let graph = graph_of(LAST + 1, edges.collect());
    let retention = Retention::new(Dominators::new(&graph), &graph.sizes);
    assert_eq!(retention.children(retention.position(NodeIndex(1))).count(), LAST - 1);
}
