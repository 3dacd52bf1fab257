//! Makes the levels of an outline: the report's sections, and the tables below the rows that are unfolded.

use std::collections::{BTreeMap, VecDeque};

use super::{Below, Kind, Level, Outline, Place, prose, search};
use crate::report::{Section, Table};
use crate::tui::job::Wanted;

/// How many rows of a section unfold by themselves.
const MAX_UNFOLDED: usize = 200;
/// A branch of a weighted tree unfolds by itself when it is at least this part of the whole.
const HEAVY: f64 = 0.1;
/// How many rows of such a branch show, so that it does not push its siblings out of sight.
const GLIMPSE: usize = 8;

impl Level {
    fn new(table: Table, kind: Kind) -> Self {
        let (shown, below) = (table.len(), BTreeMap::new());
        Self {
            table,
            kind,
            parent: None,
            depth: 0,
            nesting: 0,
            shown,
            unfiltered: shown,
            reach: 0,
            is_filtered: false,
            below,
        }
    }
}

fn kind_of(table: &Table, reach: usize) -> Kind {
    if reach > 0 && table.has_groups() { Kind::Groups } else { Kind::Columns }
}

impl Outline {
    pub(super) fn section_level(&self, section: &Section, wanted: &Wanted) -> Level {
        match section {
            Section::Headline { text, .. } => Level::new(prose::headline(text, self.width), Kind::Headline),
            Section::Facts(facts) => Level::new(prose::facts(facts, self.width), Kind::Facts),
            Section::Listing { title, text, .. } => {
                self.table_level(prose::listing(title, text), Kind::Listing, 0, true, wanted)
            }
            Section::Table(table) => {
                let reach = table.export_depth;
                self.table_level(table.clone(), kind_of(table, reach), reach, true, wanted)
            }
        }
    }

    fn table_level(&self, table: Table, kind: Kind, reach: usize, is_filtered: bool, wanted: &Wanted) -> Level {
        let unfiltered = table.len();
        let table = if is_filtered { self.arrangement.filtered(table, reach, wanted) } else { table };
        let is_filtered = is_filtered && self.arrangement.filter.is_some();
        Level { unfiltered, reach, is_filtered, ..Level::new(self.arrangement.sorted(table), kind) }
    }

    pub fn is_open(&self, place: Place) -> bool {
        self.levels[place.level].below.get(&place.row).is_some_and(|below| below.is_open)
    }

    /// `children` are those of the row at `place`. Slow unless the arrangement is plain.
    pub fn unfold(&mut self, place: Place, children: Option<Table>, wanted: &Wanted) {
        self.unfold_to(place, |_| children, wanted);
        self.lay_out();
    }

    pub fn fold(&mut self, place: Place) {
        self.levels[place.level].below.entry(place.row).and_modify(|below| below.is_open = false);
        self.lay_out();
    }

    pub fn show_all(&mut self, level: usize) {
        self.levels[level].shown = self.levels[level].table.len();
        self.lay_out();
    }

    /// Returns the level below `place`, and leaves the lines to be laid out.
    pub(super) fn unfold_quietly(&mut self, place: Place, wanted: &Wanted) -> Option<usize> {
        self.unfold_to(place, |table| table.children(place.row), wanted)
    }

    fn unfold_to(
        &mut self,
        place: Place,
        children: impl FnOnce(&Table) -> Option<Table>,
        wanted: &Wanted,
    ) -> Option<usize> {
        if let Some(below) = self.levels[place.level].below.get_mut(&place.row) {
            below.is_open = true;
            return Some(below.level);
        }
        let above = &self.levels[place.level];
        let (children, reach) = (children(&above.table)?, above.reach.saturating_sub(1));
        let (depth, nesting, kind) = match above.table.is_continued_by(&children) {
            true => (above.depth + 1, above.nesting, Kind::Columns),
            false => (0, above.nesting + 1, kind_of(&children, reach)),
        };
        let level = self.table_level(children, kind, reach, self.leads_to_a_match(place), wanted);
        let id = self.levels.len();
        self.levels.push(Level { parent: Some(place), depth, nesting, ..level });
        self.levels[place.level].below.insert(place.row, Below { level: id, is_open: true });
        Some(id)
    }

    /// Whether the filter kept this row only for what is below it.
    fn leads_to_a_match(&self, place: Place) -> bool {
        let Level { table, reach, is_filtered, .. } = &self.levels[place.level];
        let is_match = |filter| search::matches(table, place.row, *reach, filter);
        *is_filtered && *reach > 0 && !self.arrangement.filter.as_ref().is_some_and(is_match)
    }

    /// Unfolds groups, the heavy branches of trees, and the way to what the filter kept.
    pub(super) fn unfold_what_matters(&mut self, section: usize, wanted: &Wanted) {
        let mut pending = VecDeque::from([section]);
        let mut budget = MAX_UNFOLDED;
        while let Some(id) = pending.pop_front().filter(|_| wanted.still()) {
            let Level { table, reach, shown, kind, is_filtered, .. } = self.levels[id].clone();
            let weight = table.weight_column().filter(|_| kind == Kind::Columns);
            for row in (0..shown.min(MAX_UNFOLDED)).take_while(|_| reach > 0) {
                let place = Place { level: id, row };
                let is_heavy =
                    |column: usize| table.columns[column].share(table.cell(row, column).amount()) >= Some(HEAVY);
                let matters = match kind {
                    Kind::Columns if is_filtered => self.leads_to_a_match(place),
                    _ => weight.is_none_or(is_heavy),
                };
                if matters
                    && budget > 0
                    && let Some(below) = self.unfold_quietly(place, wanted)
                {
                    let level = &mut self.levels[below];
                    let limit = if weight.is_some() { GLIMPSE } else { level.table.top_rows };
                    // A line that says "1 more" saves nothing.
                    level.shown = if level.shown > limit.saturating_add(1) { limit } else { level.shown };
                    pending.push_back(below);
                    budget -= 1;
                }
            }
        }
    }
}
