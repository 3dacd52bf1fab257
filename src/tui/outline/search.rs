//! Finds the next row that matches, also where it is folded away.

use rayon::prelude::*;
use regex::Regex;

use super::{Line, Outline, Place};
use crate::report::Table;
use crate::tui::job::Wanted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// Lines are searched in batches, so that a near match is found without touching far rows.
const BATCH: usize = 4096;

impl Outline {
    /// Unfolds what hides the next match after `from`, going round the end, and returns its line.
    pub fn find(&mut self, pattern: &Regex, from: Line, direction: Direction, wanted: &Wanted) -> Option<Line> {
        let mut whole = self.clone();
        whole.levels.iter_mut().for_each(|level| level.shown = level.table.len());
        whole.lay_out();
        let from = match from {
            Line::More(level) => Line::Row(Place { level, row: self.levels[level].shown.saturating_sub(1) }),
            other => other,
        };
        let (start, len) = (whole.index_of(from).unwrap_or(0), whole.len());
        let at_step = |pattern: &mut Regex, step: usize| {
            let index = if direction == Direction::Forward { start + step } else { start + len - step } % len;
            let Line::Row(place) = whole.line(index)? else { return None };
            let level = &whole.levels[place.level];
            let path = match (step, whole.is_open(place)) {
                (0, false) if direction == Direction::Forward => {
                    path_below(&level.table, place.row, level.reach, pattern, wanted)?
                }
                (0, _) => return None,
                (_, true) => matches(&level.table, place.row, level.reach, pattern).then(Vec::new)?,
                (_, false) => path(&level.table, place.row, level.reach, pattern, wanted)?,
            };
            Some((place, path))
        };
        let (place, path) = (0..=len).step_by(BATCH).take_while(|_| len > 0 && wanted.still()).find_map(|first| {
            let steps = (first..(first + BATCH).min(len + 1)).into_par_iter();
            steps.map_init(|| pattern.clone(), at_step).find_map_first(|found| found)
        })?;
        Some(Line::Row(self.reveal(place, &path, wanted)))
    }

    /// `path` counts rows as the report gave them. It is followed as far as the filter has left it.
    fn reveal(&mut self, mut place: Place, path: &[usize], wanted: &Wanted) -> Place {
        for &row in path {
            let Some(level) = self.unfold_quietly(place, wanted) else { break };
            let Some(row) = self.levels[level].table.position_of(row) else { break };
            place = Place { level, row };
        }
        for Place { level, row } in
            std::iter::successors(Some(place), |place| self.levels[place.level].parent).collect::<Vec<_>>()
        {
            let level = &mut self.levels[level];
            if row >= level.shown {
                level.shown = level.table.len();
            }
        }
        self.lay_out();
        place
    }
}

/// Whether the row itself matches. A group is known by the title of its table.
pub(super) fn matches(table: &Table, row: usize, reach: usize, pattern: &Regex) -> bool {
    let group = || table.children(row).filter(|children| !table.is_continued_by(children));
    table.matches(row, pattern) || reach > 0 && group().is_some_and(|group| pattern.is_match(&group.title))
}

/// The rows that lead from `row` down to a match; none if it matches itself.
pub(super) fn path(table: &Table, row: usize, reach: usize, pattern: &Regex, wanted: &Wanted) -> Option<Vec<usize>> {
    if matches(table, row, reach, pattern) { Some(Vec::new()) } else { path_below(table, row, reach, pattern, wanted) }
}

fn path_below(table: &Table, row: usize, reach: usize, pattern: &Regex, wanted: &Wanted) -> Option<Vec<usize>> {
    let below =
        |table: &Table, row, depth| if depth < reach { table.children(row).map(|rows| (rows, 0)) } else { None };
    let mut open = vec![below(table, row, 0)?];
    while wanted.still() {
        let depth = open.len();
        let (table, next) = open.last_mut()?;
        if *next == table.len() {
            open.pop();
            continue;
        }
        let row = *next;
        *next += 1;
        if matches(table, row, reach - depth, pattern) {
            return Some(open.iter().map(|(table, next)| table.source_row(next - 1)).collect());
        }
        let children = below(table, row, depth);
        open.extend(children);
    }
    None
}
