//! An object's members as rows: what a program sees first, then what only V8 does.

use std::sync::Arc;

use crate::dump::Address;
use crate::graph::EdgeName;
use crate::report::{Table, Tone, Value, View};
use crate::v8::{self, Detail, Heap, Key, Kind, Object, Place, Tagged, typed_element};

const BYTES_A_ROW: usize = 16;

#[derive(Clone)]
struct Member {
    name: Value,
    /// `property`, `element`, `entry`, `variable` or `internal`.
    kind: &'static str,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Value(v8::Value),
    /// What is no tagged value: a typed array's element, a row of bytes.
    Text(Value),
}

impl Member {
    fn new(name: impl ToString, kind: &'static str, value: v8::Value) -> Self {
        Self { name: name.to_string().into(), kind, content: Content::Value(value) }
    }

    fn internal(name: &str, value: Tagged) -> Self {
        Self::new(EdgeName::Internal(name.into()), "internal", v8::Value::Tagged(value))
    }

    fn raw(name: String, text: Option<String>) -> Self {
        Self { name: name.into(), kind: "element", content: Content::Text(text.map_or(Value::Unknown, Value::private)) }
    }

    fn target(&self, heap: &Heap) -> Option<Address> {
        let Content::Value(value) = self.content else { return None };
        let pointer = value.tagged()?;
        heap.object(pointer.upgraded().unwrap_or(pointer)).map(|object| object.address())
    }
}

type RowMaker = Box<dyn Fn(Object, usize) -> Option<Member> + Send + Sync>;

/// The members that can be millions: how many, and how to make one.
fn bulk(object: Object) -> Option<(usize, RowMaker)> {
    let elements = object.elements();
    let element = |index: u64, value| Member::new(EdgeName::Index(index), "element", value);
    let element_or_gap = move |index: usize, value: Option<v8::Value>| {
        let gap = || Member::raw(format!("[{index}]"), Some("<empty>".to_owned()));
        value.map_or_else(gap, |value| element(index as u64, value))
    };
    Some(match object.kind() {
        Kind::TypedArray => {
            let element_type = object.element_type()?;
            let size = element_type.size();
            let row = move |array: Object, index: usize| {
                let bytes = array.content((index * size) as u64, size);
                Some(Member::raw(format!("[{index}]"), bytes.map(|bytes| typed_element(element_type, &bytes))))
            };
            (object.dumped_length()? / size, Box::new(row))
        }
        Kind::ArrayBuffer | Kind::DataView => {
            let row = |buffer: Object, row: usize| {
                let bytes = buffer.content((row * BYTES_A_ROW) as u64, BYTES_A_ROW);
                let hex =
                    bytes.map(|bytes| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" "));
                Some(Member::raw(format!("+{:#x}", row * BYTES_A_ROW), hex))
            };
            (object.dumped_length()?.div_ceil(BYTES_A_ROW), Box::new(row))
        }
        Kind::JsMap | Kind::JsSet | Kind::WeakMap | Kind::WeakSet => {
            let slots = entry_slots(object)?;
            (slots.len(), Box::new(move |collection, row| entry(collection, slots[row] as usize)))
        }
        Kind::Array if elements.has_sound_length() && !elements.is_sparse() => {
            let row = move |array: Object, index: usize| Some(element_or_gap(index, array.element(index as u64)));
            (elements.array_length? as usize, Box::new(row))
        }
        kind if kind.is_js_object() => {
            let elements: Vec<_> = elements.iter().collect();
            (elements.len(), Box::new(move |_, row| Some(element(elements[row].index, elements[row].value))))
        }
        Kind::DoubleArray => {
            let row = move |array: Object, slot: usize| Some(element_or_gap(slot, array.dense_element(slot)));
            (object.slot_count(), Box::new(row))
        }
        Kind::Context | Kind::Map | Kind::Proxy => return None,
        _ => {
            let (offsets, slot) = (object.pointer_offsets(), object.slot_size());
            (offsets.len() / slot, Box::new(move |object, row| word(object, offsets.start + row * slot)))
        }
    })
}

fn word(object: Object, offset: usize) -> Option<Member> {
    let value = object.tagged(offset)?;
    let element = object.of_kind(Kind::FixedArray).and_then(|array| array.slot_at(offset));
    Some(match (object.field_name(offset), element) {
        (Some(name), _) => Member::internal(name, value),
        (_, Some(index)) => Member::new(EdgeName::Index(index as u64), "element", v8::Value::Tagged(value)),
        _ => Member::new(format!("+{offset}"), "internal", v8::Value::Tagged(value)),
    })
}

/// The slots of a collection's table that get a row: each value, and each key that is worth following.
fn entry_slots(collection: Object) -> Option<Vec<u32>> {
    let (table, has_values) =
        (collection.collection_table()?, matches!(collection.kind(), Kind::JsMap | Kind::WeakMap));
    let slots = table.used_key_slots().flat_map(|slot| {
        let has_key_row =
            !has_values || table.field(table.slot_offset(slot)).is_some_and(|key| key.kind() >= Kind::Proxy);
        [has_key_row.then_some(slot), has_values.then_some(slot + 1)]
    });
    Some(slots.flatten().map(|slot| slot as u32).collect())
}

