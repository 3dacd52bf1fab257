//! Arithmetic on an object's own fields, for sizes and offsets that vary from one object to the next.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::character::complete::{char, space0};
use nom::combinator::{all_consuming, map_opt, value};
use nom::multi::fold_many0;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

// These bound what a hostile table file can cost. The longest real formula has a third of each.
const MAX_STEPS: usize = 2048;
const MAX_NESTING: usize = 48;
const MAX_OPERANDS: usize = 32;

/// The field that says how many bytes a tagged value has in the heap; 8 where a table lacks it.
pub const SLOT_SIZE: &str = "slot";

#[derive(Clone, Copy, Debug)]
pub struct Formula {
    pub name: &'static str,
    pub text: &'static str,
    /// In postfix order, with every name replaced by its definition.
    pub steps: &'static [Step],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Number(i64),
    /// The object's own address.
    This,
    /// The unsigned value of so many bytes at an address.
    Read(u8),
    Apply(Operator),
    /// `if(condition, then, else)`. A read that fails in the branch not taken does no harm.
    Choose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    And,
    Or,
    ShiftRight,
    Less,
    Equal,
    /// Rounds up to a multiple.
    Align,
}

impl Operator {
    fn apply(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::And => Some(left & right),
            Self::Or => Some(left | right),
            Self::ShiftRight => left.checked_shr(right.try_into().ok()?),
            Self::Less => Some((left < right).into()),
            Self::Equal => Some((left == right).into()),
            Self::Align => (left as u64).checked_next_multiple_of(right as u64).map(|aligned| aligned as i64),
        }
    }
}

/// `base + scale * (field >> shift & mask)`, which nearly every size is and the heap walk computes without interpreting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linear {
    pub base: u16,
    pub scale: u16,
    pub offset: u16,
    pub shift: u8,
    pub mask: u32,
}

impl Linear {
    /// The value of the field in `object`.
    #[inline]
    pub fn length(self, object: &[u8]) -> Option<u64> {
        let field = u32::from_le_bytes(*object.get(self.offset.into()..)?.first_chunk()?);
        Some(u64::from(field >> self.shift & self.mask))
    }
}

impl Formula {
    /// `read(address, width)` gives the bytes of the dump.
    pub fn evaluate(&self, object: u64, read: impl Fn(u64, u8) -> Option<u64>) -> Option<i64> {
        let mut stack = [None; MAX_OPERANDS];
        let mut depth = 0;
        for &step in self.steps {
            depth -= step.operands();
            let operand = |index: usize| -> Option<i64> { stack[depth + index] };
            stack[depth] = match step {
                Step::Number(number) => Some(number),
                Step::This => Some(object as i64),
                Step::Read(width) => operand(0).and_then(|address| read(address as u64, width)).map(|bits| bits as i64),
                Step::Apply(operator) => operand(0).zip(operand(1)).and_then(|(a, b)| operator.apply(a, b)),
                Step::Choose => operand(0).and_then(|condition| operand(if condition != 0 { 1 } else { 2 })),
            };
            depth += 1;
        }
        stack[0]
    }

    pub fn as_linear(&self) -> Option<Linear> {
        use {Operator::*, Step::*};
        let &[Number(base), Number(scale), This, Number(offset), Apply(Add), Read(width @ ..=4), ref rest @ ..] =
            self.steps
        else {
            return None;
        };
        let whole = u32::MAX >> (32 - 8 * width);
        let (shift, mask) = match *rest {
            [Apply(Multiply), Apply(Add)] => (0, whole),
            [Number(mask), Apply(And), Apply(Multiply), Apply(Add)] => (0, whole & mask as u32),
            [Number(shift @ 0..32), Apply(ShiftRight), Apply(Multiply), Apply(Add)] => (shift as u8, whole >> shift),
            _ => return None,
        };
        let small = |number: i64| u16::try_from(number).ok();
        Some(Linear { base: small(base)?, scale: small(scale)?, offset: small(offset)?, shift, mask })
    }

