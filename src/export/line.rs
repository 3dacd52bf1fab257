//! A row as people read it, with a tree's indentation.

use super::outline;
use super::walk::Entry;
use crate::graph::Origin;
use crate::report::{CellReader, REDACTED, Table, Value};
use crate::text;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Absent,
    Amount(i128),
    /// An address or a REF.
    Reference,
    /// The process's data.
    Private,
    Other,
}

impl Kind {
    #[inline]
    fn of(value: &Value) -> Self {
        match value {
            Value::Absent => Self::Absent,
            Value::Address(_) | Value::Reference(_) => Self::Reference,
            _ => value.amount().map_or(Self::Other, Self::Amount),
        }
    }

    pub fn amount(self) -> Option<i128> {
        if let Self::Amount(amount) = self { Some(amount) } else { None }
    }
}

/// The cells of a row, for the formats that look at several rows before they write one.
pub type Line = Vec<(Kind, String)>;

/// What an entry of a walk comes to.
pub enum Part {
    Line,
    /// The note after a table that is cut short.
    Closing(String),
    Nothing,
}

/// Spells out cells. One serves many rows, which spares a long table its allocations.
pub struct Speller {
    /// Of a tree's indentation.
    step: &'static str,
    text: String,
    digits: Vec<u8>,
}

impl Speller {
    pub fn new(step: &'static str) -> Self {
        Self { step, text: String::new(), digits: Vec::new() }
    }

    pub fn line(&mut self, table: &Table, row: usize, depth: usize) -> Line {
        let mut line = Line::new();
        self.row(table, row, depth, |kind, shown| line.push((kind, shown.to_owned())));
        line
    }

    /// Gives `each` the cells of the entry, if it is a line of `tree`.
    #[inline]
    pub fn entry(&mut self, entry: Entry, tree: &Table, each: impl FnMut(Kind, &str)) -> Part {
        match entry {
            Entry::Row { table, row, depth, .. } => self.row(table, row, depth, each),
            Entry::End { omitted: 0, .. } => return Part::Nothing,
            Entry::End { omitted, depth: 0, .. } => return Part::Closing(outline::omission(omitted)),
            Entry::End { omitted, depth, .. } => self.omission(tree, omitted, depth, each),
        }
        Part::Line
    }

    fn row(&mut self, table: &Table, row: usize, depth: usize, each: impl FnMut(Kind, &str)) {
        table.read(row, &table.columns.for_people, &mut Cells { speller: self, depth, each });
    }

    /// The row that stands for those left out of a tree's branch.
    fn omission(&mut self, tree: &Table, count: usize, depth: usize, each: impl FnMut(Kind, &str)) {
        let (columns, mut cells) = (&tree.columns.for_people, Cells { speller: self, depth, each });
        let label = tree.label_column().or(columns.first().copied());
        let note = || format!("… {} more", text::count(count as u64));
        columns.iter().for_each(|&column| cells.value((label == Some(column)).then(note).into()));
    }
}

struct Cells<'a, F> {
    speller: &'a mut Speller,
    /// It indents the first cell that holds text, and is 0 from then on.
    depth: usize,
    each: F,
}

impl<F: FnMut(Kind, &str)> CellReader for Cells<'_, F> {
    fn value(&mut self, value: Value) {
        match &value {
            Value::Text(text) => self.text(text, None),
            Value::Private { text, .. } => self.text(text, Some(REDACTED)),
            _ => {
                self.speller.text.clear();
                value.push_shown(&mut self.speller.text);
                (self.each)(Kind::of(&value), &self.speller.text);
            }
        }
    }

    fn reference(&mut self, origin: Origin) {
        self.speller.digits.clear();
        origin.push_to(&mut self.speller.digits);
        (self.each)(Kind::Reference, text::ascii(&self.speller.digits).unwrap_or_default());
    }

    fn text(&mut self, text: &str, redacted: Option<&'static str>) {
        let (kind, shown) = (if redacted.is_some() { Kind::Private } else { Kind::Other }, text::printable(text));
        let Speller { step, text: indented, .. } = self.speller;
        let shown = match std::mem::take(&mut self.depth) {
            0 => &*shown,
            depth => {
                indented.clear();
                outline::push_indentation(indented, depth, step);
                *indented += &shown;
                indented
            }
        };
        (self.each)(kind, shown);
    }
}
