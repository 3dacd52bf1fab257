//! The layouts that V8 has had so far, as `consts/rules/inference.rules` lists them for inference to choose from.

use std::sync::LazyLock;

use super::formula::{self, Formula, SLOT_SIZE};
use super::parse::{first_word, split_row};

const FILE: &str = include_str!("../../consts/rules/inference.rules");

#[derive(Clone, Copy, Debug)]
pub struct Convention {
    pub kind: &'static str,
    pub name: &'static str,
    pub value: &'static str,
    /// The choice that it belongs to, and which of its alternatives.
    pub alternative: Option<(&'static str, usize)>,
}

pub struct Conventions {
    pub rows: Vec<Convention>,
    /// Each with the number of its alternatives.
    choices: Vec<(&'static str, usize)>,
}

pub static CONVENTIONS: LazyLock<Conventions> = LazyLock::new(|| {
    let (mut rows, mut choices) = (Vec::new(), Vec::<(&str, usize)>::new());
    for line in FILE.lines() {
        if let Some((_, count)) = choices.last_mut().filter(|_| line.starts_with('|')) {
            *count += 1;
        }
        let alternative =
            choices.last().filter(|_| line.starts_with(['|', ' '])).map(|&(name, count)| (name, count - 1));
        match split_row(line.trim_start_matches('|')).map(|(kind, rest)| (kind, first_word(rest))) {
            Some(("choice", (name, _))) => choices.push((name, 0)),
            Some((kind, (name, value))) => rows.push(Convention { kind, name, value, alternative }),
            None => {}
        }
    }
    Conventions { rows, choices }
});

impl Conventions {
    pub fn alternatives(&self, choice: &str) -> usize {
        self.choices.iter().find(|(name, _)| *name == choice).expect("the rules have each choice that the code makes").1
    }

    /// The `try` rows, each named for its family.
    pub fn sizes_to_try(&self, slot_size: usize) -> Vec<Formula> {
        let slot_size = slot_size.to_string();
        let compiled = |row: &Convention| {
            let steps = formula::compile(row.value, &|name| (name == SLOT_SIZE).then_some(&slot_size));
            Formula { name: row.name, text: row.value, steps: steps.expect("the rules are well formed").leak() }
        };
        self.rows.iter().filter(|row| row.kind == "try").map(compiled).collect()
    }
}
