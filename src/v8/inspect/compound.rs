//! Objects, arrays, collections and functions: a heading, then members between brackets.

use super::literals::{more, string_literal, typed_element};
use super::{Heading, Inspector, date_literal};
use crate::v8::layout::Kind;
use crate::v8::objects::{Function, Key, Object, Property, Text, Value};

const BUFFER_BYTES: usize = 50;
/// In slots.
const LARGE_DICTIONARY: usize = 4096;

/// How an object is written, apart from its members.
struct Frame {
    heading: String,
    brackets: (char, char),
    /// Whether the heading says it all when there are no members, as a function's or a Date's does.
    stands_alone: bool,
}

impl Frame {
    fn braces(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), brackets: ('{', '}'), stands_alone: false }
    }

    fn list(heading: impl Into<String>) -> Self {
        Self { brackets: ('[', ']'), ..Self::braces(heading) }
    }

    fn alone(heading: impl Into<String>) -> Self {
        Self { stands_alone: true, ..Self::braces(heading) }
    }

    fn around(self, members: &[String]) -> String {
        let (Self { heading, brackets: (open, close), .. }, space) =
            (&self, if self.heading.is_empty() { "" } else { " " });
        match members {
            [] if self.stands_alone => self.heading,
            [] => format!("{heading}{space}{open}{close}"),
            _ => format!("{heading}{space}{open} {} {close}", members.join(", ")),
        }
    }
}

impl<'h> Inspector<'h> {
    pub(super) fn compound(&mut self, object: Object<'h>) -> Option<String> {
        let address = object.address();
        let circular_number =
            |circular: &[_]| circular.iter().position(|&known| known == address).map(|index| index + 1);
        if self.open.contains(&address) {
            if circular_number(&self.circular).is_none() {
                self.circular.push(address);
            }
            return Some(format!("[Circular *{}]", circular_number(&self.circular)?));
        }
        let heading = object.heading();
        let class = &heading.class;
        if class == "Buffer" && object.kind() == Kind::TypedArray {
            return Some(format!("<Buffer {}>", self.hex_bytes(object)?));
        }
        let frame = self.frame(object, &heading)?;
        if let Some(size) = large_dictionary_size(object).filter(|_| !self.is_on_show()) {
            return Some(frame.around(&[more(size as u64, "member")]));
        }
        if self.open.len() >= self.detail.depth {
            return Some(if frame.stands_alone || is_empty(object) { frame.around(&[]) } else { format!("[{class}]") });
        }
        self.open.push(address);
        let members = self.members(object);
        self.open.pop();
        let text = frame.around(&members?);
        Some(circular_number(&self.circular).map_or_else(|| text.clone(), |number| format!("<ref *{number}> {text}")))
    }

    fn frame(&mut self, object: Object<'h>, Heading { class, tag }: &Heading) -> Option<Frame> {
        let fields = &object.layout().object;
        Some(match object.kind() {
            Kind::Array if !object.has_sound_length() => return None,
            Kind::Array if class == "Array" => Frame::list(""),
            Kind::Array => Frame::list(format!("{class}({})", object.array_length()?)),
            Kind::Arguments => Frame::braces("[Arguments]"),
            Kind::TypedArray => {
                Frame::list(format!("{class}({})", object.byte_range()?.1 / object.element_type()?.size() as u64))
            }
            Kind::Proxy => Frame::list("Proxy"),
            Kind::JsMap | Kind::JsSet => {
                Frame::braces(format!("{class}({}){tag}", object.collection_table()?.entry_count()?))
            }
            Kind::Function => Frame::alone(function_heading(object.as_function()?)),
            Kind::BoundFunction => {
                let target = object.field(object.layout().function.bound_target)?.as_function();
                Frame::alone(format!(
                    "[Function: bound {}]",
                    target.and_then(|target| target.own_name()).unwrap_or_default()
                ))
            }
            Kind::Date => Frame::alone(date_literal(object.date_value()?)),
            Kind::RegExp => Frame::alone(object.regexp_literal()?),
            Kind::Error => {
                let stack =
                    self.is_on_show().then(|| object.error_stack()).flatten().filter(|stack| stack.contains('\n'));
                Frame::alone(stack.unwrap_or_else(|| format!("[{}]", object.error_heading())))
            }
            Kind::PrimitiveWrapper => {
                let primitive = self
                    .heap
                    .object(object.tagged(fields.wrapped_value)?)
                    .is_none_or(|value| value.kind() < Kind::Proxy);
                Frame::alone(format!(
                    "[{class}: {}]",
                    self.tagged(object.tagged(fields.wrapped_value).filter(|_| primitive)?)
                ))
            }
            _ if object.hidden_class()?.prototype().is_none() => Frame::braces("[Object: null prototype]"),
            _ => Frame::braces(Some(format!("{class}{tag}")).filter(|heading| heading != "Object").unwrap_or_default()),
        })
    }

