//! Which class each node belongs to, by DevTools' rules.

use std::sync::Arc;

use bytemuck::Zeroable;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::shapes::{Sample, Shapes};
use super::{ClassName, Graph, NameId, NodeIndex, NodeKind, Source, column};

const PLAIN_OBJECT: &str = "Object";
/// The bytes of an ArrayBuffer.
pub(super) const BUFFER_DATA: &str = "system / JSArrayBufferData";
const BATCHES_PER_THREAD: usize = 4;

/// Means something only together with the `Classes` that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Zeroable)]
pub struct ClassId(pub(super) u32);

impl ClassId {
    #[inline]
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

pub struct Classes {
    of_node: Vec<ClassId>,
    names: Vec<ClassName>,
    shapes: Arc<Shapes>,
}

/// The nodes of a batch that are sure to be of one class.
struct Group {
    name: Arc<ClassName>,
    /// For plain objects, which are named once all of them have been seen.
    shape: Option<(u64, Sample)>,
}

impl Classes {
    pub fn new(graph: &Graph, source: &dyn Source) -> Self {
        Self::with_shapes(graph, source, None)
    }

    /// Names plain objects as `other` does, so that the two can be compared.
    pub fn like(other: &Self, graph: &Graph, source: &dyn Source) -> Self {
        Self::with_shapes(graph, source, Some(other.shapes.clone()))
    }

    fn with_shapes(graph: &Graph, source: &dyn Source, shapes: Option<Arc<Shapes>>) -> Self {
        let batch_size = (graph.node_count() / rayon::current_num_threads() / BATCHES_PER_THREAD).max(column::BATCH);
        let mut of_node = column::zeroed::<ClassId>(graph.node_count());
        let batches = of_node.par_chunks_mut(batch_size).enumerate();
        let batches: Vec<Vec<Group>> = batches.map(|(at, ids)| group(graph, source, at * batch_size, ids)).collect();

        let mut by_shape = FxHashMap::<u64, Sample>::default();
        for (shape, sample) in batches.iter().flatten().filter_map(|group| group.shape) {
            by_shape.entry(shape).or_insert(Sample { count: 0, ..sample }).count += sample.count;
        }
        let shapes =
            shapes.unwrap_or_else(|| Arc::new(Shapes::infer(source, &by_shape.values().copied().collect::<Vec<_>>())));
        let shape_names: FxHashMap<u64, &str> = by_shape
            .par_iter()
            .filter_map(|(&shape, sample)| Some((shape, shapes.best_name(&source.property_names(sample.first))?)))
            .collect();

        let mut names = Vec::new();
        let mut ids = FxHashMap::default();
        let mut class_of = |group: &'_ Group| {
            let shape_name = group.shape.and_then(|(shape, _)| shape_names.get(&shape).copied());
            let name = shape_name.unwrap_or(&group.name.name).to_owned();
            *ids.entry(ClassName { name, location: group.name.location.clone() }).or_insert_with_key(|name| {
                names.push(name.clone());
                ClassId(names.len() as u32 - 1)
            })
        };
        let classes: Vec<Vec<ClassId>> =
            batches.iter().map(|batch| batch.iter().map(&mut class_of).collect()).collect();
        of_node.par_chunks_mut(batch_size).zip(&classes).for_each(|(ids, classes)| {
            ids.iter_mut().for_each(|id| *id = classes[id.get()]);
        });
        Self { of_node, names, shapes }
    }

    #[inline]
    pub fn of(&self, node: NodeIndex) -> ClassId {
        self.of_node[node.get()]
    }

    #[inline]
    pub(super) fn prefetch(&self, node: NodeIndex) {
        column::prefetch(&self.of_node, node.get());
    }

    pub fn name(&self, class: ClassId) -> &ClassName {
        &self.names[class.get()]
    }

    pub fn name_of(&self, node: NodeIndex) -> &str {
        &self.name(self.of(node)).name
    }

    /// Whether a class is that of scopes, with the variables that closures captured.
    pub fn is_context(&self, class: ClassId) -> bool {
        self.name(class).name.starts_with("system / Context")
    }

    /// Whether a class is one of V8's own, which stand between an object and what the program sees it hold.
    pub fn is_plumbing(&self, class: ClassId) -> bool {
        let name = self.name(class).name.as_str();
        matches!(name, "(array)" | "(system)" | "(object shape)")
            || name.starts_with("system / ") && name != BUFFER_DATA
    }

    /// Whether a class's instances are just a part of what points to them. A scope is not: several closures share it.
    pub fn is_transparent(&self, class: ClassId) -> bool {
        self.is_plumbing(class) && !self.is_context(class)
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = ClassId> + use<> {
        (0..self.names.len() as u32).map(ClassId)
    }
}

/// Sorts the nodes from `first` on into groups, and writes the index of each one's group to `ids`.
fn group(graph: &Graph, source: &dyn Source, first: usize, ids: &mut [ClassId]) -> Vec<Group> {
    let by_kind = |&(kind, _): &(NodeKind, &str)| Group { name: Arc::new(name_for_kind(kind)), shape: None };
    let mut groups: Vec<Group> = NodeKind::ALL.iter().map(by_kind).collect();
    let mut by_name = FxHashMap::<NameId, (usize, bool)>::default();
    let mut by_shape = FxHashMap::<(NameId, u64), usize>::default();
    for (id, node) in ids.iter_mut().zip((first as u32..).map(NodeIndex)) {
        let kind = graph.kind(node);
        if !matches!(kind, NodeKind::Object | NodeKind::Native | NodeKind::Other) {
            *id = ClassId(kind as u32);
            continue;
        }
        let name_id = graph.names[node.get()];
        let (mut index, is_plain) = *by_name.entry(name_id).or_insert_with(|| {
            let name = without_attributes(source.class_name(name_id));
            let is_plain = name.name == PLAIN_OBJECT;
            groups.push(Group { name: Arc::new(name), shape: None });
            (groups.len() - 1, is_plain)
        });
        if is_plain && kind == NodeKind::Object {
            let shape = source.shape(node);
            index = *by_shape.entry((name_id, shape)).or_insert_with(|| {
                let name = groups[index].name.clone();
                groups.push(Group { name, shape: Some((shape, Sample { first: node, count: 0 })) });
                groups.len() - 1
            });
            groups[index].shape.iter_mut().for_each(|(_, sample)| sample.count += 1);
        }
        *id = ClassId(index as u32);
    }
    groups
}

fn name_for_kind(kind: NodeKind) -> ClassName {
    let name = match kind {
        NodeKind::Hidden => "(system)".to_owned(),
        NodeKind::Code => "(compiled code)".to_owned(),
        NodeKind::Closure => "Function".to_owned(),
        NodeKind::RegExp => "RegExp".to_owned(),
        _ => format!("({})", kind.name()),
    };
    ClassName { name, location: None }
}

/// `<div id="a">` is a `<div>`.
fn without_attributes(mut class: ClassName) -> ClassName {
    let element = class.name.strip_prefix("Detached ").unwrap_or(&class.name);
    if element.starts_with('<')
        && let Some(space) = element.find(' ')
    {
        let end = class.name.len() - element.len() + space;
        class.name.replace_range(end.., ">");
    }
    class
}
