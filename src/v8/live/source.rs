//! The names and values behind the graph of a dump's objects, read from its memory on demand.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;

use super::build::{BUFFER_DATA_NAME, CONTEXT_NAME, FIRST_CLASS_NAME, FIRST_ROOT_GROUP, GC_ROOTS};
use super::classify::{self, BUFFER_DATA, CONTEXT};
use super::edges::{Label, Origin};
use super::mark::{Ephemeron, Marks};
use super::names::{Namer, SlotNames};
use super::places::{ObjectSet, Place};
use crate::dump::Address;
use crate::error::{Error, Result};
use crate::graph::{
    self, ClassName, EdgeIndex, EdgeName, Graph, Location, NameId, NodeIndex, NodeKind, NodeTest, Placement, Reference,
    Source, TextTest, WideColumn, column,
};
use crate::text;
use crate::v8::heap::Heap;
use crate::v8::inspect::Detail;
use crate::v8::layout::Kind;
use crate::v8::objects::{Class, Function, Key, Object, Run, Value};
use crate::v8::roots::RootGroup;

/// How much of a string a filter or a list of duplicates looks at.
const STRING_LIMIT: usize = 1 << 16;

pub struct HeapGraph {
    pub(super) heap: Arc<Heap>,
    pub(super) graph: Arc<Graph>,
    /// `None` in the graph of dead objects.
    pub(super) marks: Option<Arc<Marks>>,
    pub(super) objects: Arc<ObjectSet>,
    /// By node.
    pub(super) places: WideColumn,
    pub(super) first_object: u32,
    pub(super) labels: Vec<Label>,
    /// An object of each hidden class, by name id.
    pub(super) examples: Vec<Address>,
    /// The same way.
    pub(super) slot_names: Vec<SlotNames>,
    pub(super) class_names: OnceLock<Vec<String>>,
    /// The address and size of each ArrayBuffer's bytes.
    pub(super) buffers: Vec<(Address, u64)>,
}

impl HeapGraph {
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    pub fn buffers(&self) -> &[(Address, u64)] {
        &self.buffers
    }

    pub fn node_at(&self, address: Address) -> Option<NodeIndex> {
        Some(NodeIndex(self.first_object + self.objects.rank(self.objects.places.of(address)?)?))
    }

    /// The JavaScript objects of the hidden classes for which `test` holds; it sees one object of each.
    pub fn instances(&self, test: impl Fn(&Object) -> bool) -> Vec<Object<'_>> {
        let wanted: Vec<bool> = self
            .examples
            .iter()
            .map(|&example| self.heap.object_at(example).is_some_and(|object| test(&object)))
            .collect();
        let is_wanted = |name: NameId| name.0.checked_sub(FIRST_CLASS_NAME).is_some_and(|class| wanted[class as usize]);
        let nodes = self.graph.names.iter().zip(0..).filter(|&(&name, _)| is_wanted(name));
        nodes.filter_map(|(_, node)| self.object(NodeIndex(node))).collect()
    }

    #[inline(always)]
    fn address(&self, node: NodeIndex) -> Option<Address> {
        let is_object = (self.first_object as usize..self.first_buffer()).contains(&node.get());
        is_object.then(|| self.objects.places.address(Place(self.places.get(node.get()) as usize)))
    }

    #[inline]
    fn object(&self, node: NodeIndex) -> Option<Object<'_>> {
        self.heap.object_at(self.address(node)?)
    }

    fn first_buffer(&self) -> usize {
        self.first_object as usize + self.objects.len()
    }

    fn buffer(&self, node: NodeIndex) -> Option<(Address, u64)> {
        self.buffers.get(node.get().checked_sub(self.first_buffer())?).copied()
    }

    fn root_group(&self, node: NodeIndex) -> Option<&RootGroup> {
        self.marks.as_ref()?.roots.get(node.0.checked_sub(FIRST_ROOT_GROUP)? as usize)
    }

    fn ephemerons(&self) -> &[Ephemeron] {
        self.marks.as_ref().map_or(&[], |marks| &marks.ephemerons)
    }

    /// Spares reading the object.
    #[inline]
    fn slot_name(&self, from: NodeIndex, edge: usize) -> Option<EdgeName<'_>> {
        let Origin::Own(offset) = self.labels[edge].into() else { return None };
        let class = self.graph.names[from.get()].0.checked_sub(FIRST_CLASS_NAME)? as usize;
        self.slot_names[class].get(&self.heap, self.examples[class], offset).map(|name| EdgeName::Property(name.into()))
    }

    fn namer<'h>(&'h self, from: NodeIndex) -> impl FnMut(usize) -> EdgeName<'h> {
        let mut namer = None;
        let read = move || self.object(from).map(|object| Namer::new(object, self.ephemerons()));
        move |edge: usize| match (namer.get_or_insert_with(read), self.labels[edge].into()) {
            (Some(namer), origin) => namer.name(origin),
            (None, Origin::Numbered(number)) => {
                let root = self.root_group(from).and_then(|group| group.roots.get(number)?.name);
                root.map_or(EdgeName::Index((number + 1) as u64), |name| EdgeName::Internal(name.into()))
            }
            (None, _) => EdgeName::Index(0),
        }
    }

    fn class(&self, name: NameId) -> Class<'_> {
        let example = || self.heap.object_at(*self.examples.get(name.0.checked_sub(FIRST_CLASS_NAME)? as usize)?);
        match name {
            CONTEXT_NAME => Class::named(CONTEXT),
            BUFFER_DATA_NAME => Class::named(BUFFER_DATA),
            _ => example().map_or(Class::named("Object"), |object| object.class()),
        }
    }

    /// Kept, since writing a snapshot asks for the name of every object.
    fn class_name_of(&self, node: NodeIndex) -> &str {
        let ids = (0..FIRST_CLASS_NAME + self.examples.len() as u32).map(NameId);
        &self.class_names.get_or_init(|| ids.map(|id| self.class(id).name.into_owned()).collect())
            [self.graph.names[node.get()].0 as usize]
    }

    /// A string without its quotes, and anything else as its preview.
    fn filter_text(&self, value: Value) -> Cow<'_, str> {
        let text = value.tagged().and_then(|value| self.heap.object(value)?.lossy_text(STRING_LIMIT));
        text.unwrap_or_else(|| self.heap.preview(value, Detail::BRIEF).into())
    }

    fn not_a_node(&self, address: Address) -> Error {
        let (what, next_step) = match self.heap.pages.containing(address).map(|page| self.heap.pages.get(page)) {
            Some(page) if page.is_read_only() => {
                ("one of V8's read-only objects, which nothing needs to retain", "`inspect` shows it")
            }
            _ if self.marks.is_none() => ("live", "leave out --garbage"),
            _ => ("garbage: nothing retains it", "`inspect` still shows it"),
        };
        Error::input(format!("the object at {address} is {what}"), next_step)
    }
}

