//! Scripts: their names and source, and positions in them as lines and columns.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Object;
use crate::dump::Address;
use crate::graph::Location;
use crate::text;
use crate::v8::layout::Kind;

#[derive(Clone, Copy)]
pub struct Script<'h>(Object<'h>);

/// Where each line starts, for the scripts asked about so far. V8 computes its own list only on demand.
#[derive(Default)]
pub(crate) struct ScriptLines(Mutex<FxHashMap<Address, Option<Arc<[usize]>>>>);

impl<'h> Deref for Script<'h> {
    type Target = Object<'h>;

    fn deref(&self) -> &Object<'h> {
        &self.0
    }
}

impl<'h> Object<'h> {
    pub fn as_script(self) -> Option<Script<'h>> {
        self.of_kind(Kind::Script).map(Script)
    }
}

impl<'h> Script<'h> {
    /// Its path or URL; empty if it has none.
    pub fn name(&self) -> Cow<'h, str> {
        text::script_name(self.name_at(self.layout().script.name).unwrap_or_default())
    }

    /// The source of Node's own modules is in the executable, so without that it cannot be read.
    pub fn source(&self) -> Option<Object<'h>> {
        self.field(self.layout().script.source).filter(|source| source.kind().is_string())
    }

    pub fn excerpt(&self, range: Range<usize>) -> Option<String> {
        Some(String::from_utf16_lossy(self.source()?.text(range.end)?.units.get(range.start..)?))
    }

    fn line_starts(&self) -> Option<Arc<[usize]>> {
        let compute = || {
            let units = self.source()?.text(usize::MAX)?.units;
            let ends_line = |&index: &usize| match char::from_u32(units[index].into()) {
                Some('\r') => units.get(index + 1) != Some(&u16::from(b'\n')),
                character => matches!(character, Some('\n' | '\u{2028}' | '\u{2029}')),
            };
            Some(std::iter::once(0).chain((0..units.len()).filter(ends_line).map(|index| index + 1)).collect())
        };
        let mut known = self.heap.script_lines.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(self.address).or_insert_with(compute).clone()
    }

    /// `position` counts characters from the start of the source.
    pub fn locate(&self, position: usize) -> Option<Location> {
        let (fields, starts) = (&self.layout().script, self.line_starts()?);
        let line = starts.partition_point(|&start| start <= position) - 1;
        let offset = |field| self.tagged(field).and_then(|offset| offset.smi()).map_or(0, i64::from);
        let column = (position - starts[line]) as i64 + if line == 0 { offset(fields.column_offset) } else { 0 };
        Some(Location {
            script: self.name().into_owned(),
            script_id: offset(fields.id) as u32,
            line: (line as i64 + offset(fields.line_offset) + 1).try_into().ok()?,
            column: (column + 1).try_into().ok()?,
        })
    }
}
