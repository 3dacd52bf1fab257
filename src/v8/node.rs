//! What Node.js keeps in the heap about its process: versions, arguments, timers and handles.

use super::heap::Heap;
use super::layout::Kind;
use super::live::HeapGraph;
use super::objects::Object;
use super::tagged::WORD;
use crate::dump::Address;

const MAX_ARGUMENTS: usize = 1000;

pub struct Timer<'h> {
    pub object: Object<'h>,
    pub callback: Object<'h>,
    pub milliseconds: Option<f64>,
    pub repeats: bool,
}

pub struct Handle<'h> {
    /// The wrapper of the C++ handle: a `TCP`, `Pipe`, `Signal` and so on.
    pub object: Object<'h>,
    /// What the program sees of it: a `Server`, `Socket`, `ChildProcess` and so on.
    pub owner: Option<Object<'h>>,
}

impl Heap {
    /// `globalThis.process` is a getter for a variable that it captured.
    pub fn node_process(&self) -> Option<Object<'_>> {
        let property = self.global_object()?.get_object("process")?;
        let Some(accessors) = property.of_kind(Kind::AccessorPair) else { return Some(property) };
        self.object(accessors.field(self.layout.accessors.getter)?.captured("_process")?.tagged()?)
    }

    /// `node` or `v8`, from `process.versions`.
    pub fn version_of(&self, component: &str) -> Option<String> {
        Some(self.node_process()?.get_object("versions")?.get_object(component)?.name_text()?.into_owned())
    }

    /// The executable, Node's own options, and the program's arguments.
    pub fn node_arguments(&self) -> Option<Vec<String>> {
        let list = |name| -> Option<Vec<String>> {
            let elements = self.node_process()?.get_object(name)?.elements().iter().take(MAX_ARGUMENTS);
            Some(
                elements
                    .filter_map(|element| Some(self.object(element.value.tagged()?)?.name_text()?.into_owned()))
                    .collect(),
            )
        };
        let mut arguments = list("argv")?;
        let after_executable = arguments.len().min(1);
        arguments.splice(after_executable..after_executable, list("execArgv").unwrap_or_default());
        Some(arguments)
    }
}

impl HeapGraph {
    /// Those that have yet to fire or will fire again, and the one whose callback was running.
    pub fn timers(&self) -> Vec<Timer<'_>> {
        let timers = self.instances(|object| object.get("_idleTimeout").is_some() && object.class_name() == "Timeout");
        let pending = timers.into_iter().filter_map(|object| {
            let heap = object.heap();
            let is = |name, root| object.get(name).and_then(|value| value.tagged()) == heap.isolate.root(root);
            let callback = object
                .get_object("_onTimeout")
                .filter(|callback| callback.kind() > Kind::Proxy && !is("_destroyed", "true_value"))?;
            let milliseconds = object.get("_idleTimeout").and_then(|value| heap.number_value(value));
            Some(Timer { object, callback, milliseconds, repeats: !is("_repeat", "null_value") })
        });
        pending.collect()
    }

    /// Those whose C++ side has not been closed.
    pub fn handles(&self) -> Vec<Handle<'_>> {
        let is_handle = |object: &Object| {
            object.type_name().ends_with("API_OBJECT_TYPE")
                && object.prototype_chain().any(|prototype| prototype.get("hasRef").is_some())
        };
        let open = self.instances(is_handle).into_iter().filter(has_native_side);
        open.map(|object| Handle {
            object,
            owner: object.get_object("Symbol(owner_symbol)").filter(|owner| owner.kind().is_js_object()),
        })
        .collect()
    }
}

/// One of the wrapper's embedder fields points to a C++ object whose first member is a handle to the wrapper.
fn has_native_side(wrapper: &Object) -> bool {
    let (heap, memory) = (wrapper.heap(), wrapper.heap().memory());
    let wrapper_of =
        |native: u64| heap.object(super::Tagged(memory.u64(Address(memory.u64(Address(native) + WORD as u64)?))?));
    let offsets = (0..wrapper.shape().in_object_start).step_by(wrapper.slot_size());
    offsets
        .filter_map(|offset| wrapper.number::<WORD>(offset))
        .any(|word| wrapper_of(word).is_some_and(|found| found.address() == wrapper.address()))
}
