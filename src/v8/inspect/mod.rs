//! Values on one line, as Node's `util.inspect` writes them.

mod compound;
mod heading;
mod literals;

pub(super) use heading::Heading;
pub use literals::typed_element;

use self::literals::{date_literal, number_literal, string_literal};
use super::heap::Heap;
use super::layout::Kind;
use super::objects::{Object, Value};
use super::tagged::Tagged;
use crate::dump::Address;

/// Beyond this many bytes, writing a BigInt in decimal takes noticeable time.
const MAX_BIG_INT_SIZE: usize = 4096;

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
        Inspector { heap: self, detail, open: Vec::new(), circular: Vec::new(), spent: 0 }.value(value)
    }
}

impl Object<'_> {
    pub fn preview(&self, detail: Detail) -> String {
        self.heap().preview(Value::Tagged(self.pointer()), detail)
    }
}

struct Inspector<'h> {
    heap: &'h Heap,
    detail: Detail,
    /// The objects whose members are being written, outermost first. `Detail::depth` bounds it, and so the recursion.
    open: Vec<Address>,
    circular: Vec<Address>,
    spent: usize,
}

impl<'h> Inspector<'h> {
    fn value(&mut self, value: Value) -> String {
        let spent_before = self.spent;
        let text = match value {
            Value::Double(number) => number_literal(number),
            Value::Tagged(tagged) => self.tagged(tagged),
        };
        self.spent = spent_before + text.len() + ", ".len();
        text
    }

    fn tagged(&mut self, tagged: Tagged) -> String {
        if let Some(number) = tagged.smi() {
            return number.to_string();
        }
        if tagged.is_cleared() {
            return "<cleared>".to_owned();
        }
        if let Some(strong) = tagged.upgraded() {
            return format!("<weak> {}", self.tagged(strong));
        }
        match self.heap.object(tagged) {
            _ if self.heap.isolate.is_hole(tagged) => "<empty>".to_owned(),
            Some(object) => object
                .size()
                .and_then(|_| self.object(object))
                .unwrap_or_else(|| format!("<damaged {}>", object.short_type_name())),
            None if tagged.strong().is_some() => self
                .heap
                .known_name(tagged)
                .map_or_else(|| format!("<unreadable {:#x}>", tagged.0), |name| format!("<{name}>")),
            None => format!("{:#x}", tagged.0),
        }
    }

    fn object(&mut self, object: Object<'h>) -> Option<String> {
        Some(match object.kind() {
            kind if kind.is_string() => match object.text(self.detail.characters) {
                Some(text) => string_literal(&text),
                None => format!("<unreadable string of {} characters>", object.string_length()?),
            },
            Kind::HeapNumber => number_literal(self.heap.number(object.pointer())?),
            Kind::BigInt if object.size()? > MAX_BIG_INT_SIZE => {
                format!("<BigInt of {} bits>", object.big_int()?.bits())
            }
            Kind::BigInt => format!("{}n", object.big_int()?),
            Kind::Symbol => self.heap.key(object.pointer()).to_string(),
            Kind::Oddball => object.field(object.layout().primitive.oddball_text)?.name_text()?.into_owned(),
            Kind::AccessorPair => {
                let fields = &object.layout().accessors;
                let has = |offset| object.field(offset).is_some_and(|function| function.kind() != Kind::Oddball);
                match (has(fields.getter), has(fields.setter)) {
                    (true, true) => "[Getter/Setter]",
                    (false, true) => "[Setter]",
                    _ => "[Getter]",
                }
                .to_owned()
            }
            Kind::AccessorInfo => "[Native accessor]".to_owned(),
            kind if kind >= Kind::Proxy => self.compound(object)?,
            _ => self.internal(object),
        })
    }

    /// One of V8's own objects, which no program can see.
    fn internal(&self, object: Object) -> String {
        let detail = self.heap.known_name(object.pointer()).map(str::to_owned).or_else(|| match object.kind() {
            Kind::Map => {
                Some(format!("of {}", object.layout().type_info(object.as_hidden_class()?.instance_type()?)?.name))
            }
            Kind::SharedFunctionInfo => Some(object.as_shared()?.name().into_owned()),
            Kind::Script => Some(object.as_script()?.name().into_owned()),
            Kind::Context => {
                let variables = object.variables();
                let names =
                    variables.iter().take(self.detail.members).map(|variable| self.heap.key(variable.name).into_text());
                Some(
                    names
                        .chain((variables.len() > self.detail.members).then(|| "...".into()))
                        .collect::<Vec<_>>()
                        .join(", "),
                )
            }
            Kind::FixedArray | Kind::DoubleArray | Kind::PropertyArray => Some(format!("of {}", object.slot_count())),
            Kind::OrderedMap
            | Kind::OrderedSet
            | Kind::EphemeronTable
            | Kind::NameDictionary
            | Kind::NumberDictionary => Some(format!("of {}", object.entry_count()?)),
            _ => None,
        });
        match detail.filter(|detail| !detail.is_empty()) {
            Some(detail) => format!("<{} {detail}>", object.short_type_name()),
            None => format!("<{}>", object.short_type_name()),
        }
    }
}
