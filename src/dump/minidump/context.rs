//! Threads' saved registers. Only the general ones are read, so the shorter contexts that lldb writes do as well.

use minidump::format::MINIDUMP_LOCATION_DESCRIPTOR as Location;

use super::Streams;
use crate::dump::encoding::clamped;
use crate::dump::{Cpu, Registers};

const X64_EFLAGS: usize = 68;

impl Streams<'_> {
    pub(super) fn registers(&self, location: Location) -> Registers {
        let context = clamped(self.bytes, location.rva.into(), location.data_size.into());
        let (start, order) = layout(self.cpu);
        let saved = context.get(start..).unwrap_or_default();
        let mut registers = Registers::from_array(self.cpu, order, |index| self.encoding.word(saved, index));
        if let (Cpu::X64, Some(flags)) = (self.cpu, self.cpu.register("eflags")) {
            registers.set(flags, self.encoding.u32(context, X64_EFLAGS).map(u64::from));
        }
        registers
    }
}

/// Where the general registers begin in a `CONTEXT`, and their order.
#[rustfmt::skip]
fn layout(cpu: Cpu) -> (usize, &'static [&'static str]) {
    match cpu {
        Cpu::X64 => (120, &[
            "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
            "rip",
        ]),
        Cpu::X86 => (156, &["edi", "esi", "ebx", "edx", "ecx", "eax", "ebp", "eip", "cs", "eflags", "esp"]),
        Cpu::Arm64 => (8, cpu.register_names()),
        Cpu::Arm => (4, cpu.register_names()),
        Cpu::S390x | Cpu::Other => (0, &[]),
    }
}
