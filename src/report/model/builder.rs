//! Makes a table out of a list of things and a function for each column.

use std::sync::Arc;

use super::table::Rows;
use super::{Audience, Cell, Column, Columns, Shape, Table, Tone, Value};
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
        TableBuilder::new(key, title.into(), Items::Lazy { len, make: Arc::new(make) })
    }
}

type Getter<T, R> = Box<dyn Fn(&T) -> R + Send + Sync>;

type CellGetter<T> = Box<dyn Fn(&T, &mut Cell) + Send + Sync>;
type Prefetcher<T> = Box<dyn Fn(&Items<T>, &mut dyn Iterator<Item = usize>) + Send + Sync>;

enum Items<T> {
    Stored(Vec<T>),
    Lazy { len: usize, make: Arc<dyn Fn(usize) -> T + Send + Sync> },
}

impl<T> Items<T> {
    #[inline(always)]
    fn get<R>(&self, row: usize, getter: impl FnOnce(&T) -> R) -> R {
        let made;
        getter(match self {
            Self::Stored(items) => &items[row],
            Self::Lazy { make, .. } => {
                made = make(row);
                &made
            }
        })
    }
}

/// The rows below one of a tree's, which have the same columns.
pub struct Branches<T> {
    items: Items<T>,
    top_rows: usize,
    is_prefetched: bool,
}

impl<T> Branches<T> {
    pub fn of(rows: Vec<T>) -> Self {
        Self { items: Items::Stored(rows), top_rows: usize::MAX, is_prefetched: false }
    }

    /// As `Table::lazy`.
    pub fn lazy(len: usize, make: impl Fn(usize) -> T + Send + Sync + 'static) -> Self {
        Self { items: Items::Lazy { len, make: Arc::new(make) }, top_rows: usize::MAX, is_prefetched: false }
    }

    pub fn top_rows(self, top_rows: usize) -> Self {
        Self { top_rows, ..self }
    }

    /// Says that the row above has prefetched for these too.
    pub fn prefetched(self) -> Self {
        Self { is_prefetched: true, ..self }
    }
}

enum Below<T> {
    Nothing,
    Table(Getter<T, Option<Table>>),
    Branches(Getter<T, Option<Branches<T>>>),
}

/// All levels of a tree share these, so that making one costs no more than its rows.
struct Getters<T> {
    cells: Vec<CellGetter<T>>,
    link: Option<Getter<T, Option<View>>>,
    tone: Option<Getter<T, Tone>>,
    only_for_scripts: Option<Getter<T, bool>>,
    prefetch: Option<Prefetcher<T>>,
    below: Below<T>,
}

/// What counts the levels that one thread has made.
struct Share<T>(Arc<Getters<T>>);

struct TypedRows<T> {
    items: Items<T>,
    share: Arc<Share<T>>,
}

impl<T> TypedRows<T> {
    fn getters(&self) -> &Getters<T> {
        &self.share.0
    }
}

