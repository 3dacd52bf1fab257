//! Chooses among the layouts that objects have had, by how many of them make sense under each.

use super::Failure;
use super::draft::Draft;
use super::survey::Survey;
use super::vote::{best, commonest};
use crate::v8::heap::Heap;
use crate::v8::layout::{Kind, SizeRule, SlotForm};
use crate::v8::objects::{Object, Shared};
use crate::v8::tagged::{Tagged, WORD};

/// The furthest that a Date can be from 1970, in milliseconds.
const MAX_TIME: f64 = 8.64e15;
/// Reading a layout takes a while, and this many objects are enough to judge it by.
const JUDGES: usize = 400;
const TEMPLATE_SLOTS: usize = 12;

impl Draft {
    /// Takes the alternatives under which `is_sound` holds for the most objects of that kind.
    pub fn choose_by(
        &mut self,
        choices: &[&'static str],
        survey: &Survey,
        kind: Kind,
        is_sound: impl Fn(Object) -> Option<bool>,
    ) {
        self.choose(choices, |heap| count_sound(heap, survey, kind, &is_sound));
    }
}

fn count_sound(heap: &Heap, survey: &Survey, kind: Kind, is_sound: impl Fn(Object) -> Option<bool>) -> usize {
    let objects = survey.of_kind(heap, kind);
    objects.iter().step_by(objects.len() / JUDGES + 1).filter(|&&object| is_sound(object) == Some(true)).count()
}

/// What the properties of objects depend on.
pub fn settle_properties(draft: &mut Draft, survey: &Survey) {
    draft.choose_by(&["name_dictionary"], survey, Kind::NameDictionary, |dictionary| {
        Some(dictionary.first_entry() + 3 * dictionary.slot(2)?.count()? == dictionary.slot_count())
    });
    draft.choose(&["private_symbols"], |heap| {
        let tag = heap.isolate.root("to_string_tag_symbol").and_then(|tag| heap.object(tag));
        tag.is_some_and(|tag| !tag.is_private_symbol()).into()
    });
}

pub fn settle(draft: &mut Draft, survey: &Survey) -> Result<(), Failure> {
    let heap = draft.heap()?;
    let context = survey.of_kind(&heap, Kind::NativeContext).first().copied();
    if let Some(SizeRule::Linear(rule)) = context.and_then(|context| context.shape().info().size) {
        draft.set("NativeContext.raw_bytes", usize::from(rule.base) - draft.slots(2));
    }
    let templates = survey.of_kind(&heap, Kind::FunctionTemplate);
    let has_name = |&offset: &usize| templates.iter().filter_map(|template| template.name_at(offset)).count();
    best((1..TEMPLATE_SLOTS).map(|slot| draft.slots(slot)), has_name)
        .into_iter()
        .for_each(|offset| draft.set("FunctionTemplateInfo.class_name", offset));
    // The field before a function's SharedFunctionInfo, if there is one, is its code or else a handle of that.
    let (functions, code) = (survey.of_kind(&heap, Kind::Function), draft.slots(3));
    if heap.layout.function.shared > code
        && commonest(functions.iter().map(|function| function.field(code).is_none())) == Some(true)
    {
        draft.set("JSFunction.dispatch_handle", code);
    }
    scopes(draft, survey);
    positions(draft, survey);
    values(draft, survey);
    call_sites(draft, survey)?;
    buffers(draft, survey)
}

fn scopes(draft: &mut Draft, survey: &Survey) {
    // A context has a slot for each of its variables, and perhaps one more for its function's own name.
    let fills_context = |context: Object| {
        let variables = context.variables();
        let is_name = |name: Tagged| context.heap().object(name).is_some_and(|name| name.kind().is_string());
        let spare = context.size()?.checked_sub(variables.last()?.offset)? / context.slot_size();
        Some(spare == 1 && variables.iter().all(|variable| is_name(variable.name)))
    };
    let has_own_name = |function: Object| {
        let shared = function.as_shared()?;
        shared.field(function.layout().shared.name_or_scope_info)?.of_kind(Kind::ScopeInfo)?;
        Some(shared.declared_name().is_some() && lies_in_script(&shared)?)
    };
    let judge = |heap: &Heap| {
        count_sound(heap, survey, Kind::Context, fills_context)
            + count_sound(heap, survey, Kind::SharedFunctionInfo, has_own_name)
    };
    draft.choose(&["scope_header", "scope_positions"], judge);
    draft.choose(&["scope_receiver"], judge);
    // These show in few contexts, so all have their say.
    for choice in ["scope_extension", "scope_names", "scope_of_module"] {
        draft.choose(&[choice], |heap| {
            survey
                .of_kind(heap, Kind::Context)
                .into_iter()
                .filter(|&context| fills_context(context) == Some(true))
                .count()
        });
    }
    draft.choose_by(&["uncompiled_data"], survey, Kind::UncompiledData, |data| {
        Some(data.field(data.layout().uncompiled.inferred_name)?.kind().is_string())
    });
}

fn lies_in_script(function: &Shared) -> Option<bool> {
    let range = function.source_range()?;
    Some(!range.is_empty() && range.end <= function.script()?.source()?.string_length()?)
}

/// A table of positions reaches into the second half of its bytecode, but not beyond the end.
fn positions(draft: &mut Draft, survey: &Survey) {
    draft.choose(&["position_table", "position_encoding"], |heap| {
        let is_sound = |bytecode: &Object| {
            let length = bytecode.stored_length().unwrap_or(0) as i64;
            let [middle, end, beyond] = [length / 2, length, i64::MAX].map(|offset| bytecode.source_position(offset));
            end.is_some() && end == beyond && middle != end
        };
        survey.of_kind(heap, Kind::BytecodeArray).into_iter().filter(is_sound).count()
    });
}

fn values(draft: &mut Draft, survey: &Survey) {
    draft.choose_by(&["date"], survey, Kind::Date, |date| {
        date.date_value().map(|time| time.fract() == 0.0 && time.abs() <= MAX_TIME)
    });
    draft.choose_by(&["regexp"], survey, Kind::RegExp, |regexp| Some(regexp.regexp_literal().is_some()));
    // Both weak fields hold an object or nothing, and few programs give a token.
    draft.choose(&["weak_cell"], |heap| {
        let score = |cell: &Object| {
            let weak = cell.tagged_words().filter(|&(offset, _)| cell.slot_form(offset) == SlotForm::Weak);
            let [target, token] = weak.map(|(_, word)| heap.object(word)).collect::<Option<Vec<_>>>()?[..] else {
                return None;
            };
            let can_be_weak =
                |object: Object| object.kind() >= Kind::Proxy || matches!(object.kind(), Kind::Symbol | Kind::Oddball);
            (can_be_weak(target) && can_be_weak(token))
                .then(|| 1 + usize::from(token.pointer() == heap.isolate.undefined))
        };
        survey.named(heap, "WEAK_CELL_TYPE").iter().filter_map(score).sum()
    });
}

/// The frames of an Error's stack, where each is an object.
fn call_sites(draft: &mut Draft, survey: &Survey) -> Result<(), Failure> {
    fn sites<'h>(heap: &'h Heap, survey: &Survey) -> impl Iterator<Item = Object<'h>> + use<'h> {
        let frames =
            survey.of_kind(heap, Kind::Error).into_iter().filter_map(|error| error.stored_stack()?.raw_frames());
        let sites = frames.flat_map(|frames| {
            frames.tagged_words().filter_map(|(_, word)| heap.object(word)?.of_kind(Kind::Internal))
        });
        sites.filter(|site| {
            site.field(site.layout().call_site.function).is_some_and(|function| function.kind() == Kind::Function)
        })
    }
    draft.choose(&["call_site"], |heap| sites(heap, survey).count());
    let heap = draft.heap()?;
    draft.name_family("CALL_SITE_INFO", commonest(sites(&heap, survey).map(|site| site.shape().instance_type)));
    Ok(())
}

