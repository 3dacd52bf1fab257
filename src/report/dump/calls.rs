//! A dump's threads as a call tree, and its native frames as causes of collections.

use crate::calltree::Function;
use crate::dump::{Address, Module};
use crate::error::{Error, Result};
use crate::report::Report;
use crate::report::calls::{self, CallView, CauseReports};
use crate::stack::{Frame, Stacks};

pub fn report(stacks: &Stacks, causes: &CauseReports, view: &CallView) -> Result<Option<Report>> {
    match view {
        CallView::Tree(options) => {
            let threads = stacks.dump().threads().iter();
            calls::of_threads(threads.map(|thread| stacks.of(thread).frames.iter().map(function).collect()), options)
                .map(Some)
        }
        CallView::Causes { address } => causes_at(stacks, causes, Address(*address)).map(Some),
        CallView::Timeline(_) => Ok(None),
    }
}

/// Without the line of the call, so that all calls from one function are one node.
fn function(frame: &Frame) -> Function {
    Function::at(&frame.label(), frame.site.file.as_deref().unwrap_or_default(), 0, 0)
}

fn causes_at(stacks: &Stacks, causes: &CauseReports, address: Address) -> Result<Report> {
    let memory = stacks.dump().memory();
    let found = memory.module_at(address).and_then(|module| Some((module, memory.binary(module)?)));
    let (module, binary) =
        found.ok_or_else(|| Error::input("the file that holds this code was not found", "give --exe or --sysroot"))?;
    let is_library = |module: &&Module| module.name().starts_with("libnode");
    let runtime = stacks.dump().modules().iter().find(is_library).or(stacks.dump().executable());
    let runtime = runtime.and_then(|module| memory.binary(module));
    causes.report(binary, (address - module.base).wrapping_add(binary.linked_base()), runtime.map(AsRef::as_ref))
}
