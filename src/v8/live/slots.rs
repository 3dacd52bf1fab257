//! Which of an object's words keep other objects alive. Marking and the graph's edges both go by this.

use crate::dump::Address;
use crate::v8::layout::Kind;
use crate::v8::objects::Object;
use crate::v8::roots::DispatchTable;
use crate::v8::tagged::WORD;

/// Calls `visit` with the offset and target of each strong pointer but the map. A WeakMap's table has none: each of its
/// values is held by its key.
#[inline]
pub fn for_each_strong(object: &Object, dispatch: Option<&DispatchTable>, mut visit: impl FnMut(usize, Address)) {
    let mut offsets = object.pointer_offsets();
    match object.kind() {
        Kind::EphemeronTable => return,
        // After its weak slots comes one raw pointer.
        Kind::NativeContext => {
            offsets.end = offsets.end.saturating_sub((object.layout().context.weak_slots + 1) * WORD)
        }
        Kind::Function => {
            if let Some((offset, code)) = dispatch.and_then(|table| table.code(object)) {
                code.strong().into_iter().for_each(|code| visit(offset, code));
            }
        }
        _ => {}
    }
    let weak_words = object.shape().info.weak_words;
    for (offset, word) in object.words_in(offsets) {
        if let Some(target) = word.strong()
            && (weak_words == 0 || weak_words.checked_shr((offset / WORD) as u32).is_none_or(|bits| bits & 1 == 0))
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
