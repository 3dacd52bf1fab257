//! V8's names for the fields that JavaScript cannot see.

use super::Object;
use crate::v8::layout::Kind;

impl Object<'_> {
    pub fn field_name(&self, offset: usize) -> Option<&'static str> {
        let layout = self.layout();
        let (object, function, string) = (&layout.object, &layout.function, &layout.string);
        let find =
            |fields: &[(usize, &'static str)]| fields.iter().find(|field| field.0 == offset).map(|field| field.1);
        if offset == 0 {
            return Some("map");
        }
        if self.kind().is_js_object() && offset >= self.shape.in_object_start {
            return None;
        }
        let particular = match self.kind() {
            Kind::ConsString => find(&[(string.first, "first"), (string.second, "second")]),
            Kind::SlicedString => find(&[(string.parent, "parent")]),
            Kind::ThinString => find(&[(string.actual, "actual")]),
            Kind::Symbol => find(&[(layout.symbol.description, "name")]),
            Kind::Map => find(&[
                (layout.map.prototype, "prototype"),
                (layout.map.constructor_or_back_pointer, "constructor_or_back_pointer"),
                (layout.map.descriptors, "descriptors"),
                (layout.map.transitions, "transitions"),
            ]),
            Kind::FixedArray => find(&[(layout.array.length, "length")]),
            Kind::PropertyCell => find(&[(layout.cell.name, "name"), (layout.cell.value, "value")]),
            Kind::AccessorPair => find(&[(layout.accessors.getter, "getter"), (layout.accessors.setter, "setter")]),
            Kind::Context => find(&[(layout.context.scope_info, "scope_info"), (layout.context.previous, "previous")]),
            Kind::NativeContext => {
                find(&[(layout.context.scope_info, "scope_info"), (layout.context.extension, "global_object")])
            }
            Kind::SharedFunctionInfo => find(&[
                (layout.shared.data, "function_data"),
                (layout.shared.name_or_scope_info, "name_or_scope_info"),
                (layout.shared.script, "script"),
            ]),
            Kind::Script => find(&[(layout.script.source, "source"), (layout.script.name, "name")]),
            Kind::Proxy => find(&[(object.proxy_target, "target"), (object.proxy_handler, "handler")]),
            Kind::Function => find(&[
                (function.shared, "shared"),
                (function.context, "context"),
                (function.prototype_or_initial_map, "prototype_or_initial_map"),
                (function.dispatch_handle.unwrap_or(0), "code"),
            ]),
            Kind::BoundFunction => find(&[
                (function.bound_target, "bound_function"),
                (function.bound_this, "bound_this"),
                (function.bound_arguments, "bindings"),
            ]),
            Kind::JsMap | Kind::JsSet | Kind::WeakMap | Kind::WeakSet => find(&[(object.collection_table, "table")]),
            Kind::Promise => find(&[(object.promise_result, "reactions_or_result")]),
            Kind::Generator => find(&[
                (layout.generator.function, "function"),
                (layout.generator.context, "context"),
                (layout.generator.receiver, "receiver"),
                (layout.generator.registers, "parameters_and_registers"),
            ]),
            Kind::RegExp => find(&[object.regexp_data.map_or((object.regexp_source, "source"), |data| (data, "data"))]),
            Kind::WeakRef => find(&[(object.weak_ref_target, "target")]),
            Kind::PrimitiveWrapper => find(&[(object.wrapped_value, "value")]),
            Kind::ArrayBuffer => find(&[(layout.buffer.backing_store, "backing_store")]),
            Kind::TypedArray | Kind::DataView => find(&[(layout.buffer.view_buffer, "buffer")]),
            _ => None,
        };
        let common = || {
            find(&[(object.properties, "properties"), (object.elements, "elements")])
                .filter(|_| self.kind().is_js_object())
        };
        particular.or_else(common)
    }
}
