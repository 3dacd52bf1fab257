//! Reading cells without making a `Value` of each, which slows an export of millions of rows.

use super::Value;
use crate::graph::Origin;

/// Is given a row's cells, one call for each.
pub trait CellReader {
    fn value(&mut self, value: Value);

    /// What scripts see as a number. `as_value` tells of which kind.
    fn amount(&mut self, amount: u64, as_value: fn(u64) -> Value) {
        self.value(as_value(amount));
    }

    fn reference(&mut self, origin: Origin) {
        self.value(Value::Reference(origin.text()));
    }

    /// Text from the file, which is private if there is something to stand in for it.
    fn text(&mut self, text: &str, redacted: Option<&'static str>) {
        self.value(
            redacted.map_or_else(
                || text.into(),
                |redacted| Value::Private { text: text.into(), redacted: redacted.into() },
            ),
        );
    }
}

impl<F: FnMut(Value)> CellReader for F {
    fn value(&mut self, value: Value) {
        self(value);
    }
}

impl Value {
    /// Inlined into a column, which knows its kind of value, this is one call.
    #[inline(always)]
    pub(super) fn give_to(self, reader: &mut dyn CellReader) {
        match self {
            Self::Count(count) => reader.amount(count, Self::Count),
            Self::Bytes(size) => reader.amount(size, Self::Bytes),
            Self::Number(number @ 0..) => reader.amount(number as u64, |number| Self::Number(number as i64)),
            other => return reader.value(other),
        }
        // These own nothing, which the compiler would find out by a call.
        std::mem::forget(self);
    }

    /// The cell that `give` gives.
    pub fn given_by(give: impl FnOnce(&mut dyn CellReader)) -> Self {
        let mut given = Self::Absent;
        give(&mut |value| given = value);
        given
    }
}
