//! Which boxes of a flame graph fit, and where. This reads the tree, and so belongs on a worker.

use crate::report::{Table, Tone};

/// Siblings come largest first, so those after this many are too narrow to draw.
const MAX_SIBLINGS: usize = 2000;

#[derive(Clone)]
pub struct Layout {
    root: Table,
    label: usize,
    weight: usize,
    /// The rows that the user has zoomed to, the latest last.
    pub zooms: Vec<Node>,
    pub width: usize,
}

#[derive(Clone)]
pub struct Node {
    pub table: Table,
    pub row: usize,
}

#[derive(Clone)]
pub struct Tile {
    pub node: Node,
    pub label: String,
    pub tone: Tone,
    pub left: usize,
    pub width: usize,
    /// The exact left edge and width, so that rounding does not add up.
    extent: (f64, f64),
}

impl Layout {
    /// `None` unless `table` is a tree with names and weights.
    pub fn of(table: &Table) -> Option<Self> {
        let (label, weight) = (table.label_column()?, table.weight_column()?);
        table.children(0).filter(|children| table.is_continued_by(children))?;
        Some(Self { root: table.clone(), label, weight, zooms: Vec::new(), width: 0 })
    }

    /// The rows of boxes that follow `above`, or else all from the top. The last is empty.
    pub fn rows(&self, above: Option<&[Tile]>) -> impl Iterator<Item = Vec<Tile>> {
        let below = |parents: &[Tile]| parents.iter().flat_map(|parent| self.tiles_below(parent)).collect();
        let first = above.map_or_else(|| self.top_row(), below);
        std::iter::successors(Some(first), move |parents| (!parents.is_empty()).then(|| below(parents)))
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
