//! The lines of an outline.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line as TextLine, Span};
use regex::Regex;
use unicode_width::UnicodeWidthStr;

use super::span;
use super::theme::Theme;
use crate::report::{Tone, Value};
use crate::text;
use crate::tui::grid::{GAP, PERCENT_WIDTH, Slot};
use crate::tui::outline::{Kind, Level, Line, Place};
use crate::tui::reader::{Reader, Row};

/// The columns before a row, for the cursor, and after it, for the scroll bar.
const LEFT_MARGIN: usize = 2;
const RIGHT_MARGIN: usize = 2;
const STEP: usize = 2;

pub struct Painter {
    pub theme: Theme,
    pub highlight: Option<Regex>,
    pub mark: Option<Place>,
}

/// What a frame's lines have in common.
#[derive(Clone, Copy)]
struct Page {
    width: usize,
    /// The levels of a tree that are left of the screen, so that a deep tree stays in sight.
    hidden_depth: usize,
}

impl Page {
    fn steps(self, level: &Level) -> usize {
        level.depth.saturating_sub(self.hidden_depth).min(self.max_steps())
    }

    /// A row that is deeper than there is room to show says its depth.
    fn guides(self, level: &Level) -> String {
        let steps = self.steps(level);
        if self.hidden_depth + steps >= level.depth {
            return "│ ".repeat(steps);
        }
        let depth = format!("{} ", level.depth);
        let bars = "│ ".repeat(steps.saturating_sub(depth.len().div_ceil(STEP)));
        format!("{bars}{depth:>0$}", depth.len().next_multiple_of(STEP))
    }

    fn max_steps(self) -> usize {
        self.width / 4 / STEP
    }

    fn room(self, level: &Level) -> usize {
        self.width.saturating_sub(LEFT_MARGIN + RIGHT_MARGIN + self.nesting(level))
    }

    fn nesting(self, level: &Level) -> usize {
        level.nesting.min(self.max_steps()) * STEP
    }
}

impl Painter {
    pub fn draw(&self, reader: &mut Reader, frame: &mut Frame, area: Rect) {
        let (width, height) = (usize::from(area.width), usize::from(area.height));
        reader.fit(width, height);
        let mut lines: Vec<Line> =
            (reader.top..reader.top + height).map_while(|index| reader.outline.line(index)).collect();
        if let Some(&Line::Row(Place { level, .. })) = lines.first().filter(|_| reader.cursor != reader.top) {
            let is_columns = reader.outline.level(level).kind == Kind::Columns;
            let goes_on = matches!(lines.get(1), Some(&Line::Row(next)) if reader.outline.level(next.level).nesting == reader.outline.level(level).nesting);
            lines[0] = if is_columns && goes_on { Line::Header(level) } else { lines[0] };
        }
        let mut page = Page { width, hidden_depth: 0 };
        let depth = reader.place().map_or(0, |place| reader.outline.level(place.level).depth);
        // The tree shifts by half its room at a time, not with every step of the cursor.
        let shift = (page.max_steps() / 2).max(1);
        page.hidden_depth = (depth + 2).saturating_sub(page.max_steps()).next_multiple_of(shift);
        measure(reader, &lines, page);
        for ((index, line), row_area) in (reader.top..).zip(lines).zip(area.rows()) {
            let is_selected = index == reader.cursor && line.is_selectable();
            let mut spans = self.line(reader, line, page);
            if is_selected {
                frame
                    .buffer_mut()
                    .set_style(Rect { width: area.width.saturating_sub(1), ..row_area }, self.theme.selection());
                spans
                    .iter_mut()
                    .filter(|span| span.style != self.theme.found())
                    .for_each(|span| span.style = self.theme.selected(span.style));
            }
            frame.render_widget(TextLine::from(spans), row_area);
        }
        self.scroll_bar(reader, frame, area);
    }

