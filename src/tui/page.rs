//! One view on a tab's trail: its report while it loads, and what the user does to it.

use std::path::Path;
use std::sync::Arc;

use regex::Regex;

use super::content::Content;
use super::job::{self, Job, Wanted};
use super::outline::{Arrangement, Direction, Line, Place};
use super::reader::Reader;
use super::source::Source;
use crate::error::{Error, Result};
use crate::report::{Report, View};

pub struct Page {
    /// For the breadcrumb, until the report brings its title.
    name: String,
    /// What the content answers. `None` until the first has arrived.
    pub view: Option<View>,
    /// What was last asked for, which keys build on while it is still being computed.
    pub requested: Option<View>,
    pub arrangement: Arrangement,
    pub content: Option<Content>,
    pub failure: Option<Error>,
    /// One end of a range of rows.
    pub mark: Option<Place>,
    /// The tabs that the file had when the content arrived. Reading it can bring more to light.
    pub tabs: Vec<View>,
    loading: Option<Job<(View, Content, Vec<View>)>>,
    editing: Option<Job<Edit>>,
}

enum Edit {
    Rearranged(Reader),
    Unfolded(Reader),
    Found(Reader),
    NotFound(Regex),
}

impl Page {
    fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            view: None,
            requested: None,
            arrangement: Arrangement::default(),
            content: None,
            failure: None,
            mark: None,
            tabs: Vec::new(),
            loading: None,
            editing: None,
        }
    }

    pub fn open(source: &Arc<dyn Source>, view: View) -> Self {
        let mut page = Self::named(view.name());
        page.show(source, view);
        page
    }

    pub fn locate(source: &Arc<dyn Source>, text: String) -> Self {
        let mut page = Self::named(&text);
        page.load(source, move |source| source.locate(&text));
        page
    }

    /// Shows another view in this one's place, as soon as it is ready.
    pub fn show(&mut self, source: &Arc<dyn Source>, view: View) {
        self.requested = Some(view.clone());
        self.load(source, |_| Ok(view));
    }

    fn load(&mut self, source: &Arc<dyn Source>, view: impl FnOnce(&dyn Source) -> Result<View> + Send + 'static) {
        let source = source.clone();
        self.loading = Some(Job::spawn(move |wanted| {
            let view = view(&*source)?;
            let content = Content::new(source.report(&view)?, Arrangement::default(), wanted);
            Ok((view, content, source.tabs()))
        }));
    }

    /// The report's own, unless that only repeats the name of the file.
    pub fn title(&self, file: &str) -> &str {
        let title = self.report().map(|report| report.title.as_str());
        title.filter(|title| !title.is_empty() && !Path::new(title).ends_with(file)).unwrap_or(&self.name)
    }

    pub fn report(&self) -> Option<&Report> {
        Some(&self.content.as_ref()?.report)
    }

    pub fn is_busy(&self) -> bool {
        self.loading.is_some() || self.editing.is_some() || self.content.as_ref().is_some_and(Content::is_busy)
    }

    /// Takes in finished work. Returns what the user should be told.
    pub fn poll(&mut self) -> Option<String> {
        match Job::finished(&mut self.loading) {
            Some(Ok((view, content, tabs))) => {
                self.receive(view, content);
                self.tabs = tabs;
            }
            Some(Err(error)) => self.failure = Some(error),
            None => {}
        }
        let notice = Job::finished(&mut self.editing).and_then(|edit| self.apply(edit));
        if let Some(Err(error)) = self.content.as_mut().map(Content::poll) {
            (self.content, self.failure) = (None, Some(error));
        }
        notice
    }

    fn apply(&mut self, edit: Result<Edit>) -> Option<String> {
        let content = self.content.as_mut()?;
        let reader = &content.reader;
        match edit {
            Ok(Edit::Rearranged(mut fresh)) => {
                // The cursor stays in its section, at the top of it.
                let section = reader.place().map(|place| reader.outline.section_of(place.level));
                fresh.top = reader.top;
                section.into_iter().for_each(|level| fresh.select(Line::Row(Place { level, row: 0 })));
                fresh.top = fresh.top.min(fresh.cursor.saturating_sub(reader.height / 2));
                content.replace_reader(fresh);
                self.mark = None;
            }
            Ok(Edit::Unfolded(mut fresh)) => {
                // The user may have moved on meanwhile.
                fresh.top = reader.top;
                fresh.select(reader.line());
                content.replace_reader(fresh);
            }
            Ok(Edit::Found(fresh)) => content.replace_reader(fresh),
            Ok(Edit::NotFound(pattern)) => return Some(format!("Nothing here matches {pattern}")),
            Err(error) => return Some(error.to_string()),
        }
        None
    }

    fn receive(&mut self, view: View, mut content: Content) {
        if let Some(old) = self.content.take() {
            // A first look is laid out differently from the whole summary, so its cursor means nothing there.
            if self.view.is_some() {
                content.shows_flame = old.shows_flame && content.flame.is_some();
                content.reader.top = old.reader.top;
                content.reader.move_to(old.reader.cursor, Direction::Backward);
            }
            job::discard(old);
        }
        (self.requested, self.view) = (Some(view.clone()), Some(view));
        (self.content, self.failure, self.editing, self.mark) = (Some(content), None, None, None);
        if !self.arrangement.is_plain() {
            self.rearrange();
        }
    }

    pub fn arrange(&mut self, arrangement: Arrangement) {
        if self.arrangement != arrangement {
            self.arrangement = arrangement;
            self.rearrange();
        }
    }

    fn rearrange(&mut self) {
        let arrangement = self.arrangement.clone();
        let Some(content) = &mut self.content else { return };
        content.shows_flame = false;
        let report = content.reader.outline.report.clone();
        self.editing = Some(Job::spawn(move |wanted| Ok(Edit::Rearranged(Reader::new(report, arrangement, wanted)))));
    }

    pub fn unfold(&mut self, place: Place) {
        let Some(Content { reader, .. }) = &mut self.content else { return };
        if let Some(row) = reader.ready_row(place).filter(|_| reader.outline.arrangement.is_plain()) {
            return reader.outline.unfold(place, row.children.clone(), &Wanted::always());
        }
        self.edit(move |mut reader, wanted| {
            reader.outline.unfold(place, reader.row(place).children.clone(), wanted);
            reader.prepare();
            Edit::Unfolded(reader)
        });
    }

    pub fn find(&mut self, pattern: Regex, direction: Direction) {
        let Some(content) = &mut self.content else { return };
        content.shows_flame = false;
        self.edit(move |mut reader, wanted| {
            let from = reader.line();
            let Some(line) = reader.outline.find(&pattern, from, direction, wanted) else {
                return Edit::NotFound(pattern);
            };
            reader.select(line);
            reader.prepare();
            Edit::Found(reader)
        });
    }

    /// Works on a copy of the reader, unless that is about to be replaced.
    fn edit(&mut self, edit: impl FnOnce(Reader, &Wanted) -> Edit + Send + 'static) {
        let Some(Content { reader, .. }) = &self.content else { return };
        if reader.outline.arrangement == self.arrangement {
            let reader = reader.clone();
            self.editing = Some(Job::spawn(move |wanted| Ok(edit(reader, wanted))));
        }
    }
}
