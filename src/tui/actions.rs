//! What each key and click does.

use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::app::{App, Request};
use super::content::Content;
use super::dialog::{Dialog, Question};
use super::flame::Flame;
use super::keys::{self, Command};
use super::outline::{Arrangement, Direction, Line};
use super::page::Page;
use super::reader::Reader;
use crate::report::{Table, Value, View};

const WHEEL_LINES: isize = 3;

impl App {
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(key),
            Event::Mouse(mouse) if self.dialog.is_none() => self.point(mouse),
            Event::Paste(text) => self.type_in(&text),
            _ => {}
        }
    }

    fn press(&mut self, key: KeyEvent) {
        self.notice = None;
        match self.dialog.take() {
            Some(dialog) => self.answer(dialog, key),
            None => keys::command(key).into_iter().for_each(|command| self.obey(command)),
        }
    }

    fn point(&mut self, MouseEvent { kind, column, row, .. }: MouseEvent) {
        let (body, is_click) = (self.targets.body, kind == MouseEventKind::Down(MouseButton::Left));
        if let Some((tab, _)) =
            self.targets.tabs.iter().find(|(_, columns)| is_click && row == 0 && columns.contains(&column))
        {
            return self.select_tab(*tab);
        }
        let Some(content) = self.content_mut() else { return };
        let lines = match kind {
            MouseEventKind::ScrollDown => WHEEL_LINES,
            MouseEventKind::ScrollUp => -WHEEL_LINES,
            _ if is_click && body.contains(Position::new(column, row)) => 0,
            _ => return,
        };
        let line = usize::from(row.saturating_sub(body.y));
        match content.shown_flame() {
            Some(flame) if is_click => flame.select_at(flame.top + line, column.into()),
            Some(flame) => flame.move_down(lines),
            None if is_click => content.reader.move_to(content.reader.top + line, Direction::Forward),
            None => content.reader.scroll_by(lines),
        }
    }

    pub(super) fn obey(&mut self, command: Command) {
        let tabs = self.tabs.len().max(1);
        match command {
            Command::Quit => self.request = Some(Request::Quit),
            Command::Suspend => self.request = Some(Request::Suspend),
            Command::Help => self.dialog = Some(Dialog::Help { scroll: 0 }),
            Command::Tab(index) => self.select_tab(index),
            Command::NextTab => self.select_tab((self.current + 1) % tabs),
            Command::PreviousTab => self.select_tab((self.current + tabs - 1) % tabs),
            Command::Back => self.back(),
            Command::Follow => self.follow(),
            Command::GoTo => self.dialog = Some(Dialog::prompt(Question::GoTo, "")),
            Command::Search => self.dialog = Some(Dialog::prompt(Question::Search, "")),
            Command::NextMatch => self.find(Direction::Forward),
            Command::PreviousMatch => self.find(Direction::Backward),
            Command::Filter => self.dialog = self.page().map(Dialog::filter),
            Command::Sort => self.offer(self.page().and_then(Dialog::sort), "There is nothing to sort here"),
            Command::Details => self.offer(self.page().and_then(Dialog::details), "No row is selected"),
            Command::Warnings => self.offer(self.page().and_then(Dialog::warnings), "This view has no warnings"),
            Command::Export => self.offer(self.page().and_then(Dialog::formats), "There is nothing to export yet"),
            Command::Isolate => {
                self.offer(Dialog::isolates(self.isolates, self.settings.isolate), "There is no other isolate")
            }
            Command::Copy => self.copy(),
            Command::Flame => self.toggle_flame(),
            Command::MergeMore => self.change_merging(1),
            Command::MergeLess => self.change_merging(-1),
            Command::Mark => self.page_mut().into_iter().for_each(toggle_mark),
            _ => self.page_mut().into_iter().for_each(|page| navigate(page, command)),
        }
    }

    /// Whether the footer should suggest `command`.
    pub(super) fn suggests(&mut self, command: Command) -> bool {
        let (depth, has_search, isolates) = (self.trail().len(), self.search.is_some(), self.isolates);
        let Some(page) = self.page_mut() else { return command == Command::Quit };
        let can_merge = page.requested.as_ref().and_then(View::merge_distance).is_some();
        let Some(content) = &mut page.content else {
            return command == Command::Quit || command == Command::Back && depth > 1;
        };
        let row =
            content.reader.place().and_then(|place| content.reader.ready_row(place)).filter(|_| !content.shows_flame);
        match command {
            Command::Follow => content.shows_flame || row.is_some_and(|row| row.link.is_some()),
            Command::Open => row.is_some_and(|row| row.children.is_some()),
            Command::Back => {
                depth > 1
                    || page.arrangement.filter.is_some()
                    || content.shown_flame().is_some_and(|flame| flame.is_zoomed())
            }
            Command::Mark => row.is_some_and(|row| row.link.as_ref().is_some_and(|link| link.spanning(link).is_some())),
            Command::Isolate => isolates > 1,
            Command::Flame => content.flame.is_some(),
            Command::MergeMore => can_merge,
            Command::NextMatch => has_search,
            Command::Sort | Command::Filter => !content.shows_flame,
            _ => true,
        }
    }

    fn offer(&mut self, dialog: Option<Dialog>, otherwise: &str) {
        self.notice = dialog.is_none().then(|| otherwise.to_owned());
        self.dialog = dialog;
    }

    fn back(&mut self) {
        let Some(page) = self.page_mut() else { return };
        if let Some(flame) = page.content.as_mut().and_then(Content::shown_flame).filter(|flame| flame.is_zoomed()) {
            flame.zoom_out();
        } else if page.mark.is_some() {
            page.mark = None;
        } else if page.arrangement.filter.is_some() {
            page.arrange(Arrangement { filter: None, sort: page.arrangement.sort });
        } else {
            self.search = None;
            self.ascend();
        }
    }

    fn follow(&mut self) {
        let Some(page) = self.page_mut() else { return };
        let Some(content) = &mut page.content else { return };
        if let Some(flame) = content.shown_flame() {
            return flame.zoom_in();
        }
        let row = content.reader.place().map(|place| content.reader.row(place));
        let Some(link) = row.as_ref().and_then(|row| row.link.clone()) else {
            let is_leaf = row.is_some_and(|row| row.children.is_none());
            return self.obey(if is_leaf { Command::Details } else { Command::Toggle });
        };
        let marked = page.mark.take().and_then(|mark| content.reader.row(mark).link.as_ref()?.spanning(&link));
        self.descend(|source| Page::open(source, marked.unwrap_or(link)));
    }

    pub(super) fn find(&mut self, direction: Direction) {
        match (self.search.clone(), self.page_mut()) {
            (Some(pattern), Some(page)) => page.find(pattern, direction),
            _ => self.notice = Some("Search with / first".to_owned()),
        }
    }

    fn copy(&mut self) {
        let Some((table, row)) = self.content_mut().and_then(|content| content.selection()) else { return };
        let text = reference_of(table, row);
        self.notice = Some(format!("Sent to the terminal's clipboard: {text}"));
        self.request = Some(Request::Copy(text));
    }

    fn toggle_flame(&mut self) {
        match self.content_mut().filter(|content| content.flame.is_some()) {
            Some(content) => content.shows_flame ^= true,
            None => self.notice = Some("Only a tree of times or sizes makes a flame graph".to_owned()),
        }
    }

    fn change_merging(&mut self, step: isize) {
        let (Some(source), Some(page)) = (self.source.clone(), self.page_mut()) else { return };
        let changed = |view: &View| view.with_merge_distance(view.merge_distance()?.saturating_add_signed(step));
        match page.requested.as_ref().and_then(changed) {
            Some(view) => page.show(&source, view),
            None => self.notice = Some("Recursion is merged in stacks and call trees only".to_owned()),
        }
    }
}

