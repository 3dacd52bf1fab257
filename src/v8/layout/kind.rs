//! The families of instance types that are decoded alike. Type numbers change with every version; their names hardly do.

/// With its number, an inferred table's name for a type of which it knows nothing.
pub const UNKNOWN_TYPE: &str = "UNKNOWN";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    SeqString,
    ConsString,
    SlicedString,
    ThinString,
    ExternalString,

    Symbol,
    HeapNumber,
    BigInt,
    Oddball,
    /// Free space, which is no object.
    Filler,
    Map,
    DescriptorArray,
    TransitionArray,
    /// What else belongs to hidden classes.
    MapDetail,
    FixedArray,
    DoubleArray,
    ByteArray,
    PropertyArray,
    NameDictionary,
    GlobalDictionary,
    NumberDictionary,
    OrderedMap,
    OrderedSet,
    EphemeronTable,
    /// Any other hash table or list on a FixedArray.
    OtherArray,
    SloppyArguments,
    PropertyCell,
    AccessorPair,
    /// Computes a property in C++, which JavaScript sees as a plain value.
    AccessorInfo,
    Context,
    NativeContext,
    /// Holds one captured variable.
    ContextCell,
    ScopeInfo,
    SharedFunctionInfo,
    UncompiledData,
    Script,
    BytecodeArray,
    /// Machine code, feedback and what else compiling makes.
    Code,
    FunctionTemplate,
    Internal,

    Proxy,
    Object,
    GlobalObject,
    GlobalProxy,
    Array,
    Arguments,
    Function,
    BoundFunction,
    Error,
    Date,
    RegExp,
    Promise,
    /// Also the state of an async function.
    Generator,
    JsMap,
    JsSet,
    WeakMap,
    WeakSet,
    WeakRef,
    ArrayBuffer,
    TypedArray,
    DataView,
    PrimitiveWrapper,
}

impl Kind {
    /// The low bits of a string's type give its representation.
    pub(in crate::v8) fn of_string(instance_type: u32) -> Self {
        match instance_type & 7 {
            0 => Self::SeqString,
            1 => Self::ConsString,
            2 => Self::ExternalString,
            3 => Self::SlicedString,
            _ => Self::ThinString,
        }
    }

