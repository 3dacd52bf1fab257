//! The lines above the body: tabs, breadcrumb and warnings.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::span;
use super::theme::Theme;
use crate::report::View;
use crate::text;
use crate::tui::app::App;

const BRAND: &str = " heapgrok ";
const STEP: &str = " › ";
const MAX_CRUMB_WIDTH: usize = 32;

/// Returns the columns that each tab got.
pub fn tabs(app: &App, theme: Theme, frame: &mut Frame, area: Rect) -> Vec<(usize, Range<u16>)> {
    let label = |index: usize| {
        let (digit_style, name_style) = match index == app.current {
            true => (theme.selection(), theme.selection().bold()),
            false => (theme.faint(), Style::new()),
        };
        let digit = if index < 10 { format!(" {}", (index + 1) % 10) } else { String::new() };
        Line::from(vec![span((digit, digit_style)), span((format!(" {} ", app.tabs[index].view.name()), name_style))])
    };
    let labels: Vec<Line> = (0..app.tabs.len()).map(label).collect();
    let (width, total) =
        (usize::from(area.width), |range: Range<usize>| labels[range].iter().map(Line::width).sum::<usize>());
    let mut line = Line::default();
    if BRAND.len() + total(0..labels.len()) <= width {
        line.push_span(span((BRAND, theme.accent())));
    }
    // The tab after the current one stays in sight, so that it is plain where Tab leads.
    let wanted_end = labels.len().min(app.current + 2);
    let first = (0..app.current).find(|&first| total(first..wanted_end) + 2 <= width).unwrap_or(app.current);
    if first > 0 {
        line.push_span(span(("‹", theme.accent())));
    }
    let mut targets = Vec::new();
    for (index, label) in labels.iter().enumerate().skip(first) {
        let start = line.width();
        if start + label.width() + usize::from(index + 1 < labels.len()) > width {
            line.push_span(span(("›", theme.accent())));
            break;
        }
        line.extend(label.spans.clone());
        targets.push((index, start as u16..line.width() as u16));
    }
    frame.render_widget(line, area);
    targets
}

pub fn breadcrumb(app: &App, theme: Theme, frame: &mut Frame, area: Rect) {
    let states = states(app)
        .into_iter()
        .map(|state| format!(" {} ─", text::clipped(&state, MAX_CRUMB_WIDTH)))
        .collect::<String>();
    let room = usize::from(area.width).saturating_sub(states.width() + "─  ─".width());
    let titles = std::iter::once(app.settings.name.as_str())
        .chain(app.trail().iter().map(|page| page.title(&app.settings.name)));
    let mut crumbs: Vec<String> = titles.map(|title| text::printable(title).into_owned()).collect();
    let last = text::clipped(&crumbs.pop().unwrap_or_default(), room).into_owned();
    let mut before = String::new();
    for crumb in crumbs.iter().rev() {
        let longer = format!("{}{STEP}{before}", text::clipped(crumb, MAX_CRUMB_WIDTH));
        if longer.width() + last.width() + "… › ".width() > room {
            before.insert_str(0, if last.width() + "… › ".width() > room { "" } else { "… › " });
            break;
        }
        before = longer;
    }
    let rule = "─".repeat(room.saturating_sub(before.width() + last.width()) + 1);
    let parts = [
        (format!("─ {before}"), theme.faint()),
        (last, Style::new().bold()),
        (format!(" {rule}"), theme.faint()),
        (states, theme.warning()),
    ];
    frame.render_widget(Line::from_iter(parts.map(span)), area);
}

/// What makes this page differ from the plain view.
fn states(app: &App) -> Vec<String> {
    let page = app.page();
    let filter = page.and_then(|page| page.arrangement.filter.as_ref());
    let merging =
        page.and_then(|page| page.view.as_ref()).and_then(View::merge_distance).filter(|&distance| distance > 0);
    let states = [
        filter.map(|filter| format!("filter: {}", text::printable(filter.as_str()))),
        merging.map(|distance| format!("merge {distance}")),
        (app.isolates > 1).then(|| format!("isolate {} of 0–{}", app.settings.isolate, app.isolates - 1)),
        app.settings.redact.then(|| "redacted".to_owned()),
    ];
    states.into_iter().flatten().collect()
}

/// Why the page is incomplete, where it is.
pub fn alert(app: &App, theme: Theme, width: usize) -> Option<Line<'static>> {
    let page = app.page()?;
    let warnings = &page.report()?.warnings;
    let (message, style) = match &page.failure {
        Some(error) => (error.to_string(), theme.alarm()),
        None => (warnings.first()?.message.clone(), theme.warning()),
    };
    let message = format!(" ! {}", text::printable(&message));
    let pointer = match warnings.len() + usize::from(page.failure.is_some()) {
        1 if message.width() <= width => String::new(),
        1 => " w: all ".to_owned(),
        count => format!(" w: all {count} "),
    };
    let message = text::clipped(&message, width.saturating_sub(pointer.width())).into_owned();
    Some(Line::from_iter([(message, style), (pointer, theme.faint())].map(span)))
}
