//! What sort of node or edge something is, in one byte.

use bytemuck::{Pod, Zeroable};

/// The node types of V8's heap snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum NodeKind {
    /// One of V8's own objects.
    Hidden,
    /// A backing store: an object's elements, a collection's table.
    Array,
    String,
    Object,
    Code,
    Closure,
    RegExp,
    Number,
    /// Memory outside V8's heap: a DOM node, an ArrayBuffer's bytes.
    Native,
    /// A root, or a group of roots.
    Synthetic,
    ConsString,
    SlicedString,
    Symbol,
    BigInt,
    /// A hidden class or its descriptors.
    ObjectShape,
    /// A type that DevTools has no rule for.
    Other,
}

impl NodeKind {
    /// In the order of their numbers, with V8's names for them.
    pub const ALL: [(Self, &'static str); 16] = [
        (Self::Hidden, "hidden"),
        (Self::Array, "array"),
        (Self::String, "string"),
        (Self::Object, "object"),
        (Self::Code, "code"),
        (Self::Closure, "closure"),
        (Self::RegExp, "regexp"),
        (Self::Number, "number"),
        (Self::Native, "native"),
        (Self::Synthetic, "synthetic"),
        (Self::ConsString, "concatenated string"),
        (Self::SlicedString, "sliced string"),
        (Self::Symbol, "symbol"),
        (Self::BigInt, "bigint"),
        (Self::ObjectShape, "object shape"),
        (Self::Other, "other"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    #[inline]
    pub fn is_string(self) -> bool {
        matches!(self, Self::String | Self::ConsString | Self::SlicedString)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum NodeFlag {
    /// `system / ExternalStringData`: native, yet part of its owner as a backing store is.
    ExternalStringData = 0x10,
    /// `(Document DOM trees)`: synthetic, yet a root of the program's own objects.
    DocumentTrees = 0x20,
    /// A DOM node that is in no document.
    Detached = 0x40,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct NodeTag(u8);

impl NodeTag {
    const KIND_BITS: u8 = 0x0f;

    #[inline]
    pub const fn new(kind: NodeKind) -> Self {
        Self(kind as u8)
    }

    #[inline]
    pub const fn with(self, flag: NodeFlag) -> Self {
        Self(self.0 | flag as u8)
    }

    #[inline]
    pub fn kind(self) -> NodeKind {
        NodeKind::ALL[usize::from(self.0 & Self::KIND_BITS)].0
    }

    #[inline]
    pub fn is(self, kind: NodeKind) -> bool {
        self.0 & Self::KIND_BITS == kind as u8
    }

    #[inline]
    pub fn has(self, flag: NodeFlag) -> bool {
        self.0 & flag as u8 != 0
    }
}

/// The edge types of V8's heap snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum EdgeKind {
    /// A captured variable.
    Context,
    Element,
    Property,
    /// A named field that JavaScript cannot see.
    Internal,
    /// A field without a name.
    Hidden,
    /// Stands for a longer path, and so retains nothing unless it leaves the root.
    Shortcut,
    Weak,
}

impl EdgeKind {
    /// In the order of their numbers, with V8's names for them.
    pub const ALL: [(Self, &'static str); 7] = [
        (Self::Context, "context"),
        (Self::Element, "element"),
        (Self::Property, "property"),
        (Self::Internal, "internal"),
        (Self::Hidden, "hidden"),
        (Self::Shortcut, "shortcut"),
        (Self::Weak, "weak"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum EdgeFlag {
    /// From a WeakMap's key to its value. The key owns the value.
    WeakMapKey = 0x10,
    /// From a WeakMap's table to a value. Distances need both halves of the entry; dominators ignore this one.
    WeakMapTable = 0x20,
    /// One of V8's shortcuts between hidden classes, which would make distances misleadingly short.
    NoDistance = 0x40,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct EdgeTag(u8);

impl EdgeTag {
    const KIND_BITS: u8 = 0x07;

    #[inline]
    pub const fn new(kind: EdgeKind) -> Self {
        Self(kind as u8)
    }

    #[inline]
    pub const fn with(self, flag: EdgeFlag) -> Self {
        Self(self.0 | flag as u8)
    }

    #[inline]
    pub fn kind(self) -> EdgeKind {
        EdgeKind::ALL.get(usize::from(self.0 & Self::KIND_BITS)).map_or(EdgeKind::Weak, |&(kind, _)| kind)
    }

    #[inline]
    pub fn is(self, kind: EdgeKind) -> bool {
        self.0 & Self::KIND_BITS == kind as u8
    }

    #[inline]
    pub fn has(self, flag: EdgeFlag) -> bool {
        self.0 & flag as u8 != 0
    }

    /// Neither weak nor a shortcut nor flagged, so that no rule treats it specially. True of nearly all edges.
    #[inline]
    pub fn is_ordinary(self) -> bool {
        self.0 <= EdgeKind::Hidden as u8
    }

    /// Whether a snapshot gives it a number in place of a name.
    #[inline]
    pub fn is_numbered(self) -> bool {
        self.is(EdgeKind::Element) | self.is(EdgeKind::Hidden)
    }

    #[inline]
    pub fn is_weak_map_half(self) -> bool {
        self.has(EdgeFlag::WeakMapKey) || self.has(EdgeFlag::WeakMapTable)
    }
}
