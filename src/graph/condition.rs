//! `--where`: a test of an object's properties.

use std::cmp::Ordering;
use std::str::FromStr;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag};
use nom::character::complete::{char, space0};
use nom::combinator::{all_consuming, opt, rest};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};
use regex::Regex;

use super::{Analysis, NodeIndex, NodeKind};

/// `NAME`, `NAME=TEXT`, `NAME!=TEXT`, `NAME~REGEX`, `NAME<NUMBER` and so on, where NAME may be a `/REGEX/`.
#[derive(Clone, Debug)]
pub struct Condition {
    property: Property,
    test: Test,
}

#[derive(Clone, Debug)]
enum Property {
    Named(String),
    Matching(Regex),
}

#[derive(Clone, Debug)]
enum Test {
    Exists,
    Equals(String),
    Differs(String),
    Matches(Regex),
    Compares(fn(Ordering) -> bool, f64),
}

/// Whether the name is a pattern, the name, and the operator with its operand.
type Parts<'a> = ((bool, &'a str), Option<(&'a str, &'a str)>);

fn parts(text: &str) -> IResult<&str, Parts<'_>> {
    let pattern = delimited(char('/'), is_not("/"), char('/')).map(|pattern| (true, pattern));
    let name = is_not("=!~<>").map(|name: &str| (false, name.trim()));
    let operator = alt((tag("!="), tag("=="), tag("<="), tag(">="), tag("="), tag("~"), tag("<"), tag(">")));
    all_consuming((alt((pattern, name)), opt((preceded(space0, operator), rest.map(str::trim))))).parse(text)
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (_, ((is_pattern, name), comparison)) =
            parts(text).map_err(|_| "write NAME, NAME=TEXT, NAME!=TEXT, NAME~REGEX, NAME<NUMBER or NAME>NUMBER")?;
        let regex = |pattern| Regex::new(pattern).map_err(|error| error.to_string());
        let property = if is_pattern { Property::Matching(regex(name)?) } else { Property::Named(name.to_owned()) };
        let Some((operator, operand)) = comparison else { return Ok(Self { property, test: Test::Exists }) };
        let unquoted = || serde_json::from_str(operand).unwrap_or_else(|_| operand.to_owned());
        let number = || operand.parse().map_err(|_| format!("`{operand}` is not a number"));
        let test = match operator {
            "~" => Test::Matches(regex(operand)?),
            "!=" => Test::Differs(unquoted()),
            "<" => Test::Compares(Ordering::is_lt, number()?),
            "<=" => Test::Compares(Ordering::is_le, number()?),
            ">" => Test::Compares(Ordering::is_gt, number()?),
            ">=" => Test::Compares(Ordering::is_ge, number()?),
            _ => Test::Equals(unquoted()),
        };
        Ok(Self { property, test })
    }
}

impl Condition {
    pub fn holds(&self, heap: &Analysis, node: NodeIndex) -> bool {
        // These are most of a heap, and in a dump it takes several reads to find that one has no properties.
        let kind = heap.graph().kind(node);
        if kind.is_string() || matches!(kind, NodeKind::Number | NodeKind::Array) {
            return false;
        }
        let source = heap.source();
        let passes = |text: &str| self.test.passes(text);
        match &self.property {
            Property::Named(name) => source.property_text(node, name).is_some_and(|text| passes(&text)),
            Property::Matching(pattern) => source.any_property(node, &|name| pattern.is_match(name), &passes),
        }
    }
}

impl Test {
    fn passes(&self, value: &str) -> bool {
        match self {
            Self::Exists => true,
            Self::Equals(text) => value == text,
            Self::Differs(text) => value != text,
            Self::Matches(pattern) => pattern.is_match(value),
            Self::Compares(accepts, limit) => {
                value.parse::<f64>().ok().and_then(|number| number.partial_cmp(limit)).is_some_and(accepts)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_operator_tests_a_value() {
        for (condition, passing, failing) in [
            ("name = a b", "a b", "a"),
            (r#"name=" a""#, " a", "a"),
            ("name!=a", "b", "a"),
            ("/^n/~^a.$", "ab", "ba"),
            ("age>=2.5", "2.5", "old"),
            ("age<3", "-1", "3"),
        ] {
            let test = condition.parse::<Condition>().unwrap().test;
            assert!(test.passes(passing) && !test.passes(failing), "{condition}");
        }
        assert!(["", "=a", "a~(", "a>b", "a!b"].iter().all(|text| text.parse::<Condition>().is_err()));
    }
}
