//! A JavaScript frame's receiver, arguments and source.

use std::sync::Arc;

use super::translation::Place;
use super::{Isolate, Runtime};
use crate::dump::Address;
use crate::v8::{Object, Shared, Tagged, Value, WORD};

/// V8's own limit.
const MAX_ARGUMENTS: u64 = 0xfffe;
const MAX_PARAMETER_TEXT: usize = 400;
const CONTEXT_LINES: usize = 4;
/// Minified code is one long line, of which only the part around the call is of use.
const CONTEXT_CHARACTERS: usize = 600;
const SHOWN_COLUMNS: usize = 120;

/// What leads from a frame into the heap.
#[derive(Clone, Debug)]
pub struct JsCall {
    pub isolate: usize,
    pub(super) fp: Option<Address>,
    pub(super) shared: Tagged,
    pub(super) position: Option<usize>,
    pub(super) values: Values,
}

#[derive(Clone, Debug)]
pub(super) enum Values {
    /// Where the caller pushed them.
    InFrame,
    /// Wherever the code that the function was inlined into keeps them.
    Placed(Arc<[Place]>),
    Unknown,
}

pub struct Argument {
    /// `this`, a parameter's name, or `arguments[2]`.
    pub name: String,
    /// `None` if it was optimised away.
    pub value: Option<Value>,
}

impl JsCall {
    fn shared<'r>(&self, runtime: &'r Runtime) -> Option<Shared<'r>> {
        runtime.isolate(self.isolate).heap.object(self.shared)?.as_shared()
    }

    /// The closure, which an inlined call does not have.
    pub fn function<'r>(&self, runtime: &'r Runtime) -> Option<Object<'r>> {
        let isolate = runtime.isolate(self.isolate);
        isolate.object_in(self.fp.filter(|_| matches!(self.values, Values::InFrame))?, isolate.layout.frame.function)
    }

    /// The receiver, then the arguments, as they are now; nothing where the code keeps no record of them.
    pub fn arguments(&self, runtime: &Runtime) -> Vec<Argument> {
        let (isolate, Some(shared), Some(fp)) = (runtime.isolate(self.isolate), self.shared(runtime), self.fp) else {
            return Vec::new();
        };
        let values = match &self.values {
            Values::InFrame => pushed(isolate, fp, &shared).unwrap_or_default(),
            Values::Placed(places) => places.iter().map(|place| place.value(isolate.heap, fp)).collect(),
            Values::Unknown => Vec::new(),
        };
        let mut names = std::iter::once("this".to_owned()).chain(parameter_names(&shared).unwrap_or_default());
        let named = |(index, value)| Argument {
            name: names.next().unwrap_or_else(|| format!("arguments[{}]", index - 1)),
            value,
        };
        values.into_iter().enumerate().map(named).collect()
    }

    /// Whether the source at the call reads `object.method(`.
    pub fn is_call_of(&self, runtime: &Runtime, object: &str, method: &str) -> bool {
        let text = || {
            let position = self.position?;
            self.shared(runtime)?
                .script()?
                .excerpt(position.checked_sub(object.len() + 1)?..position + method.len() + 1)
        };
        text() == Some(format!("{object}.{method}("))
    }

    /// The numbered lines around the call, with a mark under it.
    pub fn source(&self, runtime: &Runtime) -> Option<String> {
        let (script, position) = (self.shared(runtime)?.script()?, self.position?);
        let end = script.source()?.string_length()?.min(position + CONTEXT_CHARACTERS);
        let (before, after) =
            (script.excerpt(position.saturating_sub(CONTEXT_CHARACTERS)..position)?, script.excerpt(position..end)?);
        let (before, after) = (before.replace('\t', "  "), after.replace('\t', "  "));
        let (mut above, mut below) = (before.rsplit('\n'), after.split('\n'));
        let head: Vec<char> = above.next()?.chars().collect();
        let head: String = head[head.len().saturating_sub(SHOWN_COLUMNS / 2)..].iter().collect();
        let line = script.locate(position)?.line as usize;
        let numbered = |number: usize, text: &str| {
            format!("{number:>5} | {}", crate::text::clipped(text.trim_end(), SHOWN_COLUMNS))
        };
        let mut lines: Vec<String> =
            above.zip((1..line).rev()).take(CONTEXT_LINES).map(|(text, number)| numbered(number, text)).collect();
        lines.reverse();
        lines.push(numbered(line, &format!("{head}{}", below.next()?)));
        lines.push(format!("      | {}^", " ".repeat(unicode_width::UnicodeWidthStr::width(&*head))));
        lines.extend(below.zip(line + 1..).take(CONTEXT_LINES).map(|(text, number)| numbered(number, text)));
        Some(lines.join("\n"))
    }
}

/// The receiver and the arguments that the caller pushed.
fn pushed(isolate: Isolate, fp: Address, shared: &Shared) -> Option<Vec<Option<Value>>> {
    let fields = &isolate.layout.frame;
    let value = |index: u64| isolate.slot(fp + index * WORD as u64, fields.arguments).map(Value::Tagged);
    let Some(count) = fields.argument_count else {
        // Without a count there are always as many as the function declares, and the receiver was pushed first.
        let declared = shared.number::<2>(fields.parameter_count).filter(|&count| count <= MAX_ARGUMENTS)?;
        return Some((0..=declared).rev().map(value).collect());
    };
    let count = u64::from(isolate.word(fp, count)? as u32).checked_sub(fields.counts_receiver.into())?;
    (count <= MAX_ARGUMENTS).then(|| (0..=count).map(value).collect())
}

/// From the source, up to the first parameter that is not a plain name.
fn parameter_names(shared: &Shared) -> Option<Vec<String>> {
    let range = shared.source_range()?;
    let text = shared.script()?.excerpt(range.start..range.end.min(range.start + MAX_PARAMETER_TEXT))?;
    let list = match text.strip_prefix("async").unwrap_or(&text).trim_start().strip_prefix('(') {
        Some(list) => list.split_once(')')?.0,
        None => text.split_once("=>")?.0.trim_start_matches("async "),
    };
    let is_name =
        |name: &&str| !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "_$".contains(letter));
    Some(list.split(',').map(str::trim).take_while(is_name).map(str::to_owned).collect())
}
