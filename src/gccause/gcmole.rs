//! The `gccauses` file that V8's gcmole writes, in its Lua form and in its later Python one.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till};
use nom::character::complete::{char, multispace0, not_line_ending, one_of};
use nom::combinator::{all_consuming, cut, opt, verify};
use nom::multi::many0;
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{IResult, Parser};

/// A function and its causes.
pub type Entry<'a> = (&'a str, Vec<&'a str>);

type Failure<'a> = nom::error::Error<&'a str>;

const START: &str = "start,nested";
const END: &str = "end,nested";

/// The entries, or the number of the line at which the text stops making sense.
pub fn parse(text: &str) -> Result<Vec<Entry<'_>>, usize> {
    let text = text.trim_start_matches('\u{feff}').trim_end();
    let (opening, closing) = ((token("GC"), token("="), token("{")), (token("}"), opt(token(";"))));
    // The Python form keeps the Lua form's first and last line, or not.
    let mut file = all_consuming(alt((
        preceded(opening, cut(terminated(many0(alt((lua_entry, python_entry))), closing))),
        many0(python_entry),
    )));
    file.parse(text).map(|(_, entries)| entries).map_err(|error| {
        let rest = match error {
            nom::Err::Error(failure) | nom::Err::Failure(failure) => failure.input.trim_start(),
            nom::Err::Incomplete(_) => "",
        };
        text[..text.len() - rest.len()].matches('\n').count() + 1
    })
}

fn token<'a>(text: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = Failure<'a>> {
    preceded(multispace0, tag(text))
}

/// `['name'] = {'cause';'cause';};`
fn lua_entry(text: &str) -> IResult<&str, Entry<'_>> {
    let separator = || opt(preceded(multispace0, one_of(";,")));
    let causes = delimited(token("{"), many0(terminated(quoted, separator())), token("}"));
    terminated(separated_pair(delimited(token("["), quoted, token("]")), token("="), causes), separator()).parse(text)
}

fn quoted(text: &str) -> IResult<&str, &str> {
    delimited(token("'"), take_till(|character| character == '\'' || character == '\n'), char('\'')).parse(text)
}

fn python_entry(text: &str) -> IResult<&str, Entry<'_>> {
    let line = || {
        verify(preceded(multispace0, not_line_ending).map(str::trim), |line: &str| !["", START, END].contains(&line))
    };
    (line(), delimited(token(START), many0(line()), token(END))).parse(text)
}
