//! Unwinding by the `STACK` records of a Breakpad symbol file.

use breakpad_symbols::{FrameWalker, SimpleModule};

use super::{MachineFrame, Step, Unwinder};
use crate::dump::{Address, Cpu, Register, Registers};

/// What the library's rule interpreter reads and writes.
struct Walker<'a> {
    unwinder: &'a Unwinder<'a>,
    offset: u64,
    /// The bytes of arguments that the frame pushed for its callee, if it has one.
    pushed: Option<u32>,
    registers: &'a Registers,
    caller: Registers,
}

impl Unwinder<'_> {
    pub(super) fn by_breakpad(
        &self,
        frame: &MachineFrame,
        callee: Option<&MachineFrame>,
        registers: &Registers,
    ) -> Option<Step> {
        let (module, offset) = self.symbols.locate(frame.instruction())?;
        let file = self.symbols.files(module).breakpad.as_ref()?;
        let pushed = callee.map(|callee| self.parameter_size(callee).unwrap_or(0));
        let mut walker = Walker { unwinder: self, offset, pushed, registers, caller: self.preserved(registers) };
        file.walk_frame(&SimpleModule::default(), &mut walker)?;
        walker.caller.pc().map(|_| Step::Caller(walker.caller))
    }

    fn parameter_size(&self, frame: &MachineFrame) -> Option<u32> {
        let (module, offset) = self.symbols.locate(frame.instruction())?;
        let file = self.symbols.files(module).breakpad.as_ref()?;
        let from_frame_data = file.win_stack_framedata_info.get(offset).or_else(|| file.win_stack_fpo_info.get(offset));
        let from_function = || file.functions.get(offset).map(|function| function.parameter_size);
        let from_export = || file.find_nearest_public(offset).map(|public| public.parameter_size);
        from_frame_data.map(|info| info.parameter_size).or_else(from_function).or_else(from_export)
    }
}

impl Walker<'_> {
    fn register(&self, name: &str) -> Option<Register> {
        let cpu = self.unwinder.cpu;
        cpu.register(match (cpu, name) {
            (Cpu::Arm64, "x29") | (Cpu::Arm, "r11") => "fp",
            (Cpu::Arm64, "x30") | (Cpu::Arm, "r14") => "lr",
            (Cpu::Arm, "r13") => "sp",
            (Cpu::Arm, "r15") => "pc",
            _ => name.trim_start_matches('$'),
        })
    }
}

impl FrameWalker for Walker<'_> {
    fn get_instruction(&self) -> u64 {
        self.offset
    }

    fn has_grand_callee(&self) -> bool {
        self.pushed.is_some()
    }

    fn get_grand_callee_parameter_size(&self) -> u32 {
        self.pushed.unwrap_or(0)
    }

    fn get_register_at_address(&self, address: u64) -> Option<u64> {
        self.unwinder.memory.word(Address(address))
    }

    fn get_callee_register(&self, name: &str) -> Option<u64> {
        self.registers.get(self.register(name)?)
    }

    fn set_caller_register(&mut self, name: &str, value: u64) -> Option<()> {
        self.register(name).map(|register| self.caller.set(register, Some(value)))
    }

    fn clear_caller_register(&mut self, name: &str) {
        if let Some(register) = self.register(name) {
            self.caller.set(register, None);
        }
    }

    fn set_cfa(&mut self, value: u64) -> Option<()> {
        self.caller.set(self.unwinder.cpu.sp_register(), Some(value));
        Some(())
    }

    fn set_ra(&mut self, value: u64) -> Option<()> {
        self.caller.set(self.unwinder.cpu.pc_register(), Some(value));
        Some(())
    }
}