    /// Whether the object at hand is the one that was asked for, rather than a member or a row of a list.
    fn is_on_show(&self) -> bool {
        self.open.is_empty() && self.detail.depth > 1
    }

    fn is_full(&self, members: &[String]) -> bool {
        members.len() >= self.detail.members || self.spent >= self.detail.budget
    }

    fn members(&mut self, object: Object<'h>) -> Option<Vec<String>> {
        let fields = &object.layout().object;
        let mut members = match object.kind() {
            Kind::Array => self.elements(object),
            Kind::TypedArray => self.typed_elements(object)?,
            Kind::JsMap | Kind::JsSet | Kind::WeakMap | Kind::WeakSet => self.entries(object)?,
            Kind::Proxy => vec![
                self.tagged(object.tagged(fields.proxy_target)?),
                self.tagged(object.tagged(fields.proxy_handler)?),
            ],
            Kind::WeakRef => vec![self.tagged(object.tagged(fields.weak_ref_target)?)],
            Kind::Promise => vec![match object.promise_state()? {
                "pending" => "<pending>".to_owned(),
                "rejected" => format!("<rejected> {}", self.tagged(object.tagged(fields.promise_result)?)),
                _ => self.tagged(object.tagged(fields.promise_result)?),
            }],
            Kind::ArrayBuffer | Kind::DataView => {
                vec![
                    format!("[Uint8Contents]: <{}>", self.hex_bytes(object)?),
                    format!("byteLength: {}", object.byte_range()?.1),
                ]
            }
            _ => {
                let elements = object.elements().take(self.detail.members);
                elements.map(|element| format!("'{}': {}", element.index, self.value(element.value))).collect()
            }
        };
        let properties = shown_properties(object);
        let listed = members.len();
        for (index, property) in properties.iter().enumerate() {
            if self.is_full(&members[listed..]) {
                members.push(more((properties.len() - index) as u64, "member"));
                break;
            }
            members.push(format!("{}: {}", key_literal(self.heap.key(property.key)), self.value(property.value)));
        }
        Some(members)
    }

    fn elements(&mut self, array: Object<'h>) -> Vec<String> {
        let (mut members, mut next) = (Vec::new(), 0);
        let gap =
            |count: u64| (count > 0).then(|| format!("<{count} empty item{}>", if count == 1 { "" } else { "s" }));
        for element in array.elements() {
            if self.is_full(&members) {
                let length = array.array_length().unwrap_or(0);
                members.push(more(length.saturating_sub(next), "item"));
                return members;
            }
            members.extend(gap(element.index.saturating_sub(next)));
            members.push(self.value(element.value));
            next = element.index.saturating_add(1);
        }
        members.extend(gap(array.array_length().unwrap_or(0).saturating_sub(next)));
        members
    }