fn location(function: Function) -> Option<Location> {
    function.shared()?.location()
}

impl Object<'_> {
    /// The class that `classes` counts it under, but for the shapes of plain objects.
    pub fn graph_class(&self) -> String {
        match classify::node_kind(self.kind()) {
            NodeKind::Object if self.kind() == Kind::Context => CONTEXT.to_owned(),
            NodeKind::Object => self.class_name().into_owned(),
            NodeKind::Closure => "Function".to_owned(),
            NodeKind::RegExp => "RegExp".to_owned(),
            NodeKind::Hidden => "(system)".to_owned(),
            NodeKind::Code => "(compiled code)".to_owned(),
            kind => format!("({})", kind.name()),
        }
    }
}

impl Source for HeapGraph {
    fn class_name(&self, name: NameId) -> ClassName {
        let Class { name, constructor } = self.class(name);
        ClassName { name: name.into_owned(), location: constructor.and_then(location) }
    }

    fn shape(&self, node: NodeIndex) -> u64 {
        let name = self.graph.names[node.get()];
        let example =
            name.0.checked_sub(FIRST_CLASS_NAME).and_then(|class| self.heap.object_at(self.examples[class as usize]));
        // Objects in dictionary mode share a hidden class whatever their properties are.
        let is_dictionary = example.and_then(|example| example.hidden_class()).is_some_and(|map| map.is_dictionary());
        if is_dictionary { u64::from(node.0) << 32 } else { name.0.into() }
    }

