//! The state of the whole UI: the open file, its tabs, and the trail of pages in each.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use regex::Regex;

use super::content::Content;
use super::dialog::Dialog;
use super::job::{self, Job};
use super::outline::Arrangement;
use super::page::Page;
use super::source::{Redacted, Source};
use crate::error::{Error, Result};
use crate::platform;
use crate::report::View;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// What is open, for the breadcrumb.
    pub name: String,
    pub isolate: usize,
    pub redact: bool,
    pub monochrome: bool,
}

/// What the app wants of the terminal that it runs in.
#[derive(Debug)]
pub enum Request {
    Copy(String),
    Suspend,
    Quit,
    /// The file could not be opened.
    Fail(Error),
}

pub struct App {
    pub(super) settings: Settings,
    /// `None` until the file is open.
    pub(super) source: Option<Arc<dyn Source>>,
    pub(super) isolates: usize,
    pub(super) tabs: Vec<Tab>,
    pub(super) current: usize,
    pub(super) dialog: Option<Dialog>,
    /// Shown in the footer until the next key.
    pub(super) notice: Option<String>,
    pub(super) search: Option<Regex>,
    pub(super) request: Option<Request>,
    pub(super) exports: Vec<Option<Job<PathBuf>>>,
    /// Where the last frame put things, for the mouse.
    pub(super) targets: Targets,
    pub(super) started: Instant,
    opening: Option<Job<Opened>>,
}

pub(super) struct Tab {
    pub view: View,
    /// Empty until the tab is first visited.
    pub trail: Vec<Page>,
}

impl Tab {
    fn unvisited(view: View) -> Self {
        Self { view, trail: Vec::new() }
    }
}

#[derive(Default)]
pub(super) struct Targets {
    /// The columns of each tab that is in sight.
    pub tabs: Vec<(usize, std::ops::Range<u16>)>,
    pub body: ratatui::layout::Rect,
}

struct Opened {
    source: Arc<dyn Source>,
    isolate: usize,
    isolates: usize,
    tabs: Vec<View>,
    first_look: Content,
}

impl App {
    /// Returns at once; `open` runs on a worker.
    pub fn new(settings: Settings, open: impl FnOnce() -> Result<Arc<dyn Source>> + Send + 'static) -> Self {
        platform::keep_allocator_locks_short();
        let (isolate, redact) = (settings.isolate, settings.redact);
        let mut app = Self {
            settings,
            source: None,
            isolates: 1,
            tabs: Vec::new(),
            current: 0,
            dialog: None,
            notice: None,
            search: None,
            request: None,
            exports: Vec::new(),
            targets: Targets::default(),
            started: Instant::now(),
            opening: None,
        };
        app.open(isolate, move || open().map(|source| if redact { Arc::new(Redacted(source)) } else { source }));
        app
    }

    pub(super) fn open(&mut self, isolate: usize, open: impl FnOnce() -> Result<Arc<dyn Source>> + Send + 'static) {
        self.opening = Some(Job::spawn(move |wanted| {
            let source = open()?;
            let first_look = Content::new(source.first_look(), Arrangement::default(), wanted);
            Ok(Opened { isolate, isolates: source.isolate_count(), tabs: source.tabs(), first_look, source })
        }));
    }

    pub fn take_request(&mut self) -> Option<Request> {
        self.request.take()
    }

    /// Whether work that the screen is waiting for is under way.
    pub fn is_busy(&self) -> bool {
        self.opening.is_some() || !self.exports.is_empty() || self.page().is_some_and(Page::is_busy)
    }

    /// Takes in the work that has finished.
    pub fn poll(&mut self) {
        match Job::finished(&mut self.opening) {
            Some(Ok(opened)) => self.receive(opened),
            Some(Err(error)) if self.source.is_none() => self.request = Some(Request::Fail(error)),
            Some(Err(error)) => self.notice = Some(error.to_string()),
            None => {}
        }
        if let Some(notice) = self.page_mut().and_then(Page::poll) {
            self.notice = Some(notice);
        }
        let tabs = self.page_mut().map(|page| std::mem::take(&mut page.tabs)).unwrap_or_default();
        self.tabs.extend(tabs.into_iter().skip(self.tabs.len()).map(Tab::unvisited));
        for outcome in self.exports.iter_mut().filter_map(Job::finished) {
            self.notice = Some(match outcome {
                Ok(path) if self.settings.redact => format!("Wrote {}", path.display()),
                Ok(path) => format!("Wrote {}, which may hold the process's strings", path.display()),
                Err(error) => error.to_string(),
            });
        }
        self.exports.retain(Option::is_some);
    }

    fn receive(&mut self, Opened { source, isolate, isolates, tabs, first_look }: Opened) {
        let name = self.tabs.get(self.current).map(|tab| tab.view.name());
        let tabs = tabs.into_iter().map(Tab::unvisited).collect();
        job::discard((std::mem::replace(&mut self.tabs, tabs), self.source.replace(source)));
        (self.settings.isolate, self.isolates) = (isolate, isolates);
        self.select_tab(0);
        if let Some(summary) = self.page_mut() {
            summary.content = Some(first_look);
        }
        self.select_tab(self.tabs.iter().position(|tab| Some(tab.view.name()) == name).unwrap_or(0));
    }

    pub(super) fn select_tab(&mut self, index: usize) {
        let (Some(source), Some(tab)) = (&self.source, self.tabs.get_mut(index)) else { return };
        if tab.trail.is_empty() {
            tab.trail.push(Page::open(source, tab.view.clone()));
        }
        self.current = index;
    }

    pub(super) fn trail(&self) -> &[Page] {
        self.tabs.get(self.current).map_or(&[], |tab| &tab.trail)
    }

    pub(super) fn page(&self) -> Option<&Page> {
        self.trail().last()
    }

    pub(super) fn page_mut(&mut self) -> Option<&mut Page> {
        self.tabs.get_mut(self.current)?.trail.last_mut()
    }

    pub(super) fn content_mut(&mut self) -> Option<&mut Content> {
        self.page_mut()?.content.as_mut()
    }

    pub(super) fn descend(&mut self, open: impl FnOnce(&Arc<dyn Source>) -> Page) {
        if let (Some(source), Some(tab)) = (&self.source, self.tabs.get_mut(self.current)) {
            tab.trail.push(open(source));
        }
    }

    pub(super) fn ascend(&mut self) {
        if let Some(tab) = self.tabs.get_mut(self.current).filter(|tab| tab.trail.len() > 1) {
            job::discard(tab.trail.pop());
        }
    }
}
