//! What the keys do in a dialog.

use std::path::{Path, PathBuf};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use regex::{Regex, RegexBuilder};

use super::{Choice, Dialog, Question};
use crate::export::{self, Destination, Format};
use crate::tui::app::App;
use crate::tui::job::Job;
use crate::tui::keys::{self, Command};
use crate::tui::outline::{Arrangement, Direction};
use crate::tui::page::Page;

const PAGE_LINES: usize = 10;

impl App {
    /// `dialog` has been taken from the app; it is put back if it stays open.
    pub(in crate::tui) fn answer(&mut self, mut dialog: Dialog, key: KeyEvent) {
        let command = keys::command(key);
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        if let Some(command @ (Command::Quit | Command::Suspend)) = command.filter(|_| is_control) {
            self.dialog = Some(dialog);
            return self.obey(command);
        }
        match (&mut dialog, command) {
            (Dialog::Prompt { .. }, _) => return self.edit_prompt(dialog, key),
            (Dialog::Menu { items, selected, .. }, Some(Command::Down)) => *selected = (*selected + 1) % items.len(),
            (Dialog::Menu { items, selected, .. }, Some(Command::Up)) => {
                *selected = (*selected + items.len() - 1) % items.len()
            }
            (Dialog::Menu { items, selected, .. }, Some(Command::Follow)) => return self.choose(items[*selected].1),
            (Dialog::Menu { items, .. }, Some(Command::Tab(index))) if index < items.len() => {
                return self.choose(items[index].1);
            }
            (Dialog::Note { scroll, .. } | Dialog::Help { scroll }, Some(command)) => match command {
                Command::Down => *scroll += 1,
                Command::Up => *scroll = scroll.saturating_sub(1),
                Command::PageDown | Command::HalfPageDown => *scroll += PAGE_LINES,
                Command::PageUp | Command::HalfPageUp => *scroll = scroll.saturating_sub(PAGE_LINES),
                _ => return,
            },
            _ => return,
        }
        self.dialog = Some(dialog);
    }

    fn edit_prompt(&mut self, dialog: Dialog, key: KeyEvent) {
        let Dialog::Prompt { question, mut text, .. } = dialog else { return };
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match key.code {
            KeyCode::Esc => {
                if let (Question::Filter(before), Some(page)) = (question, self.page_mut()) {
                    page.arrange(before);
                }
                return;
            }
            KeyCode::Enter => {
                if let Err(complaint) = self.submit(&question, &text) {
                    self.dialog = Some(Dialog::Prompt { question, text, complaint: Some(complaint) });
                }
                return;
            }
            KeyCode::Backspace => drop(text.pop()),
            KeyCode::Char('u' | 'w') if is_control => text.clear(),
            KeyCode::Char(character) if !is_control => text.push(character),
            _ => {}
        }
        self.dialog = Some(Dialog::Prompt { question, text, complaint: None });
        self.type_in("");
    }

    /// Adds to the text of the open prompt.
    pub(in crate::tui) fn type_in(&mut self, more: &str) {
        let Some(Dialog::Prompt { question, text, .. }) = &mut self.dialog else { return };
        text.push_str(more.trim_end_matches(['\r', '\n']));
        // Half a regex is often no regex; the last whole one stays in force.
        if let (Question::Filter(_), Ok(filter)) = (question, pattern(text)) {
            self.filter(filter);
        }
    }

    fn submit(&mut self, question: &Question, text: &str) -> Result<(), String> {
        match question {
            Question::Filter(_) => self.filter(pattern(text)?),
            Question::Search => {
                self.search = pattern(text)?.or(self.search.take());
                self.find(Direction::Forward);
            }
            _ if text.trim().is_empty() => {}
            Question::GoTo => self.descend(|source| Page::locate(source, text.trim().to_owned())),
            Question::ExportPath(format) => self.export(*format, text.trim())?,
        }
        Ok(())
    }

    fn filter(&mut self, filter: Option<Regex>) {
        if let Some(page) = self.page_mut() {
            page.arrange(Arrangement { filter, sort: page.arrangement.sort });
        }
    }

    fn choose(&mut self, choice: Choice) {
        let (Some(source), Some(page)) = (self.source.clone(), self.page_mut()) else { return };
        match choice {
            Choice::Sort(sort) => page.arrange(Arrangement { sort, filter: page.arrangement.filter.clone() }),
            Choice::Format(format) => {
                let name = page.view.as_ref().map_or("view", |view| view.name());
                self.dialog = Some(Dialog::prompt(Question::ExportPath(format), &unused_name(name, format)));
            }
            Choice::Isolate(isolate) => self.open(isolate, move || source.with_isolate(isolate)),
        }
    }

    fn export(&mut self, format: Format, path: &str) -> Result<(), String> {
        let path = match (path.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => PathBuf::from(path),
        };
        // That also keeps an export from replacing an input, or from being written over the screen.
        if path.exists() || path == Path::new("-") {
            return Err("that name is taken".to_owned());
        }
        let Some((page, report)) = self.page().and_then(|page| Some((page, page.report()?.clone()))) else {
            return Ok(());
        };
        let arrangement = page.arrangement.clone();
        let destination = Destination::new(Some(&path), &[]).map_err(|error| error.to_string())?;
        self.exports.push(Some(Job::spawn(move |_| {
            destination.write(|out| export::write(&arrangement.applied_to(report), format, None, out)).map(|()| path)
        })));
        Ok(())
    }
}

/// `None` for no text. Case matters only where the text has a capital.
fn pattern(text: &str) -> Result<Option<Regex>, String> {
    let built = RegexBuilder::new(text).case_insensitive(!text.contains(char::is_uppercase)).build();
    let last_line = |error: regex::Error| error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
    built.map(|pattern| (!text.is_empty()).then_some(pattern)).map_err(last_line)
}

fn unused_name(view: &str, format: Format) -> String {
    let (stem, extension) = (view.to_lowercase().replace(' ', "-"), format.extension());
    let numbered = (2..).map(|number| format!("heapgrok-{stem}-{number}.{extension}"));
    let mut names = std::iter::once(format!("heapgrok-{stem}.{extension}")).chain(numbered);
    names.find(|name| !Path::new(name).exists()).unwrap_or_default()
}
