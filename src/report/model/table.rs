//! Tables whose cells are computed when asked for, so that ten million rows cost no more to open than ten.

use std::ops::{Deref, Range};
use std::sync::Arc;

use rayon::prelude::*;
use regex::Regex;

use super::{Audience, Cell, Value};
use crate::report::View;

const ROWS_ASKED_FOR_CHILDREN: usize = 100;

/// How much a row matters to the reader, where formats can show that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    /// The user's own code, among the runtime's.
    Strong,
    /// Machinery that the eye may skip.
    Faint,
    /// Where it went wrong.
    Alarm,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Rows,
    /// The one row of a tree of calls: an object in JSON, a flame graph in HTML.
    Calls,
    /// The same, which the TUI too opens as a flame graph.
    Flame,
    /// A tree of sizes, which HTML draws.
    Treemap,
    /// Trees of names, which text prints with nothing but their indentation.
    Outline,
}

#[derive(Clone, Debug)]
pub struct Column {
    /// The name in JSON and CSV.
    pub key: &'static str,
    pub title: &'static str,
    pub audience: Audience,
    /// The whole of which each cell is a part. People see a percentage and a bar beside the cell.
    pub share_of: Option<u64>,
}

impl Column {
    /// The part of the whole that `amount` is, from 0 to 1.
    pub fn share(&self, amount: Option<i128>) -> Option<f64> {
        let whole = self.share_of.filter(|&whole| whole > 0)?;
        // By way of 64 bits, which the processor can convert.
        Some(amount?.min(i64::MAX.into()) as i64 as f64 / whole as f64)
    }
}

#[derive(Clone)]
pub struct Columns {
    all: Vec<Column>,
    /// The indexes of those that each audience sees.
    pub for_people: Vec<usize>,
    pub for_scripts: Vec<usize>,
}

impl Columns {
    pub(super) fn new(all: Vec<Column>) -> Self {
        let seen_by = |sees: fn(Audience) -> bool| (0..all.len()).filter(|&index| sees(all[index].audience)).collect();
        Self { for_people: seen_by(Audience::includes_people), for_scripts: seen_by(Audience::includes_scripts), all }
    }
}

impl Deref for Columns {
    type Target = [Column];

    fn deref(&self) -> &[Column] {
        &self.all
    }
}

/// Cheap to clone. A row may have a table below it: with the same columns that makes a tree, with others a group.
#[derive(Clone)]
pub struct Table {
    /// The name of the array in JSON.
    pub key: &'static str,
    pub title: String,
    pub columns: Arc<Columns>,
    /// What to tell people when there are no rows. Without it they see nothing of the table.
    pub when_empty: String,
    /// How many rows formats for people show unless asked for another number.
    pub top_rows: usize,
    /// How many levels of rows below these an export holds. The TUI goes as deep as the user does.
    pub export_depth: usize,
    pub shape: Shape,
    pub(super) is_prefetched: bool,
    pub(super) rows: Arc<dyn Rows>,
    /// The rows in view after sorting and filtering, where that is not all of them in order.
    pub(super) selection: Option<Arc<[usize]>>,
}

