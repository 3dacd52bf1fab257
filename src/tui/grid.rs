//! Shares the width of the screen between a table's columns.

use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::outline::Level;
use crate::report::{Table, Value};

pub const GAP: usize = 2;
/// ` 100.0%`
pub const PERCENT_WIDTH: usize = 7;
/// Text is not squeezed below this; other columns give way first.
const MIN_TEXT_WIDTH: usize = 12;
/// Widths of the bar, each with the width that it must leave to every column of text.
const BARS: [(usize, usize); 4] = [(20, 100), (12, 40), (8, 22), (5, 16)];

/// The levels of one tree, and the members of all groups, line up because they share a grid.
#[derive(Clone, Default)]
pub struct Grids(FxHashMap<(usize, Vec<&'static str>), Grid>);

impl Grids {
    pub fn of(&mut self, level: &Level) -> &mut Grid {
        let titles = level.table.columns.iter().map(|column| column.title).collect();
        self.0.entry((level.nesting, titles)).or_insert_with(|| Grid::new(&level.table))
    }
}

/// Columns are as wide as the widest cell seen so far, so they never shrink while the user scrolls.
#[derive(Clone)]
pub struct Grid {
    pub label: Option<usize>,
    pub is_tree: bool,
    weight: Option<usize>,
    /// The most that a tree has put before a label.
    indent: usize,
    slots: Vec<Slot>,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub column: usize,
    pub width: usize,
    pub is_numeric: bool,
    pub has_share: bool,
    pub bar: usize,
    is_text: bool,
    title_width: usize,
    keep: Keep,
}

/// Which columns give way on a narrow screen: the lowest, and of those the rightmost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Keep {
    /// A REF, which the keys follow and copy without its being seen.
    Hardly,
    Ordinary,
    /// The process's own values.
    Gladly,
}

impl Slot {
    /// With all that follows the cell, up to the next.
    pub fn span(&self) -> usize {
        self.width + usize::from(self.has_share) * PERCENT_WIDTH + usize::from(self.bar > 0) + self.bar + GAP
    }
}

impl Grid {
    fn new(table: &Table) -> Self {
        let slots = table.columns_for_people().map(|(column, heading)| Slot {
            column,
            width: 0,
            is_numeric: false,
            has_share: heading.share_of.is_some(),
            bar: 0,
            is_text: false,
            title_width: heading.title.width(),
            keep: Keep::Ordinary,
        });
        Self {
            label: table.label_column(),
            is_tree: false,
            indent: 0,
            weight: table.weight_column(),
            slots: slots.collect(),
        }
    }

    /// `indent` is what a tree puts before the label.
    pub fn measure(&mut self, cells: &[Value], indent: usize) {
        let label = self.label.or(self.slots.first().map(|slot| slot.column));
        (self.label, self.indent) = (label, self.indent.max(indent));
        for (position, slot) in self.slots.iter_mut().enumerate() {
            let cell = &cells[slot.column];
            slot.keep = match cell {
                Value::Reference(_) if position > 0 => Keep::Hardly,
                Value::Private { .. } => Keep::Gladly,
                _ => slot.keep,
            };
            let width = cell.to_string().width() + if label == Some(slot.column) { indent } else { 0 };
            if width > 0 {
                slot.width = slot.width.max(width).max(slot.title_width);
            }
            slot.is_numeric |= cell.amount().is_some();
            slot.is_text |= matches!(cell, Value::Text(_) | Value::Private { .. } | Value::List(_) | Value::Record(_));
        }
    }

    pub fn fitted(&self, width: usize) -> Vec<Slot> {
        let width = width + GAP;
        let mut slots: Vec<Slot> = self.slots.iter().copied().filter(|slot| slot.width > 0).collect();
        let needed = |slots: &[Slot], cap: usize| self.squeezed(slots, cap).map(|slot| slot.span()).sum::<usize>();
        let is_essential = |slot: &Slot| [self.label, self.weight].contains(&Some(slot.column));
        while needed(&slots, MIN_TEXT_WIDTH) > width
            && let Some(least) = (0..slots.len())
                .rev()
                .filter(|&index| !is_essential(&slots[index]))
                .min_by_key(|&index| slots[index].keep)
        {
            slots.remove(least);
        }
        let fits = |&(bar, text): &(usize, usize)| self.weight.is_some() && needed(&slots, text) + bar < width;
        let bar = BARS.into_iter().find(fits).map_or(0, |(bar, _)| bar);
        let room = width - if bar > 0 { bar + 1 } else { 0 };
        let cap = (1..width).rfind(|&cap| needed(&slots, cap) <= room).unwrap_or(1);
        let with_bar = |slot: Slot| Slot { bar: if self.weight == Some(slot.column) { bar } else { 0 }, ..slot };
        self.squeezed(&slots, cap).map(with_bar).collect()
    }

    /// The label, which says what a row is, may be half as wide again as other text, or as wide after its indentation.
    fn squeezed(&self, slots: &[Slot], cap: usize) -> impl Iterator<Item = Slot> {
        slots.iter().map(move |&slot| match (slot.is_text, self.label == Some(slot.column)) {
            (false, _) => slot,
            (true, false) => Slot { width: slot.width.min(cap), ..slot },
            (true, true) => Slot { width: slot.width.min((cap + cap / 2).max(self.indent + cap)), ..slot },
        })
    }
}
