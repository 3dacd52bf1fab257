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
        let globals = self.graph.user_roots().filter_map(|root| match self.graph.kind(root.target) {
            NodeKind::Object => Some(root.target),
            _ => self.field(root.target, "global_object"),
        });
        let is_page =
            |name: &str| name.contains("://") && !name.contains("chrome-extension:") && !name.contains("chrome:");
        globals.max_by_key(|&global| (is_page(&self.name(global)), self.graph.edges(global).len()))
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
