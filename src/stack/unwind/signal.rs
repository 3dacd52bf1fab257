//! Stepping out of a Linux signal handler, into the code that the signal interrupted.

use super::{MachineFrame, Unwinder};
use crate::dump::{Address, Cpu, Crash, Os, Registers};

const SIGINFO_SIZE: usize = 128;

/// `ucontext_t` on x64, which the handler's return address points just below.
mod x64 {
    pub const LINK: u64 = 8;
    pub const REGISTERS: u64 = 40;
    pub const CODE_SEGMENT: u64 = 184;
    pub const SIGINFO: u64 = 304;
    pub const KNOWN_FLAGS: u64 = 7;
    pub const USER_CODE_SEGMENT: u16 = 0x33;
    #[rustfmt::skip]
    pub const ORDER: [&str; 18] = [
        "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp",
        "rip", "eflags",
    ];
}

/// `rt_sigframe` on arm64: the `siginfo_t`, then the `ucontext_t`.
mod arm64 {
    /// `mov x8, #139` (`rt_sigreturn`) and `svc #0`.
    pub const TRAMPOLINE: u64 = 0xd400_0001_d280_1168;
    pub const REGISTERS: u64 = 312;
}

impl Unwinder<'_> {
    /// The saved registers and signal, if `frame` is the trampoline that a handler returns to. On x64 the saved context is told by
    /// its own shape, so that no C library is needed.
    pub(super) fn signal_context(&self, frame: &MachineFrame) -> Option<(Registers, Option<Crash>)> {
        let (memory, sp) = (self.memory, frame.sp.filter(|_| self.os == Os::Linux && frame.interrupted.is_none())?);
        let is_x64_context = || {
            memory.u16(sp + x64::CODE_SEGMENT) == Some(x64::USER_CODE_SEGMENT)
                && memory.u64(sp).is_some_and(|flags| flags <= x64::KNOWN_FLAGS)
                && memory.u64(sp + x64::LINK) == Some(0)
        };
        let (saved, order, siginfo): (Address, &[&str], Address) = match self.cpu {
            Cpu::X64 if is_x64_context() => (sp + x64::REGISTERS, &x64::ORDER, sp + x64::SIGINFO),
            Cpu::Arm64 if memory.u64(frame.pc) == Some(arm64::TRAMPOLINE) => {
                (sp + arm64::REGISTERS, self.cpu.register_names(), sp)
            }
            _ => return None,
        };
        let registers = Registers::from_array(self.cpu, order, |index| memory.word(saved + index as u64 * self.word));
        let crash = memory.read(siginfo, SIGINFO_SIZE).and_then(|info| Crash::from_siginfo(memory.encoding(), &info));
        Some((registers, crash))
    }
}
