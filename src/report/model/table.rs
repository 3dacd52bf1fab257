//! Tables whose cells are computed when asked for, so that ten million rows cost no more to open than ten.

use std::sync::Arc;

use rayon::prelude::*;
use regex::Regex;

use super::{Audience, Value};
use crate::report::View;

const DEFAULT_TOP_ROWS: usize = 30;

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
    /// The part of the whole that `value` is, from 0 to 1.
    pub fn share(&self, value: &Value) -> Option<f64> {
        Some(value.amount()? as f64 / self.share_of.filter(|&whole| whole > 0)? as f64)
    }
}

/// Cheap to clone. A row may have a table below it: with the same columns that makes a tree, with others a group.
#[derive(Clone)]
pub struct Table {
    /// The name of the array in JSON.
    pub key: &'static str,
    pub title: String,
    pub columns: Arc<[Column]>,
    /// What to tell people when there are no rows.
    pub when_empty: String,
    /// How many rows formats for people show unless asked for another number.
    pub top_rows: usize,
    /// How many levels of rows below these an export holds. The TUI goes as deep as the user does.
    pub export_depth: usize,
    rows: Arc<dyn Rows>,
    /// The rows in view after sorting and filtering, where that is not all of them in order.
    selection: Option<Arc<[usize]>>,
}