    /// The value of a formula that reads nothing.
    pub fn as_constant(&self) -> Option<i64> {
        self.evaluate(0, |_, _| None)
    }
}

impl Step {
    fn operands(self) -> usize {
        match self {
            Self::Number(_) | Self::This => 0,
            Self::Read(_) => 1,
            Self::Apply(_) => 2,
            Self::Choose => 3,
        }
    }
}

/// Decimal, or hexadecimal after `0x`.
pub fn number(text: &str) -> Option<i64> {
    text.strip_prefix("0x").map_or_else(|| text.parse().ok(), |digits| i64::from_str_radix(digits, 16).ok())
}

/// `definition` gives the text that a name stands for.
pub fn compile<'a>(text: &'a str, definition: &'a dyn Fn(&str) -> Option<&'a str>) -> Result<Vec<Step>, String> {
    let steps = Grammar { definition, nesting: 0 }.whole(text);
    let steps = steps.ok_or("the formula is malformed, too large, or names something that is not defined")?;
    let mut depths = steps.iter().scan(0, |depth, step| {
        *depth = *depth + 1 - step.operands();
        Some(*depth)
    });
    if depths.any(|depth| depth > MAX_OPERANDS) { Err("the formula nests too deeply".to_owned()) } else { Ok(steps) }
}

type Parsed<'a> = IResult<&'a str, Vec<Step>>;

/// From the loosest binding to the tightest, as in Rust.
const PRECEDENCE: [&[(&str, Operator)]; 6] = [
    &[("==", Operator::Equal), ("<", Operator::Less)],
    &[("|", Operator::Or)],
    &[("&", Operator::And)],
    &[(">>", Operator::ShiftRight)],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide)],
];

#[derive(Clone, Copy)]
struct Grammar<'a> {
    definition: &'a dyn Fn(&str) -> Option<&'a str>,
    nesting: usize,
}

impl<'a> Grammar<'a> {
    fn whole(self, text: &'a str) -> Option<Vec<Step>> {
        all_consuming(|text| self.expression(text)).parse(text.trim()).ok().map(|(_, steps)| steps)
    }

