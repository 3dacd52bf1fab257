//! A table, resolved into the numbers that the decoders use.

mod kind;
mod types;

use std::sync::Arc;

pub use kind::{Kind, UNKNOWN_TYPE};
pub use types::{SYSTEM_PREFIX, SizeRule, SlotForm, TypeInfo};

use super::tagged::{COMPRESSED, WORD};
use crate::consts::{Formula, SLOT_SIZE, Table, number_of};
use crate::error::Error;

/// A bit field, by its mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask(u64);

impl Mask {
    #[inline]
    pub fn of(self, bits: u64) -> u64 {
        (bits & self.0).checked_shr(self.0.trailing_zeros()).unwrap_or(0)
    }

    #[inline]
    pub fn is_set(self, bits: u64) -> bool {
        bits & self.0 != 0
    }
}

/// What a table's row can be read as.
pub(crate) trait Row: Sized {
    fn read(table: &Table, name: &str) -> Option<Self>;
}

/// An offset or a count. The bound keeps sums of them from overflowing, whatever a table file says.
impl Row for usize {
    fn read(table: &Table, name: &str) -> Option<Self> {
        u16::try_from(table.field(name)?).ok().map(usize::from)
    }
}

impl Row for i64 {
    fn read(table: &Table, name: &str) -> Option<Self> {
        table.field(name)
    }
}

impl Row for bool {
    fn read(table: &Table, name: &str) -> Option<Self> {
        table.field(name).map(|value| value != 0)
    }
}

impl Row for Mask {
    fn read(table: &Table, name: &str) -> Option<Self> {
        table.field(name).map(|mask| Self(mask as u64))
    }
}

impl Row for &'static Formula {
    fn read(table: &Table, name: &str) -> Option<Self> {
        table.formula(name)
    }
}

impl<T: Row> Row for Option<T> {
    fn read(table: &Table, name: &str) -> Option<Self> {
        Some(T::read(table, name))
    }
}

/// Declares a struct whose members are the rows named `Class.member`, or `ROW` where one is given.
macro_rules! rows {
    ($(#[$attribute:meta])* $class:ident { $($member:ident: $kind:ty $(= $row:literal)?),* $(,)? }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug)]
        pub struct $class { $(pub $member: $kind),* }

        impl $class {
            /// The error is the name of a row that the table lacks.
            pub fn read(table: &Table) -> Result<Self, &'static str> {
                Ok(Self { $($member: {
                    let name = [$($row,)? concat!(stringify!($class), ".", stringify!($member))][0];
                    Row::read(table, name).ok_or(name)?
                }),* })
            }
        }
    };
}

pub(crate) use rows;

