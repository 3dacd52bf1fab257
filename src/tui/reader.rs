//! A cursor in an outline, and the rows that have been computed for the screen.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::grid::Grids;
use super::job::{self, Wanted};
use super::outline::{Arrangement, Direction, Kind, Line, Outline, Place};
use crate::report::{Report, Table, Tone, Value, View};

/// Lines kept in sight above and below the cursor. The upper ones also keep it from under a pinned header.
const SCROLL_MARGIN: usize = 2;
/// What a screen is taken to have at least.
const USUAL_HEIGHT: usize = 50;
/// Prose is wrapped again when it is first drawn.
const PROVISIONAL_WIDTH: usize = 80;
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

/// Rows that the screen is about to need. Any cell may take long, so they are for a worker to compute.
pub struct Order(Vec<(Place, Table)>);

pub struct Delivery(Vec<(Place, Arc<Row>)>);

impl Row {
    fn of(table: &Table, row: usize) -> Arc<Self> {
        let mut cells = vec![Value::Absent; table.columns.len()];
        table.columns_for_people().for_each(|(column, _)| cells[column] = table.cell(row, column));
        Arc::new(Self { cells, tone: table.tone(row), link: table.link(row), children: table.children(row) })
    }
}

impl Order {
    pub fn fill(self) -> Delivery {
        Delivery(self.0.into_iter().map(|(place, table)| (place, Row::of(&table, place.row))).collect())
    }
}

impl Reader {
    /// Computes the first screen, and with it whatever the cells compute once, so it belongs on a worker.
    pub fn new(report: Arc<Report>, arrangement: Arrangement, wanted: &Wanted) -> Self {
        let outline = Outline::new(report, arrangement, PROVISIONAL_WIDTH, wanted);
        let mut reader =
            Self { outline, cursor: 0, top: 0, height: 0, grids: Grids::default(), rows: FxHashMap::default() };
        reader.cursor = reader.starting_line();
        reader.prepare();
        reader
    }

    /// Computes the rows around the cursor, on the thread that it is called on.
    pub fn prepare(&mut self) {
        self.receive(self.order().fill());
    }

    /// The rows within so many screens of the cursor that have not been computed.
    fn missing(&self, screens: usize) -> impl Iterator<Item = Place> {
        let reach = screens * self.height.max(USUAL_HEIGHT);
        (self.cursor.saturating_sub(reach)..self.cursor + reach).filter_map(|index| match self.outline.line(index)? {
            Line::Row(place) if !self.rows.contains_key(&place) && !self.is_prose(place) => Some(place),
            _ => None,
        })
    }

    pub fn lacks_rows(&self) -> bool {
        self.missing(1).next().is_some()
    }

    /// Asks for more than is lacking, so that scrolling seldom waits.
    pub fn order(&self) -> Order {
        Order(self.missing(2).map(|place| (place, self.outline.level(place.level).table.clone())).collect())
    }

    pub fn receive(&mut self, Delivery(rows): Delivery) {
        if self.rows.len() > MAX_CACHED_ROWS.max(8 * self.height) {
            let shown = (self.top..self.top + self.height).filter_map(|index| match self.outline.line(index)? {
                Line::Row(place) => self.rows.remove_entry(&place),
                _ => None,
            });
            let shown = shown.collect();
            job::discard(std::mem::replace(&mut self.rows, shown));
        }
        self.rows.extend(rows);
    }

    /// Prose is wrapped anew for each width, and its rows cost nothing.
    fn is_prose(&self, place: Place) -> bool {
        matches!(self.outline.level(place.level).kind, Kind::Headline | Kind::Facts)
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

    /// `None` while a worker has yet to compute it.
    pub fn ready_row(&self, place: Place) -> Option<Arc<Row>> {
        if self.is_prose(place) { Some(self.row(place)) } else { self.rows.get(&place).cloned() }
    }

    /// Computes it if need be, for a key that is typed ahead of the screen.
    pub fn row(&self, place: Place) -> Arc<Row> {
        self.rows.get(&place).cloned().unwrap_or_else(|| Row::of(&self.outline.level(place.level).table, place.row))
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
            self.select(line);
        }
        self.height = height;
        let margin = SCROLL_MARGIN.min(height.saturating_sub(1) / 2);
        self.top =
            self.top.max((self.cursor + margin + 1).saturating_sub(height)).min(self.cursor.saturating_sub(margin));
        self.top = self.top.min(self.outline.len().saturating_sub(height));
    }
}
