//! Own sizes: a backing store counts towards the one object that it serves.

use fixedbitset::FixedBitSet;

use super::{EdgeKind, Graph, NodeFlag, NodeIndex, NodeKind, NodeTag, WideColumn, column};

#[derive(Clone, Copy, PartialEq, Eq, bytemuck::Zeroable)]
struct Owner(u32);

impl Owner {
    const NONE: Self = Self(0);
    const SEVERAL: Self = Self(u32::MAX);

    fn sole(node: NodeIndex) -> Self {
        Self(node.0 + 1)
    }

    fn node(self) -> Option<NodeIndex> {
        (self != Self::NONE && self != Self::SEVERAL).then(|| NodeIndex(self.0 - 1))
    }
}

#[inline]
fn is_part(tag: NodeTag) -> bool {
    tag.is(NodeKind::Hidden) || tag.is(NodeKind::Array) || tag.has(NodeFlag::ExternalStringData)
}

pub fn own_sizes(graph: &Graph) -> WideColumn {
    if graph.user_roots().next().is_none() {
        return graph.sizes.with_moves(std::iter::empty());
    }
    let parts = graph.select(|node| is_part(graph.tag(node)));
    let owners = owners(graph, &parts);
    graph.sizes.with_moves(parts.ones().filter_map(|part| {
        let owner = owners[part].node()?;
        (owner != NodeIndex::ROOT && !graph.tag(owner).is(NodeKind::Synthetic)).then_some((part, owner.get()))
    }))
}

/// For each part, what reaches it through nothing but parts.
fn owners(graph: &Graph, parts: &FixedBitSet) -> Vec<Owner> {
    let mut owners = column::zeroed::<Owner>(graph.node_count());
    // Parts that may still change hands. Most edges to parts lead to a few that everything shares.
    let mut open = parts.clone();
    let mut pending = Vec::new();
    for whole in parts.zeroes() {
        let mut next = Some((NodeIndex(whole as u32), Owner::sole(NodeIndex(whole as u32))));
        while let Some((node, owner)) = next {
            for edge in graph.edges(node).filter(|edge| open.contains(edge.target.get())) {
                let current = &mut owners[edge.target.get()];
                if *current != owner && *current != Owner::SEVERAL && !edge.tag.is(EdgeKind::Weak) {
                    *current = if *current == Owner::NONE { owner } else { Owner::SEVERAL };
                    pending.push(edge.target);
                }
            }
            next = pending.pop().map(|part| (part, owners[part.get()]));
            if let Some((part, Owner::SEVERAL)) = next {
                open.remove(part.get());
            }
        }
    }
    owners
}