rows!(#[derive(PartialEq, Eq)] Page {
    flags: usize, metadata: Option<usize>, metadata_index: Option<usize>, size: usize, heap: usize, area_start: usize,
    area_end: usize, owner: usize,
    high_water_mark: usize, allocated_bytes: Option<usize>, from_space_flag: Mask, to_space_flag: Mask,
    space_id: usize = "Space.id", allocation_area_has_start: bool = "AllocationArea.has_start",
});
rows!(Map {
    instance_size_in_words: usize,
    inobject_start_in_words: usize,
    instance_type: usize,
    bit_field2: usize,
    bit_field3: usize,
    prototype: usize,
    constructor_or_back_pointer: usize,
    descriptors: usize,
    transitions: usize,
    own_descriptors_mask: Mask,
    is_prototype_mask: Mask,
    is_dictionary_mask: Mask,
    new_target_is_base_mask: Mask,
    descriptor_entries: usize = "DescriptorArray.entries",
});
rows!(PropertyDetails {
    in_descriptor_mask: Mask,
    attributes_mask: Mask,
    field_index_mask: Mask,
    in_object_mask: Option<Mask>,
    enumeration_index_mask: Mask,
});
rows!(FixedArray {
    length: usize,
    data: usize,
    name_dictionary_prefix: usize = "NameDictionary.prefix_size",
    number_dictionary_prefix: usize = "NumberDictionary.prefix_size",
    global_dictionary_prefix: usize = "GlobalDictionary.prefix_size",
});
rows!(PropertyCell { name: usize, details: usize, value: usize });
rows!(AccessorPair { getter: usize, setter: usize });
rows!(Strings {
    first_other_type: usize = "String.first_other_type",
    length: usize = "String.length",
    characters: usize = "SeqString.characters",
    first: usize = "ConsString.first",
    second: usize = "ConsString.second",
    parent: usize = "SlicedString.parent",
    offset: usize = "SlicedString.offset",
    actual: usize = "ThinString.actual",
    resource: usize = "ExternalString.resource",
    characters_in_resource: Option<usize> = "ExternalStringResource.characters",
});
rows!(Symbol { flags: usize, description: usize, private_mask: Mask });
rows!(Primitives {
    number_value: usize = "HeapNumber.value",
    big_int_bits: usize = "BigInt.bit_field",
    big_int_digits: usize = "BigInt.digits",
    oddball_text: usize = "Oddball.to_string",
});
rows!(JSObject {
    properties: usize,
    elements: usize,
    array_length: usize = "JSArray.length",
    collection_table: usize = "JSCollection.table",
    date_value: usize = "JSDate.value",
    unboxes_date: bool = "JSDate.unboxes_value",
    regexp_source: usize = "JSRegExp.source",
    regexp_data: Option<usize> = "JSRegExp.data",
    regexp_flags: usize = "JSRegExp.flags",
    promise_result: usize = "JSPromise.result",
    promise_flags: usize = "JSPromise.flags",
    proxy_target: usize = "JSProxy.target",
    proxy_handler: usize = "JSProxy.handler",
    wrapped_value: usize = "JSPrimitiveWrapper.value",
    weak_ref_target: usize = "JSWeakRef.target",
});
rows!(JSArrayBuffer {
    byte_length: usize,
    backing_store: usize,
    pointer_shift: Option<usize> = "Sandbox.pointer_shift",
    size_shift: Option<usize> = "Sandbox.size_shift",
    view_buffer: usize = "JSArrayBufferView.buffer",
    view_offset: usize = "JSArrayBufferView.byte_offset",
    view_length: usize = "JSArrayBufferView.byte_length",
    view_flags: Option<usize> = "JSArrayBufferView.flags",

    base_pointer: usize = "JSTypedArray.base_pointer",
});
rows!(JSFunction {
    shared: usize, context: usize, prototype_or_initial_map: usize, dispatch_handle: Option<usize>,
    bound_target: usize = "JSBoundFunction.target", bound_this: usize = "JSBoundFunction.this",
    bound_arguments: usize = "JSBoundFunction.arguments", template_class_name: usize = "FunctionTemplateInfo.class_name",
});
rows!(JSGeneratorObject { function: usize, context: usize, receiver: usize, registers: usize });
rows!(SharedFunctionInfo { data: usize, untrusted_data: Option<usize>, name_or_scope_info: usize, script: usize, function_token_offset: usize });
rows!(UncompiledData { inferred_name: usize, start_position: usize, end_position: usize });
rows!(Script { source: usize, name: usize, line_offset: usize, column_offset: usize, id: usize });
rows!(Context {
    scope_info: usize, previous: usize, extension: usize, weak_slots: usize = "NativeContext.weak_slots",
    raw_bytes: Option<usize> = "NativeContext.raw_bytes", });
rows!(ScopeInfo {
    is_empty: &'static Formula, local_count: &'static Formula, local_names: &'static Formula,
    has_inline_names: &'static Formula, has_extension_slot: &'static Formula, has_function_name: &'static Formula,
    function_name: &'static Formula, has_inferred_name: &'static Formula, inferred_name: &'static Formula,
    has_positions: &'static Formula, positions: &'static Formula,
});
rows!(SourcePositionTable {
    first_offset: i64,
    has_unsigned_offsets: bool,
    is_absolute_mask: Option<Mask>,
    of_bytecode: usize = "BytecodeArray.source_positions",
});
rows!(CallSiteInfo { function: usize, code: usize, offset: usize, flags: usize, is_position_mask: Mask });
rows!(GlobalHandle { state_mask: Mask });

