//! Tables that are made from others as they are read.

use std::sync::Arc;

use super::table::Rows;
use super::{Cell, Report, Section, Table, Tone, Value};
use crate::report::View;

impl Report {
    /// The same names, sizes and structure, without private values and listings.
    pub fn redacted(self) -> Self {
        Self { is_redacted: true, ..self.with_values(Value::redacted) }
    }

    /// Changes every value that holds text from the file, at any depth. A listing counts as one private value.
    pub fn with_values(mut self, change: fn(Value) -> Value) -> Self {
        for section in &mut self.sections {
            match section {
                Section::Headline { text, .. } => *text = change(text.clone()),
                Section::Facts(facts) => {
                    facts.entries.iter_mut().for_each(|fact| fact.value = change(fact.value.clone()))
                }
                Section::Table(table) => *table = table.clone().with_values(change),
                Section::Listing { text, .. } => {
                    if let Value::Text(changed) | Value::Private { text: changed, .. } = change(Value::private(&*text))
                    {
                        *text = changed.into();
                    }
                }
            }
        }
        self
    }
}

impl Table {
    fn with_values(self, change: fn(Value) -> Value) -> Self {
        self.derived(change, move |table, row| Some(table.children(row)?.with_values(change)))
    }

    /// The same rows with other tables below them. `children` is given this table and a row of it.
    pub fn with_children(
        self,
        children: impl Fn(&Self, usize) -> Option<Self> + Clone + Send + Sync + 'static,
    ) -> Self {
        self.derived(|cell| cell, children)
    }

    fn derived(
        self,
        cell: fn(Value) -> Value,
        children: impl Fn(&Self, usize) -> Option<Self> + Clone + Send + Sync + 'static,
    ) -> Self {
        Self { rows: Arc::new(Derived { table: self.clone(), cell, children }), selection: None, ..self }
    }
}

struct Derived<F> {
    table: Table,
    cell: fn(Value) -> Value,
    children: F,
}

impl<F: Fn(&Table, usize) -> Option<Table> + Clone + Send + Sync + 'static> Rows for Derived<F> {
    fn len(&self) -> usize {
        self.table.len()
    }

    fn read(&self, row: usize, columns: &[usize], cells: &mut [Cell]) {
        self.table.read(row, columns, cells);
        cells.iter_mut().for_each(|cell| cell.change(self.cell));
    }

    fn link(&self, row: usize) -> Option<View> {
        self.table.link(row)
    }

    fn tone(&self, row: usize) -> Tone {
        self.table.tone(row)
    }

    fn prefetch(&self, rows: &mut dyn Iterator<Item = usize>) {
        self.table.rows.prefetch(&mut rows.map(|row| self.table.source_row(row)));
    }

    fn unshared(&self, table: &Table) -> Option<Table> {
        let Table { rows, columns, .. } = self.table.unshared()?.derived(self.cell, self.children.clone());
        Some(Table { rows, columns, ..table.clone() })
    }

    fn hidden_from_people(&self) -> Option<Box<dyn Fn(usize) -> bool + Sync + '_>> {
        let is_hidden = self.table.rows.hidden_from_people()?;
        Some(Box::new(move |row| is_hidden(self.table.source_row(row))))
    }

    fn children(&self, _: &Table, row: usize) -> Option<Table> {
        (self.children)(&self.table, row)
    }
}
