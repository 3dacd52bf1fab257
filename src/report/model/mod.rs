//! The shape of every answer. Analyses fill it; the exporters and the TUI show it without knowing what it is about.

mod builder;
mod cell;
mod derived;
mod table;
mod value;

use std::borrow::Cow;
use std::sync::Arc;

pub use builder::{Branches, TableBuilder};
pub use cell::{Cell, Content, Likeness};
pub use table::{Column, Columns, Shape, Table, Tone};
pub use value::{REDACTED, Value};

use super::View;
use crate::calltree::CallTree;
use crate::error::Warning;

/// Who a fact or column is for. People get a readable form of what scripts get in pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Everyone,
    /// Text, Markdown, HTML and the TUI.
    People,
    /// JSON and CSV.
    Scripts,
}

impl Audience {
    pub fn includes_people(self) -> bool {
        self != Self::Scripts
    }

    pub fn includes_scripts(self) -> bool {
        self != Self::People
    }
}

#[derive(Clone, Default)]
pub struct Report {
    pub title: String,
    pub sections: Vec<Section>,
    pub warnings: Vec<Warning>,
    /// By how much the answer is over `--fail-above`. The command writes the report, says this, and fails.
    pub exceeded: Option<String>,
    /// The calls that it shows, for the formats that hold stacks.
    pub call_tree: Option<Arc<CallTree>>,
    pub is_redacted: bool,
    /// The index of the section that the report is about: CSV holds it alone, and the TUI gives it the room.
    main: Option<usize>,
}

#[derive(Clone)]
pub enum Section {
    /// A sentence or two that people should read first. Scripts get it under `key`.
    Headline {
        key: &'static str,
        text: Value,
    },
    Facts(Facts),
    Table(Table),
    /// Lines shown as they are: source code, or a stack as V8 printed it. `--redact` leaves them out.
    Listing {
        key: &'static str,
        title: String,
        text: String,
    },
}

/// Named values. In JSON they are the members of an object called `key`, or of the document where there is none.
#[derive(Clone)]
pub struct Facts {
    pub key: Option<&'static str>,
    pub title: String,
    pub entries: Vec<Fact>,
}

#[derive(Clone)]
pub struct Fact {
    pub key: Cow<'static, str>,
    pub label: Cow<'static, str>,
    pub value: Value,
    pub audience: Audience,
    pub link: Option<View>,
}

impl Report {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn with(mut self, section: impl Into<Section>) -> Self {
        self.sections.push(section.into());
        self
    }

    pub fn with_first(self, section: impl Into<Section>) -> Self {
        self.inserted(0, section.into())
    }

    /// Puts `section` just above the main table, whose rows may be too many to scroll past.
    pub fn with_before_main(self, section: impl Into<Section>) -> Self {
        let index = self.main.unwrap_or(self.sections.len());
        self.inserted(index, section.into())
    }

    fn inserted(mut self, index: usize, section: Section) -> Self {
        self.sections.insert(index, section);
        Self { main: self.main.map(|main| main + usize::from(main >= index)), ..self }
    }

    pub fn with_main(mut self, table: impl Into<Table>) -> Self {
        self.main = Some(self.sections.len());
        self.with(table.into())
    }

    /// Adds the warnings that the report does not have yet.
    pub fn with_warnings<'a>(mut self, warnings: impl IntoIterator<Item = &'a Warning>) -> Self {
        for warning in warnings {
            if !self.warnings.contains(warning) {
                self.warnings.push(warning.clone());
            }
        }
        self
    }

    /// Without the rows that are only for scripts.
    pub fn for_people(&self) -> Self {
        let mut report = Self { sections: Vec::new(), main: None, ..self.clone() };
        for (index, section) in self.sections.iter().enumerate() {
            let shown = match section {
                Section::Table(table) => table.for_people().map(Section::Table),
                other => Some(other.clone()),
            };
            if shown.is_some() && self.main == Some(index) {
                report.main = Some(report.sections.len());
            }
            report.sections.extend(shown);
        }
        report
    }

    pub fn main_index(&self) -> Option<usize> {
        self.main
    }

    pub fn main_table(&self) -> Option<&Table> {
        match self.sections.get(self.main?) {
            Some(Section::Table(table)) => Some(table),
            _ => None,
        }
    }
}

impl Facts {
    pub fn new(title: impl Into<String>) -> Self {
        Self { key: None, title: title.into(), entries: Vec::new() }
    }

    pub fn under(key: &'static str, title: impl Into<String>) -> Self {
        Self { key: Some(key), ..Self::new(title) }
    }

    /// What every summary starts with, for a file that holds no process.
    pub(super) fn of_file(kind: &'static str, size: usize) -> Self {
        Self::new("")
            .for_scripts("kind", kind)
            .for_scripts("v8_version", Value::Unknown)
            .for_scripts("crash", Value::Absent)
            .for_scripts("isolates", Value::List(Vec::new()))
            .for_scripts("annotations", Value::Record(Vec::new()))
            .fact("file_size", "File size", Value::Bytes(size as u64))
    }

    pub fn fact(
        mut self,
        key: impl Into<Cow<'static, str>>,
        label: impl Into<Cow<'static, str>>,
        value: impl Into<Value>,
    ) -> Self {
        let (key, label, value) = (key.into(), label.into(), value.into());
        self.entries.push(Fact { key, label, value, audience: Audience::Everyone, link: None });
        self
    }

    pub fn for_scripts(self, key: &'static str, value: impl Into<Value>) -> Self {
        self.fact(key, "", value).edit_last(|fact| fact.audience = Audience::Scripts)
    }

    pub fn for_people(self, label: &'static str, value: impl Into<Value>) -> Self {
        self.fact("", label, value).edit_last(|fact| fact.audience = Audience::People)
    }

    /// Makes the last fact lead to `view`.
    pub fn leading_to(self, view: impl Into<Option<View>>) -> Self {
        self.edit_last(|fact| fact.link = view.into())
    }

    fn edit_last(mut self, edit: impl FnOnce(&mut Fact)) -> Self {
        if let Some(fact) = self.entries.last_mut() {
            edit(fact);
        }
        self
    }

    /// What people see. A fact that does not apply is left out; scripts get it as `null`.
    pub fn shown(&self) -> impl Iterator<Item = &Fact> {
        self.entries.iter().filter(|fact| fact.audience.includes_people() && fact.value != Value::Absent)
    }
}

impl From<Facts> for Section {
    fn from(facts: Facts) -> Self {
        Self::Facts(facts)
    }
}

impl<T: Into<Table>> From<T> for Section {
    fn from(table: T) -> Self {
        Self::Table(table.into())
    }
}