fn entry(collection: Object, slot: usize) -> Option<Member> {
    let table = collection.collection_table()?;
    let member = Member::new(EdgeName::Key, "entry", v8::Value::Tagged(table.slot(slot)?));
    if table.place_in_entry(slot) == Some(0) {
        return Some(member);
    }
    let name = EdgeName::Entry(collection.heap().entry_key(table.slot(slot - 1)?).into());
    Some(Member { name: Value::partly_private(name.to_string(), "entry"), ..member })
}

/// Properties and variables.
fn named(object: Object) -> Vec<Member> {
    let heap = object.heap();
    let is_computed =
        |value: v8::Value| value.tagged().and_then(|value| heap.object(value)?.of_kind(Kind::AccessorInfo)).is_some();
    let properties = object.properties().into_iter().filter(|property| !is_computed(property.value)).map(|property| {
        let key = heap.key(property.key);
        let kind = if matches!(&key, Key::Private(name) if !name.starts_with('#')) { "internal" } else { "property" };
        Member::new(key, kind, property.value)
    });
    let contexts: Vec<Object> = match object.as_function() {
        Some(function) => function.context().into_iter().flat_map(Object::enclosing_contexts).collect(),
        None => object.of_kind(Kind::Context).into_iter().collect(),
    };
    let variables = contexts.iter().flat_map(|context| {
        let variables = context.variables().to_vec().into_iter();
        variables.filter_map(|variable| {
            Some(Member::new(heap.key(variable.name), "variable", context.variable_value(variable.offset)?))
        })
    });
    properties.chain(variables).chain(hidden_class(object)).collect()
}

/// Where a hidden class puts each property, and what it has grown into.
fn hidden_class(object: Object) -> Vec<Member> {
    let Some(class) = object.as_hidden_class() else { return Vec::new() };
    let name = |key| object.heap().key(key).to_string();
    let descriptors = class.descriptors().map(|descriptor| {
        let content = match descriptor.place {
            Place::InObject(offset) => Content::Text(format!("a field at +{offset}").into()),
            Place::OutOfObject(slot) => Content::Text(format!("slot {slot} of the property array").into()),
            Place::Constant(value) => Content::Value(v8::Value::Tagged(value)),
        };
        Member { name: name(descriptor.key).into(), kind: "descriptor", content }
    });
    let transitions = class.transitions().into_iter().map(|next| {
        let added = next
            .descriptors()
            .nth(class.descriptors().count())
            .map_or(String::new(), |added| format!(" for {}", name(added.key)));
        Member::new(format!("(transition{added})"), "transition", v8::Value::Tagged(next.pointer()))
    });
    descriptors.chain(transitions).collect()
}

/// The fields that V8 has names for, where `bulk` does not list every word anyway.
fn internal(object: Object) -> Vec<Member> {
    const HEADER_WORDS: usize = 16;
    let heap = object.heap();
    let has_bulk_words =
        !object.kind().is_js_object() && !matches!(object.kind(), Kind::Context | Kind::Map | Kind::Proxy);
    let fields =
        object.tagged_words().take(if has_bulk_words { 0 } else { HEADER_WORDS }).filter_map(|(offset, value)| {
            let is_empty = heap.known_name(value).is_some_and(|name| name.to_lowercase().starts_with("empty"))
                || heap.isolate.is_hole(value);
            let is_value = value.strong().is_some()
                || matches!(object.kind(), Kind::Promise | Kind::PrimitiveWrapper) && value.smi().is_some();
            object.field_name(offset).filter(|_| is_value && !is_empty).map(|name| Member::internal(name, value))
        });
    let prototype = object.prototype_chain().nth(1).filter(|_| object.kind().is_js_object());
    let prototype =
        prototype.map(|prototype| Member::new("__proto__", "internal", v8::Value::Tagged(prototype.pointer())));
    fields.chain(prototype).chain([Member::internal("map", Tagged::pointing_to(object.shape().map))]).collect()
}

pub fn members(heap: &Arc<Heap>, object: Object) -> Table {
    let (bulk_count, make) = bulk(object).unwrap_or((0, Box::new(|_, _| None)));
    let listed: Vec<Member> = named(object).into_iter().chain(internal(object)).collect();
    let (address, count) = (object.address(), bulk_count + listed.len());
    let shared = || heap.clone();
    let (for_rows, for_refs, for_previews, for_links) = (shared(), shared(), shared(), shared());
    let row = move |row: usize| match row.checked_sub(bulk_count) {
        Some(index) => listed[index].clone(),
        None => {
            for_rows.object_at(address).and_then(|object| make(object, row)).unwrap_or(Member::raw(String::new(), None))
        }
    };
    Table::lazy("children", "Fields", count, row)
        .column("name", "Name", |member| member.name.clone())
        .for_scripts("kind", |member| member.kind)
        .column("ref", "REF", move |member| member.target(&for_refs).map(|target| Value::reference(target.to_string())))
        .column("preview", "Value", move |member| match &member.content {
            Content::Value(value) => Value::private(for_previews.preview(*value, Detail::BRIEF)),
            Content::Text(text) => text.clone(),
        })
        .tone(|member| if member.kind == "internal" { Tone::Faint } else { Tone::default() })
        .link(move |member| member.target(&for_links).map(|target| View::inspect(target.to_string())))
        .top_rows(100)
        .build()
}
