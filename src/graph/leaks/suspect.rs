//! What a finding is: its kind, its path, and what it holds.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::search::{Finding, Form, Search, is_plain};
use crate::graph::classes::BUFFER_DATA;
use crate::graph::paths::Hop;
use crate::graph::phrasing::is_plumbing;
use crate::graph::{
    Analysis, ClassId, ClassTotal, EdgeName, Location, NodeFlag, NodeIndex, NodeKind, Path, subsets, totals,
};

/// How far below a member to look for the closure that keeps its weight, and above it for what it hangs on.
const NEARBY: usize = 6;
/// A lone string or buffer that nothing pins by accident is a suspect only from this size on.
const HUGE_VALUE: u64 = 32_000_000;
const TIMER_CLASSES: [&str; 5] = ["Timeout", "TimersList", "Immediate", "DOMTimer", "ScheduledAction"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Collection,
    Chain,
    Listeners,
    Timers,
    Promises,
    ClosureContext,
    SlicedString,
    DetachedDom,
    DuplicateStrings,
    LargeValue,
}

pub struct Suspect {
    pub kind: Kind,
    pub class: ClassId,
    pub count: usize,
    pub retained_size: u64,
    /// To one of the objects.
    pub path: Path,
    /// To the collection or object that they hang on.
    pub holder: Path,
    /// Of the function, or of the class's constructor, or else of the closure that keeps the memory.
    pub location: Option<Location>,
    /// The captured variable through which most of the memory is kept.
    pub variable: Option<String>,
    /// The classes of what is retained, the members' own among them.
    pub holds: Vec<ClassTotal>,
    /// The class that best says what the memory is, if that is not the members' own.
    pub payload: Option<ClassId>,
    /// For heaps without ids: the retained size in each of the earlier ones, where it stood out.
    pub earlier_sizes: Vec<Option<u64>>,
}

impl Suspect {
    /// `None` for a large object that is in no way suspicious. `is_new` says that its size is known to be growth.
    pub(super) fn new(heap: &Analysis, search: &Search, finding: &Finding, is_new: bool) -> Option<Self> {
        let (classes, retention) = (heap.classes(), heap.retention());
        let class = commonest_class(heap, finding.members.iter().map(|&member| search.node(member)))?;
        let of_class = |&member: &usize| classes.of(search.node(member)) == class;
        let (early, late) = finding.members.split_at(finding.members.len() / 2);
        let example = match finding.form {
            Form::Chain => finding.members.iter().copied().max_by_key(|&link| search.weight(link))?,
            _ => late.iter().chain(early).copied().find(of_class)?,
        };
        let mut path = Path::to_position(heap, example);
        let runs = match finding.form {
            Form::Single => {
                climb_to_visible_value(heap, &mut path);
                vec![retention.run(retention.position(path.target()?))]
            }
            _ => search.retained_runs(&finding.members),
        };
        let node = path.target()?;
        let heavy = heavy_path(heap, search, example);
        // The weight of a chain's first link is in the next link, and that of its last in what each link holds.
        let closure_location = || {
            let last = heavy_path(heap, search, *finding.members.last()?);
            let closures =
                heavy.hops.iter().chain(&last.hops).filter(|hop| heap.graph().kind(hop.node) == NodeKind::Closure);
            closures.filter_map(|hop| heap.source().location(hop.node)).find(is_users)
        };
        let capture = match finding.form {
            Form::Single => pinning_closure(heap, &path),
            _ => (1..heavy.hops.len()).find_map(|hop| capture_at(heap, &heavy, hop)),
        };
        let mut suspect = Self {
            kind: Kind::Collection,
            class: classes.of(node),
            count: finding.members.len(),
            retained_size: runs.iter().map(|run| retention.size_of_run(run.clone())).sum(),
            holder: finding
                .head
                .map_or_else(|| holder_of(heap, &path, finding.form), |head| Path::to_position(heap, head)),
            path,
            location: heap.source().location(node).filter(is_users).or_else(closure_location),
            variable: None,
            holds: totals::by_class(heap, runs.iter().cloned()),
            payload: None,
            earlier_sizes: Vec::new(),
        };
        if let Some((closure, variable)) = capture {
            suspect.location = suspect.location.or_else(|| heap.source().location(closure).filter(is_users));
            suspect.variable = Some(variable);
        }
        suspect.kind = match finding.form {
            Form::Single => suspect.kind_of_single(heap, node, is_new)?,
            form => suspect.kind_of_many(heap, form, &runs),
        };
        let is_own_payload =
            finding.form == Form::Single || heap.graph().kind(node).is_string() || suspect.kind == Kind::DetachedDom;
        suspect.payload = suspect.find_payload(heap).filter(|_| !is_own_payload);
        Some(suspect)
    }

