//! A cursor in an outline, and the rows that have been computed for the screen.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::grid::Grids;
use super::outline::{Direction, Kind, Line, Outline, Place};
use crate::report::{Table, Tone, Value, View};

/// Lines kept in sight above and below the cursor. The upper ones also keep it from under a pinned header.
const SCROLL_MARGIN: usize = 2;
/// More than a screen has.
const PREPARED_LINES: usize = 100;
const MAX_CACHED_ROWS: usize = 2000;

#[derive(Clone)]
pub struct Reader {
    pub outline: Outline,
    pub cursor: usize,
    /// The first line on the screen.
    pub top: usize,
    pub height: usize,
    pub grids: Grids,
    rows: FxHashMap<Place, Arc<Row>>,
}

/// All that the screen shows of a row.
pub struct Row {
    /// By column; those for scripts are left `Absent`.
    pub cells: Vec<Value>,
    pub tone: Tone,
    pub link: Option<View>,
    pub children: Option<Table>,
}

impl Reader {
    /// Computes the first screen, and with it whatever the cells compute once, so it belongs on a worker.
    pub fn new(outline: Outline) -> Self {
        let mut reader =
            Self { outline, cursor: 0, top: 0, height: 0, grids: Grids::default(), rows: FxHashMap::default() };
        reader.cursor = reader.starting_line();
        reader.prepare();
        reader
    }

    /// Computes the rows that a screen around the cursor can show.
    pub fn prepare(&mut self) {
        for index in self.cursor.saturating_sub(PREPARED_LINES)..self.cursor + PREPARED_LINES {
            if let Some(Line::Row(place)) = self.outline.line(index) {
                self.row(place);
            }
        }
    }

    fn starting_line(&self) -> usize {
        /// Any further down, and the cursor would scroll the top of the report away on a small screen.
        const FIRST_SCREEN: usize = 16;
        let outline = &self.outline;
        let first_row = |level| outline.index_of(Line::Row(Place { level, row: 0 }));
        let main = outline.report.main_index().and_then(first_row).filter(|&line| line < FIRST_SCREEN);
        let rows = || {
            (0..FIRST_SCREEN).filter_map(|index| match outline.line(index)? {
                Line::Row(place) => Some((index, outline.level(place.level), place.row)),
                _ => None,
            })
        };
        let linked = || rows().find(|(_, level, row)| level.table.link(*row).is_some());
        let any = || rows().find(|(_, level, _)| level.kind != Kind::Headline);
        main.or_else(|| linked().or_else(any).map(|(index, ..)| index)).unwrap_or(0)
    }

    pub fn line(&self) -> Line {
        self.outline.line(self.cursor).unwrap_or(Line::Blank)
    }

    pub fn place(&self) -> Option<Place> {
        if let Line::Row(place) = self.line() { Some(place) } else { None }
    }

    pub fn current(&mut self) -> Option<Arc<Row>> {
        Some(self.row(self.place()?))
    }

    pub fn row(&mut self, place: Place) -> Arc<Row> {
        if self.rows.len() > MAX_CACHED_ROWS {
            self.rows.clear();
        }
        let (table, row) = (&self.outline.level(place.level).table, place.row);
        let compute = || {
            let mut cells = vec![Value::Absent; table.columns.len()];
            table.columns_for_people().for_each(|(column, _)| cells[column] = table.cell(row, column));
            Arc::new(Row { cells, tone: table.tone(row), link: table.link(row), children: table.children(row) })
        };
        self.rows.entry(place).or_insert_with(compute).clone()
    }

    /// Puts the cursor on the line that can hold it nearest to `index`, looking first in `direction`.
    pub fn move_to(&mut self, index: usize, direction: Direction) {
        let len = self.outline.len();
        let index = index.min(len.saturating_sub(1));
        let is_selectable = |&index: &usize| self.outline.line(index).is_some_and(Line::is_selectable);
        let (after, before) = ((index..len).find(is_selectable), (0..=index).rfind(is_selectable));
        self.cursor = if direction == Direction::Forward { after.or(before) } else { before.or(after) }.unwrap_or(0);
    }

    pub fn move_by(&mut self, lines: isize) {
        let direction = if lines < 0 { Direction::Backward } else { Direction::Forward };
        self.move_to(self.cursor.saturating_add_signed(lines), direction);
    }

    /// Moves the screen with the cursor.
    pub fn scroll_by(&mut self, lines: isize) {
        self.top = self.top.saturating_add_signed(lines);
        self.move_by(lines);
    }

    pub fn select(&mut self, line: Line) {
        self.move_to(self.outline.index_of(line).unwrap_or(self.cursor), Direction::Forward);
    }

    pub fn jump(&mut self, direction: Direction) {
        let landmark = match direction {
            Direction::Forward => self.outline.landmarks().find(|&line| line > self.cursor),
            Direction::Backward => self.outline.landmarks().take_while(|&line| line < self.cursor).last(),
        };
        if let Some(line) = landmark {
            (self.cursor, self.top) = (line, line.saturating_sub(SCROLL_MARGIN));
        }
    }

    /// Folds the row, or goes to its parent.
    pub fn close(&mut self) {
        let level = match self.line() {
            Line::Row(place) if self.outline.is_open(place) => return self.outline.fold(place),
            Line::Row(Place { level, .. }) | Line::More(level) => level,
            _ => return,
        };
        if let Some(parent) = self.outline.level(level).parent {
            self.select(Line::Row(parent));
        }
    }

    /// Adapts to the room on the screen, and brings the cursor into it.
    pub fn fit(&mut self, width: usize, height: usize) {
        let line = self.line();
        if self.outline.fit(width) {
            self.rows.retain(|place, _| !matches!(self.outline.level(place.level).kind, Kind::Headline | Kind::Facts));
            self.select(line);
        }
        self.height = height;
        let margin = SCROLL_MARGIN.min(height.saturating_sub(1) / 2);
        self.top =
            self.top.max((self.cursor + margin + 1).saturating_sub(height)).min(self.cursor.saturating_sub(margin));
        self.top = self.top.min(self.outline.len().saturating_sub(height));
    }
}
