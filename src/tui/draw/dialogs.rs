//! Menus, notes and the help, each in a box over the page.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph};
use unicode_width::UnicodeWidthStr;

use super::span;
use super::theme::Theme;
use crate::text;
use crate::tui::dialog::{Choice, Dialog};
use crate::tui::keys::{self, Binding};

/// The border and the padding, on both sides.
const FRAME_WIDTH: usize = 4;
const FRAME_HEIGHT: usize = 2;
const MAX_NOTE_WIDTH: usize = 110;
const KEYS_WIDTH: usize = 10;
const HELP_COLUMN_WIDTH: usize = 40;

pub fn draw(dialog: &mut Dialog, theme: Theme, frame: &mut Frame, area: Rect) {
    let width = usize::from(area.width).saturating_sub(FRAME_WIDTH);
    let height = usize::from(area.height).saturating_sub(FRAME_HEIGHT);
    let mut menu_scroll;
    let (title, lines, scroll) = match dialog {
        Dialog::Prompt { .. } => return,
        Dialog::Menu { title, items, selected } => {
            menu_scroll = (*selected + 1).saturating_sub(height);
            (*title, menu(items, *selected, theme), &mut menu_scroll)
        }
        Dialog::Note { title, entries, scroll } => (*title, note(entries, theme, width.min(MAX_NOTE_WIDTH)), scroll),
        Dialog::Help { scroll } => ("Keys", help(theme, width), scroll),
    };
    *scroll = lines.len().saturating_sub(height).min(*scroll);
    let closing = if *scroll + height < lines.len() { " ↓ more · Esc " } else { " Esc " };
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(theme.faint())
        .padding(Padding::horizontal(1))
        .title(span((format!(" {title} "), theme.accent())))
        .title_bottom(Line::from(closing).right_aligned());
    let inner_width = lines.iter().map(Line::width).max().unwrap_or(0).max(closing.width()).max(title.width() + 2);
    let length = |inner: usize, most: usize, frame: usize| Constraint::Length((inner.min(most) + frame) as u16);
    let area = area.centered(length(inner_width, width, FRAME_WIDTH), length(lines.len(), height, FRAME_HEIGHT));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines[*scroll..].to_vec()).block(block), area);
}

fn menu(items: &[(String, Choice)], selected: usize, theme: Theme) -> Vec<Line<'static>> {
    let width = items.iter().map(|(label, _)| label.width()).max().unwrap_or(0);
    let line = |(index, (label, _)): (usize, &(String, Choice))| {
        let digit = if index < 9 { (index + 1).to_string() } else { String::new() };
        let (digit_style, style) =
            if index == selected { (theme.selection(), theme.selection()) } else { (theme.faint(), Style::new()) };
        Line::from_iter([(format!(" {digit:1} "), digit_style), (format!("{label:width$}  "), style)].map(span))
    };
    items.iter().enumerate().map(line).collect()
}

fn note(entries: &[(String, String)], theme: Theme, width: usize) -> Vec<Line<'static>> {
    let label_width = entries.iter().map(|(label, _)| label.width() + 2).max().unwrap_or(0);
    let mut lines = Vec::new();
    for (label, paragraph) in entries {
        let paragraph = text::printable(paragraph);
        for (index, part) in
            textwrap::wrap(&paragraph, width.saturating_sub(label_width).max(1)).into_iter().enumerate()
        {
            let label = format!("{:label_width$}", if index == 0 { label } else { "" });
            lines.push(Line::from_iter([(label, theme.faint()), (part.into_owned(), Style::new())].map(span)));
        }
    }
    lines
}

/// In two columns where they fit.
fn help(theme: Theme, width: usize) -> Vec<Line<'static>> {
    let column = |groups: &[(&str, &[Binding])]| {
        let mut lines = Vec::new();
        for (name, bindings) in groups {
            lines.extend((!lines.is_empty()).then(Line::default));
            lines.push(span((*name, Style::new().bold())).into());
            lines.extend(bindings.iter().map(|binding| {
                let keys = format!("{:KEYS_WIDTH$}", binding.label);
                Line::from_iter([(keys, theme.accent()), (binding.help.to_owned(), Style::new())].map(span))
            }));
        }
        lines
    };
    let (left, right) = keys::GROUPS.split_at(keys::GROUPS.len() / 2);
    let (mut left, right) = (column(left), column(right));
    if width < HELP_COLUMN_WIDTH + right.iter().map(Line::width).max().unwrap_or(0) {
        return column(keys::GROUPS);
    }
    left.resize(left.len().max(right.len()), Line::default());
    for (line, more) in left.iter_mut().zip(right) {
        line.push_span(" ".repeat(HELP_COLUMN_WIDTH.saturating_sub(line.width())));
        line.extend(more.spans);
    }
    left
}
