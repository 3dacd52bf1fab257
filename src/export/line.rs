//! A row as people read it, with a tree's indentation.

use std::sync::Arc;

use super::outline;
use crate::graph::Origin;
use crate::report::{CellReader, Column, Table, Value};
use crate::text;

/// One is filled again for each row, which spares a long table its allocations.
#[derive(Default)]
pub struct Line {
    cells: Cells,
    /// The columns of the last row, and which of them are for people.
    columns: (Arc<[Column]>, Vec<usize>),
}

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

#[derive(Default)]
struct Cells {
    /// With where the text of each ends.
    kinds: Vec<(Kind, usize)>,
    text: String,
    /// The depth and its step, which go before the first cell that holds text, until that has come.
    indentation: Option<(usize, &'static str)>,
    spelling: Vec<u8>,
}

impl Kind {
    #[inline]
    fn of(value: &Value) -> Self {
        match value {
            Value::Absent => Self::Absent,
            Value::Address(_) | Value::Reference(_) => Self::Reference,
            Value::Private { .. } => Self::Private,
            _ => value.amount().map_or(Self::Other, Self::Amount),
        }
    }

    pub fn amount(self) -> Option<i128> {
        if let Self::Amount(amount) = self { Some(amount) } else { None }
    }
}

impl Line {
    pub fn of(table: &Table, row: usize, depth: usize, step: &'static str) -> Self {
        let mut line = Self::default();
        line.fill(table, row, depth, step);
        line
    }

    pub fn fill(&mut self, table: &Table, row: usize, depth: usize, step: &'static str) {
        if !Arc::ptr_eq(&self.columns.0, &table.columns) {
            self.columns = (table.columns.clone(), table.columns_for_people().map(|(index, _)| index).collect());
        }
        self.cells.kinds.clear();
        self.cells.text.clear();
        self.cells.indentation = Some((depth, step));
        table.read(row, &self.columns.1, &mut self.cells);
    }

    pub fn titles(table: &Table) -> Self {
        let mut line = Self::default();
        table.columns_for_people().for_each(|(_, column)| line.cells.value(column.title.into()));
        line
    }

    /// The row that stands for those left out of a tree's branch.
    pub fn omission(tree: &Table, count: usize, depth: usize, step: &'static str) -> Self {
        let label = tree.label_column().or(tree.columns_for_people().next().map(|(first, _)| first));
        let mut cells = Cells { indentation: Some((depth, step)), ..Cells::default() };
        let note = || format!("… {} more", text::count(count as u64));
        tree.columns_for_people().for_each(|(column, _)| cells.value((label == Some(column)).then(note).into()));
        Self { cells, ..Self::default() }
    }

    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = (Kind, &str)> {
        let (Cells { kinds, text, .. }, mut start) = (&self.cells, 0);
        kinds.iter().map(move |&(kind, end)| (kind, &text[std::mem::replace(&mut start, end)..end]))
    }
}

impl Cells {
    #[inline]
    fn indent(&mut self) {
        if let Some((depth, step)) = self.indentation.take() {
            outline::push_indentation(&mut self.text, depth, step);
        }
    }
}

impl CellReader for Cells {
    fn value(&mut self, value: Value) {
        if matches!(value, Value::Text(_) | Value::Private { .. }) {
            self.indent();
        }
        value.push_shown(&mut self.text);
        self.kinds.push((Kind::of(&value), self.text.len()));
    }

    fn reference(&mut self, origin: Origin) {
        self.spelling.clear();
        origin.push_to(&mut self.spelling);
        self.text += text::ascii(&self.spelling).unwrap_or_default();
        self.kinds.push((Kind::Reference, self.text.len()));
    }

    fn text(&mut self, text: &str, redacted: Option<&'static str>) {
        self.indent();
        self.text += &text::printable(text);
        self.kinds.push((if redacted.is_some() { Kind::Private } else { Kind::Other }, self.text.len()));
    }
}
