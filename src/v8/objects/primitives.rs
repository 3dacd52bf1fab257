//! Numbers, BigInts, symbols, and the objects that wrap one plain value.

use std::borrow::Cow;

use num_bigint::{BigInt, Sign};

use super::{Object, Value};
use crate::v8::heap::Heap;
use crate::v8::layout::Kind;
use crate::v8::tagged::{Tagged, WORD};

/// In the order in which JavaScript lists them, with each one's bit.
const REGEXP_FLAGS: [(char, u32); 9] =
    [('d', 7), ('g', 0), ('i', 1), ('l', 6), ('m', 2), ('s', 5), ('u', 4), ('v', 8), ('y', 3)];

impl Heap {
    pub fn number_value(&self, value: Value) -> Option<f64> {
        match value {
            Value::Tagged(tagged) => self.number(tagged),
            Value::Double(number) => Some(number),
        }
    }

    pub fn number(&self, value: Tagged) -> Option<f64> {
        let boxed = || self.object(value)?.of_kind(Kind::HeapNumber)?.double(self.layout.primitive.number_value);
        value.smi().map(f64::from).or_else(boxed)
    }
}

impl<'h> Object<'h> {
    pub(crate) fn double(&self, offset: usize) -> Option<f64> {
        self.number::<WORD>(offset).map(f64::from_bits)
    }

    pub fn big_int(&self) -> Option<BigInt> {
        let fields = &self.layout().primitive;
        let is_negative = self.of_kind(Kind::BigInt)?.number::<4>(fields.big_int_bits)? & 1 == 1;
        let digits = self.bytes.get(fields.big_int_digits..self.size()?)?;
        Some(BigInt::from_bytes_le(if is_negative { Sign::Minus } else { Sign::Plus }, digits))
    }

    pub fn symbol_description(&self) -> Cow<'h, str> {
        self.name_at(self.layout().symbol.description).unwrap_or_default()
    }

    /// A `#private` name, or one of the symbols under which V8 and Node keep their own state.
    pub fn is_private_symbol(&self) -> bool {
        let fields = &self.layout().symbol;
        self.kind() == Kind::Symbol
            && self.number::<4>(fields.flags).is_some_and(|flags| fields.private_mask.is_set(flags))
    }

    /// A Date's milliseconds since 1970.
    pub fn date_value(&self) -> Option<f64> {
        let fields = &self.layout().object;
        if fields.unboxes_date {
            self.double(fields.date_value)
        } else {
            self.heap.number(self.tagged(fields.date_value)?)
        }
    }

    /// A RegExp as `/source/flags`.
    pub fn regexp_literal(&self) -> Option<String> {
        let fields = &self.layout().object;
        let bits = self.tagged(fields.regexp_flags)?.smi()?;
        let flags: String =
            REGEXP_FLAGS.iter().filter(|(_, bit)| bits >> bit & 1 == 1).map(|(letter, _)| letter).collect();
        let holder = fields.regexp_data.map_or(Some(*self), |data| self.field(data))?;
        Some(format!("/{}/{flags}", holder.field(fields.regexp_source)?.name_text()?))
    }

    pub fn promise_state(&self) -> Option<&'static str> {
        let status = self.tagged(self.layout().object.promise_flags)?.count()? & 3;
        ["pending", "fulfilled", "rejected"].get(status).copied()
    }
}