    fn find_payload(&self, heap: &Analysis) -> Option<ClassId> {
        let name = |total: &ClassTotal| heap.classes().name(total.class).name.as_str();
        let is_most = |size: u64| size >= self.retained_size / 2;
        let is_programs = |name: &str| {
            let is_builtin =
                matches!(name, "Object" | "Function" | "Array" | "Map" | "Set" | "Promise" | "ArrayBuffer");
            !is_builtin && !name.starts_with('(') && !name.starts_with("system / ")
        };
        let others = || self.holds.iter().filter(|total| total.class != self.class);
        let named = || others().filter(|total| is_most(total.retained_size) && is_programs(name(total)));
        let best = named().find(|total| !is_plain(name(total))).or_else(|| named().next());
        best.or_else(|| others().find(|total| is_most(total.own_size))).map(|total| total.class)
    }

    fn kind_of_single(&self, heap: &Analysis, node: NodeIndex, is_new: bool) -> Option<Kind> {
        let graph = heap.graph();
        let holder = self.path.hops.iter().nth_back(1).map(|hop| graph.kind(hop.node));
        let is_source_code = || {
            let mut retainers = graph.edges_into(|target| target == node).into_iter();
            retainers.any(|edge| graph.kind(graph.origin(edge.index)) == NodeKind::Code)
        };
        let name = heap.classes().name_of(node);
        match graph.kind(node) {
            kind if kind.is_string() && is_source_code() => None,
            _ if holder == Some(NodeKind::SlicedString) => Some(Kind::SlicedString),
            _ if self.variable.is_some() => Some(Kind::ClosureContext),
            _ if name == "Array" || name.ends_with("Map") || name.ends_with("Set") || is_plain(name) => {
                Some(Kind::Collection)
            }
            _ => (is_new || self.retained_size >= HUGE_VALUE).then_some(Kind::LargeValue),
        }
    }

    fn kind_of_many(&self, heap: &Analysis, form: Form, runs: &[Range<usize>]) -> Kind {
        let (graph, classes, retention) = (heap.graph(), heap.classes(), heap.retention());
        let nearby = || (0..self.path.hops.len()).rev().take(NEARBY);
        let hangs_on =
            |test: &dyn Fn(&str) -> bool| nearby().any(|hop| test(classes.name_of(self.path.hops[hop].node)));
        let is_events =
            |hop| matches!(self.path.edge_name(heap, hop), Some(EdgeName::Property(name)) if name == "_events");
        let held = |name: &str| self.holds.iter().find(|total| classes.name(total.class).name == name);
        let is_mostly = |name: &str| held(name).is_some_and(|total| total.retained_size >= self.retained_size / 2);
        let nodes = || runs.par_iter().flat_map_iter(Range::clone).map(|position| retention.node_at(position));
        let wasted = || subsets::duplicate_strings(heap, nodes()).iter().map(|copies| copies.wasted).sum::<u64>();
        let promises = held("Promise").map_or(0, |total| total.count as usize);
        let holds_promise = |hop: &Hop| classes.name_of(hop.node) == "Promise";

        if hangs_on(&|name| TIMER_CLASSES.iter().any(|timer| name.rsplit(':').next() == Some(timer))) {
            Kind::Timers
        } else if hangs_on(&|name| name.contains("Listener")) || nearby().any(is_events) {
            Kind::Listeners
        } else if nodes().filter(|&node| graph.tag(node).has(NodeFlag::Detached)).count() >= self.count.div_ceil(2) {
            Kind::DetachedDom
        } else if promises >= self.count.div_ceil(2) || self.holder.hops.last().is_some_and(holds_promise) {
            Kind::Promises
        } else if is_mostly("(sliced string)") {
            Kind::SlicedString
        } else if is_mostly("(string)") && wasted() >= self.retained_size / 2 {
            Kind::DuplicateStrings
        } else if self.variable.is_some() {
            Kind::ClosureContext
        } else if form == Form::Chain {
            Kind::Chain
        } else {
            Kind::Collection
        }
    }
}

