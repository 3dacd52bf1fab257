//! The hand-kept facts in `consts/rules`, narrowed to one V8 version and one executable.

use std::fmt::Write;

use super::image::Image;
use crate::consts::formula;
use crate::consts::parse::{first_word, split_row};

const FILES: [&str; 4] = [
    include_str!("../../../consts/rules/pages.rules"),
    include_str!("../../../consts/rules/objects.rules"),
    include_str!("../../../consts/rules/sizes.rules"),
    include_str!("../../../consts/rules/frames.rules"),
];

/// The value of a row that a version does without.
const WITHDRAWN: &str = "none";

struct Rule {
    kind: &'static str,
    name: &'static str,
    value: &'static str,
}

pub struct Rules(Vec<Rule>);

fn major_and_minor(version: &str) -> Result<(u32, u32), String> {
    let mut numbers = version.split('.').map(str::parse);
    match (numbers.next(), numbers.next()) {
        (Some(Ok(major)), Some(Ok(minor))) => Ok((major, minor)),
        _ => Err(format!("`{version}` is not a V8 version")),
    }
}

impl Rules {
    /// Rows after `since X.Y` hold from that version on, and replace earlier rows of the same name.
    pub fn for_version(version: &str) -> Result<Self, String> {
        let version = major_and_minor(version)?;
        let mut rules: Vec<Rule> = Vec::new();
        for file in FILES {
            let mut applies = true;
            for (kind, rest) in file.lines().filter_map(split_row) {
                let (name, value) = first_word(rest);
                match rules.iter_mut().find(|rule| rule.name == name) {
                    _ if kind == "since" => applies = version >= major_and_minor(name)?,
                    _ if !applies => {}
                    Some(earlier) => *earlier = Rule { kind, name, value },
                    None => rules.push(Rule { kind, name, value }),
                }
            }
        }
        rules.retain(|rule| rule.value != WITHDRAWN);
        Ok(Self(rules))
    }

    /// In the order of their ids.
    pub fn spaces(&self) -> impl Iterator<Item = String> {
        let lists = self.0.iter().filter(|rule| rule.kind == "spaces");
        lists.flat_map(|rule| rule.value.split_whitespace()).map(|name| format!("{name}_space"))
    }

    pub fn size(&self, type_name: &str) -> Option<&'static str> {
        self.0.iter().find(|rule| rule.kind == "size" && rule.name == type_name).map(|rule| rule.value)
    }

    /// The `field`, `formula` and `list` rows.
    pub fn rows(&self, image: &Image) -> Result<String, String> {
        let mut text = String::from("\n");
        for Rule { kind, name, value } in &self.0 {
            let value = match *kind {
                "spaces" | "size" => continue,
                "field" if field_value(value, image).is_none() && value.ends_with(WITHDRAWN) => continue,
                "field" => field_value(value, image).ok_or(format!("it lacks the constant for {name}"))?.to_string(),
                _ => (*value).to_owned(),
            };
            let _ = writeln!(text, "{kind} {name} {value}");
        }
        Ok(text)
    }
}

/// The first of the alternatives that is a number, or a `$name` that the executable has as `v8dbg_name`.
fn field_value(alternatives: &str, image: &Image) -> Option<i64> {
    alternatives.split('|').map(str::trim).find_map(|alternative| {
        let Some(wanted) = alternative.strip_prefix('$') else { return formula::number(alternative) };
        // The name of a class's field ends in its C++ type, which drifts between versions.
        let is_wanted =
            |name: &str| name.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with("__"));
        image.debug_constants().find(|(name, _)| is_wanted(name)).map(|(_, value)| value)
    })
}
