//! Makes a table out of a list of things and a function for each column.

use std::sync::Arc;

use super::table::Rows;
use super::{Audience, Column, Shape, Table, Tone, Value};
use crate::report::View;

const DEFAULT_TOP_ROWS: usize = 30;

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
    tone: Option<Getter<T, Tone>>,
    only_for_scripts: Option<Getter<T, bool>>,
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

    fn tone(&self, row: usize) -> Tone {
        self.tone.as_ref().map_or(Tone::Plain, |tone| self.items.get(row, tone))
    }

    fn hidden_from_people(&self) -> Option<Box<dyn Fn(usize) -> bool + Sync + '_>> {
        let test = self.only_for_scripts.as_ref()?;
        Some(Box::new(|row| self.items.get(row, test)))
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
    shape: Shape,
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
            shape: Shape::Rows,
            rows: TypedRows {
                items,
                cells: Vec::new(),
                link: None,
                tone: None,
                only_for_scripts: None,
                children: None,
            },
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

    pub fn tone(mut self, tone: impl Fn(&T) -> Tone + Send + Sync + 'static) -> Self {
        self.rows.tone = Some(Box::new(tone));
        self
    }

    /// Leaves the rows that pass `test` out of what people see, and the whole table if that is all of them. For the
    /// tables of a report, not those below their rows.
    pub fn only_for_scripts(mut self, test: impl Fn(&T) -> bool + Send + Sync + 'static) -> Self {
        self.rows.only_for_scripts = Some(Box::new(test));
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

    pub fn shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub fn build(self) -> Table {
        let Self { key, title, columns, when_empty, top_rows, export_depth, shape, rows } = self;
        let (columns, rows) = (columns.into(), Arc::new(rows));
        Table { key, title, columns, when_empty, top_rows, export_depth, shape, rows, selection: None }
    }
}

impl<T: Send + Sync + 'static> From<TableBuilder<T>> for Table {
    fn from(builder: TableBuilder<T>) -> Self {
        builder.build()
    }
}
