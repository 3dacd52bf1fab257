//! Headlines, facts and listings as tables, so that one cursor and one search serve every section.

use unicode_width::UnicodeWidthStr;

use crate::report::{Facts, Table, Value, View};
use crate::text;

/// The key of the hidden column that holds a value as it was before wrapping.
pub const WHOLE: &str = "whole";
/// Long lines are hard to read, however wide the terminal.
const MAX_MEASURE: usize = 120;
const MIN_MEASURE: usize = 16;
/// The margins, and the gap after a label.
const PADDING: usize = 7;

pub fn headline(sentence: &Value, width: usize) -> Table {
    let whole = sentence.clone();
    Table::of("", "", wrapped(sentence, width))
        .for_people("", Value::clone)
        .for_scripts(WHOLE, move |_| whole.clone())
        .build()
}

struct FactLine {
    label: String,
    part: Value,
    fact: usize,
}

pub fn facts(facts: &Facts, width: usize) -> Table {
    let shown: Vec<_> = facts.shown().collect();
    let labels: Vec<_> =
        shown.iter().map(|fact| text::clipped(&text::printable(&fact.label), width / 2).into_owned()).collect();
    let label_width = labels.iter().map(|label| label.width()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for (index, (fact, mut label)) in shown.iter().zip(labels).enumerate() {
        for part in wrapped(&fact.value, width.saturating_sub(label_width)) {
            let label = std::mem::take(&mut label);
            let padding = " ".repeat(label_width - label.width());
            lines.push(FactLine { label: label + &padding, part, fact: index });
        }
    }
    let wholes: Vec<Value> = shown.iter().map(|fact| fact.value.clone()).collect();
    let links: Vec<Option<View>> = shown.iter().map(|fact| fact.link.clone()).collect();
    Table::of("", &facts.title, lines)
        .for_people("", |line| line.label.clone())
        .for_people("", |line| line.part.clone())
        .for_scripts(WHOLE, move |line| wholes[line.fact].clone())
        .link(move |line| links[line.fact].clone())
        .build()
}

pub fn listing(title: &str, text: &str) -> Table {
    let lines = text::listing_lines(text).collect();
    Table::of("", title, lines).for_people("Line", String::clone).build()
}

fn wrapped(value: &Value, width: usize) -> Vec<Value> {
    let measure = width.saturating_sub(PADDING).clamp(MIN_MEASURE, MAX_MEASURE);
    let whole = value.to_string();
    if whole.width() <= measure {
        return vec![value.clone()];
    }
    textwrap::wrap(&whole, measure).into_iter().map(|line| line.into_owned().into()).collect()
}
