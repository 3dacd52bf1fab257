//! A user at a terminal that exists only in memory.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyEvent};
use heapgrok::error::Result;
use heapgrok::report::Session;
use heapgrok::tui::{App, Request, Settings, Source};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::style::Color;

use crate::support::sample;

const MAX_TABS: usize = 20;
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);
const CURSOR_BACKGROUND: Color = Color::Indexed(24);

pub struct User {
    pub app: App,
    terminal: Terminal<TestBackend>,
}

impl User {
    /// At 80×24, before anything has loaded.
    pub fn starting(settings: Settings, open: impl FnOnce() -> Result<Arc<dyn Source>> + Send + 'static) -> Self {
        let mut user =
            Self { app: App::new(settings, open), terminal: Terminal::new(TestBackend::new(80, 24)).unwrap() };
        user.draw();
        user
    }

    pub fn of(source: impl Source + 'static) -> Self {
        let mut user = Self::starting(Settings { name: "file".into(), ..Settings::default() }, || Ok(Arc::new(source)));
        user.settle();
        user
    }

    /// A checked-in file, at 160×50.
    pub fn opening(samples: &[&str]) -> Self {
        let files: Vec<_> = samples.iter().map(|name| sample(name)).collect();
        let mut user = Self::of(Session::of_files(&files, &Default::default()).unwrap());
        user.resize(160, 50);
        user
    }

    /// Presses Tab until the tab of that name is the current one.
    pub fn visits(&mut self, tab: &str) -> &mut Self {
        for _ in 0..MAX_TABS {
            if self.highlighted(0).contains(tab) {
                return self.settle();
            }
            self.hurry("⇥");
        }
        panic!("no tab {tab} on\n{}", self.screen());
    }

    /// Follows the next row that matches.
    pub fn follows(&mut self, pattern: &str) -> &mut Self {
        self.press(&format!("/{pattern}⏎")).sees_no("Nothing here matches").press("⏎")
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.draw()
    }

    fn draw(&mut self) -> &mut Self {
        self.terminal.draw(|frame| self.app.draw(frame)).unwrap();
        self
    }

    pub fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) -> &mut Self {
        let started = Instant::now();
        loop {
            self.app.poll();
            if is_done(self.draw()) {
                return self;
            }
            assert!(started.elapsed() < PATIENCE, "still waiting on\n{}", self.screen());
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    pub fn settle(&mut self) -> &mut Self {
        self.wait_until(|user| !user.app.is_busy())
    }

    pub fn send(&mut self, event: Event) -> &mut Self {
        self.app.handle(event);
        self.draw()
    }

    /// Types without waiting for the work that the keys start. `⏎`, `⎋`, `⇥`, `⌫` and the arrows are those keys.
    pub fn hurry(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = match key {
                '⏎' => KeyCode::Enter,
                '⎋' => KeyCode::Esc,
                '⇥' => KeyCode::Tab,
                '⌫' => KeyCode::Backspace,
                '↑' => KeyCode::Up,
                '↓' => KeyCode::Down,
                '←' => KeyCode::Left,
                '→' => KeyCode::Right,
                '⇟' => KeyCode::PageDown,
                other => KeyCode::Char(other),
            };
            self.send(Event::Key(KeyEvent::from(code)));
        }
        self
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            self.hurry(&key.to_string()).settle();
        }
        self
    }

    pub fn buffer(&self) -> &Buffer {
        self.terminal.backend().buffer()
    }

    fn line(&self, y: u16) -> String {
        (0..self.buffer().area.width).map(|x| self.buffer()[(x, y)].symbol()).collect()
    }

    pub fn screen(&self) -> String {
        (0..self.buffer().area.height).map(|y| self.line(y).trim_end().to_owned() + "\n").collect()
    }

    pub fn shows(&self, text: &str) -> bool {
        (0..self.buffer().area.height).any(|y| self.line(y).contains(text))
    }

    fn highlighted(&self, y: u16) -> String {
        let cells = (0..self.buffer().area.width).map(|x| &self.buffer()[(x, y)]);
        cells.filter(|cell| cell.bg == CURSOR_BACKGROUND).map(|cell| cell.symbol()).collect()
    }

    /// The text under the cursor, which is the first highlight below the tabs.
    pub fn selected(&self) -> String {
        let area = self.buffer().area;
        let row = (1..area.height).find(|&y| !self.highlighted(y).is_empty());
        let row = row.unwrap_or_else(|| panic!("no cursor on\n{}", self.screen()));
        // A search's own highlight leaves gaps in that of a whole row.
        if self.highlighted(row).chars().count() > usize::from(area.width) / 2 {
            self.line(row)
        } else {
            self.highlighted(row)
        }
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        assert!(self.shows(text), "no {text:?} on\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn sees_no(&mut self, text: &str) -> &mut Self {
        assert!(!self.shows(text), "{text:?} is on\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn is_on(&mut self, text: &str) -> &mut Self {
        assert!(
            self.selected().contains(text),
            "the cursor is on {:?}, not {text:?}\n{}",
            self.selected(),
            self.screen()
        );
        self
    }

    pub fn copies(&mut self) -> String {
        match self.press("y").app.take_request() {
            Some(Request::Copy(text)) => text,
            other => panic!("nothing was copied: {other:?}"),
        }
    }
}
