//! The types of functions, and of what compiling them makes.

use super::{SPECIAL_API_OBJECT, fields, maps, targets, type_of};
use crate::v8::discovery::inference::draft::{Draft, FIRST_SURE_JS_TYPE};
use crate::v8::discovery::inference::survey::Survey;
use crate::v8::discovery::inference::vote::{best, commonest};
use crate::v8::heap::Heap;
use crate::v8::layout::{Kind, SizeRule};
use crate::v8::objects::{HiddenClass, Object};
use crate::v8::tagged::Tagged;

const FUNCTION_SLOTS: usize = 7;
const BOUND_FUNCTION_SLOTS: usize = 6;
const FEWEST_BUILTINS: usize = 1000;

pub(super) fn functions(draft: &mut Draft, heap: &Heap, survey: &Survey) {
    let (maps, fields) = (maps(heap, survey), &heap.layout.map);
    let constructors: Vec<Object> = maps
        .iter()
        .filter_map(HiddenClass::constructor)
        .filter(|found| type_of(*found) >= FIRST_SURE_JS_TYPE)
        .collect();
    // The first bit that all functions' maps have says that they can be called.
    let flags = |map: &HiddenClass| map.number::<1>(fields.bit_field2 - 1).unwrap_or(0);
    let of_functions: Vec<u64> = constructors.iter().filter_map(Object::hidden_class).map(|map| flags(&map)).collect();
    let callable = best([1, 2], |bit| of_functions.iter().filter(|&flags| flags & bit != 0).count()).unwrap_or(0);
    let callable =
        || maps.iter().filter(|map| flags(map) & callable != 0 && map.instance_type() > Some(SPECIAL_API_OBJECT));
    let of_size = |slots: usize| callable().filter(move |map| map.in_object_start() == slots * heap.tagging.size());

    draft.name("JS_BOUND_FUNCTION", commonest(of_size(BOUND_FUNCTION_SLOTS).filter_map(HiddenClass::instance_type)));
    // Newer versions have a type of its own for a function without the field for a prototype.
    let without = commonest(of_size(FUNCTION_SLOTS).filter_map(HiddenClass::instance_type));
    draft.name(
        "JS_FUNCTION",
        without.filter(|&number| of_size(FUNCTION_SLOTS + 1).any(|map| map.instance_type() == Some(number))),
    );
    draft.name_family(
        "JS_FUNCTION",
        of_size(FUNCTION_SLOTS + 1).chain(of_size(FUNCTION_SLOTS)).filter_map(HiddenClass::instance_type),
    );

    draft.choose(&["function"], |heap| {
        survey
            .of_kind(heap, Kind::Function)
            .into_iter()
            .filter_map(|function| function.as_function()?.context())
            .count()
    });
    let Ok(heap) = draft.heap() else { return };
    let functions = survey.of_kind(&heap, Kind::Function);
    draft.name_commonest("SHARED_FUNCTION_INFO", super::fields(&functions, heap.layout.function.shared));
    let cells: Vec<Object> = super::fields(&functions, heap.layout.function.context + heap.tagging.size()).collect();
    draft.name_commonest("FEEDBACK_CELL", cells.iter().copied());
    let contents = || cells.iter().filter_map(Object::first_field).filter(Object::has_own_size);
    let shared_type = draft.number_of("SHARED_FUNCTION_INFO");
    let has_function = |vector: &Object| targets(vector).next().map(type_of) == shared_type;
    draft.name_commonest("FEEDBACK_VECTOR", contents().filter(has_function));
    draft.name_commonest("CLOSURE_FEEDBACK_CELL_ARRAY", contents().filter(|array| !has_function(array)));
}

pub(super) fn scopes_and_scripts(draft: &mut Draft, heap: &Heap, survey: &Survey) {
    let contexts = survey.matching(heap, Kind::is_context);
    draft.name_commonest("SCOPE_INFO", fields(&contexts, heap.layout.context.scope_info));
    draft.name_commonest(
        "JS_GLOBAL_OBJECT",
        fields(&survey.of_kind(heap, Kind::NativeContext), heap.layout.context.extension),
    );
    draft.choose(&["shared_function_info"], |heap| {
        let shared = survey.of_kind(heap, Kind::SharedFunctionInfo);
        fields(&shared, heap.layout.shared.name_or_scope_info).filter(|name| name.kind().is_string()).count()
    });
    let Ok(heap) = draft.heap() else { return };
    let (shared, offsets) = (survey.of_kind(&heap, Kind::SharedFunctionInfo), &heap.layout.shared);
    draft.name_commonest("SCRIPT", fields(&shared, offsets.script));
    draft.name_commonest(
        "FEEDBACK_METADATA",
        fields(&shared, offsets.name_or_scope_info + heap.tagging.size())
            .filter(|found| found.has_own_size() && !heap.isolate.is_hole(found.pointer())),
    );
    let stands_for_global =
        |map: &HiddenClass| map.prototype().is_some_and(|global| global.kind() == Kind::GlobalObject);
    let proxies = maps(&heap, survey).into_iter().filter(stands_for_global).filter_map(|map| map.instance_type());
    draft.name("JS_GLOBAL_PROXY", proxies.min());
}

