//! One frame in full.

use std::sync::Arc;

use super::meanings::code_view;
use super::{code, memory};
use crate::error::{Error, Result};
use crate::report::calls::CallView;
use crate::report::{Facts, Report, Section, Table, Value, View};
use crate::stack::{Frame, Stacks};
use crate::v8::{self, Detail};

/// For the outermost frame, whose end is not known.
const DEFAULT_WORDS: u64 = 32;

/// A receiver or argument, as it is shown.
pub struct ShownValue {
    pub name: String,
    /// `None` for what is not in the heap, such as a small integer.
    pub reference: Option<String>,
    /// `None` if it was optimised away.
    pub preview: Option<String>,
}

impl ShownValue {
    fn preview_cell(&self) -> Value {
        self.preview.clone().map_or_else(|| "<optimised away>".into(), Value::private)
    }

    pub fn record(&self) -> Value {
        let reference = self.reference.clone().map(Value::reference).into();
        Value::Record(vec![
            ("name", self.name.clone().into()),
            ("ref", reference),
            ("preview", Value::or_unknown(self.preview.clone().map(Value::private))),
        ])
    }
}

/// The receiver, then the arguments.
pub fn values(stacks: &Stacks, frame: &Frame) -> Vec<ShownValue> {
    let (Some(call), Some(runtime)) = (&frame.call, stacks.runtime()) else { return Vec::new() };
    let heap = runtime.isolate(call.isolate).heap;
    let shown = call.arguments(runtime).into_iter().map(|argument| ShownValue {
        name: argument.name,
        reference: argument
            .value
            .and_then(v8::Value::tagged)
            .and_then(|value| heap.object(value))
            .map(|object| object.address().to_string()),
        preview: argument.value.map(|value| heap.preview(value, Detail::BRIEF)),
    });
    shown.collect()
}

pub fn report(stacks: &Arc<Stacks>, thread: Option<u64>, index: usize) -> Result<Report> {
    let thread = code::thread(stacks, thread)?;
    let (frames, id) = (&stacks.of(thread).frames, thread.id);
    let missing = || Error::input(format!("thread {id} has no frame {index}"), "`heapgrok stacks FILE` numbers them");
    let frame = frames.get(index).ok_or_else(missing)?;
    let mut report =
        Report::new(format!("Frame {index} of thread {id}: {}", frame.label())).with(facts(stacks, frame, index));
    if let (Some(call), Some(runtime)) = (&frame.call, stacks.runtime()) {
        let source =
            call.source(runtime).map(|text| Section::Listing { key: "source", title: "Source".to_owned(), text });
        report.sections.extend(source);
        let table = Table::of("values", "Receiver and arguments", values(stacks, frame))
            .column("name", "Name", |value| value.name.clone())
            .column("ref", "Ref", |value| value.reference.clone().map(Value::reference))
            .column("preview", "Value", ShownValue::preview_cell)
            .link(|value| value.reference.clone().map(View::inspect))
            .when_empty("The compiler kept no record of them here.");
        return Ok(report.with_main(table));
    }
    let Some(sp) = frame.sp else { return Ok(report) };
    let end = frames[index..].iter().filter_map(|frame| frame.sp).find(|&end| end > sp);
    let count = end.map_or(DEFAULT_WORDS, |end| (end - sp) / stacks.dump().memory().encoding().word_size as u64);
    Ok(report.with_main(memory::words_table("On the stack".to_owned(), stacks, sp, count as usize)))
}

fn facts(stacks: &Stacks, frame: &Frame, index: usize) -> Facts {
    let site = &frame.site;
    let closure = frame.call.as_ref().zip(stacks.runtime()).and_then(|(call, runtime)| call.function(runtime));
    let closure = closure.map(|closure| closure.address().to_string());
    let kind = [Some(site.kind.name()), site.tier, site.inlined.then_some("inlined")];
    Facts::new("")
        .fact("function", "Function", site.function.clone())
        .leading_to(closure.clone().map(View::inspect))
        .for_scripts("closure", closure.map(Value::reference))
        .for_people("Kind", kind.into_iter().flatten().collect::<Vec<_>>().join(", "))
        .for_scripts("kind", site.kind.name())
        .for_scripts("tier", site.tier)
        .fact("position", if site.is_function_start { "Function at" } else { "Position" }, site.in_source())
        .fact("module", "Module", site.in_module())
        .fact("address", "Address", Value::Address(frame.address.0))
        .leading_to(code_view(frame.address))
        .fact("stack_pointer", "Stack pointer", frame.sp.map(|sp| Value::Address(sp.0)))
        .leading_to(frame.sp.map(|sp| View::memory(sp.0)))
        .fact("trust", "Found by", frame.trust.name())
        .for_people("GC causes", site.module.as_ref().map(|_| "how this function can reach a collection"))
        // A return address can be the first of the next function.
        .leading_to(View::Calls(CallView::Causes { address: frame.address.0.saturating_sub((index > 0).into()) }))
}
