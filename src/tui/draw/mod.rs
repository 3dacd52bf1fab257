//! Paints the app. Text from a file reaches the screen only through `Value`'s `Display` or `text::printable`.

mod chrome;
mod dialogs;
mod flame;
mod footer;
mod rows;
mod theme;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Wrap};

use self::theme::Theme;
use super::app::App;
use crate::{progress, text};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const SPINNER_STEP_MS: u128 = 80;
const PROGRESS_WIDTH: usize = 16;

impl App {
    pub fn draw(&mut self, frame: &mut Frame) {
        let theme = Theme { monochrome: self.settings.monochrome };
        let alert = chrome::alert(self, theme, frame.area().width.into());
        let heights = [1, 1, alert.is_some().into()].map(Constraint::Length);
        let [tabs, trail, alert_area, body, footer] =
            Layout::vertical(heights.into_iter().chain([Constraint::Fill(1), Constraint::Length(1)]))
                .areas(frame.area());
        self.targets.tabs = chrome::tabs(self, theme, frame, tabs);
        self.targets.body = body;
        chrome::breadcrumb(self, theme, frame, trail);
        frame.render_widget(alert, alert_area);
        self.draw_body(theme, frame, body);
        footer::draw(self, theme, frame, footer);
        if let Some(dialog) = &mut self.dialog {
            dialogs::draw(dialog, theme, frame, trail.union(body));
        }
    }

    fn draw_body(&mut self, theme: Theme, frame: &mut Frame, area: Rect) {
        let (search, progress) = (self.search.clone(), self.progress(theme));
        let Some(page) = self.page_mut() else { return centred(frame, area, progress) };
        let highlight = search.or(page.arrangement.filter.clone());
        match (&mut page.content, &page.failure) {
            (Some(content), _) => match content.shown_flame() {
                Some(graph) => flame::draw(graph, theme, highlight.as_ref(), frame, area),
                None => rows::Painter { theme, highlight, mark: page.mark }.draw(&mut content.reader, frame, area),
            },
            (None, Some(error)) => centred(frame, area, plain(&error.to_string(), theme.alarm())),
            (None, None) => centred(frame, area, progress),
        }
    }

    fn progress(&self, theme: Theme) -> Line<'static> {
        let spinner = SPINNER[(self.started.elapsed().as_millis() / SPINNER_STEP_MS) as usize % SPINNER.len()];
        let status = progress::status();
        let label = status.map_or(if self.source.is_some() { "Working" } else { "Opening" }, |status| status.label);
        let mut line =
            Line::default().spans([(spinner, theme.accent()), (" ", Style::new()), (label, Style::new())].map(span));
        if let Some(fraction) = status.and_then(|status| status.fraction) {
            let done = (fraction * PROGRESS_WIDTH as f64) as usize;
            line.push_span(span((format!(" {}", "━".repeat(done)), theme.bar())));
            line.push_span(span((
                format!("{} {:3.0}%", "─".repeat(PROGRESS_WIDTH - done), fraction * 100.0),
                theme.faint(),
            )));
        }
        line
    }
}

fn span((text, style): (impl Into<String>, Style)) -> ratatui::text::Span<'static> {
    ratatui::text::Span::styled(text.into(), style)
}

fn plain(untrusted: &str, style: Style) -> Line<'static> {
    span((text::printable(untrusted), style)).into()
}

fn centred(frame: &mut Frame, area: Rect, message: Line) {
    let [_, middle] =
        Layout::vertical([Constraint::Ratio(1, 3), Constraint::Fill(1)]).areas(area.inner(Margin::new(4, 0)));
    frame.render_widget(Paragraph::new(message).centered().wrap(Wrap { trim: true }), middle);
}