pub(super) fn compiled_functions(draft: &mut Draft, heap: &Heap, survey: &Survey) {
    let shared = survey.of_kind(heap, Kind::SharedFunctionInfo);
    let data = || shared.iter().filter_map(|shared| Some((shared, shared.as_shared()?.data()?)));
    let has_bytes = |object: &Object| {
        object.has_own_size() && matches!(object.shape().info().size, Some(SizeRule::Linear(rule)) if rule.scale == 1)
    };
    // Unlike other arrays of bytes it has arrays of its own: its constants and its handlers.
    let has_tables = |array: &Object| targets(array).filter(Object::has_own_size).take(2).count() == 2;
    draft.name_commonest(
        "BYTECODE_ARRAY",
        survey.of_kind(heap, Kind::Internal).into_iter().filter(has_bytes).filter(has_tables),
    );
    draft.name_commonest(
        "FUNCTION_TEMPLATE_INFO",
        data()
            .filter(|(shared, data)| {
                shared.as_shared().is_some_and(|shared| shared.script().is_none()) && points_to(data, shared)
            })
            .map(|(_, data)| data),
    );

    // Before a function is compiled it has a name for it and its place in the script, and perhaps the parser's notes.
    let is_uncompiled =
        |data: &Object| !data.has_own_size() && targets(data).next().is_some_and(|name| name.kind().is_string());
    let scripted = data().filter(|(shared, _)| shared.as_shared().is_some_and(|shared| shared.script().is_some()));
    let uncompiled: Vec<Object> = scripted.map(|(_, data)| data).filter(is_uncompiled).collect();
    draft.name_family("UNCOMPILED_DATA", uncompiled.iter().copied().map(type_of));
    draft.name_commonest("PREPARSE_DATA", uncompiled.iter().flat_map(targets).filter(Object::has_own_size));

    let bytecode =
        draft.number_of("BYTECODE_ARRAY").map_or(Vec::new(), |number| survey.of_type(heap, number).collect());
    let parts = || bytecode.iter().flat_map(|array| targets(array).map(move |part| (array, part)));
    draft.name_commonest("TRUSTED_BYTE_ARRAY", parts().map(|(_, part)| part).filter(has_bytes));
    draft.name_commonest(
        "TRUSTED_FIXED_ARRAY",
        parts().map(|(_, part)| part).filter(|part| part.has_own_size() && !heap.isolate.is_hole(part.pointer())),
    );
    draft.name_commonest(
        "BYTECODE_WRAPPER",
        parts().filter(|(array, part)| !part.has_own_size() && points_to(part, array)).map(|(_, part)| part),
    );
}

pub(super) fn code(draft: &mut Draft, heap: &Heap, survey: &Survey) {
    // After its roots, the Isolate has the Code of each builtin.
    let types: Vec<Option<u16>> =
        draft.place.data(heap.memory()).map(|word| heap.object(Tagged(word)).map(type_of)).collect();
    let builtins = types
        .chunk_by(PartialEq::eq)
        .find(|run| run.len() >= FEWEST_BUILTINS && run[0].is_some_and(|number| draft.is_unnamed(number)));
    draft.name("CODE", builtins.and_then(|run| run[0]));
    let is_executable =
        |object: &Object| heap.pages.of_object(object.address()).is_some_and(|page| heap.pages.get(page).is_code());
    draft.name_commonest("INSTRUCTION_STREAM", survey.of_kind(heap, Kind::Internal).into_iter().filter(is_executable));

    let code = draft.number_of("CODE").map_or(Vec::new(), |number| survey.of_type(heap, number).collect());
    let parts = || code.iter().flat_map(|code| targets(code).map(move |part| (code, part)));
    draft.name_commonest(
        "CODE_WRAPPER",
        parts()
            .filter(|(code, part)| part.size() == Some(2 * part.slot_size()) && points_to(part, code))
            .map(|(_, part)| part),
    );
}

fn points_to(holder: &Object, target: &Object) -> bool {
    holder.tagged_words().any(|(_, word)| word == target.pointer())
}
