//! What `.cpuprofile` and `.heapprofile` files have in common.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::json::{Cursor, Flaw};
use super::{Builder, CallTree, Function, FunctionIndex, Unit, cpu_profile, heap_profile};
use crate::error::{Error, Result, Warning};
use crate::input::{Input, JsonText};

pub struct Profile {
    pub tree: CallTree,
    pub warnings: Vec<Warning>,
}

impl Profile {
    pub fn read(input: &Input) -> Result<Self> {
        let mut cursor = Cursor::new(input.bytes());
        let read = cursor.expect(b'{').and_then(|()| match unit(input.bytes()) {
            Some(Unit::Bytes) => heap_profile::read(cursor),
            _ => cpu_profile::read(cursor),
        });
        read.map_err(|flaw| {
            let next_step = match flaw {
                Flaw::CutShort => "its writer was probably killed; record it again",
                _ => "record it again",
            };
            Error::input(format!("{} {flaw}", input.path().display()), next_step)
        })
    }
}

pub fn is_profile(input: &Input) -> bool {
    unit(input.bytes()).is_some()
}

/// What the first member that only one kind of file has says that this one measures. A snapshot has `nodes` and
/// `samples` too.
fn unit(text: &[u8]) -> Option<Unit> {
    let mut cursor = Cursor::new(text);
    cursor.expect(b'{').ok()?;
    loop {
        match &*cursor.member().ok()?? {
            "head" => return Some(Unit::Bytes),
            "startTime" | "endTime" | "timeDeltas" => return Some(Unit::Microseconds),
            "nodes" => return (cursor.take(b'[') && cursor.take(b'{')).then_some(Unit::Microseconds),
            "snapshot" | "edges" | "strings" => return None,
            _ => cursor.skip().ok()?,
        }
    }
}

/// Lines and columns start at 0 here, and -1 is unknown.
#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
pub(super) struct CallFrame<'a> {
    #[serde(borrow)]
    function_name: JsonText<'a>,
    #[serde(borrow, default)]
    url: JsonText<'a>,
    line_number: Option<i32>,
    column_number: Option<i32>,
}

/// Spares most of a large profile's frames a copy of their strings.
#[derive(Default)]
pub(super) struct Frames<'a>(FxHashMap<CallFrame<'a>, FunctionIndex>);

impl<'a> Frames<'a> {
    /// `None` for the frame that V8 puts above all others.
    pub fn function(&mut self, frame: CallFrame<'a>, builder: &mut Builder) -> Option<FunctionIndex> {
        let is_root = frame.function_name.0 == Function::ROOT && frame.url.0.is_empty();
        let from_one = |position: Option<i32>| position.map_or(0, |position| i64::from(position) + 1);
        let index = |frame: &CallFrame| {
            let (line, column) = (from_one(frame.line_number), from_one(frame.column_number));
            builder.function(Function::at(
                &frame.function_name.0,
                &crate::text::script_name(frame.url.0.as_ref().into()),
                line,
                column,
            ))
        };
        (!is_root).then(|| *self.0.entry(frame).or_insert_with_key(index))
    }
}
