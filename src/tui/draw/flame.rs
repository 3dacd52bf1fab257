//! A flame graph, with the root at the top, and a line on the selected box.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use regex::Regex;
use unicode_width::UnicodeWidthStr;

use super::span;
use super::theme::Theme;
use crate::text;
use crate::tui::flame::{Flame, Node, Tile};

pub fn draw(flame: &mut Flame, theme: Theme, highlight: Option<&Regex>, frame: &mut Frame, area: Rect) {
    let [graph, caption] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
    flame.fit(graph.width.into(), graph.height.into());
    let selected = flame.selected();
    for (tiles, row) in flame.rows.iter().skip(flame.top).zip(graph.rows()) {
        for tile in tiles {
            let style = match highlight {
                _ if selected.is_some_and(|selected| std::ptr::eq(selected, tile)) => theme.selection().bold(),
                Some(pattern) if pattern.is_match(&tile.label) => theme.found().bold().underlined(),
                _ => theme.flame(&tile.label, tile.tone),
            };
            let label = text::clipped(&tile.label, tile.width - 1);
            let padding = " ".repeat(tile.width.saturating_sub(1 + label.width()));
            frame.buffer_mut().set_stringn(
                row.x + tile.left as u16,
                row.y,
                format!("▏{label}{padding}"),
                tile.width,
                style,
            );
        }
    }
    frame.render_widget(selected.map(|tile| describe(tile, theme)), caption);
}

fn describe(Tile { node: Node { table, row }, label, .. }: &Tile, theme: Theme) -> Line<'static> {
    let mut line = Line::from(span((format!(" {label}"), Style::new().bold())));
    for (index, column) in table.columns_for_people() {
        let value = table.cell(*row, index);
        let shown = value.to_string();
        if !shown.is_empty() && shown != *label {
            let share =
                column.share(value.amount()).map_or(String::new(), |share| format!(" ({})", text::percent(share)));
            let title =
                if value.amount().is_some() { format!("  {} ", column.title.to_lowercase()) } else { "  ".to_owned() };
            line.extend([(title, theme.faint()), (shown + &share, theme.value(&value))].map(span));
        }
    }
    line
}