    fn line(&self, reader: &mut Reader, line: Line, page: Page) -> Vec<Span<'static>> {
        let (Line::Title(id)
        | Line::Header(id)
        | Line::More(id)
        | Line::Empty(id)
        | Line::Row(Place { level: id, .. })) = line
        else {
            return Vec::new();
        };
        let level = reader.outline.level(id);
        let is_marked = self.mark.is_some_and(|mark| line == Line::Row(mark));
        let margin = format!("{:1$}", if is_marked { "●" } else { "" }, LEFT_MARGIN + page.nesting(level));
        let mut spans = vec![span((margin, self.theme.warning()))];
        match line {
            Line::Title(_) => {
                return vec![span((format!(" {}", text::printable(&level.table.title)), self.theme.accent()))];
            }
            Line::Header(_) => spans.extend(self.header(reader, id, page)),
            Line::Row(place) => spans.extend(self.row(reader, place, page)),
            Line::More(_) => {
                let note = format!("… {} more", text::count((level.table.len() - level.shown) as u64));
                spans.extend(self.note(reader, id, &note, page));
            }
            _ => {
                let note = if level.unfiltered > 0 { "No row matches." } else { &level.table.when_empty };
                let note = text::printable(note).into_owned();
                spans.extend(self.note(reader, id, &note, page));
            }
        }
        spans
    }

    /// Stands where the labels of its table's rows do.
    fn note(&self, reader: &mut Reader, id: usize, note: &str, page: Page) -> [Span<'static>; 2] {
        let level = reader.outline.level(id);
        let mut indent = String::new();
        if level.depth > 0 {
            let grid = reader.grids.of(level);
            let before = grid.fitted(page.room(level)).into_iter().take_while(|slot| Some(slot.column) != grid.label);
            indent = " ".repeat(before.map(|slot| slot.span()).sum()) + &page.guides(level);
        }
        [span((indent, self.theme.faint())), span((note, self.theme.faint().italic()))]
    }

    fn header(&self, reader: &mut Reader, id: usize, page: Page) -> Vec<Span<'static>> {
        let (level, sort) = (reader.outline.level(id), reader.outline.arrangement.sort);
        let grid = reader.grids.of(level);
        let title = |slot: Slot| {
            let title = level.table.columns[slot.column].title;
            let sort = sort.filter(|sort| sort.column == title);
            let arrow = sort.map_or("", |sort| if sort.descending { "↓" } else { "↑" });
            let indent = if grid.is_tree && grid.label == Some(slot.column) { "  " } else { "" };
            let title = text::clipped(&format!("{indent}{title}"), slot.width).into_owned();
            let title = if slot.is_numeric { format!("{title:>0$}", slot.width) } else { title } + arrow;
            span((
                format!("{title:0$}", slot.span()),
                if sort.is_some() { self.theme.warning() } else { self.theme.faint() }.bold(),
            ))
        };
        grid.fitted(page.room(level)).into_iter().map(title).collect()
    }

    fn row(&self, reader: &mut Reader, place: Place, page: Page) -> Vec<Span<'static>> {
        let Some(row) = reader.ready_row(place) else { return self.note(reader, place.level, "…", page).into() };
        let is_open = reader.outline.is_open(place);
        let (level, theme) = (reader.outline.level(place.level), self.theme);
        let marker = row.children.as_ref().map_or("  ", |_| if is_open { "▾ " } else { "▸ " });
        let room = page.room(level);
        let mut spans = Vec::new();
        match level.kind {
            Kind::Headline => self.push(&mut spans, &row.cells[0].to_string(), Style::new().bold(), room),
            Kind::Listing => self.push(&mut spans, &row.cells[0].to_string(), Style::new(), room),
            Kind::Facts => {
                let label = format!("{}  ", row.cells[0]);
                self.push(&mut spans, &label, theme.faint(), room);
                self.push(
                    &mut spans,
                    &row.cells[1].to_string(),
                    theme.value(&row.cells[1]),
                    room.saturating_sub(label.width()),
                );
                spans.extend(
                    row.link.as_ref().filter(|_| !label.trim().is_empty()).map(|_| span((" ›", theme.accent()))),
                );
            }
            Kind::Groups => {
                let title = row.children.as_ref().map(|group| text::printable(&group.title).into_owned());
                let cells = || {
                    row.cells
                        .iter()
                        .map(Value::to_string)
                        .filter(|cell| !cell.is_empty())
                        .collect::<Vec<_>>()
                        .join("  ")
                };
                spans.push(span((marker, theme.faint())));
                let style = if row.tone == Tone::Plain { theme.accent() } else { theme.tone(row.tone) };
                self.push(
                    &mut spans,
                    &title.filter(|title| !title.is_empty()).unwrap_or_else(cells),
                    style,
                    room.saturating_sub(STEP),
                );
            }
            Kind::Columns => {
                let grid = reader.grids.of(level);
                let branch = if grid.is_tree { page.guides(level) + marker } else { String::new() };
                for slot in grid.fitted(room) {
                    self.cell(
                        &mut spans,
                        level,
                        &row,
                        slot,
                        if grid.label == Some(slot.column) { &branch } else { "" },
                    );
                }
            }
        }
        spans
    }

    fn cell(&self, spans: &mut Vec<Span<'static>>, level: &Level, row: &Row, slot: Slot, branch: &str) {
        let value = &row.cells[slot.column];
        let (branch, whole) = (text::clipped(branch, slot.width), value.to_string());
        let room = slot.width.saturating_sub(branch.width());
        // Of a file's path, the end says most.
        let is_path = matches!(value, Value::Text(path) if path.contains('/') && !path.contains(' '));
        let shown = if is_path { text::clipped_at_start(&whole, room) } else { text::clipped(&whole, room) };
        let padding = Span::raw(" ".repeat(room.saturating_sub(shown.width())));
        spans.push(span((branch, self.theme.faint())));
        spans.extend(slot.is_numeric.then(|| padding.clone()));
        self.push(spans, &shown, self.theme.value(value).patch(self.theme.tone(row.tone)), room);
        spans.extend((!slot.is_numeric).then_some(padding));
        let share = level.table.columns[slot.column].share(value.amount());
        if slot.has_share {
            let percent = share.map(text::percent).unwrap_or_default();
            spans.push(span((format!("{percent:>PERCENT_WIDTH$}"), self.theme.faint())));
        }
        if slot.bar > 0 {
            spans.push(span((format!(" {}", text::bar(share.unwrap_or(0.0), slot.bar)), self.theme.bar())));
        }
        spans.push(Span::raw(" ".repeat(GAP)));
    }

    /// Adds printable `text`, cut to `room`, with the matches of the search or filter marked.
    fn push(&self, spans: &mut Vec<Span<'static>>, text: &str, style: Style, room: usize) {
        let text = text::clipped(text, room);
        let mut done = 0;
        for found in
            self.highlight.iter().flat_map(|pattern| pattern.find_iter(&text)).filter(|found| !found.is_empty())
        {
            spans.extend([(&text[done..found.start()], style), (found.as_str(), self.theme.found())].map(span));
            done = found.end();
        }
        spans.push(span((&text[done..], style)));
    }

    fn scroll_bar(&self, reader: &Reader, frame: &mut Frame, area: Rect) {
        let (len, height) = (reader.outline.len(), usize::from(area.height));
        if len <= height || area.is_empty() {
            return;
        }
        let thumb = (height * height / len).max(1);
        let start = (reader.top * (height - thumb)).div_ceil(len - height);
        for y in start..start + thumb {
            frame.buffer_mut().set_string(area.right() - 1, area.y + y as u16, "▐", self.theme.faint());
        }
    }
}

/// Widens the columns for the rows that are about to be drawn.
fn measure(reader: &mut Reader, lines: &[Line], page: Page) {
    let ready = |line: &Line| if let &Line::Row(place) = line { Some((place, reader.ready_row(place)?)) } else { None };
    let rows: Vec<_> = lines.iter().filter_map(ready).collect();
    for (place, row) in &rows {
        reader.grids.of(reader.outline.level(place.level)).is_tree |= row.children.is_some();
    }
    for (place, row) in &rows {
        let level = reader.outline.level(place.level);
        let grid = reader.grids.of(level);
        grid.measure(&row.cells, if grid.is_tree { (page.steps(level) + 1) * STEP } else { 0 });
    }
}