fn buffers(draft: &mut Draft, survey: &Survey) -> Result<(), Failure> {
    // A dump can leave out memory that the process had.
    let has_mapped_bytes = |object: Object| {
        let ((start, length), memory) = (object.byte_range()?, object.heap().memory());
        let is_mapped = |address| {
            memory.mapping_at(address).map_or(memory.region_at(address).is_some(), |mapping| mapping.writable)
        };
        Some(is_mapped(start) && is_mapped(start + length.checked_sub(1)?))
    };
    // A typed array ends with the address of its bytes, and then the ByteArray that has them if they are in the heap.
    let is_whole = |view: Object| {
        let (fields, (start, length)) = (&view.layout().buffer, view.byte_range()?);
        let base = fields.pointer_shift.and(view.heap().tagging.cage()).unwrap_or_default();
        let address = base + (view.number::<WORD>(fields.base_pointer - WORD)? >> fields.pointer_shift.unwrap_or(0));
        Some(match view.field(fields.base_pointer) {
            Some(store) => store.byte_array()?.len() as u64 == length,
            None => address == start && length > 0 && has_mapped_bytes(view)?,
        })
    };
    draft.choose_by(&["view_buffer"], survey, Kind::TypedArray, |view| {
        Some(view.field(view.layout().buffer.view_buffer)?.kind() == Kind::ArrayBuffer)
    });
    // Other fields of a buffer are mapped addresses too, so its views count for more.
    draft.choose(&["backing_store", "view", "sandboxed_buffers"], |heap| {
        count_sound(heap, survey, Kind::TypedArray, is_whole) * JUDGES
            + count_sound(heap, survey, Kind::ArrayBuffer, has_mapped_bytes)
    });

    // Where buffers can grow, that length is the most that they may have. The present one comes first, and is mostly equal.
    let heap = draft.heap()?;
    let last = heap.layout.buffer.byte_length;
    let lengths = survey
        .of_kind(&heap, Kind::ArrayBuffer)
        .into_iter()
        .map(|buffer| [last - WORD, last].map(|offset| buffer.number::<WORD>(offset)));
    if commonest(lengths.filter(|&[_, most]| most != Some(0)).map(|[first, most]| first == most)) != Some(false) {
        draft.set("JSArrayBuffer.byte_length", "JSArrayBuffer.backing_store - 16");
    }
    Ok(())
}