/// Where Node's own `Timeout` is defined helps nobody. Its modules are `node:timers`, and in old versions `timers.js`.
fn is_users(location: &Location) -> bool {
    let script = &location.script;
    script.contains(['/', '\\']) && !script.starts_with("node:") && !script.starts_with("internal/")
}

fn commonest_class(heap: &Analysis, nodes: impl Iterator<Item = NodeIndex>) -> Option<ClassId> {
    let mut counts = FxHashMap::<ClassId, usize>::default();
    nodes.for_each(|node| *counts.entry(heap.classes().of(node)).or_default() += 1);
    counts.into_iter().max_by_key(|&(class, count)| (count, class)).map(|(class, _)| class)
}

/// From a Buffer's bytes to the Buffer.
fn climb_to_visible_value(heap: &Analysis, path: &mut Path) {
    let is_inner = |node| matches!(heap.classes().name_of(node), BUFFER_DATA | "ArrayBuffer");
    while path.target().is_some_and(is_inner)
        && matches!(path.edge_name(heap, path.hops.len() - 1), Some(EdgeName::Internal(_)))
    {
        path.hops.pop();
    }
}

fn holder_of(heap: &Analysis, path: &Path, form: Form) -> Path {
    let mut holder = path.clone();
    if form == Form::Members && holder.hops.len() > 1 {
        holder.hops.pop();
        while holder.hops.len() > 1 && holder.hops.pop_if(|hop| is_plumbing(heap, hop.node)).is_some() {}
    }
    holder
}

/// The first steps of the way through which `member` holds most of its weight.
fn heavy_path(heap: &Analysis, search: &Search, member: usize) -> Path {
    let heavy = search.heavy_path(member).take(NEARBY + 1);
    let heavy = heavy.take_while(|&below| search.weight(below) >= search.weight(member) / 2);
    Path::along(heap.graph(), heavy.map(|position| search.node(position)).collect())
}

/// The closure and the variable that `path` ends in, unless that is just a variable of a module: one whose scope lies
/// in no other and serves several closures.
fn pinning_closure(heap: &Analysis, path: &Path) -> Option<(NodeIndex, String)> {
    let (closure, variable) = capture_at(heap, path, path.hops.len() - 1)?;
    let scope = path.hops[path.hops.len() - 2].node;
    let is_nested = heap.graph().edges(scope).any(|edge| heap.classes().is_context(heap.classes().of(edge.target)));
    (is_nested || heap.retention().dominator(scope) == Some(closure)).then_some((closure, variable))
}

fn capture_at(heap: &Analysis, path: &Path, hop: usize) -> Option<(NodeIndex, String)> {
    let EdgeName::Variable(variable) = path.edge_name(heap, hop)? else { return None };
    let owner = path.hops[..hop].iter().map(|hop| hop.node).rfind(|&node| !is_plumbing(heap, node))?;
    (heap.graph().kind(owner) == NodeKind::Closure).then(|| (owner, variable.into_owned()))
}
