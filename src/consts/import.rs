//! Converts `v8heapconst.py`, the constants that V8 generates for its own `grokdump.py`. The file is parsed, never run.

use std::fmt::Write;
use std::path::Path;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::character::complete::{alphanumeric1, char, multispace1, not_line_ending, one_of};
use nom::combinator::{map_opt, opt};
use nom::multi::{many0, many0_count};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{IResult, Parser};

use super::{Label, formula, parse};
use crate::error::{Error, Result};

/// The text of a table with the facts of the file at `path`.
pub fn import(path: &Path, label: &Label) -> Result<String> {
    let table = convert(path, &super::read_text(path)?, label)?;
    parse::parse(table.clone().leak()).map_err(|problem| refusal(path, &problem))?;
    Ok(table)
}

fn refusal(path: &Path, problem: &str) -> Error {
    let cause = format!("{} is not a usable v8heapconst.py: {problem}", path.display());
    Error::input(cause, "take it from V8's tools folder or build output")
}

pub(super) fn convert(path: &Path, source: &str, label: &Label) -> Result<String> {
    let mut table = label.header(&path.file_stem().unwrap_or_default().to_string_lossy(), path);
    let mut rest = source;
    while !skip_blanks(rest).is_empty() {
        let (after, rows) = assignment(rest).map_err(|_| {
            let line = source[..source.len() - skip_blanks(rest).len()].matches('\n').count() + 1;
            refusal(path, &format!("the assignment that starts on line {line} is unknown, malformed or cut short"))
        })?;
        let _ = write!(table, "\n{}", rows.concat());
        rest = after;
    }
    Ok(table + "\nend\n")
}

/// One constant of the file, as table rows.
fn assignment(text: &str) -> IResult<&str, Vec<String>> {
    let named = |name| (token(tag(name)), token(char('=')));
    let numbered = |kind: &'static str, radix: fn(i64) -> String| {
        items(entry(number, string)).map(move |mut rows| {
            rows.sort_unstable();
            rows.iter().map(|&(number, name)| format!("{kind} {} {name}\n", radix(number))).collect()
        })
    };
    let map = entry(pair(string, number), pair(number, string));
    let object = entry(pair(string, number), string);
    alt((
        preceded(named("INSTANCE_TYPES"), numbered("type", |number| number.to_string())),
        preceded(named("HEAP_FIRST_PAGES"), numbered("first_page", |number| format!("{number:#010x}"))),
        preceded(
            named("KNOWN_MAPS"),
            items(
                map.map(|((space, offset), (kind, name))| format!("known_map {space} {offset:#07x} {kind} {name}\n")),
            ),
        ),
        preceded(
            named("KNOWN_OBJECTS"),
            items(object.map(|((space, offset), name)| format!("known_object {space} {offset:#07x} {name}\n"))),
        ),
        // Marker 0 is "no frame", which the list leaves out.
        preceded(named("FRAME_MARKERS"), items(string))
            .map(|names| names.iter().zip(1..).map(|(name, marker)| format!("frame {marker} {name}\n")).collect()),
    ))
    .parse(text)
}

trait Grammar<'a, T>: Parser<&'a str, Output = T, Error = nom::error::Error<&'a str>> {}
impl<'a, T, P: Parser<&'a str, Output = T, Error = nom::error::Error<&'a str>>> Grammar<'a, T> for P {}

fn blanks(text: &str) -> IResult<&str, usize> {
    many0_count(alt((multispace1, preceded(char('#'), not_line_ending)))).parse(text)
}

fn skip_blanks(text: &str) -> &str {
    blanks(text).map_or(text, |(rest, _)| rest)
}

fn token<'a, T>(inner: impl Grammar<'a, T>) -> impl Grammar<'a, T> {
    preceded(blanks, inner)
}

fn items<'a, T>(item: impl Grammar<'a, T>) -> impl Grammar<'a, Vec<T>> {
    delimited(token(one_of("{([")), many0(terminated(item, opt(token(char(','))))), token(one_of("})]")))
}

fn entry<'a, K, V>(key: impl Grammar<'a, K>, value: impl Grammar<'a, V>) -> impl Grammar<'a, (K, V)> {
    separated_pair(key, token(char(':')), value)
}

fn pair<'a, A, B>(first: impl Grammar<'a, A>, second: impl Grammar<'a, B>) -> impl Grammar<'a, (A, B)> {
    delimited(token(char('(')), separated_pair(first, token(char(',')), second), token(char(')')))
}

fn number(text: &str) -> IResult<&str, i64> {
    token(map_opt(alphanumeric1, formula::number)).parse(text)
}

fn string(text: &str) -> IResult<&str, &str> {
    let name = take_while1(|character: char| character.is_ascii_alphanumeric() || character == '_');
    token(delimited(one_of("\"'"), name, one_of("\"'"))).parse(text)
}
