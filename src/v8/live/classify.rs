//! What a heap snapshot would call an object.

use crate::graph::NodeKind;
use crate::v8::layout::Kind;

pub const CONTEXT: &str = "system / Context";
pub const BUFFER_DATA: &str = "system / JSArrayBufferData";

#[inline]
pub fn node_kind(kind: Kind) -> NodeKind {
    match kind {
        Kind::SeqString | Kind::ThinString | Kind::ExternalString => NodeKind::String,
        Kind::ConsString => NodeKind::ConsString,
        Kind::SlicedString => NodeKind::SlicedString,
        Kind::Symbol => NodeKind::Symbol,
        Kind::HeapNumber => NodeKind::Number,
        Kind::BigInt => NodeKind::BigInt,
        Kind::Map | Kind::DescriptorArray | Kind::TransitionArray | Kind::MapDetail => NodeKind::ObjectShape,
        Kind::FixedArray | Kind::DoubleArray | Kind::ByteArray | Kind::OtherArray => NodeKind::Array,
        Kind::NameDictionary | Kind::GlobalDictionary | Kind::NumberDictionary => NodeKind::Array,
        Kind::OrderedMap | Kind::OrderedSet | Kind::EphemeronTable => NodeKind::Array,
        Kind::ScopeInfo | Kind::SharedFunctionInfo | Kind::UncompiledData | Kind::Script => NodeKind::Code,
        Kind::BytecodeArray | Kind::Code => NodeKind::Code,
        Kind::Function | Kind::BoundFunction => NodeKind::Closure,
        Kind::RegExp => NodeKind::RegExp,
        Kind::Context => NodeKind::Object,
        _ if kind >= Kind::Proxy => NodeKind::Object,
        _ => NodeKind::Hidden,
    }
}