    fn typed_elements(&mut self, array: Object<'h>) -> Option<Vec<String>> {
        let element_type = array.element_type()?;
        let length = array.byte_range()?.1 / element_type.size() as u64;
        let Some(bytes) = array.content(0, self.detail.members * element_type.size()) else {
            return Some(vec![NOT_IN_DUMP.to_owned()]);
        };
        let mut members: Vec<String> =
            bytes.chunks_exact(element_type.size()).map(|bytes| typed_element(element_type, bytes)).collect();
        self.spent += members.iter().map(String::len).sum::<usize>();
        members.extend(Some(length - members.len() as u64).filter(|&rest| rest > 0).map(|rest| more(rest, "item")));
        Some(members)
    }

    fn entries(&mut self, collection: Object<'h>) -> Option<Vec<String>> {
        let mut members = Vec::new();
        for entry in collection.entries() {
            if self.is_full(&members) {
                members.push(more(
                    collection.collection_table()?.entry_count()?.saturating_sub(members.len()) as u64,
                    "item",
                ));
                break;
            }
            let key = self.value(Value::Tagged(entry.key));
            members.push(
                entry
                    .value
                    .map_or_else(|| key.clone(), |value| format!("{key} => {}", self.value(Value::Tagged(value)))),
            );
        }
        Some(members)
    }

    fn hex_bytes(&self, buffer: Object) -> Option<String> {
        let length = buffer.byte_range()?.1;
        let Some(bytes) = buffer.content(0, BUFFER_BYTES.min(2 * self.detail.members)) else {
            return Some(NOT_IN_DUMP.to_owned());
        };
        let rest = Some(length - bytes.len() as u64).filter(|&rest| rest > 0).map(|rest| more(rest, "byte"));
        Some(bytes.iter().map(|byte| format!("{byte:02x}")).chain(rest).collect::<Vec<_>>().join(" "))
    }
}

const NOT_IN_DUMP: &str = "not in the dump";

/// The enumerable ones, and `#private` fields, which a debugger should not hide.
fn shown_properties(object: Object) -> Vec<Property> {
    let mut properties = object.properties();
    properties.retain(|property| {
        property.is_enumerable && !object.heap().object(property.key).is_some_and(|key| key.is_private_symbol())
            || matches!(object.heap().key(property.key), Key::Private(name) if name.starts_with('#'))
    });
    properties
}

/// How many entries an object has that serves as a large hash table. Putting them in order takes too long for a list
/// that is being scrolled.
fn large_dictionary_size(object: Object) -> Option<usize> {
    let fields = &object.layout().object;
    let stores = [fields.properties, fields.elements]
        .into_iter()
        .filter_map(|offset| object.field(offset).filter(|_| object.kind().is_js_object()));
    let dictionaries = stores.filter(|store| {
        matches!(store.kind(), Kind::NameDictionary | Kind::NumberDictionary) && store.slot_count() > LARGE_DICTIONARY
    });
    dictionaries.filter_map(|dictionary| dictionary.entry_count()).max()
}

fn is_empty(object: Object) -> bool {
    let has_contents = match object.kind() {
        Kind::Array => object.array_length() != Some(0),
        Kind::JsMap | Kind::JsSet => object.entries().next().is_some(),
        Kind::Object | Kind::Generator => object.elements().next().is_some(),
        _ => true,
    };
    !has_contents && shown_properties(object).is_empty()
}

fn key_literal(key: Key) -> String {
    let is_identifier = |name: &str| {
        !name.is_empty()
            && !name.starts_with(|first: char| first.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    match key {
        Key::Name(name) if !is_identifier(&name) => {
            let units: Vec<u16> = name.encode_utf16().collect();
            string_literal(&Text { length: units.len(), units })
        }
        _ => key.to_string(),
    }
}

fn function_heading(function: Function) -> String {
    let name = function.own_name();
    if !function.is_class() {
        let family = &function.heading().class;
        return name.map_or_else(|| format!("[{family} (anonymous)]"), |name| format!("[{family}: {name}]"));
    }
    let base = function.prototype_chain().nth(1).and_then(|base| base.as_function()?.own_name());
    format!(
        "[class {}{}]",
        name.unwrap_or("(anonymous)".into()),
        base.map_or(String::new(), |base| format!(" extends {base}"))
    )
}
