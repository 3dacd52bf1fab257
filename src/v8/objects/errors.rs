//! An Error's stack. V8 formats it only when a program first reads it, so often there are just the raw frames.

use std::fmt::Write;

use super::Object;
use crate::v8::layout::Kind;

const MAX_STACK_TEXT: usize = 100_000;
const MAX_FRAMES: usize = 200;

// Before V8 9, each frame is an index into one array, whose entries have the fields of a CallSiteInfo.
const FRAME_INDEX_SLOT: usize = 2;
const FRAME_ARRAY_ENTRY: usize = 6;

impl<'h> Object<'h> {
    /// `TypeError: message`.
    pub fn error_heading(&self) -> String {
        let inherited = |name| self.prototype_chain().find_map(|holder| holder.get_object(name))?.name_text();
        let (class, name) = (self.class_name(), inherited("name"));
        let name = match name.filter(|name| !class.contains(&**name)) {
            Some(name) if name.ends_with("Error") => format!("{class} [{name}]").into(),
            name => name.unwrap_or(class),
        };
        match inherited("message").filter(|message| !message.is_empty()) {
            Some(message) => format!("{name}: {message}"),
            None => name.into_owned(),
        }
    }

    /// Its text, or what V8 will make that from.
    pub(crate) fn stored_stack(&self) -> Option<Self> {
        let assigned = self.get_object("stack").filter(|stack| stack.kind().is_string());
        let stored = assigned
            .or_else(|| self.get_known("error_stack_symbol"))
            .or_else(|| self.get_known("stack_trace_symbol"))?;
        if stored.type_name() == "ERROR_STACK_DATA_TYPE" { stored.first_field() } else { Some(stored) }
    }

    /// Of a stored stack.
    pub(crate) fn raw_frames(self) -> Option<Self> {
        self.elements().store.unwrap_or(self).of_kind(Kind::FixedArray)
    }

    /// What `error.stack` is, or would be.
    pub fn error_stack(&self) -> Option<String> {
        let stored = self.stored_stack()?;
        if stored.kind().is_string() {
            return Some(stored.lossy_text(MAX_STACK_TEXT)?.into_owned());
        }
        let frames = stored.raw_frames()?;
        let mut stack = self.error_heading();
        let call_sites = (0..MAX_FRAMES).map_while(|slot| self.heap.object(frames.slot(slot)?)?.call_site());
        for frame in call_sites.chain(frames.unboxed_call_sites()) {
            let _ = write!(stack, "\n    at {frame}");
        }
        Some(stack)
    }

    /// Newer releases put the fields of each CallSiteInfo straight into the array, the wrapped code first.
    fn unboxed_call_sites(self) -> impl Iterator<Item = String> {
        let is_code = move |&offset: &usize| {
            self.field(offset).is_some_and(|code| code.type_name().ends_with("CODE_WRAPPER_TYPE"))
        };
        let starts = (0..self.slot_count()).map(move |slot| self.slot_offset(slot)).filter(is_code).take(MAX_FRAMES);
        starts.map_while(move |start| self.call_site_at(start.checked_sub(self.layout().call_site.code)?))
    }

    fn call_site(&self) -> Option<String> {
        let (holder, base) = match self.type_name() {
            "STACK_TRACE_FRAME_TYPE" => {
                let frames = self.first_field()?;
                (
                    frames,
                    frames.slot_offset(self.tagged(FRAME_INDEX_SLOT * self.slot_size())?.count()? * FRAME_ARRAY_ENTRY),
                )
            }
            name if name.starts_with("CALL_SITE_INFO") || name == "STACK_FRAME_INFO_TYPE" => (*self, 0),
            _ => return None,
        };
        holder.call_site_at(base)
    }

    fn call_site_at(&self, base: usize) -> Option<String> {
        let fields = &self.layout().call_site;
        let Some(function) = self.field(base + fields.function).and_then(Object::as_function) else {
            return Some("<wasm>".to_owned());
        };
        let name = Some(function.name()).filter(|name| !name.is_empty()).unwrap_or("<anonymous>".into());
        let Some(script) = function.shared()?.script() else { return Some(format!("{name} (native)")) };
        let offset = self.tagged(base + fields.offset)?.smi()?;
        // In the array the parameters come before the flags.
        let flags = [0, self.slot_size()]
            .into_iter()
            .find_map(|skipped| self.tagged(base + fields.flags + skipped)?.count())?;
        let position = if fields.is_position_mask.is_set(flags as u64) {
            usize::try_from(offset).ok()
        } else {
            let code = self.field(base + fields.code);
            code.and_then(|code| {
                code.of_kind(Kind::BytecodeArray).or_else(|| code.first_field())?.source_position(offset.into())
            })
        };
        Some(match (position.and_then(|position| script.locate(position)), function.shared()?.location()) {
            (Some(call), _) => format!("{name} ({call})"),
            (None, Some(start)) => format!("{name} (in the function at {start})"),
            (None, None) => format!("{name} ({})", script.name()),
        })
    }
}
