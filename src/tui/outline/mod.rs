//! A report as numbered lines. Only unfolded rows take memory, so ten million lines cost no more than ten.

mod arrangement;
mod prose;
mod search;
mod unfolding;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use arrangement::{Arrangement, Sort};
pub use prose::WHOLE;
pub use search::Direction;

use super::job::Wanted;
use crate::report::{Report, Section, Table};

#[derive(Clone)]
pub struct Outline {
    pub report: Arc<Report>,
    pub arrangement: Arrangement,
    /// The first are the report's sections, in order; then come the tables below rows, as they are unfolded.
    levels: Vec<Level>,
    runs: Vec<Run>,
    len: usize,
    /// What the prose was wrapped to.
    width: usize,
}

/// One table, and which of its rows are unfolded. Headlines, facts and listings are made into tables too.
#[derive(Clone)]
pub struct Level {
    pub table: Table,
    pub kind: Kind,
    pub parent: Option<Place>,
    /// How many tables with the same columns are above this one.
    pub depth: usize,
    /// How many tables with other columns are above this one.
    pub nesting: usize,
    /// The rows beyond these are summed up in one line.
    pub shown: usize,
    /// How many rows there were before filtering.
    pub unfiltered: usize,
    /// How many levels below this one are searched and unfolded without being asked for. Some trees have no end.
    reach: usize,
    /// False below a row that matches the filter itself.
    is_filtered: bool,
    below: BTreeMap<usize, Below>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Headline,
    Facts,
    Listing,
    Columns,
    /// Each row is the title of a table of its own.
    Groups,
}

/// A folded table is kept, so that it unfolds as it was left.
#[derive(Clone, Copy)]
struct Below {
    level: usize,
    is_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub level: usize,
    pub row: usize,
}

/// Each number is a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    Blank,
    Title(usize),
    Header(usize),
    Row(Place),
    More(usize),
    Empty(usize),
}

impl Line {
    pub fn is_selectable(self) -> bool {
        matches!(self, Self::Row(_) | Self::More(_))
    }
}

/// One line, or consecutive rows of one table.
#[derive(Clone, Copy)]
struct Run {
    start: usize,
    count: usize,
    first: Line,
}

impl Outline {
    /// Slow: it sorts and filters.
    pub fn new(report: Arc<Report>, arrangement: Arrangement, width: usize, wanted: &Wanted) -> Self {
        let mut outline = Self { report, arrangement, levels: Vec::new(), runs: Vec::new(), len: 0, width };
        let report = outline.report.clone();
        for (index, section) in report.sections.iter().enumerate() {
            let mut level = outline.section_level(section, wanted);
            let has_the_room = report.main_index().unwrap_or(report.sections.len() - 1) == index;
            if matches!(section, Section::Table(_)) && !has_the_room {
                level.shown = level.shown.min(level.table.top_rows);
            }
            outline.levels.push(level);
        }
        (0..report.sections.len()).for_each(|section| outline.unfold_what_matters(section, wanted));
        outline.lay_out();
        outline
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn level(&self, level: usize) -> &Level {
        &self.levels[level]
    }

    pub fn line(&self, index: usize) -> Option<Line> {
        let run = self.runs[self.runs.partition_point(|run| run.start <= index).checked_sub(1)?];
        (index < self.len).then(|| match run.first {
            Line::Row(Place { level, row }) => Line::Row(Place { level, row: row + index - run.start }),
            other => other,
        })
    }

    pub fn index_of(&self, line: Line) -> Option<usize> {
        self.runs.iter().find_map(|run| match (run.first, line) {
            (Line::Row(first), Line::Row(place)) if first.level == place.level => {
                place.row.checked_sub(first.row).filter(|&offset| offset < run.count).map(|offset| run.start + offset)
            }
            _ => (run.first == line).then_some(run.start),
        })
    }

    /// The first line of each section and each group that can hold the cursor.
    pub fn landmarks(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().filter_map(|run| match run.first {
            Line::Row(place) => {
                let level = &self.levels[place.level];
                (level.kind == Kind::Groups || level.parent.is_none() && place.row == 0).then_some(run.start)
            }
            _ => None,
        })
    }

    /// The section that holds `level`.
    pub fn section_of(&self, mut level: usize) -> usize {
        while let Some(parent) = self.levels[level].parent {
            level = parent.level;
        }
        level
    }

    /// Wraps the prose anew, and says whether that changed anything.
    pub fn fit(&mut self, width: usize) -> bool {
        if std::mem::replace(&mut self.width, width) == width {
            return false;
        }
        for (index, section) in self.report.clone().sections.iter().enumerate() {
            if matches!(section, Section::Headline { .. } | Section::Facts(_)) {
                self.levels[index] = self.section_level(section, &Wanted::always());
            }
        }
        self.lay_out();
        true
    }

    fn lay_out(&mut self) {
        (self.runs, self.len) = (Vec::new(), 0);
        for section in 0..self.report.sections.len() {
            let Level { table, kind, .. } = &self.levels[section];
            if table.is_empty() && matches!(kind, Kind::Headline | Kind::Facts) {
                continue;
            }
            let has_title = !["", &self.report.title].contains(&&*table.title) && self.report.sections.len() > 1;
            if self.len > 0 {
                self.append(Line::Blank, 1);
            }
            if has_title {
                self.append(Line::Title(section), 1);
            }
            self.lay_out_section(section);
        }
    }

    fn lay_out_section(&mut self, section: usize) {
        let mut pending = vec![Place { level: section, row: 0 }];
        while let Some(place @ Place { level: id, row }) = pending.pop() {
            let level = &self.levels[id];
            let (len, shown) = (level.table.len(), level.shown);
            let has_header = row == 0 && len > 0 && level.depth == 0 && level.kind == Kind::Columns;
            let unfolded = level.below.range(row..shown).find(|(_, below)| below.is_open);
            let unfolded = unfolded.map(|(&row, below)| (row, below.level));
            self.append(Line::Header(id), has_header.into());
            self.append(Line::Row(place), unfolded.map_or(shown, |(last, _)| last + 1) - row);
            match unfolded {
                Some((last, below)) => {
                    pending.extend([Place { level: id, row: last + 1 }, Place { level: below, row: 0 }])
                }
                None if len == 0 => self.append(Line::Empty(id), 1),
                None => self.append(Line::More(id), (shown < len).into()),
            }
        }
    }

    fn append(&mut self, first: Line, count: usize) {
        if count > 0 {
            self.runs.push(Run { start: self.len, count, first });
            self.len += count;
        }
    }
}
