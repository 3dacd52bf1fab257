//! From a REF to its node.

use rayon::prelude::*;

use super::Snapshot;
use crate::error::{Error, Result};
use crate::graph::{EdgeKind, EdgeName, NodeIndex, NodeKind, Origin, Reference, Source, Step};

impl Snapshot {
    pub(super) fn look_up(&self, reference: &Reference) -> Result<NodeIndex> {
        let list_them = "`heapgrok objects` lists the objects with their REFs";
        let start = match reference.origin {
            Origin::Global => (*self.global.get_or_init(|| self.find_global()))
                .ok_or_else(|| Error::input("the snapshot has no global object", list_them))?,
            Origin::Id(id) => (self.graph.par_nodes().find_first(|&node| self.id(node) == id))
                .ok_or_else(|| Error::input(format!("no object in the snapshot has the id @{id}"), list_them))?,
            Origin::Address(_) => {
                return Err(Error::input("a snapshot holds no addresses", "give an id such as @1234"));
            }
        };
        reference.steps.iter().try_fold(start, |node, step| {
            self.follow(node, step).ok_or_else(|| {
                let holder = self.reference(node);
                let cause = format!("{holder} has no {step}, or that is a number, which a snapshot leaves out");
                Error::input(cause, format!("`heapgrok inspect FILE {holder}` shows what it has"))
            })
        })
    }

    /// There is one for each context. A page's own has its URL in its name, and Node's main one has the most in it.
    fn find_global(&self) -> Option<NodeIndex> {
        let graph = &self.graph;
        let of_context = |node| {
            let is_context = self.name(node).starts_with("system / NativeContext");
            is_context.then(|| self.field(node, "global_object")).flatten()
        };
        let mut globals: Vec<NodeIndex> = graph
            .user_roots()
            .filter_map(|root| {
                if graph.kind(root.target) == NodeKind::Object { Some(root.target) } else { of_context(root.target) }
            })
            .collect();
        // Newer versions of V8 have no user roots.
        if globals.is_empty() {
            globals.extend(
                self.root_groups().flat_map(|group| graph.edges(group)).filter_map(|root| of_context(root.target)),
            );
        }
        let is_page =
            |name: &str| name.contains("://") && !name.contains("chrome-extension:") && !name.contains("chrome:");
        globals.into_iter().max_by_key(|&global| (is_page(&self.name(global)), graph.edges(global).len()))
    }

    /// What is under `(GC roots)`: `(Global handles)` and the like.
    pub(super) fn root_groups(&self) -> impl Iterator<Item = NodeIndex> + '_ {
        let is_group = |&node: &NodeIndex| self.graph.kind(node) == NodeKind::Synthetic;
        let below = move |node| self.graph.edges(node).map(|edge| edge.target).filter(is_group);
        below(NodeIndex::ROOT).take(1).flat_map(below)
    }

    fn follow(&self, node: NodeIndex, step: &Step) -> Option<NodeIndex> {
        let holder = if matches!(step, Step::Entry(_)) { self.field(node, "table")? } else { node };
        let is_object = self.graph.kind(holder) == NodeKind::Object;
        let mut edges = self.graph.edges(holder).filter(|edge| !(is_object && edge.tag.is(EdgeKind::Hidden)));
        let found = edges.find(|&edge| match (step, self.name_edge(holder, edge)) {
            (Step::Property(wanted), EdgeName::Property(name) | EdgeName::Variable(name))
            | (Step::Entry(wanted), EdgeName::Entry(name)) => *wanted == name,
            (Step::Index(wanted), EdgeName::Index(index)) => *wanted == index,
            _ => false,
        });
        found.map(|edge| edge.target).or_else(|| match step {
            Step::Property(name) => self.field(node, name),
            _ => None,
        })
    }
}
