//! The last line: a prompt, a notice or the keys that apply, and progress or the cursor's position.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::theme::Theme;
use super::{plain, span};
use crate::text;
use crate::tui::app::App;
use crate::tui::dialog::{Dialog, Question};
use crate::tui::keys;
use crate::tui::outline::Kind;

pub fn draw(app: &mut App, theme: Theme, frame: &mut Frame, area: Rect) {
    let has_content = app.page().is_some_and(|page| page.content.is_some());
    let mut right = if app.is_busy() && has_content {
        app.progress(theme)
    } else {
        plain(&position(app).unwrap_or_default(), theme.faint())
    };
    right.push_span(" ");
    let room = usize::from(area.width).saturating_sub(right.width() + 1);
    let left = match (&app.dialog, &app.notice) {
        (Some(Dialog::Prompt { question, text, complaint }), _) => {
            let (line, cursor) = prompt(question, text, complaint.as_deref(), theme, room);
            frame.set_cursor_position((area.x + cursor as u16, area.y));
            line
        }
        (_, Some(notice)) => plain(&text::clipped(&format!(" {notice}"), area.width.into()), theme.warning()),
        _ => hints(app, theme, room),
    };
    if left.width() <= room {
        frame.render_widget(right.right_aligned(), area);
    }
    frame.render_widget(left, area);
}

/// The line, and the column of the cursor in it.
fn prompt(
    question: &Question,
    typed: &str,
    complaint: Option<&str>,
    theme: Theme,
    room: usize,
) -> (Line<'static>, usize) {
    let label = format!(" {}: ", question.label());
    let after = match complaint {
        Some(complaint) => (format!("  {}", text::printable(complaint)), theme.alarm()),
        None => (if typed.is_empty() { question.example() } else { "" }.to_owned(), theme.faint()),
    };
    let room = room.saturating_sub(label.width() + after.0.width()).max(room / 4);
    let typed = text::clipped_at_start(&text::printable(typed), room).into_owned();
    let cursor = label.width() + typed.width();
    (Line::from_iter([(label, theme.accent()), (typed, Style::new()), after].map(span)), cursor)
}

/// As many of the keys that apply as there is room for, and always the one for help.
fn hints(app: &mut App, theme: Theme, room: usize) -> Line<'static> {
    let hint =
        |key: &str, word: &str| [span((format!(" {key}"), theme.accent())), span((format!(" {word} "), theme.faint()))];
    let help = hint("?", "help");
    let mut line = Line::default();
    for binding in keys::bindings() {
        let Some(word) = binding.hint.filter(|_| app.suggests(binding.command())) else { continue };
        let spans = hint(binding.label.split(' ').next().unwrap_or_default(), word);
        if line.width() + spans.iter().chain(&help).map(|span| span.width()).sum::<usize>() > room {
            break;
        }
        line.extend(spans);
    }
    line.extend(help);
    line
}

fn position(app: &App) -> Option<String> {
    let reader = &app.page()?.content.as_ref().filter(|content| !content.shows_flame)?.reader;
    let place = reader.place()?;
    let level = reader.outline.level(place.level);
    let count = |number: usize| text::count(number as u64);
    let mut position = format!("{}/{}", count(place.row + 1), count(level.table.len()));
    if level.unfiltered > level.table.len() {
        position += &format!(" of {}", count(level.unfiltered));
    }
    (!matches!(level.kind, Kind::Headline | Kind::Facts)).then_some(position)
}
