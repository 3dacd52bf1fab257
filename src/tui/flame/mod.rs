//! A weighted tree as a flame graph: the boxes that have been laid out, and which is selected.

mod layout;

use self::layout::Layout;
pub use self::layout::{Node, Tile};
use super::job::{self, Job};
use crate::error::Result;
use crate::report::Table;

/// How many screens of rows are laid out from the top of the screen, so that paging down finds the next one there.
const SCREENS: usize = 2;

pub struct Flame {
    layout: Layout,
    /// Boxes by depth, each row from left to right.
    pub rows: Vec<Vec<Tile>>,
    is_complete: bool,
    more_rows: Option<Job<Vec<Vec<Tile>>>>,
    height: usize,
    pub depth: usize,
    /// A column inside the selected box. Keeping it makes Down retrace the way Up came.
    column: usize,
    pub top: usize,
}

impl Flame {
    /// `None` unless `table` is a tree with names and weights.
    pub fn of(table: &Table) -> Option<Self> {
        let (layout, rows) = (Layout::of(table)?, Vec::new());
        Some(Self { layout, rows, is_complete: false, more_rows: None, height: 0, depth: 0, column: 0, top: 0 })
    }

    pub fn selected(&self) -> Option<&Tile> {
        Some(&self.rows.get(self.depth)?[self.selected_index()?])
    }

    fn selected_index(&self) -> Option<usize> {
        let distance = |tile: &Tile| {
            tile.left.saturating_sub(self.column).max((self.column + 1).saturating_sub(tile.left + tile.width))
        };
        self.rows.get(self.depth)?.iter().enumerate().min_by_key(|(_, tile)| distance(tile)).map(|(index, _)| index)
    }

    pub fn is_zoomed(&self) -> bool {
        !self.layout.zooms.is_empty()
    }

    pub fn move_across(&mut self, step: isize) {
        let next = self.selected_index().and_then(|index| self.rows[self.depth].get(index.checked_add_signed(step)?));
        self.column = next.map_or(self.column, |tile| tile.left);
    }

    pub fn move_down(&mut self, levels: isize) {
        if let Some(tile) = self.selected() {
            self.column = self.column.clamp(tile.left, tile.left + tile.width - 1);
        }
        self.depth = self.depth.saturating_add_signed(levels).min(self.rows.len().saturating_sub(1));
    }

    pub fn select_at(&mut self, depth: usize, column: usize) {
        if depth < self.rows.len() {
            (self.depth, self.column) = (depth, column);
        }
    }

    pub fn zoom_in(&mut self) {
        if let Some(tile) = self.selected().filter(|tile| self.depth > 0 || tile.width < self.layout.width) {
            self.layout.zooms.push(tile.node.clone());
            self.start_over();
        }
    }

    pub fn zoom_out(&mut self) {
        self.layout.zooms.pop();
        self.start_over();
    }

    fn start_over(&mut self) {
        (self.depth, self.column, self.top) = (0, 0, 0);
        self.forget_rows();
    }

    fn forget_rows(&mut self) {
        job::discard((std::mem::take(&mut self.rows), self.more_rows.take()));
        self.is_complete = false;
    }

    pub fn fit(&mut self, width: usize, height: usize) {
        if std::mem::replace(&mut self.layout.width, width) != width {
            self.forget_rows();
        }
        self.height = height;
        self.top = self.top.max((self.depth + 1).saturating_sub(height)).min(self.depth);
    }

    fn missing_rows(&self) -> usize {
        if self.is_complete { 0 } else { (self.top + SCREENS * self.height).saturating_sub(self.rows.len()) }
    }

    pub fn lacks_rows(&self) -> bool {
        self.missing_rows() > 0
    }

    /// Takes in the rows that have been laid out, and orders those that are missing.
    pub fn poll(&mut self) -> Result<()> {
        if let Some(rows) = Job::finished(&mut self.more_rows) {
            self.rows.extend(rows?);
            self.is_complete = self.rows.pop_if(|last| last.is_empty()).is_some();
            self.move_down(0);
        }
        if self.more_rows.is_none() && self.lacks_rows() {
            let (layout, above, count) =
                (self.layout.clone(), self.rows.last().cloned(), self.missing_rows() + self.height);
            self.more_rows = Some(Job::spawn(move |wanted| {
                Ok(layout.rows(above.as_deref()).take(count).take_while(|_| wanted.still()).collect())
            }));
        }
        Ok(())
    }
}
