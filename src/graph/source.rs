//! What the analyses ask of the file that a graph came from.

use std::borrow::Cow;
use std::fmt::{self, NumBuffer};
use std::hash::BuildHasher;

use compact_str::CompactString;
use rustc_hash::FxBuildHasher;

use super::{EdgeIndex, NameId, NodeIndex, Origin, Reference};
use crate::error::{Error, Result};

/// The names and values behind a graph's columns. It is asked from many threads at once, and about few nodes except
/// where a method says otherwise.
pub trait Source: Send + Sync {
    /// Asked a few times for each name that a node of kind `Object`, `Native` or `Other` has. Equal answers make one class,
    /// so each hidden class may have a name id of its own.
    fn class_name(&self, name: NameId) -> ClassName;

    /// Equal only for objects with the same `property_names`. Asked of every object whose class name is `Object`.
    fn shape(&self, node: NodeIndex) -> u64;

    /// In order, without elements. Asked of one object of each shape.
    fn property_names(&self, node: NodeIndex) -> Vec<Cow<'_, str>>;

    /// As a snapshot has it: a constructor's or function's name, the start of a string, `system / Context`.
    fn name(&self, node: NodeIndex) -> Cow<'_, str>;

    /// The REF that leads back to `node`.
    fn origin(&self, node: NodeIndex) -> Origin;

    fn reference(&self, node: NodeIndex) -> CompactString {
        self.origin(node).text()
    }

    fn find(&self, reference: &Reference) -> Result<NodeIndex>;

    /// Says that the REFs and previews of these nodes will soon be asked for.
    fn prefetch(&self, nodes: &[NodeIndex]);

    /// The value on one short line. `out` is empty.
    fn write_preview(&self, node: NodeIndex, out: &mut String);

    fn preview(&self, node: NodeIndex) -> String {
        let mut preview = String::new();
        self.write_preview(node, &mut preview);
        preview
    }

    /// Where a function, or an object's constructor, is defined.
    fn location(&self, node: NodeIndex) -> Option<Location>;

    /// Equal for closures of one function. Asked of every closure in a large collection.
    fn function_identity(&self, closure: NodeIndex) -> u64 {
        FxBuildHasher.hash_one(self.name(closure))
    }

    /// `edge` is one of `from`'s.
    fn edge_name(&self, from: NodeIndex, edge: EdgeIndex) -> EdgeName<'_>;

    /// The names of all edges of `from`, in order. Writing a snapshot asks this of every node.
    fn edge_names<'s>(&'s self, from: NodeIndex, each: &mut dyn FnMut(EdgeName<'s>));

    /// Equal for the two halves of one WeakMap entry. `None` pairs them by the value that they lead to.
    fn weak_map_entry(&self, _half: EdgeIndex) -> Option<u64> {
        None
    }

    /// A hash of a string's whole text, or `None` if the node is no copy of its own (a slice, say, or a flattened
    /// concatenation). The search for duplicates asks this of every string.
    fn string_identity(&self, node: NodeIndex) -> Option<u64>;

    fn string_text(&self, node: NodeIndex) -> Cow<'_, str>;

    /// Whether the file holds only the start of this string.
    fn is_string_cut(&self, _node: NodeIndex) -> bool {
        false
    }

    /// A property's value as a filter sees it: a string without quotes, a number in decimal, else its preview.
    fn property_text(&self, node: NodeIndex, property: &str) -> Option<Cow<'_, str>>;

    /// Whether any property that is `chosen` by name has a text that `passes`. Looking each one up takes quadratic time on
    /// a large dictionary, so a source that can go through them in one pass should.
    fn any_property(&self, node: NodeIndex, chosen: TextTest, passes: TextTest) -> bool {
        let is_match = |name: &str| chosen(name) && self.property_text(node, name).is_some_and(|text| passes(&text));
        self.property_names(node).iter().any(|name| is_match(name))
    }

    /// The id that the object keeps from one snapshot of a process to the next. Dumps have none.
    fn stable_id(&self, _node: NodeIndex) -> Option<u64> {
        None
    }

    /// The test for objects of a type, space or page. Asked only where one of them is given.
    fn placed(&self, _placement: &Placement) -> Result<NodeTest<'_>> {
        Err(Error::usage("--type, --space and --page apply to dumps; use --class"))
    }
}

pub type TextTest<'a> = &'a dyn Fn(&str) -> bool;
pub type NodeTest<'a> = Box<dyn Fn(NodeIndex) -> bool + Send + Sync + 'a>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    pub type_name: Option<String>,
    pub space: Option<String>,
    /// Any address on the page.
    pub page: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassName {
    pub name: String,
    /// Tells apart constructors that share a name.
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    /// The script's path or URL; empty if it has none.
    pub script: String,
    pub script_id: u32,
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.script.as_str() {
            "" => write!(f, "<script {}>:{}:{}", self.script_id, self.line, self.column),
            script => write!(f, "{script}:{}:{}", self.line, self.column),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EdgeName<'a> {
    Property(Cow<'a, str>),
    /// An array's element, or a numbered slot of one of V8's own objects.
    Index(u64),
    /// A variable that a closure captured.
    Variable(Cow<'a, str>),
    /// A field that JavaScript cannot see, under V8's name for it: `map`, `elements`, `table`, `context`, `previous`,
    /// `shared`, and a sliced string's `parent`.
    Internal(Cow<'a, str>),
    /// The value of a Map's or WeakMap's entry, with a preview of its key: `"k1"`, `42`. Empty if the key is unknown.
    Entry(Cow<'a, str>),
    /// A Map's key, or a Set's member.
    Key,
}

impl EdgeName<'_> {
    /// As it stands in a list of an object's fields.
    #[inline]
    pub fn write(&self, out: &mut String) {
        match self {
            Self::Property(name) | Self::Variable(name) => *out += name,
            Self::Index(index) => out.extend(["[", index.format_into(&mut NumBuffer::new()), "]"]),
            Self::Internal(name) => out.extend(["(", name, ")"]),
            Self::Entry(key) if key.is_empty() => *out += "entry",
            Self::Entry(key) => out.extend(["entry ", key]),
            Self::Key => *out += "key",
        }
    }
}

impl fmt::Display for EdgeName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.write_str(&text)
    }
}
