//! Names types by where their objects are found: what a function points to is its SharedFunctionInfo, and so on.

mod functions;
mod objects;

use self::functions::{code, compiled_functions, functions, scopes_and_scripts};
use self::objects::{backing_stores, built_in_objects, maps_and_contexts, weak_lists};
use super::Failure;
use super::draft::Draft;
use super::survey::Survey;
use super::vote::commonest;
use crate::v8::heap::Heap;
use crate::v8::objects::{HiddenClass, Object};

// V8's public header fixes these numbers, since embedders' code is compiled with them.
const SPECIAL_API_OBJECT: u16 = 0x410;
const API_OBJECTS: std::ops::RangeInclusive<u16> = 0x422..=0x80a;
const ONLY_API_OBJECT: u16 = 0x420;

fn type_of(object: Object) -> u16 {
    object.shape().instance_type
}

fn fields<'h>(holders: &[Object<'h>], offset: usize) -> impl Iterator<Item = Object<'h>> {
    holders.iter().filter_map(move |holder| holder.field(offset))
}

/// All that it points to, weakly too.
fn targets<'h>(holder: &Object<'h>) -> impl Iterator<Item = Object<'h>> + use<'h> {
    let heap = holder.heap();
    holder.tagged_words().filter_map(|(_, word)| heap.object(word.upgraded().unwrap_or(word)))
}

impl Draft {
    /// Gives the name to the commonest of these objects' types that has none.
    fn name_commonest<'h>(&mut self, name: &'static str, objects: impl IntoIterator<Item = Object<'h>>) {
        self.name(name, commonest(objects.into_iter().map(type_of).filter(|&number| self.is_unnamed(number))));
    }
}

/// Each step reads the heap by the names that the ones before it gave.
pub fn name_by_structure(draft: &mut Draft, survey: &Survey) -> Result<(), Failure> {
    for step in [
        maps_and_contexts,
        functions,
        scopes_and_scripts,
        built_in_objects,
        backing_stores,
        compiled_functions,
        code,
        weak_lists,
    ] {
        let heap = draft.heap()?;
        step(draft, &heap, survey);
    }
    Ok(())
}

fn maps<'h>(heap: &'h Heap, survey: &Survey) -> Vec<HiddenClass<'h>> {
    let all = survey.addresses(heap.layout.map_type).iter();
    all.filter_map(|&address| heap.object_at(address)?.as_hidden_class()).collect()
}
