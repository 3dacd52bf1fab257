//! A weighted tree as a flame graph: which boxes fit, and which is selected.

use crate::report::{Table, Tone};

/// Siblings come largest first, so those after this many are too narrow to draw.
const MAX_SIBLINGS: usize = 2000;

pub struct Flame {
    root: Table,
    label: usize,
    pub weight: usize,
    /// The rows that the user has zoomed to, the latest last.
    zooms: Vec<Node>,
    /// Boxes by depth, each row from left to right.
    pub rows: Vec<Vec<Tile>>,
    width: usize,
    pub depth: usize,
    /// A column inside the selected box. Keeping it makes Down retrace the way Up came.
    column: usize,
    pub top: usize,
}

#[derive(Clone)]
pub struct Node {
    pub table: Table,
    pub row: usize,
}

pub struct Tile {
    pub node: Node,
    pub label: String,
    pub tone: Tone,
    pub left: usize,
    pub width: usize,
    /// The exact left edge and width, so that rounding does not add up.
    extent: (f64, f64),
}

impl Flame {
    /// `None` unless `table` is a tree with names and weights.
    pub fn of(table: &Table) -> Option<Self> {
        let (label, weight) = (table.label_column()?, table.weight_column()?);
        table.children(0).filter(|children| table.is_continued_by(children))?;
        let root = table.clone();
        Some(Self { root, label, weight, zooms: Vec::new(), rows: Vec::new(), width: 0, depth: 0, column: 0, top: 0 })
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
        !self.zooms.is_empty()
    }

    pub fn move_across(&mut self, step: isize) {
        let next = self.selected_index().and_then(|index| self.rows[self.depth].get(index.checked_add_signed(step)?));
        self.column = next.map_or(self.column, |tile| tile.left);
    }

    pub fn move_down(&mut self, levels: isize) {
        if let Some(tile) = self.selected() {
            self.column = self.column.clamp(tile.left, tile.left + tile.width - 1);
        }
        self.depth = self.depth.saturating_add_signed(levels);
        self.lay_out_to(self.depth);
        self.depth = self.depth.min(self.rows.len().saturating_sub(1));
    }

    pub fn select_at(&mut self, depth: usize, column: usize) {
        if depth < self.rows.len() {
            (self.depth, self.column) = (depth, column);
        }
    }

    pub fn zoom_in(&mut self) {
        if let Some(tile) = self.selected().filter(|tile| self.depth > 0 || tile.width < self.width) {
            self.zooms.push(tile.node.clone());
            self.start_over();
        }
    }

    pub fn zoom_out(&mut self) {
        self.zooms.pop();
        self.start_over();
    }

    fn start_over(&mut self) {
        (self.depth, self.column, self.top) = (0, 0, 0);
        self.rows.clear();
        self.lay_out_to(0);
    }

    pub fn fit(&mut self, width: usize, height: usize) {
        if std::mem::replace(&mut self.width, width) != width {
            self.rows.clear();
        }
        self.top = self.top.max((self.depth + 1).saturating_sub(height)).min(self.depth);
        self.lay_out_to(self.top + height);
        self.move_down(0);
    }

    fn lay_out_to(&mut self, depth: usize) {
        while self.rows.len() <= depth {
            let row = match self.rows.last() {
                Some(parents) => parents.iter().flat_map(|parent| self.tiles_below(parent)).collect(),
                None => self.top_row(),
            };
            if row.is_empty() {
                return;
            }
            self.rows.push(row);
        }
    }

    fn top_row(&self) -> Vec<Tile> {
        let whole = (0.0, self.width as f64);
        match self.zooms.last() {
            Some(node) => self.tile(node.clone(), whole).into_iter().collect(),
            None => {
                let sum = (0..self.root.len().min(MAX_SIBLINGS)).map(|row| self.weigh(&self.root, row)).sum::<f64>();
                self.tiles(&self.root, sum.max(self.root.columns[self.weight].share_of.unwrap_or(0) as f64), whole)
            }
        }
    }

    fn tiles_below(&self, Tile { node: Node { table, row }, extent, .. }: &Tile) -> Vec<Tile> {
        let children = table.children(*row).filter(|children| table.is_continued_by(children));
        children.map_or_else(Vec::new, |children| self.tiles(&children, self.weigh(table, *row), *extent))
    }

    fn tiles(&self, table: &Table, whole: f64, (mut left, room): (f64, f64)) -> Vec<Tile> {
        let mut tiles = Vec::new();
        for row in 0..table.len().min(MAX_SIBLINGS) {
            let width = room * self.weigh(table, row) / whole.max(1.0);
            let Some(tile) = self.tile(Node { table: table.clone(), row }, (left, width)) else { break };
            tiles.push(tile);
            left += width;
        }
        tiles
    }

    fn tile(&self, node: Node, extent: (f64, f64)) -> Option<Tile> {
        let (left, right) = (extent.0.round() as usize, ((extent.0 + extent.1).round() as usize).min(self.width));
        (extent.1 >= 1.0 && right > left).then(|| Tile {
            label: node.table.cell(node.row, self.label).to_string(),
            tone: node.table.tone(node.row),
            node,
            left,
            width: right - left,
            extent,
        })
    }

    fn weigh(&self, table: &Table, row: usize) -> f64 {
        table.cell(row, self.weight).amount().unwrap_or(0).max(0) as f64
    }
}
