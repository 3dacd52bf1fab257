//! Objects, arrays, collections and functions: a heading, then members between brackets.

use super::frame::Frame;
use super::literals::{more, property_label, typed_element};
use super::{Inspector, Template, date_literal};
use crate::v8::layout::Kind;
use crate::v8::objects::{Elements, Function, Object, Value};

const BUFFER_BYTES: usize = 50;
/// In slots.
const LARGE_DICTIONARY: usize = 4096;
const NOT_IN_DUMP: &str = "not in the dump";

impl<'h> Inspector<'h> {
    pub(super) fn compound(&mut self, object: &Object<'h>) -> Option<()> {
        let (address, start) = (object.address(), self.out.len());
        let circular_number =
            |circular: &[_]| circular.iter().position(|&known| known == address).map(|index| index + 1);
        if self.open.contains(&address) {
            if circular_number(&self.circular).is_none() {
                self.circular.push(address);
            }
            self.out += &format!("[Circular *{}]", circular_number(&self.circular)?);
            return Some(());
        }
        let template = object.template();
        if object.kind() == Kind::TypedArray && template.class == "Buffer" {
            let bytes = self.hex_bytes(object)?;
            self.out.extend(["<Buffer ", &bytes, ">"]);
            return Some(());
        }
        let elements = object.elements();
        if object.kind() == Kind::Array && !elements.has_sound_length() {
            return None;
        }
        let mut frame = self.frame(object, &template)?;
        if let Some(size) = large_dictionary_size(object, &elements).filter(|_| !self.is_on_show()) {
            *frame.member(&mut self.out) += &more(size as u64, "member");
            frame.close(&mut self.out);
        } else if self.open.len() < self.detail.depth {
            self.open.push(address);
            let members =
                self.contents(object, &elements, &mut frame).map(|()| self.properties(object, &template, &mut frame));
            self.open.pop();
            members?;
            frame.close(&mut self.out);
            if let Some(number) = circular_number(&self.circular) {
                self.out.insert_str(start, &format!("<ref *{number}> "));
            }
        } else if frame.stands_alone || is_empty(object, &elements, &template) {
            frame.close(&mut self.out);
        } else {
            self.out.extend(["[", &template.class, "]"]);
        }
        Some(())
    }

    fn frame<'t>(&mut self, object: &Object<'h>, template: &'t Template) -> Option<Frame<'t>> {
        let (Template { class, tag, .. }, fields) = (template, &object.layout().object);
        Some(match object.kind() {
            Kind::Array if class == "Array" => Frame::list(""),
            Kind::Array => Frame::list(format!("{class}({})", object.array_length()?)),
            Kind::Arguments => Frame::braces("[Arguments]"),
            Kind::TypedArray => {
                Frame::list(format!("{class}({})", object.byte_range()?.1 / template.element_type?.size() as u64))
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
                let start = self.out.len();
                self.tagged(object.tagged(fields.wrapped_value).filter(|_| primitive)?);
                Frame::alone(format!("[{class}: {}]", self.out.split_off(start)))
            }
            _ => Frame::braces(template.heading.as_deref()?),
        })
    }

    /// Whether the object at hand is the one that was asked for, rather than a member or a row of a list.
    fn is_on_show(&self) -> bool {
        self.open.is_empty() && self.detail.depth > 1
    }

    fn is_full(&self, members: usize) -> bool {
        members >= self.detail.members || self.spent >= self.detail.budget
    }

    /// The members that are not named properties.
    fn contents(&mut self, object: &Object<'h>, elements: &Elements<'h>, frame: &mut Frame) -> Option<()> {
        let fields = &object.layout().object;
        let mut field = |label: &str, offset: usize| {
            *frame.member(&mut self.out) += label;
            object.tagged(offset).map(|value| self.tagged(value))
        };
        match object.kind() {
            Kind::Array => self.elements(elements, frame),
            Kind::TypedArray => self.typed_elements(object, frame)?,
            Kind::JsMap | Kind::JsSet | Kind::WeakMap | Kind::WeakSet => self.entries(object, frame)?,
            Kind::Proxy => [fields.proxy_target, fields.proxy_handler].into_iter().try_for_each(|at| field("", at))?,
            Kind::WeakRef => field("", fields.weak_ref_target)?,
            Kind::Promise => match object.promise_state()? {
                "pending" => *frame.member(&mut self.out) += "<pending>",
                "rejected" => field("<rejected> ", fields.promise_result)?,
                _ => field("", fields.promise_result)?,
            },
            Kind::ArrayBuffer | Kind::DataView => {
                let bytes = self.hex_bytes(object)?;
                *frame.member(&mut self.out) += &format!("[Uint8Contents]: <{bytes}>");
                *frame.member(&mut self.out) += &format!("byteLength: {}", object.byte_range()?.1);
            }
            _ => {
                for element in elements.iter().take(self.detail.members) {
                    *frame.member(&mut self.out) += &format!("'{}': ", element.index);
                    self.value(element.value);
                }
            }
        }
        Some(())
    }

    fn properties(&mut self, object: &Object<'h>, template: &Template, frame: &mut Frame) {
        match &template.fields {
            Some(fields) => {
                let values = fields.iter().filter_map(|(label, field)| Some((label, object.described_value(field)?)));
                self.labelled(values, frame);
            }
            None => self.labelled(own_properties(object), frame),
        }
    }

