//! One frame in full.

use std::sync::Arc;

use super::meanings::code_view;
use super::{code, memory};
use crate::error::{Error, Result};
use crate::report::calls::CallView;
use crate::report::{Facts, Report, Value, View};
use crate::stack::Stacks;

/// For the outermost frame, whose end is not known.
const DEFAULT_WORDS: u64 = 32;

pub fn report(stacks: &Arc<Stacks>, thread: Option<u64>, index: usize) -> Result<Report> {
    let thread = code::thread(stacks, thread)?;
    let (frames, thread) = (&stacks.of(thread).frames, thread.id);
    let frame = frames.get(index).ok_or_else(|| {
        Error::input(format!("thread {thread} has no frame {index}"), "`heapgrok stacks FILE` numbers them")
    })?;
    let site = &frame.site;
    let facts = Facts::new("")
        .fact("function", "Function", site.function.clone())
        .fact("kind", "Kind", site.kind.name())
        .fact("source", "Source", site.in_source())
        .fact("module", "Module", site.in_module())
        .fact("address", "Address", Value::Address(frame.address.0))
        .leading_to(code_view(frame.address))
        .fact("stack_pointer", "Stack pointer", frame.sp.map(|sp| Value::Address(sp.0)))
        .leading_to(frame.sp.map(|sp| View::memory(sp.0)))
        .fact("trust", "Found by", frame.trust.name())
        .for_people("GC causes", site.module.as_ref().map(|_| "how this function can reach a collection"))
        // A return address can be the first of the next function.
        .leading_to(View::Calls(CallView::Causes { address: frame.address.0.saturating_sub((index > 0).into()) }));
    let report = Report::new(format!("Frame {index} of thread {thread}: {}", frame.label())).with(facts);
    let Some(sp) = frame.sp else { return Ok(report) };
    let end = frames[index..].iter().filter_map(|frame| frame.sp).find(|&end| end > sp);
    let count = end.map_or(DEFAULT_WORDS, |end| (end - sp) / stacks.dump().memory().encoding().word_size as u64);
    Ok(report.with_main(memory::words_table("On the stack".to_owned(), stacks, sp, count as usize)))
}
