//! The rows of a table that describe frames and compiled code; `consts/rules/frames.rules` explains them.

use crate::consts::Table;
use crate::v8::{Mask, Row, rows};

rows!(Frame {
    marker: i64, function: i64, arguments: i64, argument_count: Option<i64>, counts_receiver: bool,
    bytecode_array: i64, bytecode_offset: i64, exit_stack_pointer: i64, builtin_exit_target: i64, wasm_instance: i64,
    parameter_count: usize = "SharedFunctionInfo.parameter_count", bytecode_start: usize = "BytecodeArray.data",
    message_argument: usize = "JSMessageObject.argument",
});
rows!(Compiled {
    instructions: usize, description: Option<usize>, deoptimization_data: usize, positions: Option<usize>,
});
rows!(Tiers {
    flags: usize = "Compiled.flags", kind_mask: Mask = "Compiled.kind_mask", instruction_size: usize = "Compiled.instruction_size",
    baseline_kind: Option<usize> = "Compiled.baseline_kind", maglev_kind: Option<usize> = "Compiled.maglev_kind",
    safepoint_count: Option<usize> = "MaglevSafepoints.count", exit_start: usize = "Deoptimization.exit_start",
    first_entry: usize = "Deoptimization.first_entry",
});
rows!(Deoptimization { literals: usize, shared: usize, inlining_positions: usize });
rows!(Translation {
    begin: usize, captured_object: usize, string_concat: Option<usize>, double_slot: usize, int32_slot: usize,
    literal: usize, tagged_slot: usize,
});
rows!(WasmCode {
    module: usize, instructions: usize, instruction_size: usize, index: usize, tables: usize, positions_size: usize,
    inlinings_size: Option<usize>,
});

pub struct FrameLayout {
    pub frame: Frame,
    pub compiled: Compiled,
    pub deoptimization: Deoptimization,
    /// With the number of operands of each opcode.
    pub translation: Option<(Translation, &'static [i64])>,
    /// An inferred table lacks these two.
    pub tiers: Option<Tiers>,
    pub wasm: Option<WasmCode>,
    pub earlier_wasm_tables: &'static [i64],
    /// For each of the three operand widths, the size of each bytecode.
    pub bytecode_sizes: Option<&'static [i64]>,
}

impl FrameLayout {
    /// The error is the name of a row that the table lacks.
    pub fn read(table: &Table) -> Result<Self, &'static str> {
        Ok(Self {
            frame: Frame::read(table)?,
            compiled: Compiled::read(table)?,
            deoptimization: Deoptimization::read(table)?,
            translation: Translation::read(table).ok().zip(table.list("Translation.operand_counts")),
            tiers: Tiers::read(table).ok(),
            wasm: WasmCode::read(table).ok(),
            earlier_wasm_tables: table.list("WasmCode.earlier_table_sizes").unwrap_or_default(),
            bytecode_sizes: table.list("Bytecode.sizes"),
        })
    }
}
