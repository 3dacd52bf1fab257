//! A report without the process's data.

use std::sync::Arc;

use super::table::Rows;
use super::{REDACTED, Report, Section, Table, Tone, Value};
use crate::report::View;

impl Report {
    /// The same names, sizes and structure, without private values and listings.
    pub fn redacted(mut self) -> Self {
        for section in &mut self.sections {
            match section {
                Section::Headline { text, .. } => *text = text.clone().redacted(),
                Section::Facts(facts) => {
                    facts.entries.iter_mut().for_each(|fact| fact.value = fact.value.clone().redacted())
                }
                Section::Table(table) => *table = redacted(table.clone()),
                Section::Listing { text, .. } => *text = REDACTED.to_owned(),
            }
        }
        self
    }
}

fn redacted(table: Table) -> Table {
    Table { rows: Arc::new(Redacted(table.rows)), ..table }
}

struct Redacted(Arc<dyn Rows>);

impl Rows for Redacted {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn cell(&self, row: usize, column: usize) -> Value {
        self.0.cell(row, column).redacted()
    }

    fn link(&self, row: usize) -> Option<View> {
        self.0.link(row)
    }

    fn tone(&self, row: usize) -> Tone {
        self.0.tone(row)
    }

    fn children(&self, row: usize) -> Option<Table> {
        self.0.children(row).map(redacted)
    }
}
