//! Values on one line, as Node's `util.inspect` writes them.

mod compound;
mod frame;
mod literals;
mod template;

use std::fmt::NumBuffer;

pub use literals::typed_element;
pub(super) use template::Template;

use smallvec::SmallVec;

use self::literals::{date_literal, more, write_number, write_units};
use super::heap::Heap;
use super::layout::Kind;
use super::objects::{Object, Value};
use super::tagged::Tagged;
use crate::dump::Address;
use crate::text;

/// Beyond this many bytes, writing a BigInt in decimal takes noticeable time.
const MAX_BIG_INT_SIZE: usize = 4096;
const HOLE: &str = "<empty>";

/// How much of a value to show.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    /// Levels of objects whose members are shown.
    depth: usize,
    /// Members of each object, and characters of each string.
    members: usize,
    characters: usize,
    /// About the most characters in all.
    budget: usize,
}

impl Detail {
    /// For a row in a list.
    pub const BRIEF: Self = Self { depth: 1, members: 8, characters: 80, budget: 200 };
    /// For a Map's key in a path.
    pub const KEY: Self = Self { depth: 1, members: 2, characters: 24, budget: 40 };
    /// For the one object on show: the defaults of `util.inspect`.
    pub const FULL: Self = Self { depth: 3, members: 100, characters: 10_000, budget: 20_000 };
}

impl Heap {
    pub fn preview(&self, value: Value, detail: Detail) -> String {
        let mut inspector = Inspector::new(self, detail, String::new());
        inspector.value(value);
        inspector.out
    }
}

impl Object<'_> {
    pub fn preview(&self, detail: Detail) -> String {
        let mut preview = String::new();
        self.write_preview(detail, &mut preview);
        preview
    }

    #[inline]
    pub fn write_preview(&self, detail: Detail, out: &mut String) {
        let mut inspector = Inspector::new(self.heap(), detail, std::mem::take(out));
        inspector.object(self);
        *out = inspector.out;
    }
}

struct Inspector<'h> {
    heap: &'h Heap,
    detail: Detail,
    out: String,
    /// The objects whose members are being written, outermost first. `Detail::depth` bounds it, and so the recursion.
    open: SmallVec<Address, { Detail::FULL.depth }>,
    circular: Vec<Address>,
    spent: usize,
}

impl<'h> Inspector<'h> {
    fn new(heap: &'h Heap, detail: Detail, out: String) -> Self {
        Self { heap, detail, out, open: SmallVec::new(), circular: Vec::new(), spent: 0 }
    }

    fn value(&mut self, value: Value) {
        let (spent_before, start) = (self.spent, self.out.len());
        match value {
            Value::Double(number) => write_number(&mut self.out, number),
            Value::Tagged(tagged) => self.tagged(tagged),
        }
        self.spent = spent_before + self.out.len() - start + ", ".len();
    }

    fn tagged(&mut self, tagged: Tagged) {
        if let Some(number) = tagged.smi() {
            self.out += number.format_into(&mut NumBuffer::new());
        } else if let Some(object) = self.heap.object(tagged) {
            self.object(&object);
        } else if let Some(strong) = tagged.upgraded() {
            self.out += "<weak> ";
            self.tagged(strong);
        } else {
            self.out += &match self.heap.known_name(tagged) {
                _ if tagged.is_cleared() => "<cleared>".to_owned(),
                _ if self.heap.isolate.is_hole(tagged) => HOLE.to_owned(),
                Some(name) => format!("<{name}>"),
                None if tagged.strong().is_some() => format!("<unreadable {:#x}>", tagged.0),
                None => format!("{:#x}", tagged.0),
            };
        }
    }

    fn object(&mut self, object: &Object<'h>) {
        let start = self.out.len();
        if self.heap.isolate.is_hole(object.pointer()) {
            self.out += HOLE;
        } else if object.size().and_then(|_| self.sound_object(object)).is_none() {
            self.out.replace_range(start.., &format!("<damaged {}>", object.short_type_name()));
        }
    }

    /// `None` if it turns out to be damaged.
    fn sound_object(&mut self, object: &Object<'h>) -> Option<()> {
        match object.kind() {
            kind if kind.is_string() => self.string(object)?,
            Kind::HeapNumber => write_number(&mut self.out, object.double(object.layout().primitive.number_value)?),
            Kind::BigInt if object.size()? > MAX_BIG_INT_SIZE => {
                self.out += &format!("<BigInt of {} bits>", object.big_int()?.bits());
            }
            Kind::BigInt => self.out += &format!("{}n", object.big_int()?),
            Kind::Symbol => self.out += &self.heap.key(object.pointer()).into_text(),
            Kind::Oddball => self.out += &object.field(object.layout().primitive.oddball_text)?.name_text()?,
            Kind::AccessorPair => {
                let fields = &object.layout().accessors;
                let has = |offset| object.field(offset).is_some_and(|function| function.kind() != Kind::Oddball);
                self.out += match (has(fields.getter), has(fields.setter)) {
                    (true, true) => "[Getter/Setter]",
                    (false, true) => "[Setter]",
                    _ => "[Getter]",
                };
            }
            Kind::AccessorInfo => self.out += "[Native accessor]",
            kind if kind >= Kind::Proxy => self.compound(object)?,
            _ => self.internal(object),
        }
        Some(())
    }

    fn string(&mut self, string: &Object<'h>) -> Option<()> {
        let (length, limit) = (string.string_length()?, self.detail.characters);
        if let Some(text) = string.flat_bytes(limit).and_then(|bytes| text::plain(bytes, b'\'')) {
            self.out.push('\'');
            self.out += text;
            self.out.push('\'');
        } else if let Some(text) = string.text(limit) {
            write_units(&mut self.out, &text.units);
        } else {
            self.out += &format!("<unreadable string of {length} characters>");
            return Some(());
        }
        if length > limit {
            self.out += &more((length - limit) as u64, "character");
        }
        Some(())
    }

    /// One of V8's own objects, which no program can see.
    fn internal(&mut self, object: &Object) {
        self.out.extend(["<", object.short_type_name(), " "]);
        let start = self.out.len();
        self.internal_detail(object);
        if self.out.len() == start {
            self.out.pop();
        }
        self.out.push('>');
    }

    fn internal_detail(&mut self, object: &Object) -> Option<()> {
        let out = &mut self.out;
        let mut count = |count: usize| out.extend(["of ", count.format_into(&mut NumBuffer::new())]);
        match object.kind() {
            _ if let Some(name) = self.heap.known_name(object.pointer()) => *out += name,
            Kind::Map => {
                out.extend(["of ", object.layout().type_info(object.as_hidden_class()?.instance_type()?)?.name])
            }
            Kind::SharedFunctionInfo => *out += &object.as_shared()?.name(),
            Kind::Script => *out += &object.as_script()?.name(),
            Kind::Context => {
                for (index, variable) in object.variables().iter().enumerate().take(self.detail.members + 1) {
                    let name = if index < self.detail.members {
                        self.heap.key(variable.name).into_text()
                    } else {
                        "...".into()
                    };
                    out.extend([if index > 0 { ", " } else { "" }, &name]);
                }
            }
            Kind::FixedArray | Kind::DoubleArray | Kind::PropertyArray => count(object.slot_count()),
            Kind::OrderedMap
            | Kind::OrderedSet
            | Kind::EphemeronTable
            | Kind::NameDictionary
            | Kind::NumberDictionary => count(object.entry_count()?),
            _ => {}
        }
        Some(())
    }
}
