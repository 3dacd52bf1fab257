//! A row as people read it, with a tree's indentation.

use std::borrow::Cow;

use super::memo::Memo;
use super::outline;
use super::walk::Entry;
use crate::report::{Cell, Content, Table, Value};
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
    /// The speller has its cells.
    Line,
    /// The note after a table that is cut short.
    Closing(String),
    Nothing,
}

/// Spells out the lines of one table and of the trees that continue it.
pub struct Speller<'a> {
    tree: &'a Table,
    cells: Vec<Cell>,
    /// It indents the first cell that holds text.
    depth: usize,
    memo: Memo,
    scratch: Scratch,
}

struct Scratch {
    /// Of a tree's indentation.
    step: &'static str,
    text: String,
    digits: Vec<u8>,
}

impl<'a> Speller<'a> {
    pub fn new(tree: &'a Table, step: &'static str) -> Self {
        let cells = tree.columns_for_people().map(|_| Cell::default()).collect();
        let scratch = Scratch { step, text: String::new(), digits: Vec::new() };
        Self { tree, cells, depth: 0, memo: Memo::default(), scratch }
    }

    #[inline]
    pub fn read(&mut self, entry: Entry) -> Part {
        match entry {
            Entry::Row { table, row, depth, .. } => self.read_row(table, row, depth),
            Entry::End { omitted: 0, .. } => return Part::Nothing,
            Entry::End { omitted, depth: 0, .. } => return Part::Closing(outline::omission(omitted)),
            Entry::End { omitted, depth, .. } => self.read_omission(omitted, depth),
        }
        Part::Line
    }

    #[inline]
    pub fn read_row(&mut self, table: &Table, row: usize, depth: usize) {
        table.read(row, &table.columns.for_people, &mut self.cells);
        self.depth = depth;
    }

    /// The row that stands for those left out of a tree's branch.
    fn read_omission(&mut self, count: usize, depth: usize) {
        let columns = &self.tree.columns.for_people;
        let label = self.tree.label_column().or(columns.first().copied());
        let note = || format!("… {} more", text::count(count as u64));
        for (cell, &column) in self.cells.iter_mut().zip(columns) {
            cell.set((label == Some(column)).then(note).into());
        }
        self.depth = depth;
    }

    /// The line that was read last.
    pub fn line(&mut self) -> Line {
        let spell = |(cell, depth)| {
            let (kind, shown) = self.scratch.spell(cell, depth);
            (kind, shown.into_owned())
        };
        with_depths(&self.cells, self.depth).map(spell).collect()
    }

    /// Has `push` append each cell of that line, as the next of `columns`.
    #[inline(always)]
    pub fn write<C>(&mut self, columns: &[C], out: &mut Vec<u8>, push: impl Fn(&C, Kind, &str, &mut Vec<u8>)) {
        for (index, ((cell, depth), column)) in with_depths(&self.cells, self.depth).zip(columns).enumerate() {
            self.memo.write(cell, depth * columns.len() + index, out, |out| {
                let (kind, shown) = self.scratch.spell(cell, depth);
                push(column, kind, &shown, out);
            });
        }
    }
}

/// Each with how far it is indented.
#[inline(always)]
fn with_depths(cells: &[Cell], depth: usize) -> impl Iterator<Item = (&Cell, usize)> {
    let label = cells.iter().find(|cell| matches!(cell.content(), Content::Text { .. }));
    cells.iter().map(move |cell| (cell, if label.is_some_and(|label| std::ptr::eq(label, cell)) { depth } else { 0 }))
}

impl Scratch {
    #[inline(always)]
    fn spell<'a>(&'a mut self, cell: &'a Cell, depth: usize) -> (Kind, Cow<'a, str>) {
        match cell.content() {
            Content::Text { text, is_private } => {
                let (kind, shown) = (if is_private { Kind::Private } else { Kind::Other }, text::printable(text));
                (kind, if depth == 0 { shown } else { self.indented(&shown, depth).into() })
            }
            Content::Reference(origin) => {
                self.digits.clear();
                origin.push_to(&mut self.digits);
                (Kind::Reference, text::ascii(&self.digits).unwrap_or_default().into())
            }
            Content::Amount(amount, unit) => (Kind::Amount(amount.into()), self.shown(&unit.value(amount)).into()),
            Content::Other(value) => (Kind::of(value), self.shown(value).into()),
        }
    }

    fn indented(&mut self, shown: &str, depth: usize) -> &str {
        self.text.clear();
        outline::push_indentation(&mut self.text, depth, self.step);
        self.text += shown;
        &self.text
    }

    fn shown(&mut self, value: &Value) -> &str {
        self.text.clear();
        value.push_shown(&mut self.text);
        &self.text
    }
}