    /// `name` is without its `_TYPE`. An inferred table adds the number of a type of which it knows only the family.
    pub(super) fn of(name: &str) -> Self {
        let family = name.rsplit_once('_').filter(|(_, number)| number.parse::<u16>().is_ok());
        let name = family.map_or(name, |(family, _)| family);
        match name {
            "SYMBOL" => Self::Symbol,
            "HEAP_NUMBER" => Self::HeapNumber,
            "BIG_INT_BASE" => Self::BigInt,
            "ODDBALL" => Self::Oddball,
            "FREE_SPACE" | "FILLER" => Self::Filler,
            "MAP" => Self::Map,
            "DESCRIPTOR_ARRAY" | "STRONG_DESCRIPTOR_ARRAY" => Self::DescriptorArray,
            "TRANSITION_ARRAY" => Self::TransitionArray,
            "PROTOTYPE_INFO" | "ENUM_CACHE" => Self::MapDetail,
            "FIXED_ARRAY" => Self::FixedArray,
            "FIXED_DOUBLE_ARRAY" => Self::DoubleArray,
            "BYTE_ARRAY" | "TRUSTED_BYTE_ARRAY" => Self::ByteArray,
            "PROPERTY_ARRAY" => Self::PropertyArray,
            "NAME_DICTIONARY" => Self::NameDictionary,
            "GLOBAL_DICTIONARY" => Self::GlobalDictionary,
            "NUMBER_DICTIONARY" => Self::NumberDictionary,
            "ORDERED_HASH_MAP" => Self::OrderedMap,
            "ORDERED_HASH_SET" => Self::OrderedSet,
            "EPHEMERON_HASH_TABLE" => Self::EphemeronTable,
            "SLOPPY_ARGUMENTS_ELEMENTS" => Self::SloppyArguments,
            "PROPERTY_CELL" => Self::PropertyCell,
            "ACCESSOR_PAIR" => Self::AccessorPair,
            "ACCESSOR_INFO" => Self::AccessorInfo,
            "NATIVE_CONTEXT" => Self::NativeContext,
            "CONTEXT_CELL" => Self::ContextCell,
            "SCOPE_INFO" => Self::ScopeInfo,
            "SHARED_FUNCTION_INFO" => Self::SharedFunctionInfo,
            "SCRIPT" => Self::Script,
            "BYTECODE_ARRAY" => Self::BytecodeArray,
            "FUNCTION_TEMPLATE_INFO" => Self::FunctionTemplate,
            "JS_PROXY" => Self::Proxy,
            "JS_GLOBAL_OBJECT" => Self::GlobalObject,
            "JS_GLOBAL_PROXY" => Self::GlobalProxy,
            "JS_ARRAY" => Self::Array,
            "JS_ARGUMENTS_OBJECT" => Self::Arguments,
            "JS_FUNCTION" => Self::Function,
            "JS_BOUND_FUNCTION" => Self::BoundFunction,
            "JS_ERROR" => Self::Error,
            "JS_DATE" => Self::Date,
            "JS_REG_EXP" => Self::RegExp,
            "JS_PROMISE" => Self::Promise,
            "JS_GENERATOR_OBJECT" | "JS_ASYNC_FUNCTION_OBJECT" | "JS_ASYNC_GENERATOR_OBJECT" => Self::Generator,
            "JS_MAP" => Self::JsMap,
            "JS_SET" => Self::JsSet,
            "JS_WEAK_MAP" => Self::WeakMap,
            "JS_WEAK_SET" => Self::WeakSet,
            "JS_WEAK_REF" => Self::WeakRef,
            "JS_ARRAY_BUFFER" => Self::ArrayBuffer,
            "JS_TYPED_ARRAY" => Self::TypedArray,
            "JS_DATA_VIEW" | "JS_RAB_GSAB_DATA_VIEW" => Self::DataView,
            "JS_PRIMITIVE_WRAPPER" => Self::PrimitiveWrapper,
            "WASM_INSTANCE_OBJECT"
            | "WASM_MODULE_OBJECT"
            | "WASM_MEMORY_OBJECT"
            | "WASM_TABLE_OBJECT"
            | "WASM_GLOBAL_OBJECT"
            | "WASM_TAG_OBJECT" => Self::Object,
            _ if name.ends_with("_CONSTRUCTOR") || name.starts_with("JS_FUNCTION_WITH") => Self::Function,
            _ if name.starts_with("JS_") => Self::Object,
            _ if name.ends_with("CONTEXT") => Self::Context,
            _ if name.starts_with("UNCOMPILED_DATA") => Self::UncompiledData,
            _ if Self::is_made_by_compiling(name) => Self::Code,
            _ if name.ends_with("_DICTIONARY") || name.ends_with("HASH_TABLE") || name == "STRING_TABLE" => {
                Self::OtherArray
            }
            _ => Self::Internal,
        }
    }

    fn is_made_by_compiling(name: &str) -> bool {
        const PARTS: [&str; 10] = [
            "CODE",
            "INSTRUCTION_STREAM",
            "FEEDBACK",
            "BOILERPLATE",
            "_HANDLER",
            "ALLOCATION_SITE",
            "PREPARSE_DATA",
            "INTERPRETER_DATA",
            "TEMPLATE_OBJECT",
            "PROTECTED_",
        ];
        PARTS.iter().any(|part| name.contains(part))
    }

    #[inline]
    pub fn is_string(self) -> bool {
        self <= Self::ExternalString
    }

    /// Has properties and elements.
    #[inline]
    pub fn is_js_object(self) -> bool {
        self > Self::Proxy
    }

    /// What a program can hold in a variable.
    pub fn is_js_value(self) -> bool {
        self <= Self::Oddball || self >= Self::Proxy
    }

    pub fn is_context(self) -> bool {
        matches!(self, Self::Context | Self::NativeContext)
    }
}
