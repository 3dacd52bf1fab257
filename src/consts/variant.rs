//! A table as it holds on another processor than the one that it was made on.

use std::collections::HashMap;

use super::formula::{self, Formula};
use super::table::Table;

impl Table {
    /// With each field `PREFIX.NAME` in place of `NAME`.
    pub fn variant(&'static self, prefix: &str) -> Option<&'static Self> {
        let replaced =
            |&(name, value): &(&'static str, i64)| (name, self.field(&format!("{prefix}.{name}")).unwrap_or(value));
        let fields: Vec<_> = self.fields.iter().map(replaced).collect();
        if fields == self.fields {
            return None;
        }
        let numbers = fields.iter().map(|&(name, value)| (name, value.to_string()));
        let definitions: HashMap<&str, String> =
            numbers.chain(self.formulas.iter().map(|formula| (formula.name, formula.text.to_owned()))).collect();
        let recompiled = |formulas: &[Formula]| {
            let compile = |&old: &Formula| {
                let steps = formula::compile(old.text, &|name| definitions.get(name).map(String::as_str)).ok()?;
                Some(Formula { steps: steps.leak(), ..old })
            };
            formulas.iter().map(compile).collect::<Option<Vec<_>>>().map(|formulas| &*formulas.leak())
        };
        let (formulas, sizes) = (recompiled(self.formulas)?, recompiled(self.sizes)?);
        Some(Box::leak(Box::new(Self { fields: fields.leak(), formulas, sizes, ..*self })))
    }
}