    fn property_names(&self, node: NodeIndex) -> Vec<Cow<'_, str>> {
        let keys = self
            .object(node)
            .into_iter()
            .flat_map(|object| object.properties())
            .map(|property| self.heap.key(property.key));
        keys.filter(|key| !matches!(key, Key::Private(name) if !name.starts_with('#'))).map(Key::into_text).collect()
    }

    fn name(&self, node: NodeIndex) -> Cow<'_, str> {
        let Some(object) = self.object(node) else {
            let other = || {
                if node == GC_ROOTS {
                    "(GC roots)"
                } else if self.buffer(node).is_some() {
                    BUFFER_DATA
                } else {
                    ""
                }
            };
            return self.root_group(node).map_or_else(other, |group| group.name).into();
        };
        let name = match object.kind() {
            Kind::ConsString => Some("(concatenated string)".into()),
            Kind::SlicedString => Some("(sliced string)".into()),
            kind if kind.is_string() => object.name_text().or(Some("(unreadable string)".into())),
            Kind::HeapNumber => Some("heap number".into()),
            Kind::Symbol => Some("symbol".into()),
            Kind::BigInt => Some("bigint".into()),
            Kind::Context => Some(CONTEXT.into()),
            Kind::Function => object.as_function().map(|function| function.name()),
            Kind::BoundFunction => Some("native_bind".into()),
            Kind::RegExp => object.regexp_literal().map(Cow::Owned),
            Kind::SharedFunctionInfo => object.as_shared().map(|shared| shared.name()),
            Kind::Script => object.as_script().map(|script| script.name()),
            kind if kind >= Kind::Proxy => Some(self.class_name_of(node).into()),
            _ => None,
        };
        name.unwrap_or(Cow::Borrowed(&object.shape().info().system_name))
    }

    fn origin(&self, node: NodeIndex) -> graph::Origin {
        let address = self.address(node).or_else(|| Some(self.buffer(node)?.0));
        address.map_or(graph::Origin::Id(node.0.into()), |address| graph::Origin::Address(address.0))
    }

    fn find(&self, reference: &Reference) -> Result<NodeIndex> {
        match (reference.origin, &reference.steps[..]) {
            (graph::Origin::Id(id), []) if id < self.first_object.into() => return Ok(NodeIndex(id as u32)),
            (graph::Origin::Address(address), []) if self.heap.pages.containing(Address(address)).is_none() => {
                if let Some(number) = self.buffers.iter().position(|&(start, size)| Address(address) - start < size) {
                    return Ok(NodeIndex((self.first_buffer() + number) as u32));
                }
            }
            _ => {}
        }
        let address = self.heap.find_object(reference)?.address();
        self.node_at(address).ok_or_else(|| self.not_a_node(address))
    }

    fn prefetch(&self, nodes: &[NodeIndex]) {
        nodes.iter().for_each(|node| self.places.prefetch(node.get()));
        let objects = nodes.iter().filter_map(|&node| self.heap.bytes_from(self.address(node)?));
        objects.for_each(|bytes| column::prefetch(bytes, 0));
    }

    fn write_preview(&self, node: NodeIndex, out: &mut String) {
        if let Some(object) = &self.object(node) {
            object.write_preview(Detail::BRIEF, out)
        } else if let Some((_, size)) = self.buffer(node) {
            *out += &format!("<{} outside the heap>", text::bytes(size))
        } else {
            *out += &self.name(node)
        }
    }

    fn location(&self, node: NodeIndex) -> Option<Location> {
        let object = self.object(node)?;
        location(object.as_function().or_else(|| object.class().constructor)?)
    }

    fn edge_name(&self, from: NodeIndex, edge: EdgeIndex) -> EdgeName<'_> {
        self.slot_name(from, edge.get()).unwrap_or_else(|| self.namer(from)(edge.get()))
    }

    fn edge_names<'s>(&'s self, from: NodeIndex, each: &mut dyn FnMut(EdgeName<'s>)) {
        let mut namer = self.namer(from);
        self.graph.edge_range(from).for_each(|edge| each(self.slot_name(from, edge).unwrap_or_else(|| namer(edge))));
    }

    fn weak_map_entry(&self, half: EdgeIndex) -> Option<u64> {
        let Origin::Numbered(index) = self.labels[half.get()].into() else { return None };
        Some(index as u64)
    }

    fn function_identity(&self, closure: NodeIndex) -> u64 {
        let shared = self.object(closure).and_then(|closure| closure.as_function()?.shared());
        shared.map_or(0, |shared| shared.address().0)
    }

    fn string_identity(&self, node: NodeIndex) -> Option<u64> {
        let string = self.object(node)?;
        let Run { bytes, is_one_byte } = string.run(0, string.string_length()?)?;
        // The same text can be stored with one byte a character or with two.
        let is_narrow = !is_one_byte && bytes.iter().skip(1).step_by(2).all(|&high| high == 0);
        let bytes = if is_narrow { bytes.iter().copied().step_by(2).collect() } else { bytes };
        Some(FxBuildHasher.hash_one((is_one_byte || is_narrow, &*bytes)))
    }

    fn string_text(&self, node: NodeIndex) -> Cow<'_, str> {
        self.object(node).and_then(|string| string.lossy_text(STRING_LIMIT)).unwrap_or_default()
    }

    fn is_string_cut(&self, node: NodeIndex) -> bool {
        self.object(node).and_then(|string| string.string_length()).is_some_and(|length| length > STRING_LIMIT)
    }

    fn property_text(&self, node: NodeIndex, property: &str) -> Option<Cow<'_, str>> {
        Some(self.filter_text(self.object(node)?.get(property)?))
    }

    fn any_property(&self, node: NodeIndex, chosen: TextTest, passes: TextTest) -> bool {
        let is_match = |name: &str, value| (chosen(name) && passes(&self.filter_text(value))).then_some(());
        self.object(node).and_then(|object| object.find_property(is_match)).is_some()
    }

    fn placed(&self, placement: &Placement) -> Result<NodeTest<'_>> {
        let type_name = placement.type_name.as_deref().map(|name| self.heap.layout.type_named(name)).transpose()?;
        let space = placement.space.as_deref().map(|name| self.heap.space_named(name)).transpose()?;
        let page = placement.page.map(|address| self.heap.pages.containing(Address(address)));
        Ok(Box::new(move |node| {
            self.object(node).is_some_and(|object| {
                let index = self.heap.pages.of_object(object.address());
                type_name.is_none_or(|name| name == object.type_name())
                    && page.is_none_or(|page| page == index)
                    && space.is_none_or(|space| index.is_some_and(|index| self.heap.pages.get(index).space == space))
            })
        }))
    }
}
