//! A row as people read it, with a tree's indentation.

use super::outline;
use crate::report::{CellReader, Table, Value};
use crate::text;

/// One is filled again for each row, which spares a long table its allocations.
#[derive(Clone, Default)]
pub struct Line {
    /// Each cell's value, which may lack its text, and where that ends in `text`.
    cells: Vec<(Value, usize)>,
    text: String,
    /// What goes before the first cell that holds text, until that has come.
    indentation: Option<(usize, &'static str)>,
    columns: Vec<usize>,
}

impl Line {
    pub fn of(table: &Table, row: usize, depth: usize, step: &'static str) -> Self {
        let mut line = Self::default();
        line.fill(table, row, depth, step);
        line
    }

    pub fn fill(&mut self, table: &Table, row: usize, depth: usize, step: &'static str) {
        self.cells.clear();
        self.text.clear();
        self.indentation = Some((depth, step));
        let mut columns = std::mem::take(&mut self.columns);
        columns.clear();
        columns.extend(table.columns_for_people().map(|(column, _)| column));
        table.read(row, &columns, self);
        self.columns = columns;
    }

    /// The row that stands for those left out of a tree's branch.
    pub fn omission(tree: &Table, count: usize, depth: usize, step: &'static str) -> Self {
        let label = tree.label_column().or(tree.columns_for_people().next().map(|(first, _)| first));
        let mut line = Self { indentation: Some((depth, step)), ..Self::default() };
        let note = || format!("… {} more", text::count(count as u64));
        tree.columns_for_people().for_each(|(column, _)| line.value((label == Some(column)).then(note).into()));
        line
    }

    /// Each tells the kind and amount of the text beside it.
    pub fn cells(&self) -> impl Iterator<Item = (&Value, &str)> {
        let mut start = 0;
        self.cells.iter().map(move |(value, end)| (value, &self.text[std::mem::replace(&mut start, *end)..*end]))
    }

    fn indent(&mut self) {
        if let Some((depth, step)) = self.indentation.take() {
            outline::push_indentation(&mut self.text, depth, step);
        }
    }
}

impl CellReader for Line {
    fn value(&mut self, value: Value) {
        if matches!(value, Value::Text(_) | Value::Private { .. }) {
            self.indent();
        }
        self.text += &value.shown();
        self.cells.push((value, self.text.len()));
    }

    fn text(&mut self, text: &str, as_value: fn(&str) -> Value) {
        self.indent();
        self.text += &text::printable(text);
        self.cells.push((as_value(""), self.text.len()));
    }
}