impl Table {
    pub fn of<T: Send + Sync + 'static>(key: &'static str, title: impl Into<String>, rows: Vec<T>) -> TableBuilder<T> {
        TableBuilder::new(key, title.into(), Items::Stored(rows))
    }

    /// `make` is called for every cell, so it should only make a handle and leave the work to the columns.
    pub fn lazy<T: Send + Sync + 'static>(
        key: &'static str,
        title: impl Into<String>,
        len: usize,
        make: impl Fn(usize) -> T + Send + Sync + 'static,
    ) -> TableBuilder<T> {
        TableBuilder::new(key, title.into(), Items::Lazy { len, make: Box::new(make) })
    }

    pub fn len(&self) -> usize {
        self.selection.as_ref().map_or(self.rows.len(), |selection| selection.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn source_row(&self, row: usize) -> usize {
        self.selection.as_ref().map_or(row, |selection| selection[row])
    }

    pub fn cell(&self, row: usize, column: usize) -> Value {
        self.rows.cell(self.source_row(row), column)
    }

    /// Where Enter leads.
    pub fn link(&self, row: usize) -> Option<View> {
        self.rows.link(self.source_row(row))
    }

    pub fn children(&self, row: usize) -> Option<Table> {
        self.rows.children(self.source_row(row))
    }

    /// Whether `children` continue this table as a tree, rather than being a table of another kind.
    pub fn is_continued_by(&self, children: &Table) -> bool {
        self.columns.iter().map(|column| column.key).eq(children.columns.iter().map(|column| column.key))
    }

    pub fn columns_for_people(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns.iter().enumerate().filter(|(_, column)| column.audience.includes_people())
    }

    pub fn columns_for_scripts(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns.iter().enumerate().filter(|(_, column)| column.audience.includes_scripts())
    }

    /// Whether any cell that people see matches.
    pub fn matches(&self, row: usize, pattern: &Regex) -> bool {
        self.columns_for_people().any(|(column, _)| pattern.is_match(&self.cell(row, column).to_string()))
    }

    pub fn filtered(&self, pattern: &Regex) -> Self {
        let rows = (0..self.len()).into_par_iter();
        // Each thread matches with a clone of its own, which spares them a lock on the pattern's cache.
        let kept = rows.map_init(|| pattern.clone(), |pattern, row| self.matches(row, pattern).then_some(row));
        self.select(kept.flatten())
    }

    /// Rows that tie keep their order.
    pub fn sorted(&self, column: usize, descending: bool) -> Self {
        let mut keyed: Vec<_> = (0..self.len()).into_par_iter().map(|row| (self.cell(row, column), row)).collect();
        keyed.par_sort_by(|(a, _), (b, _)| if descending { b.compare(a) } else { a.compare(b) });
        self.select(keyed.into_par_iter().map(|(_, row)| row))
    }

    /// The first rows alone, as a summary quotes a longer table.
    pub fn first(&self, count: usize) -> Self {
        self.select((0..self.len().min(count)).into_par_iter())
    }

    fn select(&self, rows: impl ParallelIterator<Item = usize>) -> Self {
        let selection: Vec<usize> = rows.map(|row| self.source_row(row)).collect();
        Self { selection: Some(selection.into()), ..self.clone() }
    }
}

trait Rows: Send + Sync {
    fn len(&self) -> usize;
    fn cell(&self, row: usize, column: usize) -> Value;
    fn link(&self, row: usize) -> Option<View>;
    fn children(&self, row: usize) -> Option<Table>;
}

type Getter<T, R> = Box<dyn Fn(&T) -> R + Send + Sync>;

enum Items<T> {
    Stored(Vec<T>),
    Lazy { len: usize, make: Box<dyn Fn(usize) -> T + Send + Sync> },
}

impl<T> Items<T> {
    fn get<R>(&self, row: usize, getter: &Getter<T, R>) -> R {
        match self {
            Self::Stored(items) => getter(&items[row]),
            Self::Lazy { make, .. } => getter(&make(row)),
        }
    }
}

struct TypedRows<T> {
    items: Items<T>,
    cells: Vec<Getter<T, Value>>,
    link: Option<Getter<T, Option<View>>>,
    children: Option<Getter<T, Option<Table>>>,
}

impl<T: Send + Sync> Rows for TypedRows<T> {
    fn len(&self) -> usize {
        match &self.items {
            Items::Stored(items) => items.len(),
            Items::Lazy { len, .. } => *len,
        }
    }

    fn cell(&self, row: usize, column: usize) -> Value {
        self.items.get(row, &self.cells[column])
    }

    fn link(&self, row: usize) -> Option<View> {
        self.items.get(row, self.link.as_ref()?)
    }

    fn children(&self, row: usize) -> Option<Table> {
        self.items.get(row, self.children.as_ref()?)
    }
}

/// Describes a table of `T`s, a column at a time.
pub struct TableBuilder<T> {
    key: &'static str,
    title: String,
    columns: Vec<Column>,
    when_empty: String,
    top_rows: usize,
    export_depth: usize,
    rows: TypedRows<T>,
}

impl<T: Send + Sync + 'static> TableBuilder<T> {
    fn new(key: &'static str, title: String, items: Items<T>) -> Self {
        Self {
            key,
            title,
            columns: Vec::new(),
            when_empty: "None.".to_owned(),
            top_rows: DEFAULT_TOP_ROWS,
            export_depth: usize::MAX,
            rows: TypedRows { items, cells: Vec::new(), link: None, children: None },
        }
    }

    pub fn column<V: Into<Value>>(
        mut self,
        key: &'static str,
        title: &'static str,
        cell: impl Fn(&T) -> V + Send + Sync + 'static,
    ) -> Self {
        self.columns.push(Column { key, title, audience: Audience::Everyone, share_of: None });
        self.rows.cells.push(Box::new(move |item| cell(item).into()));
        self
    }

    pub fn for_scripts<V: Into<Value>>(
        self,
        key: &'static str,
        cell: impl Fn(&T) -> V + Send + Sync + 'static,
    ) -> Self {
        self.column(key, "", cell).edit_last(|column| column.audience = Audience::Scripts)
    }

    pub fn for_people<V: Into<Value>>(
        self,
        title: &'static str,
        cell: impl Fn(&T) -> V + Send + Sync + 'static,
    ) -> Self {
        self.column("", title, cell).edit_last(|column| column.audience = Audience::People)
    }

    /// Shows the last column as a part of `whole`.
    pub fn share_of(self, whole: u64) -> Self {
        self.edit_last(|column| column.share_of = Some(whole))
    }

    fn edit_last(mut self, edit: impl FnOnce(&mut Column)) -> Self {
        if let Some(column) = self.columns.last_mut() {
            edit(column);
        }
        self
    }

    pub fn link<V: Into<Option<View>>>(mut self, link: impl Fn(&T) -> V + Send + Sync + 'static) -> Self {
        self.rows.link = Some(Box::new(move |item| link(item).into()));
        self
    }

    /// The TUI calls this for every row on the screen, so the table that it returns should be lazy.
    pub fn children(mut self, children: impl Fn(&T) -> Option<Table> + Send + Sync + 'static) -> Self {
        self.rows.children = Some(Box::new(children));
        self
    }

    pub fn when_empty(self, message: impl Into<String>) -> Self {
        Self { when_empty: message.into(), ..self }
    }

    pub fn top_rows(self, top_rows: usize) -> Self {
        Self { top_rows, ..self }
    }

    pub fn export_depth(self, export_depth: usize) -> Self {
        Self { export_depth, ..self }
    }

    pub fn build(self) -> Table {
        let Self { key, title, columns, when_empty, top_rows, export_depth, rows } = self;
        let (columns, rows) = (columns.into(), Arc::new(rows));
        Table { key, title, columns, when_empty, top_rows, export_depth, rows, selection: None }
    }
}

impl<T: Send + Sync + 'static> From<TableBuilder<T>> for Table {
    fn from(builder: TableBuilder<T>) -> Self {
        builder.build()
    }
}
