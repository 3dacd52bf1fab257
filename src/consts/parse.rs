//! Reads a table's text and checks that it is consistent. `docs/tables.md` describes the format.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::formula::{self, Formula};
use super::table::{FORMAT, Known, Named, OTHER_TYPES, Table, name_of, number_of};

/// A row's kind, and the rest of it.
pub fn split_row(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    (!line.is_empty() && !line.starts_with('#')).then(|| first_word(line))
}

pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

pub fn parse(text: &'static str) -> Result<Table, String> {
    let mut rows = text.lines().zip(1..).filter_map(|(line, number)| Some((split_row(line)?, number)));
    match rows.next() {
        Some((("format", version), _)) if version.parse() == Ok(FORMAT) => {}
        Some((("format", version), _)) => return Err(format!("its format, {version}, is of a later heapgrok")),
        _ => return Err("it does not start with a `format` row".to_owned()),
    }
    let mut draft = Draft::default();
    for ((kind, rest), number) in rows {
        draft.add(kind, rest).map_err(|problem| format!("line {number}: {problem}"))?;
    }
    draft.finish()
}

#[derive(Default)]
struct Draft {
    header: Table,
    numbered: HashMap<&'static str, Vec<Named>>,
    known: Vec<Known>,
    fields: Vec<(&'static str, &'static str)>,
    lists: BTreeMap<&'static str, Vec<&'static str>>,
    formulas: Vec<(&'static str, &'static str)>,
    sizes: Vec<(&'static str, &'static str)>,
    /// The text of each field and formula, for formulas that name them.
    definitions: HashMap<&'static str, &'static str>,
    has_ended: bool,
}

fn number<T: TryFrom<i64>>(text: &str) -> Result<T, String> {
    formula::number(text).and_then(|number| number.try_into().ok()).ok_or(format!("`{text}` is not a fitting number"))
}

impl Draft {
    fn add(&mut self, kind: &'static str, rest: &'static str) -> Result<(), String> {
        let (first, second) = first_word(rest);
        match kind {
            "name" => self.header.name = rest,
            "v8" => self.header.v8_version = rest,
            "origin" => self.header.origin = rest,
            "build_id" => self.header.build_id = rest,
            "end" => self.has_ended = true,
            _ if second.is_empty() => return Err(format!("the `{kind}` row is incomplete")),
            "type" | "root" | "frame" | "space" | "builtin" | "first_page" => {
                let (row, rows) =
                    (Named { number: number(first)?, name: second }, self.numbered.entry(kind).or_default());
                if rows.last().is_some_and(|last| last.number >= row.number) {
                    return Err(format!("{kind} {first} is repeated or out of order"));
                }
                rows.push(row);
            }
            "known_map" | "known_object" => {
                let (offset, name) = first_word(second);
                let (instance_type, name) = match first_word(name) {
                    (instance_type, name) if kind == "known_map" => (Some(number(instance_type)?), name),
                    _ => (None, name),
                };
                self.known.push(Known { space: first, offset: number(offset)?, instance_type, name });
            }
            "list" => self.lists.entry(first).or_default().extend(second.split_whitespace()),
            "size" | "field" | "formula" if self.definitions.insert(first, second).is_some() => {
                return Err(format!("{first} is defined twice"));
            }
            "field" => self.fields.push((first, second)),
            "formula" => self.formulas.push((first, second)),
            "size" => self.sizes.push((first, second)),
            _ => return Err(format!("no row is called `{kind}`")),
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Table, String> {
        if !self.has_ended {
            return Err("it is cut short: there is no `end` row".to_owned());
        }
        let definition = |name: &str| self.definitions.get(name).copied();
        let compile = |rows: &[(&'static str, &'static str)]| -> Result<&'static [Formula], String> {
            let compiled = rows.iter().map(|&(name, text)| {
                let steps = formula::compile(text, &definition).map_err(|problem| format!("{name}: {problem}"))?;
                Ok(Formula { name, text, steps: steps.leak() })
            });
            Ok(compiled.collect::<Result<Vec<_>, String>>()?.leak())
        };
        let constant = |name: &'static str, text: &'static str| {
            let value = formula::number(text).or_else(|| compile(&[(name, text)]).ok()?[0].as_constant());
            value.ok_or(format!("{name}: `{text}` is not a number"))
        };
        let field = |&(name, text): &(&'static str, &'static str)| {
            let value = i32::try_from(constant(name, text)?).map_err(|_| format!("{name} is beyond 32 bits"))?;
            Ok((name, value.into()))
        };
        let list = |(&name, items): (&&'static str, &Vec<&'static str>)| {
            Ok((name, &*items.iter().map(|item| constant(name, item)).collect::<Result<Vec<_>, _>>()?.leak()))
        };
        let fields = self.fields.iter().map(field).collect::<Result<Vec<_>, String>>()?;
        let lists = self.lists.iter().map(list).collect::<Result<Vec<_>, String>>()?;
        let mut numbered = |kind: &str| &*self.numbered.remove(kind).unwrap_or_default().leak();
        let table = Table {
            types: numbered("type"),
            roots: numbered("root"),
            frame_markers: numbered("frame"),
            spaces: numbered("space"),
            builtins: numbered("builtin"),
            first_pages: numbered("first_page"),
            known: self.known.leak(),
            fields: fields.leak(),
            lists: lists.leak(),
            formulas: compile(&self.formulas)?,
            sizes: compile(&self.sizes)?,
            ..self.header
        };
        check(&table).map(|()| table)
    }
}

fn check(table: &Table) -> Result<(), String> {
    if table.name.is_empty() || table.origin.is_empty() {
        return Err("it lacks a `name` or an `origin`".to_owned());
    }
    if number_of(table.types, "MAP_TYPE").is_none() {
        return Err("it has no MAP_TYPE".to_owned());
    }
    let mut type_names = HashSet::new();
    if let Some(row) = table.types.iter().find(|row| !type_names.insert(row.name) || row.number > u16::MAX.into()) {
        return Err(format!("{} is repeated or beyond 16 bits", row.name));
    }
    if let Some(size) = table.sizes.iter().find(|size| size.name != OTHER_TYPES && !type_names.contains(size.name)) {
        return Err(format!("it has a size for {}, which is not one of its types", size.name));
    }
    // Types for the embedder's objects are a range that has no names.
    let embedder_types = number_of(table.types, "JS_API_OBJECT_TYPE").unwrap_or(u32::MAX)..;
    let is_unknown = |number: u32| name_of(table.types, number).is_none() && !embedder_types.contains(&number);
    match table.known.iter().find(|known| known.instance_type.is_some_and(is_unknown)) {
        Some(map) => Err(format!("the known map {} has a type that the table lacks", map.name)),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    fn problem(rows: &str) -> String {
        parse(format!("format 1\nname t\norigin test\ntype 7 MAP_TYPE\n{rows}").leak()).unwrap_err()
    }

    #[test]
    fn inconsistent_tables_are_refused_with_the_reason() {
        assert_eq!(problem("type 7 CELL_TYPE\nend"), "line 5: type 7 is repeated or out of order");
        assert_eq!(problem("field A.b 8\nfield A.b 16\nend"), "line 6: A.b is defined twice");
        assert!(problem("size CELL_TYPE 16\nend").contains("not one of its types"));
        assert!(problem("size MAP_TYPE 8 * Map.words\nend").contains("not defined"));
        assert!(problem("known_map old_space 0x11 9 CellMap\nend").contains("CellMap"));
        assert!(problem("type 8 CELL_TYPE").contains("cut short"));
    }
}