/// A row's REF; failing that its address, and failing that what it says.
fn reference_of(table: &Table, row: usize) -> String {
    let cells: Vec<Value> = (0..table.columns.len()).map(|column| table.cell(row, column)).collect();
    let first = |is_wanted: fn(&Value) -> bool| cells.iter().find(|cell| is_wanted(cell)).map(Value::to_string);
    let whole = table.columns.iter().position(|column| column.key == super::outline::WHOLE);
    first(|cell| matches!(cell, Value::Reference(_)))
        .or_else(|| table.link(row)?.reference().map(|reference| crate::text::printable(reference).into_owned()))
        .or_else(|| first(|cell| matches!(cell, Value::Address(_))))
        .or_else(|| Some(cells[whole.or(table.label_column())?].to_string()))
        .unwrap_or_else(|| first(|_| true).unwrap_or_default())
}

fn toggle_mark(page: &mut Page) {
    let place = page.content.as_ref().and_then(|content| content.reader.place());
    page.mark = if page.mark == place { None } else { place };
}

fn navigate(page: &mut Page, command: Command) {
    let Some(content) = &mut page.content else { return };
    let screen = content.reader.height.saturating_sub(1).max(1) as isize;
    if let Some(flame) = content.shown_flame() {
        return move_in_flame(flame, command, screen);
    }
    let reader = &mut content.reader;
    match (command, reader.line()) {
        (Command::Open | Command::Toggle, Line::More(level)) => reader.outline.show_all(level),
        (Command::Open | Command::Toggle, Line::Row(place)) if !reader.outline.is_open(place) => page.unfold(place),
        (Command::Open, Line::Row(_)) => reader.move_by(1),
        (Command::Close | Command::Toggle, _) => reader.close(),
        _ => move_in_rows(reader, command, screen),
    }
}

fn move_in_rows(reader: &mut Reader, command: Command, screen: isize) {
    match command {
        Command::Up => reader.move_by(-1),
        Command::Down => reader.move_by(1),
        Command::PageUp => reader.scroll_by(-screen),
        Command::PageDown => reader.scroll_by(screen),
        Command::HalfPageUp => reader.scroll_by(-screen / 2),
        Command::HalfPageDown => reader.scroll_by(screen / 2),
        Command::First => reader.move_to(0, Direction::Forward),
        Command::Last => reader.move_to(usize::MAX, Direction::Backward),
        Command::PreviousSection => reader.jump(Direction::Backward),
        Command::NextSection => reader.jump(Direction::Forward),
        _ => {}
    }
}

fn move_in_flame(flame: &mut Flame, command: Command, screen: isize) {
    match command {
        Command::Up => flame.move_down(-1),
        Command::Down => flame.move_down(1),
        Command::PageUp | Command::HalfPageUp => flame.move_down(-screen),
        Command::PageDown | Command::HalfPageDown | Command::Last => flame.move_down(screen),
        Command::First => flame.move_down(isize::MIN),
        Command::Close => flame.move_across(-1),
        Command::Open => flame.move_across(1),
        _ => {}
    }
}
