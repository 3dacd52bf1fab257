//! Stepping out of a Linux signal handler, into the code that the signal interrupted.

use super::{MachineFrame, Unwinder};
use crate::dump::{Address, Cpu, Crash, Os, Registers};

const SIGINFO_SIZE: usize = 128;
/// With the state of the widest vector registers.
const MAX_SIGNAL_FRAME: u64 = 16 << 10;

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
    /// The saved registers and the signal, if `frame` is the trampoline that a handler returns to. On x64 the saved
    /// context is told by its own shape, so that no C library is needed.
    pub(super) fn signal_context(&self, frame: &MachineFrame) -> Option<(Registers, Option<Crash>)> {
        let sp = frame.sp.filter(|_| frame.interrupted.is_none())?;
        let is_trampoline = self.cpu != Cpu::Arm64 || self.memory.u64(frame.pc) == Some(arm64::TRAMPOLINE);
        is_trampoline.then(|| self.saved_at(sp)).flatten()
    }

    /// The signal whose handler has just returned to `registers`. Node's handler for a fault raises it anew, and that
    /// arrives only after the return; what the kernel said of the first still lies below the stack pointer.
    pub fn handled_signal(&self, registers: &Registers) -> Option<Crash> {
        let sp = registers.sp()?;
        let places = (1..=MAX_SIGNAL_FRAME / self.word).map(|back| sp - sp.0 % self.word - back * self.word);
        let mut contexts = places.filter_map(|place| self.saved_at(place));
        contexts.find(|(saved, _)| (saved.pc(), saved.sp()) == (registers.pc(), registers.sp()))?.1
    }

    fn saved_at(&self, start: Address) -> Option<(Registers, Option<Crash>)> {
        let memory = self.memory;
        let is_x64_context = || {
            memory.u16(start + x64::CODE_SEGMENT) == Some(x64::USER_CODE_SEGMENT)
                && memory.u64(start).is_some_and(|flags| flags <= x64::KNOWN_FLAGS)
                && memory.u64(start + x64::LINK) == Some(0)
        };
        let (saved, order, siginfo): (Address, &[&str], Address) = match (self.os, self.cpu) {
            (Os::Linux, Cpu::X64) if is_x64_context() => (start + x64::REGISTERS, &x64::ORDER, start + x64::SIGINFO),
            (Os::Linux, Cpu::Arm64) => (start + arm64::REGISTERS, self.cpu.register_names(), start),
            _ => return None,
        };
        let registers = Registers::from_array(self.cpu, order, |index| memory.word(saved + index as u64 * self.word));
        let crash = memory.read(siginfo, SIGINFO_SIZE).and_then(|info| Crash::from_siginfo(memory.encoding(), &info));
        Some((registers, crash))
    }
}
