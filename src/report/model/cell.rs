//! A cell as an export reads it. One is filled anew for each row, which spares millions of rows a `Value` each.

use super::Value;
use crate::graph::Origin;

/// Few previews are longer.
const FIRST_ROOM: usize = 256;

/// Aligned so that writing it does not take from another core what lies beside it.
#[derive(Default)]
#[repr(align(128))]
pub struct Cell {
    form: Form,
    /// These two are stale unless the form says so.
    text: String,
    value: Value,
}

#[derive(Clone, Copy, Default)]
enum Form {
    #[default]
    Value,
    Amount(u64, Unit),
    Reference(Origin),
    Text,
    Name(usize),
    /// With what `--redact` leaves.
    Private(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Number,
    Count,
    Bytes,
}

impl Unit {
    #[inline]
    pub fn value(self, amount: u64) -> Value {
        match self {
            Self::Number => Value::Number(amount as i64),
            Self::Count => Value::Count(amount),
            Self::Bytes => Value::Bytes(amount),
        }
    }
}

/// What a cell holds, in the few kinds that long tables have.
pub enum Content<'a> {
    /// What scripts see as a number.
    Amount(u64, Unit),
    Reference(Origin),
    Text {
        text: &'a str,
        is_private: bool,
    },
    Other(&'a Value),
}

/// Cells of one column that have the same one hold the same.
#[derive(Clone, Copy, PartialEq)]
pub struct Likeness {
    pub number: u64,
    unit: Option<Unit>,
}

impl Cell {
    /// Inlined into a column, which knows its kind of value, this is two stores.
    #[inline(always)]
    pub fn set(&mut self, value: Value) {
        self.form = match value {
            Value::Count(count) => Form::Amount(count, Unit::Count),
            Value::Bytes(size) => Form::Amount(size, Unit::Bytes),
            Value::Number(number @ 0..) => Form::Amount(number as u64, Unit::Number),
            other => return (self.form, self.value) = (Form::Value, other),
        };
        // These own nothing, which the compiler would find out by a call.
        std::mem::forget(value);
    }

    #[inline]
    pub fn set_reference(&mut self, origin: Origin) {
        self.form = Form::Reference(origin);
    }

    /// A text that many rows have, and whose `number` no other text in the column has.
    #[inline]
    pub fn set_name(&mut self, number: usize, name: &str) {
        *self.new_text(None) += name;
        self.form = Form::Name(number);
    }

    /// An empty text to fill, which is private if there is something to stand in for it.
    #[inline]
    pub fn new_text(&mut self, redacted: Option<&'static str>) -> &mut String {
        self.form = redacted.map_or(Form::Text, Form::Private);
        self.text.clear();
        self.text.reserve(FIRST_ROOM);
        &mut self.text
    }

    #[inline(always)]
    pub fn content(&self) -> Content<'_> {
        match (self.form, &self.value) {
            (Form::Amount(amount, unit), _) => Content::Amount(amount, unit),
            (Form::Reference(origin), _) => Content::Reference(origin),
            (Form::Text | Form::Name(_), _) => Content::Text { text: &self.text, is_private: false },
            (Form::Private(_), _) => Content::Text { text: &self.text, is_private: true },
            (Form::Value, Value::Text(text)) => Content::Text { text, is_private: false },
            (Form::Value, Value::Private { text, .. }) => Content::Text { text, is_private: true },
            (Form::Value, other) => Content::Other(other),
        }
    }

    #[inline(always)]
    pub fn likeness(&self) -> Option<Likeness> {
        match self.form {
            Form::Amount(number, unit) => Some(Likeness { number, unit: Some(unit) }),
            Form::Name(number) => Some(Likeness { number: number as u64, unit: None }),
            _ => None,
        }
    }

    /// Changes it if it can hold text from the file.
    pub(super) fn change(&mut self, change: fn(Value) -> Value) {
        if !matches!(self.form, Form::Amount(..) | Form::Reference(_)) {
            let changed = change(self.take());
            self.set(changed);
        }
    }

    fn take(&mut self) -> Value {
        match self.form {
            Form::Value => std::mem::take(&mut self.value),
            Form::Amount(amount, unit) => unit.value(amount),
            Form::Reference(origin) => Value::Reference(origin.text()),
            Form::Text | Form::Name(_) => self.text.as_str().into(),
            Form::Private(redacted) => Value::Private { text: self.text.as_str().into(), redacted: redacted.into() },
        }
    }
}

impl Value {
    /// What `fill` puts in a cell.
    pub fn given_by(fill: impl FnOnce(&mut Cell)) -> Self {
        let mut cell = Cell::default();
        fill(&mut cell);
        cell.take()
    }
}
