//! Which of an object's words keep other objects alive. Marking and the graph's edges both go by this.

use crate::dump::Address;
use crate::v8::layout::{Kind, SlotForm};
use crate::v8::objects::Object;
use crate::v8::roots::DispatchTable;

/// Calls `visit` with the offset and target of each strong pointer but the map. A WeakMap's table has none: each of its
/// values is held by its key.
#[inline]
pub fn for_each_strong(object: &Object, dispatch: Option<&DispatchTable>, mut visit: impl FnMut(usize, Address)) {
    let mut offsets = object.pointer_offsets();
    match object.kind() {
        Kind::EphemeronTable => return,

        Kind::NativeContext => {
            offsets.end =
                object.native_slots_end().saturating_sub(object.layout().context.weak_slots * object.slot_size())
        }
        Kind::Function => {
            if let Some((offset, code)) = dispatch.and_then(|table| table.code(object)) {
                code.strong().into_iter().for_each(|code| visit(offset, code));
            }
        }
        _ => {}
    }
    if object.shape().info().slot_forms.is_empty() {
        let bytes = object.bytes().get(offsets.clone()).unwrap_or_default();
        return object.heap().tagging.for_each_strong(bytes, |offset, target| visit(offsets.start + offset, target));
    }
    for offset in offsets.step_by(object.slot_size()) {
        let form = object.slot_form(offset);
        if !matches!(form, SlotForm::Weak | SlotForm::Raw)
            && let Some(target) = object.tagged_as(form, offset).and_then(|value| value.strong())
        {
            visit(offset, target);
        }
    }
}

/// Whether the field at `offset` leads to where a JavaScript object keeps more of its properties or its elements.
#[inline]
pub fn is_backing_store_field(object: &Object, offset: usize) -> bool {
    let fields = &object.layout().object;
    object.kind().is_js_object() && (offset == fields.properties || offset == fields.elements)
}

/// Whether a backing store of this kind lends its values to its owner, if it has just one.
#[inline]
pub fn is_plain_store(kind: Kind) -> bool {
    matches!(kind, Kind::FixedArray | Kind::NumberDictionary | Kind::PropertyArray | Kind::NameDictionary)
}
