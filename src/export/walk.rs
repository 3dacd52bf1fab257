//! A table and the tables below its rows, in reading order, and written on all cores.

use std::io::{self, Write};
use std::ops::Range;

use crate::overlap::write_in_order;
use crate::report::Table;

/// How many entries one thread renders before the rest of its walk is shared out again.
const BATCH: usize = 2048;
/// How many rows of a long table one thread takes at a time.
const ROWS_A_TURN: usize = 256;
/// How many rows are prefetched together.
const RUN: usize = 32;

pub enum Entry<'a> {
    Row {
        table: &'a Table,
        row: usize,
        depth: usize,
        /// The table whose entries come next.
        below: Option<&'a Table>,
    },
    /// Follows a table's last row, and all that is below that.
    End { table: &'a Table, omitted: usize, depth: usize },
}

/// Has a stack of its own, so a tree may be of any depth.
pub struct Walk {
    open: Vec<Level>,
    rules: Rules,
}

#[derive(Clone, Copy)]
struct Rules {
    limit: Option<usize>,
    export_depth: usize,
    enters_groups: bool,
}

struct Level {
    table: Table,
    rows: Range<usize>,
    /// The first row that has not been prefetched.
    cold: usize,
    depth: usize,
    /// False where another walk has the table's later rows.
    has_the_end: bool,
}

/// The next entries of a walk, for one thread to render.
pub struct Batch<'a>(&'a mut Walk);

pub fn shown_rows(table: &Table, limit: Option<usize>) -> usize {
    table.len().min(limit.unwrap_or(table.top_rows))
}

impl Level {
    fn new(table: Table, depth: usize, limit: Option<usize>) -> Self {
        let rows = 0..shown_rows(&table, limit);
        Self { rows, cold: 0, table, depth, has_the_end: true }
    }

    /// Its first `count` rows, if any, and the rest.
    fn split(self, count: usize) -> impl Iterator<Item = Self> {
        let middle = self.rows.start + count;
        let first = (count > 0).then_some(self.rows.start..middle);
        let first = first.map(|rows| Self { table: self.table.clone(), rows, has_the_end: false, ..self });
        first.into_iter().chain([Self { rows: middle..self.rows.end, ..self }])
    }

    /// Nothing tells how much is below a row, so a thread goes on for a batch, and returns what is then left for all.
    fn advance(
        mut self,
        rules: Rules,
        bytes: &mut Vec<u8>,
        render: impl Fn(Batch, &mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<Vec<Self>> {
        if self.rows.len() > ROWS_A_TURN {
            // A lazy table may sort its rows when first asked, and a second thread could only wait for that.
            self.table.prefetch(self.rows.start..self.rows.start + 1);
            return Ok(self.split(ROWS_A_TURN).collect());
        }
        self.table = self.table.unshared().unwrap_or(self.table);
        let mut walk = Walk { open: vec![self], rules };
        render(Batch(&mut walk), bytes).map(|()| walk.cut_up())
    }
}

impl Walk {
    /// The rows of `table` and of the trees that continue it. Without a `limit`, each table gives its top rows.
    pub fn new(table: &Table, limit: Option<usize>) -> Self {
        let rules = Rules { limit, export_depth: table.export_depth, enters_groups: false };
        Self { open: vec![Level::new(table.clone(), 0, limit)], rules }
    }

    /// Also goes into the tables of another kind that are below rows.
    pub fn with_groups(self) -> Self {
        Self { rules: Rules { enters_groups: true, ..self.rules }, ..self }
    }

    /// The limit then holds only for the tables below rows.
    pub fn with_all_top_rows(mut self) -> Self {
        self.open.iter_mut().for_each(|top| top.rows.end = top.table.len());
        self
    }

    /// What `visit` makes of the next entry.
    #[inline(always)]
    pub fn next<T>(&mut self, visit: impl FnOnce(Entry) -> T) -> Option<T> {
        let Rules { limit, export_depth, enters_groups } = self.rules;
        loop {
            let Level { table, rows, cold, depth, has_the_end } = self.open.last_mut()?;
            let depth = *depth;
            if let Some(row) = rows.next() {
                if row >= *cold {
                    *cold = rows.end.min(row + RUN);
                    table.prefetch(row..*cold);
                }
                let below = if depth < export_depth { table.children(row) } else { None };
                let entered = below.as_ref().filter(|below| enters_groups || table.is_continued_by(below));
                let (is_entered, made) = (entered.is_some(), visit(Entry::Row { table, row, depth, below: entered }));
                if is_entered && let Some(below) = below {
                    self.open.push(Level::new(below, depth + 1, limit));
                }
                return Some(made);
            }
            if *has_the_end {
                let made = visit(Entry::End { table, omitted: table.len() - rows.end, depth });
                self.open.truncate(self.open.len() - 1);
                return Some(made);
            }
            self.open.pop();
        }
    }

    /// Writes the rest of the walk, in order.
    pub fn write(
        mut self,
        out: &mut dyn Write,
        render: impl Fn(Batch, &mut Vec<u8>) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        // Most tables end here, and need no other thread.
        let mut first = Vec::new();
        render(Batch(&mut self), &mut first)?;
        out.write_all(&first)?;
        let rules = self.rules;
        write_in_order(self.cut_up(), |level, bytes| level.advance(rules, bytes, &render), |bytes| out.write_all(bytes))
    }

    /// What is left of it, in reading order.
    fn cut_up(self) -> Vec<Level> {
        let halves = |level: Level| {
            let half = level.rows.len() / 2;
            level.split(if half > ROWS_A_TURN { 0 } else { half })
        };
        self.open.into_iter().rev().flat_map(halves).collect()
    }
}

impl Batch<'_> {
    pub fn for_each(self, mut visit: impl FnMut(Entry) -> io::Result<()>) -> io::Result<()> {
        std::iter::from_fn(|| self.0.next(&mut visit)).take(BATCH).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Branches, Value};

    /// Below each number are those that have one more digit, up to 30,000.
    fn numbers() -> Table {
        let below = |&number: &u64| Some((number * 10..30_000.min(number * 10 + 10)).collect::<Vec<_>>());
        let branches = move |number: &u64| below(number).filter(|rows| !rows.is_empty()).map(Branches::of);
        Table::of("", "", (1..10).collect()).column("", "", |&number| Value::Count(number)).branches(branches).build()
    }

    #[test]
    fn a_tree_that_is_cut_up_between_threads_is_written_in_order() {
        let mut written = Vec::new();
        let render = |batch: Batch, bytes: &mut Vec<u8>| {
            batch.for_each(|entry| match entry {
                Entry::Row { table, row, .. } => writeln!(bytes, "{}", table.cell(row, 0).amount().unwrap()),
                Entry::End { omitted, .. } => bytes.write_all(&b"omitted\n".repeat(omitted)),
            })
        };
        Walk::new(&numbers(), Some(usize::MAX)).write(&mut written, render).unwrap();
        let mut expected: Vec<String> = (1..30_000).map(|number| format!("{number}\n")).collect();
        expected.sort();
        assert_eq!(String::from_utf8(written).unwrap(), expected.concat());
    }
}
