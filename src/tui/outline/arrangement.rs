//! The user's filter and sort order, which apply to every table of a view.

use regex::Regex;

use super::search;
use crate::report::{Report, Section, Table};
use crate::tui::job::Wanted;

#[derive(Clone, Default)]
pub struct Arrangement {
    pub filter: Option<Regex>,
    pub sort: Option<Sort>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    /// The column's title.
    pub column: &'static str,
    pub descending: bool,
}

impl Arrangement {
    pub fn is_plain(&self) -> bool {
        self.filter.is_none() && self.sort.is_none()
    }

    /// `report` with its tables sorted and filtered as they are on the screen.
    pub fn applied_to(&self, mut report: Report) -> Report {
        for section in &mut report.sections {
            if let Section::Table(table) = section {
                *table = self.throughout(table.clone(), table.export_depth);
            }
        }
        report
    }

    /// Keeps the rows that match, and those that have a match within `reach` below them.
    pub(super) fn filtered(&self, table: Table, reach: usize, wanted: &Wanted) -> Table {
        let Some(filter) = &self.filter else { return table };
        table.retaining(filter, |filter, row| {
            wanted.still() && search::path(&table, row, reach, filter, wanted).is_some()
        })
    }

    pub(super) fn sorted(&self, table: Table) -> Table {
        let Some(Sort { column: title, descending }) = self.sort else { return table };
        let column = table.columns_for_people().find(|(_, column)| column.title == title).map(|(index, _)| index);
        column.map(|column| table.sorted(column, descending)).unwrap_or(table)
    }

    /// What is left of the arrangement below a row: all that is below a match is kept.
    fn below(&self, table: &Table, row: usize, reach: usize) -> Self {
        let filter = self.filter.clone().filter(|filter| reach > 0 && !search::matches(table, row, reach, filter));
        Self { filter, sort: self.sort }
    }

    /// Arranges `table` now, and each table below it when that is asked for.
    fn throughout(&self, table: Table, reach: usize) -> Table {
        if self.is_plain() {
            return table;
        }
        let arrangement = self.clone();
        self.sorted(self.filtered(table, reach, &Wanted::always())).with_children(move |table, row| {
            Some(arrangement.below(table, row, reach).throughout(table.children(row)?, reach.saturating_sub(1)))
        })
    }
}

impl PartialEq for Arrangement {
    fn eq(&self, other: &Self) -> bool {
        self.sort == other.sort && self.filter.as_ref().map(Regex::as_str) == other.filter.as_ref().map(Regex::as_str)
    }
}
