//! The layout of compiled code and of its records, which tell what was inlined at a call.

use super::Failure;
use super::draft::Draft;
use super::frames::row;
use super::survey::Survey;
use super::vote::{best, commonest};
use crate::v8::layout::{Kind, Mask, SizeRule};
use crate::v8::objects::Object;

/// With the map, in a Code object that has its instructions in itself.
const OLD_CODE_POINTERS: usize = 5;
/// In slots, where an InstructionStream has the size of its instructions and their tables together.
const BODY_SIZE_SLOT: usize = 3;
/// One of these among a Code's flags says that TurboFan made it, as it has many builtins.
const TURBOFAN_FLAGS: [u64; 2] = [0x10, 0x20];
/// The opcodes below this begin a frame of JavaScript.
const JS_FRAMES: u8 = 4;
const ENTRY_SLOTS: usize = 3;

pub fn settle(draft: &mut Draft, survey: &Survey) -> Result<(), Failure> {
    draft.choose(&["code", "deoptimization_data"], |heap| {
        survey.named(heap, "CODE_TYPE").into_iter().filter_map(function_of).count()
    });
    let heap = draft.heap()?;
    if survey.named(&heap, "CODE_TYPE").first().is_some_and(Object::has_own_size) {
        draft.set("Code.pointers_end", draft.slots(OLD_CODE_POINTERS));
    }
    let streams = survey.named(&heap, "INSTRUCTION_STREAM_TYPE");
    let Some(first) = streams.first() else { return Ok(()) };
    draft.set("Compiled.description", draft.slots(1));
    // Without the size rule of today's instructions, nothing tells where in their object they start.
    if matches!(first.shape().info().size, Some(SizeRule::Formula(_))) {
        draft.set("Compiled.positions", "Compiled.deoptimization_data + slot");
        tiers(draft, &streams, &survey.named(&heap, "CODE_TYPE"));
        draft.choose(&["translation"], |heap| {
            let streams = survey.named(heap, "INSTRUCTION_STREAM_TYPE").into_iter();
            streams.filter(|stream| stream.first_field().and_then(has_sound_translations) == Some(true)).count()
        });
    }
    Ok(())
}

fn deoptimization_data(code: Object) -> Option<Object> {
    code.field(row(code.heap(), "Compiled.deoptimization_data")?)
}

/// The function that optimised code is of, which newer versions wrap.
fn function_of(code: Object) -> Option<Object> {
    let data = deoptimization_data(code)?;
    let holder = data.field(data.slot_offset(row(code.heap(), "Deoptimization.shared")?))?;
    holder.of_kind(Kind::SharedFunctionInfo).or_else(|| holder.first_field()?.of_kind(Kind::SharedFunctionInfo))
}

/// A Code has its flags, and then the sizes of its instructions and of their tables. The kinds of the three compilers'
/// code follow one another.
fn tiers(draft: &mut Draft, streams: &[Object], all_code: &[Object]) -> Option<()> {
    let body_size = |stream: &Object| stream.number::<4>(BODY_SIZE_SLOT * stream.slot_size());
    let codes: Vec<(Object, u64)> =
        streams.iter().filter_map(|stream| Some((stream.first_field()?, body_size(stream)?))).collect();
    let add_up = |&offset: &usize| {
        let sum = |code: &Object| Some(code.number::<4>(offset)? + code.number::<4>(offset + 4)?);
        codes.iter().filter(|(code, body)| sum(code) == Some(*body)).count()
    };
    let instruction_size = best((4..codes.first()?.0.size()?).step_by(4), add_up)?;
    let flags_of = |code: &Object| code.number::<4>(instruction_size - 4);
    let is_turbofan = TURBOFAN_FLAGS.into_iter().find(|flag| {
        all_code.iter().filter_map(flags_of).filter(|flags| flags & flag != 0).count() * 8 > all_code.len()
    })?;
    let baseline_kind = |&(code, _): &(Object, u64)| {
        let flags = flags_of(&code)?;
        let kind = row::<Mask>(code.heap(), "Compiled.kind_mask")?.of(flags);
        match deoptimization_data(code)?.kind() {
            Kind::BytecodeArray => Some(kind),
            _ => function_of(code).and(kind.checked_sub(1 + u64::from(flags & is_turbofan != 0))),
        }
    };
    let baseline_kind = commonest(codes.iter().filter_map(baseline_kind))?;
    draft.set("Compiled.flags", instruction_size - 4);
    draft.set("Compiled.instruction_size", instruction_size);
    draft.set("Compiled.baseline_kind", baseline_kind);
    draft.set("Compiled.maglev_kind", baseline_kind + 1);
    Some(())
}

/// Whether the code's first translation has as many frames as it says, and ends where the next begins.
fn has_sound_translations(code: Object) -> Option<bool> {
    let (heap, data) = (code.heap(), function_of(code).and(deoptimization_data(code))?);
    let (operand_counts, begin) =
        (heap.layout.table.list("Translation.operand_counts")?, row::<usize>(heap, "Translation.begin")?);
    let entries = (row::<usize>(heap, "Deoptimization.first_entry")? + 1..data.slot_count()).step_by(ENTRY_SLOTS);
    let all = data.field(data.slot_offset(0))?.byte_array()?;
    let end = entries.filter_map(|slot| data.slot(slot)?.count()).filter(|&start| start > 0).min();
    let mut bytes = all.get(..end.unwrap_or(all.len()))?;
    // After its opcode it has the distance to its basis, and its counts of all frames and of JavaScript's, with a sign bit.
    let &[opcode, 0, _, js_frames, ..] = bytes else { return None };
    let mut found = 0;
    while let Some(&opcode) = bytes.split_off_first() {
        found += 2 * usize::from(opcode < JS_FRAMES);
        for _ in 0..*operand_counts.get(usize::from(opcode))? {
            bytes.split_off(..=bytes.iter().position(|byte| byte & 0x80 == 0)?)?;
        }
    }
    Some(usize::from(opcode).wrapping_sub(begin) < 2 && found == usize::from(js_frames))
}