impl<T: Send + Sync + 'static> Rows for TypedRows<T> {
    fn len(&self) -> usize {
        match &self.items {
            Items::Stored(items) => items.len(),
            Items::Lazy { len, .. } => *len,
        }
    }

    fn read(&self, row: usize, columns: &[usize], cells: &mut [Cell]) {
        let getters = &self.getters().cells[..];
        self.items.get(row, |item| columns.iter().zip(cells).for_each(|(&column, cell)| getters[column](item, cell)));
    }

    fn link(&self, row: usize) -> Option<View> {
        self.items.get(row, self.getters().link.as_ref()?)
    }

    fn tone(&self, row: usize) -> Tone {
        self.getters().tone.as_ref().map_or(Tone::Plain, |tone| self.items.get(row, tone))
    }

    fn prefetch(&self, rows: &mut dyn Iterator<Item = usize>) {
        self.getters().prefetch.iter().for_each(|prefetch| prefetch(&self.items, rows));
    }

    fn unshared(&self, table: &Table) -> Option<Table> {
        let Items::Lazy { len, make } = &self.items else { return None };
        let items = Items::Lazy { len: *len, make: make.clone() };
        let rows = Arc::new(Self { items, share: Arc::new(Share(self.share.0.clone())) });
        Some(Table { rows, columns: Arc::new(Columns::clone(&table.columns)), ..table.clone() })
    }

    fn hidden_from_people(&self) -> Option<Box<dyn Fn(usize) -> bool + Sync + '_>> {
        let test = self.getters().only_for_scripts.as_ref()?;
        Some(Box::new(move |row| self.items.get(row, test)))
    }

    fn children(&self, table: &Table, row: usize) -> Option<Table> {
        let Branches { items, top_rows, is_prefetched } = match &self.getters().below {
            Below::Nothing => return None,
            Below::Table(children) => return self.items.get(row, children),
            Below::Branches(branches) => self.items.get(row, branches)?,
        };
        Some(Table {
            key: "children",
            title: String::new(),
            columns: table.columns.clone(),
            when_empty: String::new(),
            top_rows,
            export_depth: table.export_depth,
            shape: table.shape,
            is_prefetched,
            rows: Arc::new(Self { items, share: self.share.clone() }),
            selection: None,
        })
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
    items: Items<T>,
    getters: Getters<T>,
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
            items,
            getters: Getters {
                cells: Vec::new(),
                link: None,
                tone: None,
                only_for_scripts: None,
                prefetch: None,
                below: Below::Nothing,
            },
        }
    }

    pub fn column<V: Into<Value>>(
        self,
        key: &'static str,
        title: &'static str,
        value: impl Fn(&T) -> V + Send + Sync + 'static,
    ) -> Self {
        self.filled_column(key, title, move |item, cell| cell.set(value(item).into()))
    }

    /// For the text of a table that can have millions of rows.
    pub fn filled_column(
        mut self,
        key: &'static str,
        title: &'static str,
        fill: impl Fn(&T, &mut Cell) + Send + Sync + 'static,
    ) -> Self {
        self.columns.push(Column { key, title, audience: Audience::Everyone, share_of: None });
        self.getters.cells.push(Box::new(fill));
        self
    }

    /// Says who the last column is for.
    pub fn only_for(self, audience: Audience) -> Self {
        self.edit_last(|column| column.audience = audience)
    }

    pub fn for_scripts<V: Into<Value>>(
        self,
        key: &'static str,
        cell: impl Fn(&T) -> V + Send + Sync + 'static,
    ) -> Self {
        self.column(key, "", cell).only_for(Audience::Scripts)
    }

    pub fn for_people<V: Into<Value>>(
        self,
        title: &'static str,
        cell: impl Fn(&T) -> V + Send + Sync + 'static,
    ) -> Self {
        self.column("", title, cell).only_for(Audience::People)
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
        self.getters.link = Some(Box::new(move |item| link(item).into()));
        self
    }

    pub fn tone(mut self, tone: impl Fn(&T) -> Tone + Send + Sync + 'static) -> Self {
        self.getters.tone = Some(Box::new(tone));
        self
    }

    /// Before an export asks for the cells of a run of rows, `list` says what each is about, and `fetch` is given all that.
    pub fn prefetch<K>(
        mut self,
        list: impl Fn(&T, &mut Vec<K>) + Send + Sync + 'static,
        fetch: impl Fn(&[K]) + Send + Sync + 'static,
    ) -> Self {
        self.getters.prefetch = Some(Box::new(move |items, rows| {
            let mut listed = Vec::new();
            rows.for_each(|row| items.get(row, |item| list(item, &mut listed)));
            if !listed.is_empty() {
                fetch(&listed);
            }
        }));
        self
    }

    /// Leaves the rows that pass `test` out of what people see, and the whole table if that is all of them. For the
    /// tables of a report, not those below their rows.
    pub fn only_for_scripts(mut self, test: impl Fn(&T) -> bool + Send + Sync + 'static) -> Self {
        self.getters.only_for_scripts = Some(Box::new(test));
        self
    }

    /// The TUI calls this for every row on the screen, so the table that it returns should be lazy.
    pub fn children(mut self, children: impl Fn(&T) -> Option<Table> + Send + Sync + 'static) -> Self {
        self.getters.below = Below::Table(Box::new(children));
        self
    }

    /// Makes a tree. As with `children`, the rows should be lazy if they are slow to find, and there must be some.
    pub fn branches(mut self, branches: impl Fn(&T) -> Option<Branches<T>> + Send + Sync + 'static) -> Self {
        self.getters.below = Below::Branches(Box::new(branches));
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
        let Self { key, title, columns, when_empty, top_rows, export_depth, shape, items, getters } = self;
        let (columns, rows) =
            (Arc::new(Columns::new(columns)), Arc::new(TypedRows { items, share: Arc::new(Share(Arc::new(getters))) }));
        Table {
            key,
            title,
            columns,
            when_empty,
            top_rows,
            export_depth,
            shape,
            is_prefetched: false,
            rows,
            selection: None,
        }
    }
}

impl<T: Send + Sync + 'static> From<TableBuilder<T>> for Table {
    fn from(builder: TableBuilder<T>) -> Self {
        builder.build()
    }
}