    fn expression(self, text: &'a str) -> Parsed<'a> {
        if self.nesting > MAX_NESTING {
            return Err(too_large(text));
        }
        Self { nesting: self.nesting + 1, ..self }.binary(0, text)
    }

    fn binary(self, level: usize, text: &'a str) -> Parsed<'a> {
        let Some(operators) = PRECEDENCE.get(level) else {
            return delimited(space0, |text| self.atom(text), space0).parse(text);
        };
        let symbol = map_opt(take_while1(|character| "=<|&>+-*/".contains(character)), |found| {
            operators.iter().find(|(symbol, _)| *symbol == found).map(|&(_, operator)| operator)
        });
        let (text, first) = self.binary(level + 1, text)?;
        let mut total = first.len();
        let operand = move |text| {
            let (rest, steps) = self.binary(level + 1, text)?;
            total += steps.len();
            if total > MAX_STEPS { Err(too_large(text)) } else { Ok((rest, steps)) }
        };
        let append = |left: Vec<Step>, (operator, right): (Operator, Vec<Step>)| applied(operator, left, right);
        fold_many0((symbol, operand), || first.clone(), append).parse(text)
    }

    fn atom(self, text: &'a str) -> Parsed<'a> {
        let inner = |text| self.expression(text);
        let next = |text| preceded(char(','), inner).parse(text);
        let read = |text| {
            let width = alt((value(1, tag("8")), value(2, tag("16")), value(4, tag("32")), value(8, tag("64"))));
            (width, delimited(char('['), inner, char(']'))).parse(text)
        };
        let word = take_while1(|character: char| character.is_ascii_alphanumeric() || "_.".contains(character));
        let (rest, steps) = alt((
            delimited(char('('), inner, char(')')),
            delimited(tag("if("), (inner, next, next), char(')'))
                .map(|(a, b, c)| [a, b, c, vec![Step::Choose]].concat()),
            delimited(tag("align("), (inner, next), char(')')).map(|(a, b)| applied(Operator::Align, a, b)),
            preceded(tag("u"), read).map(|(width, offset)| own_field(offset, width)),
            delimited(tag("smi["), inner, char(']')).map(|offset| self.smi(offset)),
            preceded(tag("mem"), read).map(|(width, address)| [address, vec![Step::Read(width)]].concat()),
            map_opt(word, |word| match number(word) {
                Some(number) => Some(vec![Step::Number(number)]),
                None => self.whole((self.definition)(word)?),
            }),
        ))
        .parse(text)?;
        if steps.len() > MAX_STEPS { Err(too_large(text)) } else { Ok((rest, steps)) }
    }

    /// A compressed Smi has a tag bit below it, and a whole one is the upper half of its word.
    fn smi(self, offset: Vec<Step>) -> Vec<Step> {
        match (self.definition)(SLOT_SIZE) {
            Some("4") => applied(Operator::ShiftRight, own_field(offset, 4), vec![Step::Number(1)]),
            _ => own_field(applied(Operator::Add, offset, vec![Step::Number(4)]), 4),
        }
    }
}

fn own_field(offset: Vec<Step>, width: u8) -> Vec<Step> {
    [vec![Step::This], offset, vec![Step::Apply(Operator::Add), Step::Read(width)]].concat()
}

/// Numbers are combined at once, so that a linear size is recognised however its constants are written.
fn applied(operator: Operator, left: Vec<Step>, right: Vec<Step>) -> Vec<Step> {
    if let (&[Step::Number(left)], &[Step::Number(right)]) = (&left[..], &right[..])
        && let Some(number) = operator.apply(left, right)
    {
        return vec![Step::Number(number)];
    }
    [left, right, vec![Step::Apply(operator)]].concat()
}

fn too_large(text: &str) -> nom::Err<nom::error::Error<&str>> {
    nom::Err::Failure(nom::error::Error::new(text, nom::error::ErrorKind::TooLarge))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn formula(text: &'static str) -> Result<Formula, String> {
        let definition = |name: &str| match name {
            "length" => Some("u32[12]"),
            SLOT_SIZE => Some("4"),
            "endless" => Some("endless + endless"),
            _ => None,
        };
        Ok(Formula { name: "", text, steps: compile(text, &definition)?.leak() })
    }

    fn value(text: &'static str) -> Option<i64> {
        formula(text).unwrap().evaluate(1000, |address, width| (address == 1012 && width == 4).then_some(5))
    }

    #[test]
    fn operators_bind_as_in_rust() {
        assert_eq!(value("2 + 3 * length"), Some(17));
        assert_eq!(value("length >> 1 & 3 == 2"), Some(1));
        assert_eq!(value("align(mem32[1012] - 1 - 1, 0x10)"), Some(16));
    }

    #[test]
    fn only_the_branch_taken_must_be_readable() {
        assert_eq!(value("if(length < 75, 1, u8[99])"), Some(1));
        assert_eq!(value("if(length < 5, 1, u8[99])"), None);
        assert_eq!(value("1 / 0"), None);
    }

    #[test]
    fn linear_sizes_are_recognised() {
        assert_eq!(
            formula("16 + 8 * length").unwrap().as_linear(),
            Some(Linear { base: 16, scale: 8, offset: 12, shift: 0, mask: u32::MAX })
        );
        assert_eq!(
            formula("2 * slot + slot * smi[slot]").unwrap().as_linear(),
            Some(Linear { base: 8, scale: 4, offset: 4, shift: 1, mask: u32::MAX >> 1 })
        );
    }

    #[test]
    fn circular_and_unknown_names_are_refused() {
        assert!(formula("endless").is_err() && formula("1 + nothing").is_err());
    }
}