pub struct Layout {
    pub table: &'static Table,
    /// Of a tagged value in the heap.
    pub slot_size: usize,
    pub page: Page,
    pub map: Map,
    pub details: PropertyDetails,
    pub array: FixedArray,
    pub cell: PropertyCell,
    pub accessors: AccessorPair,
    pub string: Strings,
    pub symbol: Symbol,
    pub primitive: Primitives,
    pub object: JSObject,
    pub buffer: JSArrayBuffer,
    pub function: JSFunction,
    pub generator: JSGeneratorObject,
    pub shared: SharedFunctionInfo,
    pub uncompiled: UncompiledData,
    pub script: Script,
    pub context: Context,
    pub scope: ScopeInfo,
    pub positions: SourcePositionTable,
    pub call_site: CallSiteInfo,
    pub global_handle: GlobalHandle,
    pub map_type: u16,
    /// By instance type.
    types: Vec<Option<Arc<TypeInfo>>>,
}

impl Layout {
    /// The error is the name of a row that the table lacks.
    pub fn new(table: &'static Table) -> Result<Self, &'static str> {
        let (string, map, buffer) = (Strings::read(table)?, Map::read(table)?, JSArrayBuffer::read(table)?);
        let slot_size = if usize::read(table, SLOT_SIZE) == Some(COMPRESSED) { COMPRESSED } else { WORD };
        Ok(Self {
            table,
            slot_size,
            page: Page::read(table)?,
            map,
            details: PropertyDetails::read(table)?,
            array: FixedArray::read(table)?,
            cell: PropertyCell::read(table)?,
            accessors: AccessorPair::read(table)?,
            string,
            symbol: Symbol::read(table)?,
            primitive: Primitives::read(table)?,
            object: JSObject::read(table)?,
            buffer,
            function: JSFunction::read(table)?,
            generator: JSGeneratorObject::read(table)?,
            shared: SharedFunctionInfo::read(table)?,
            uncompiled: UncompiledData::read(table)?,
            script: Script::read(table)?,
            context: Context::read(table)?,
            scope: ScopeInfo::read(table)?,
            positions: SourcePositionTable::read(table)?,
            call_site: CallSiteInfo::read(table)?,
            global_handle: GlobalHandle::read(table)?,
            map_type: number_of(table.types, "MAP_TYPE").ok_or("MAP_TYPE")? as u16,
            types: types::Describer { table, slot_size, string, map, buffer }.all(),
        })
    }

    #[inline]
    pub fn type_info(&self, instance_type: u16) -> Option<&Arc<TypeInfo>> {
        self.types.get(usize::from(instance_type))?.as_ref()
    }

    /// `fixed_array_map` gives the number of `FIXED_ARRAY_TYPE`.
    pub fn type_of_root_map(&self, root: &str) -> Option<u16> {
        let stem = root.strip_suffix("_map")?;
        let is_named = |name: &str| name.strip_suffix("_TYPE").is_some_and(|name| name.eq_ignore_ascii_case(stem));
        self.table.types.iter().find(|row| is_named(row.name)).map(|row| row.number as u16)
    }

    /// `JS_ARRAY_TYPE`, `JS_ARRAY` or `JSArray`.
    pub fn type_named(&self, name: &str) -> crate::error::Result<&'static str> {
        let letters = |name: &str| name.to_ascii_uppercase().trim_end_matches("_TYPE").replace('_', "");
        let found = self.table.types.iter().find(|row| letters(row.name) == letters(name));
        found
            .map(|row| row.name)
            .ok_or_else(|| Error::usage(format!("no type is named `{name}`; `heapgrok types` lists them")))
    }

    /// One more than the highest instance type.
    pub fn type_limit(&self) -> usize {
        self.types.len()
    }
}
