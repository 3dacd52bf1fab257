//! Prompts, menus and notes, which take the keys while they are open.

mod answers;

use super::outline::{Arrangement, Kind, Sort};
use super::page::Page;
use crate::export::Format;
use crate::report::{Column, Value};

pub enum Dialog {
    Prompt {
        question: Question,
        text: String,
        complaint: Option<String>,
    },
    Menu {
        title: &'static str,
        items: Vec<(String, Choice)>,
        selected: usize,
    },
    /// Labelled paragraphs.
    Note {
        title: &'static str,
        entries: Vec<(String, String)>,
        scroll: usize,
    },
    Help {
        scroll: usize,
    },
}

pub enum Question {
    GoTo,
    Search,
    /// The filter applies as it is typed, and Esc puts back the arrangement from before.
    Filter(Arrangement),
    ExportPath(Format),
}

#[derive(Clone, Copy)]
pub enum Choice {
    Sort(Option<Sort>),
    Format(Format),
    Isolate(usize),
}

impl Question {
    pub fn label(&self) -> &'static str {
        match self {
            Self::GoTo => "Go to",
            Self::Search => "Search",
            Self::Filter(_) => "Filter",
            Self::ExportPath(_) => "Export to",
        }
    }

    pub fn example(&self) -> &'static str {
        match self {
            Self::GoTo => "0x3f2a0041, @1234 or globalThis.app.users[3]",
            Self::Search | Self::Filter(_) => "a regex; capitals make it match case",
            Self::ExportPath(_) => "a new file",
        }
    }
}

impl Dialog {
    pub fn prompt(question: Question, text: &str) -> Self {
        Self::Prompt { question, text: text.to_owned(), complaint: None }
    }

    pub fn filter(page: &Page) -> Self {
        let typed = page.arrangement.filter.as_ref().map_or("", |filter| filter.as_str());
        Self::prompt(Question::Filter(page.arrangement.clone()), typed)
    }

    /// The columns of the table under the cursor. Amounts sort largest first; choosing a column again reverses it.
    pub fn sort(page: &Page) -> Option<Self> {
        let reader = &page.content.as_ref()?.reader;
        let level = reader.outline.level(reader.place()?.level);
        let (table, current) = (&level.table, page.arrangement.sort);
        let item = |(index, column): (usize, &Column)| {
            let reversed = current.filter(|sort| sort.column == column.title).map(|sort| !sort.descending);
            let descending = reversed.unwrap_or(table.cell(0, index).amount().is_some());
            let label = format!("{} {}", column.title, if descending { '↓' } else { '↑' });
            (label, Choice::Sort(Some(Sort { column: column.title, descending })))
        };
        let columns = || table.columns_for_people().filter(|(_, column)| !column.title.is_empty());
        let mut items: Vec<_> = columns().map(item).collect();
        items.push(("Original order".to_owned(), Choice::Sort(None)));
        let selected = columns().position(|(_, column)| current.is_some_and(|sort| sort.column == column.title));
        let is_sortable = matches!(level.kind, Kind::Columns | Kind::Groups);
        is_sortable.then(|| Self::Menu { title: "Sort by", items, selected: selected.unwrap_or(0) })
    }

    pub fn formats(page: &Page) -> Option<Self> {
        // A first look has no view, and is not the whole answer.
        let report = page.view.as_ref().and(page.report())?;
        let items = Format::all_for(report).map(|format| (format.to_string(), Choice::Format(format)));
        Some(Self::Menu { title: "Export as", items: items.collect(), selected: 0 })
    }

    pub fn isolates(count: usize, selected: usize) -> Option<Self> {
        let label =
            |index| if index == 0 { "Isolate 0, the main thread's".to_owned() } else { format!("Isolate {index}") };
        let items = (0..count).map(|index| (label(index), Choice::Isolate(index))).collect();
        (count > 1).then(|| Self::Menu { title: "Switch to", items, selected: selected.min(count - 1) })
    }

    pub fn details(page: &Page) -> Option<Self> {
        let content = page.content.as_ref()?;
        let (table, row) = content.selection()?;
        let entry = |(index, column): (usize, &Column)| {
            let value = table.cell(row, index);
            let mut text = match value {
                Value::Bytes(size) if size >= 1000 => format!("{value} ({} bytes)", crate::text::count(size)),
                _ => value.to_string(),
            };
            text.extend(column.share(value.amount()).map(|share| format!(", {:.2}%", share * 100.0)));
            (!text.is_empty()).then(|| (column.title.to_owned(), text))
        };
        let place = content.reader.place().filter(|_| !content.shows_flame);
        let below = place.and_then(|place| content.reader.row(place).children.clone());
        let group = below.filter(|children| !table.is_continued_by(children) && !children.title.is_empty());
        let title = group.map(|group| (String::new(), group.title));
        let entries = title.into_iter().chain(table.columns_for_people().filter_map(entry)).collect();
        Some(Self::Note { title: "Details", entries, scroll: 0 })
    }

    pub fn warnings(page: &Page) -> Option<Self> {
        let warnings = page.report()?.warnings.iter().map(|warning| warning.message.clone());
        let messages = page.failure.iter().map(ToString::to_string).chain(warnings);
        let entries: Vec<_> = messages.map(|message| ("!".to_owned(), message)).collect();
        (!entries.is_empty()).then_some(Self::Note { title: "Warnings", entries, scroll: 0 })
    }
}