    fn labelled(&mut self, mut properties: impl Iterator<Item = (impl AsRef<str>, Value)>, frame: &mut Frame) {
        let listed = frame.members;
        while let Some((label, value)) = properties.next() {
            if self.is_full(frame.members - listed) {
                *frame.member(&mut self.out) += &more(1 + properties.count() as u64, "member");
                return;
            }
            *frame.member(&mut self.out) += label.as_ref();
            self.value(value);
        }
    }

    fn elements(&mut self, elements: &Elements<'h>, frame: &mut Frame) {
        let (length, mut next) = (elements.array_length.unwrap_or(0), 0);
        let gap = |count: u64, frame: &mut Frame, out: &mut String| {
            if count > 0 {
                *frame.member(out) += &format!("<{count} empty item{}>", if count == 1 { "" } else { "s" });
            }
        };
        for element in elements.iter() {
            if self.is_full(frame.members) {
                *frame.member(&mut self.out) += &more(length.saturating_sub(next), "item");
                return;
            }
            gap(element.index.saturating_sub(next), frame, &mut self.out);
            frame.member(&mut self.out);
            self.value(element.value);
            next = element.index.saturating_add(1);
        }
        gap(length.saturating_sub(next), frame, &mut self.out);
    }

    fn typed_elements(&mut self, array: &Object<'h>, frame: &mut Frame) -> Option<()> {
        let element_type = array.template().element_type?;
        let length = array.byte_range()?.1 / element_type.size() as u64;
        let Some(bytes) = array.content(0, self.detail.members * element_type.size()) else {
            *frame.member(&mut self.out) += NOT_IN_DUMP;
            return Some(());
        };
        for element in bytes.chunks_exact(element_type.size()).map(|bytes| typed_element(element_type, bytes)) {
            self.spent += element.len();
            *frame.member(&mut self.out) += &element;
        }
        if let rest @ 1.. = length - frame.members as u64 {
            *frame.member(&mut self.out) += &more(rest, "item");
        }
        Some(())
    }

    fn entries(&mut self, collection: &Object<'h>, frame: &mut Frame) -> Option<()> {
        for entry in collection.entries() {
            if self.is_full(frame.members) {
                let rest = collection.collection_table()?.entry_count()?.saturating_sub(frame.members);
                *frame.member(&mut self.out) += &more(rest as u64, "item");
                break;
            }
            frame.member(&mut self.out);
            self.value(Value::Tagged(entry.key));
            if let Some(value) = entry.value {
                self.out += " => ";
                self.value(Value::Tagged(value));
            }
        }
        Some(())
    }

    fn hex_bytes(&self, buffer: &Object) -> Option<String> {
        let (start, length) = buffer.byte_range()?;
        let Some(bytes) = buffer.content(0, BUFFER_BYTES.min(2 * self.detail.members)) else {
            return Some(if start.0 == 0 { "in its typed array" } else { NOT_IN_DUMP }.to_owned());
        };
        let digit = |value: u8| char::from_digit(value.into(), 16).unwrap_or_default();
        let mut shown = String::with_capacity(4 * bytes.len());
        bytes.iter().for_each(|byte| shown.extend([digit(byte >> 4), digit(byte & 15), ' ']));
        match length - bytes.len() as u64 {
            0 => drop(shown.pop()),
            rest => shown += &more(rest, "byte"),
        }
        Some(shown)
    }
}

/// Those that are shown, of an object whose hidden class does not describe them.
fn own_properties<'h>(object: &Object<'h>) -> impl Iterator<Item = (String, Value)> + use<'h> {
    let heap = object.heap();
    let properties = object.properties().into_iter();
    properties
        .filter_map(|property| Some((property_label(heap.key(property.key), property.is_enumerable)?, property.value)))
}

/// How many entries an object has that serves as a large hash table. Putting them in order takes too long for a list
/// that is being scrolled.
fn large_dictionary_size(object: &Object, elements: &Elements) -> Option<usize> {
    let properties = object.store(object.layout().object.properties);
    let dictionaries = properties.iter().chain(&elements.store).filter(|store| {
        matches!(store.kind(), Kind::NameDictionary | Kind::NumberDictionary) && store.slot_count() > LARGE_DICTIONARY
    });
    dictionaries.filter_map(|dictionary| dictionary.entry_count()).max()
}

fn is_empty(object: &Object, elements: &Elements, template: &Template) -> bool {
    let has_contents = match object.kind() {
        Kind::Array => elements.array_length != Some(0),
        Kind::JsMap | Kind::JsSet => object.entries().next().is_some(),
        Kind::Object | Kind::Generator => elements.iter().next().is_some(),
        _ => true,
    };
    !has_contents && template.fields.as_ref().map_or_else(|| own_properties(object).next().is_none(), Vec::is_empty)
}

fn function_heading(function: Function) -> String {
    let name = function.own_name();
    if !function.is_class() {
        let family = &function.template().class;
        return name
            .map_or_else(|| ["[", family, " (anonymous)]"].concat(), |name| ["[", family, ": ", &name, "]"].concat());
    }
    let base = function.prototype_chain().nth(1).and_then(|base| base.as_function()?.own_name());
    format!(
        "[class {}{}]",
        name.unwrap_or("(anonymous)".into()),
        base.map_or(String::new(), |base| format!(" extends {base}"))
    )
}