impl Table {
    pub fn len(&self) -> usize {
        self.selection.as_ref().map_or(self.rows.len(), |selection| selection.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where `row` stood before sorting and filtering.
    pub fn source_row(&self, row: usize) -> usize {
        self.selection.as_ref().map_or(row, |selection| selection[row])
    }

    /// The inverse of `source_row`.
    pub fn position_of(&self, source_row: usize) -> Option<usize> {
        match &self.selection {
            Some(selection) => selection.iter().position(|&row| row == source_row),
            None => Some(source_row),
        }
    }

    pub fn cell(&self, row: usize, column: usize) -> Value {
        Value::given_by(|cell| self.read(row, &[column], std::slice::from_mut(cell)))
    }

    /// Fills `cells` with the row's in these columns.
    #[inline]
    pub fn read(&self, row: usize, columns: &[usize], cells: &mut [Cell]) {
        self.rows.read(self.source_row(row), columns, cells);
    }

    /// Where Enter leads.
    pub fn link(&self, row: usize) -> Option<View> {
        self.rows.link(self.source_row(row))
    }

    pub fn tone(&self, row: usize) -> Tone {
        self.rows.tone(self.source_row(row))
    }

    /// Says that the cells of these rows will soon be asked for.
    #[inline]
    pub fn prefetch(&self, rows: Range<usize>) {
        if !self.is_prefetched {
            self.rows.prefetch(&mut rows.map(|row| self.source_row(row)));
        }
    }

    /// Each level of a tree counts as an owner of what it shares with the one above. Threads that make millions of levels
    /// would wait for each other at those counts, so this copies a lazy table with counts of its own.
    pub fn unshared(&self) -> Option<Self> {
        self.rows.unshared(self)
    }

    pub fn children(&self, row: usize) -> Option<Table> {
        self.rows.children(self, self.source_row(row))
    }

    /// Whether `children` continue this table as a tree, rather than being a table of another kind.
    pub fn is_continued_by(&self, children: &Table) -> bool {
        Arc::ptr_eq(&self.columns, &children.columns)
            || self.columns.iter().map(|column| column.key).eq(children.columns.iter().map(|column| column.key))
    }

    /// Whether the tables below the rows are of another kind: the frames of each thread, say.
    pub fn has_groups(&self) -> bool {
        let first = (0..self.len().min(ROWS_ASKED_FOR_CHILDREN)).find_map(|row| self.children(row));
        first.is_some_and(|children| !self.is_continued_by(&children))
    }

    pub fn columns_for_people(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns.for_people.iter().map(|&index| (index, &self.columns[index]))
    }

    pub fn columns_for_scripts(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns.for_scripts.iter().map(|&index| (index, &self.columns[index]))
    }

    /// The column that names a row, and carries a tree's indentation: the first of text.
    pub fn label_column(&self) -> Option<usize> {
        let is_text = |&column: &usize| matches!(self.cell(0, column), Value::Text(_) | Value::Private { .. });
        self.columns_for_people().map(|(column, _)| column).filter(|_| !self.is_empty()).find(is_text)
    }

    /// The column that says how large a row is, and gets the bar: the first that is a share.
    pub fn weight_column(&self) -> Option<usize> {
        self.columns_for_people().find(|(_, column)| column.share_of.is_some()).map(|(index, _)| index)
    }

    /// Whether any cell that people see matches.
    pub fn matches(&self, row: usize, pattern: &Regex) -> bool {
        self.columns_for_people().any(|(column, _)| pattern.is_match(&self.cell(row, column).shown()))
    }

    /// The rows that pass `test`. Each thread gets a clone of `pattern`, which spares them a lock on its cache.
    pub fn retaining(&self, pattern: &Regex, test: impl Fn(&Regex, usize) -> bool + Sync) -> Self {
        let rows = (0..self.len()).into_par_iter();
        self.select(rows.map_init(|| pattern.clone(), |pattern, row| test(pattern, row).then_some(row)).flatten_iter())
    }

    /// `None` if all its rows are for scripts, or it has neither rows nor anything to say about that.
    pub(super) fn for_people(&self) -> Option<Self> {
        if self.is_empty() && self.when_empty.is_empty() {
            return None;
        }
        let Some(is_hidden) = self.rows.hidden_from_people() else { return Some(self.clone()) };
        let shown = self.select((0..self.len()).into_par_iter().filter(|&row| !is_hidden(self.source_row(row))));
        (self.is_empty() || !shown.is_empty()).then_some(shown)
    }

    /// Rows that tie keep their order.
    pub fn sorted(&self, column: usize, descending: bool) -> Self {
        let mut keyed: Vec<_> = (0..self.len()).into_par_iter().map(|row| (self.cell(row, column), row)).collect();
        keyed.par_sort_by(|(a, _), (b, _)| if descending { b.compare(a) } else { a.compare(b) });
        self.select(keyed.into_par_iter().map(|(_, row)| row))
    }

    /// The first rows alone, as a summary quotes a longer table.
    pub fn first(&self, count: usize) -> Self {
        self.rows_in(0..count)
    }

    pub fn rows_in(&self, range: Range<usize>) -> Self {
        self.select((range.start..range.end.min(self.len())).into_par_iter())
    }

    fn select(&self, rows: impl ParallelIterator<Item = usize>) -> Self {
        let selection: Vec<usize> = rows.map(|row| self.source_row(row)).collect();
        Self { selection: Some(selection.into()), ..self.clone() }
    }
}

pub(super) trait Rows: Send + Sync {
    fn len(&self) -> usize;
    fn read(&self, row: usize, columns: &[usize], cells: &mut [Cell]);
    fn link(&self, row: usize) -> Option<View>;
    fn tone(&self, row: usize) -> Tone;
    fn prefetch(&self, rows: &mut dyn Iterator<Item = usize>);
    /// `None` where no row is, which spares a pass over millions.
    fn hidden_from_people(&self) -> Option<Box<dyn Fn(usize) -> bool + Sync + '_>>;
    /// `table` is the one that has these rows.
    fn children(&self, table: &Table, row: usize) -> Option<Table>;
    /// As `Table::unshared`, of the `table` that has these rows.
    fn unshared(&self, table: &Table) -> Option<Table>;
}
