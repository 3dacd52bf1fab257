//! From a thread's registers to its callers': by call frame information, then frame pointers, then scanning.

mod breakpad;
mod cfi;
mod frameless;
mod guess;
mod signal;

use rustc_hash::FxHashMap;

use super::{Symbols, Trust};
use crate::dump::{Address, Cpu, Crash, Memory, Os, Register, Registers};

/// An 8 MB stack of the smallest frames holds half as many.
pub const MAX_FRAMES: usize = 1 << 20;
/// No code lies in the first page.
const LOWEST_CODE: u64 = 4096;
/// A signal handler may run on a stack of its own, so only these steps can lead downwards.
const MAX_SIGNALS: usize = 64;

/// A frame as the machine has it, before symbols and inlining.
#[derive(Clone, Debug)]
pub struct MachineFrame {
    pub pc: Address,
    pub sp: Option<Address>,
    pub fp: Option<Address>,
    pub trust: Trust,
    /// All registers, for a frame that was interrupted rather than making a call.
    pub interrupted: Option<Box<Registers>>,
    /// The signal that interrupted it.
    pub signal: Option<Box<Crash>>,
}

#[expect(clippy::large_enum_variant, reason = "it is only returned, and a box would cost an allocation a frame")]
enum Step {
    Caller(Registers),
    /// The frame is known to be the outermost.
    End,
}

pub struct Unwinder<'a> {
    symbols: &'a Symbols,
    memory: &'a Memory,
    cpu: Cpu,
    os: Os,
    word: u64,
    /// By instruction, since a deep stack is the same few over and over.
    rules: FxHashMap<Address, Option<cfi::Rules<'a>>>,
}

impl MachineFrame {
    fn new(registers: &Registers, trust: Trust) -> Option<Self> {
        let interrupted = (trust == Trust::Context).then(|| Box::new(registers.clone()));
        Some(Self { pc: registers.pc()?, sp: registers.sp(), fp: registers.fp(), trust, interrupted, signal: None })
    }

    /// An address within the instruction that is running.
    pub fn instruction(&self) -> Address {
        self.pc - u64::from(self.interrupted.is_none())
    }
}

impl<'a> Unwinder<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        let (dump, memory) = (symbols.dump(), symbols.dump().memory());
        let word = memory.encoding().word_size as u64;
        Self { symbols, memory, cpu: dump.cpu(), os: dump.os(), word, rules: FxHashMap::default() }
    }

    /// The frame that `registers` describe, which was found as `trust` says, and its callers.
    pub fn walk(&mut self, mut registers: Registers, trust: Trust) -> Vec<MachineFrame> {
        let mut frames: Vec<MachineFrame> = MachineFrame::new(&registers, trust).into_iter().collect();
        let mut signals = 0;
        while let Some(frame) = frames.last().filter(|_| frames.len() < MAX_FRAMES) {
            if let Some((saved, signal)) = self.signal_context(frame).filter(|_| signals < MAX_SIGNALS) {
                let Some(interrupted) = MachineFrame::new(&saved, Trust::Context) else { break };
                frames.push(MachineFrame { signal: signal.map(Box::new), ..interrupted });
                (registers, signals) = (saved, signals + 1);
                continue;
            }
            let callee = frames.len().checked_sub(2).map(|index| &frames[index]);
            let Some((caller, trust)) = self.caller(frame, callee, &registers) else { break };
            let Some(next) = MachineFrame::new(&caller, trust) else { break };
            frames.push(next);
            registers = caller;
        }
        frames
    }

    fn caller(
        &mut self,
        frame: &MachineFrame,
        callee: Option<&MachineFrame>,
        registers: &Registers,
    ) -> Option<(Registers, Trust)> {
        for trust in [Trust::Cfi, Trust::Code, Trust::FramePointer, Trust::Scan] {
            let step = match trust {
                Trust::Cfi => self.by_cfi(frame, registers).or_else(|| self.by_breakpad(frame, callee, registers)),
                Trust::Code => self.without_frame(frame, registers),
                Trust::FramePointer => self.by_frame_pointer(frame),
                _ => self.by_scanning(frame),
            };
            let Some(step) = step else { continue };
            let Step::Caller(mut caller) = step else { return None };
            let pc = self.code_address(caller.pc()?.0);
            caller.set(self.cpu.pc_register(), Some(pc.0));
            // Only a function that has not yet called anything can keep its return address in a register.
            let has_risen = caller.sp() > frame.sp || (caller.sp() == frame.sp && frame.interrupted.is_some());
            if pc.0 < LOWEST_CODE {
                return None;
            } else if has_risen {
                return Some((caller, trust));
            }
        }
        None
    }

    /// Without arm64's pointer signature and arm's Thumb bit.
    fn code_address(&self, word: u64) -> Address {
        Address(match (self.cpu, self.os) {
            (Cpu::Arm64, Os::Linux) => word & ((1 << 48) - 1),
            (Cpu::Arm64, _) => word & ((1 << 47) - 1),
            (Cpu::Arm, _) => word & !1,
            _ => word,
        })
    }

    /// The registers that a call leaves as they were.
    fn preserved(&self, registers: &Registers) -> Registers {
        let preserved: &[Register] = match self.cpu {
            Cpu::X64 => &[3, 6, 12, 13, 14, 15],
            Cpu::X86 => &[3, 5, 6, 7],
            Cpu::Arm64 => &[19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29],
            Cpu::Arm => &[4, 5, 6, 7, 8, 9, 10, 11],
            Cpu::S390x => &[6, 7, 8, 9, 10, 11, 12, 13, 15],
            Cpu::Other => &[],
        };
        let mut caller = Registers::unknown(self.cpu);
        preserved.iter().for_each(|&register| caller.set(register, registers.get(register)));
        caller
    }

    /// A frame of which no other registers are known.
    pub fn registers(&self, pc: u64, sp: Address, fp: Option<Address>) -> Registers {
        let mut registers = Registers::unknown(self.cpu);
        registers.set(self.cpu.pc_register(), Some(pc));
        registers.set(self.cpu.sp_register(), Some(sp.0));
        registers.set(self.cpu.fp_register(), fp.map(|fp| fp.0));
        registers
    }
}
