//! The layout of stack frames, as far as a dump shows it.

use std::ops::RangeInclusive;

use super::Failure;
use super::draft::Draft;
use super::survey::Survey;
use crate::consts::name_of;
use crate::v8::frames::UNNAMED_FRAME;
use crate::v8::heap::Heap;
use crate::v8::isolate::members;
use crate::v8::layout::{Kind, Row, SizeRule};
use crate::v8::tagged::WORD;

/// More kinds of frame than any V8 has.
const MARKERS: RangeInclusive<u32> = 1..=48;
/// The numbers of the others change from version to version.
const FIRST_MARKERS: [&str; 3] = ["ENTRY", "CONSTRUCT_ENTRY", "EXIT"];
const BYTECODE_SIZES: &str = "Bytecode.sizes";
const STACK_SIZE: usize = 256 << 10;

/// With their names.
pub fn markers(draft: &Draft) -> impl Iterator<Item = (u32, String)> {
    MARKERS.map(|marker| {
        let named = draft.symbols.and_then(|names| name_of(names.frame_markers, marker));
        (
            marker,
            named
                .or(FIRST_MARKERS.get(marker as usize - 1).copied())
                .map_or_else(|| format!("{UNNAMED_FRAME}{marker}"), str::to_owned),
        )
    })
}

pub fn row<T: Row>(heap: &Heap, name: &str) -> Option<T> {
    T::read(heap.layout.table, name)
}

pub fn settle(draft: &mut Draft, survey: &Survey) -> Result<(), Failure> {
    let heap = draft.heap()?;
    let bytecode = survey.of_kind(&heap, Kind::BytecodeArray);
    if let Some(SizeRule::Linear(rule)) = bytecode.first().and_then(|array| array.shape().info().size) {
        draft.set("BytecodeArray.data", rule.base);
    }
    draft.choose(&["interpreter_frame"], interpreter_frames);
    // The count of parameters follows the function's `length`, which never has the receiver.
    draft.choose_by(&["receiver"], survey, Kind::SharedFunctionInfo, |function| {
        let (heap, count) = (function.heap(), row::<usize>(function.heap(), "SharedFunctionInfo.parameter_count")?);
        Some(
            function.number::<2>(count)?
                == function.number::<2>(count - 2)? + u64::from(row::<bool>(heap, "Frame.counts_receiver")?),
        )
    });

    if draft.symbols.is_none_or(|names| names.list(BYTECODE_SIZES).is_none()) {
        // No list at all would mean code that has the offsets itself.
        draft.set_list(BYTECODE_SIZES, [0]);
    }
    Ok(())
}

/// How many places on the isolate's stack have a function and its bytecode as far apart as a frame has them.
fn interpreter_frames(heap: &Heap) -> usize {
    let count = || {
        let top = heap.dump().threads()[heap.isolate.thread?].sp()?;
        let kinds = members(heap.memory(), top, STACK_SIZE)
            .map(|word| heap.object(heap.tagging.of_word(word)).map(|object| object.kind()));
        let distance =
            (row::<i64>(heap, "Frame.function")? - row::<i64>(heap, "Frame.bytecode_array")?) as usize / WORD;
        Some(
            kinds
                .collect::<Vec<_>>()
                .windows(distance + 1)
                .filter(|run| run[0] == Some(Kind::BytecodeArray) && run[distance] == Some(Kind::Function))
                .count(),
        )
    };
    count().unwrap_or(0)
}
