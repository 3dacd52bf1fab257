//! Unwinding a function that was interrupted while it had no frame, so that the frame pointer is still its caller's.

use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic, OpKind, Register};

use super::{MachineFrame, Step, Unwinder};
use crate::dump::{Address, Cpu, Registers};

const MAX_INSTRUCTIONS: usize = 200;

impl Unwinder<'_> {
    pub(super) fn without_frame(&self, frame: &MachineFrame, registers: &Registers) -> Option<Step> {
        let sp = frame.sp.filter(|_| frame.interrupted.is_some())?;
        // A call through a bad pointer faults before the callee does anything.
        let is_wild = frame.pc.0 < super::LOWEST_CODE || self.is_executable(frame.pc) == Some(false);
        let (pc, sp) = match self.cpu {
            Cpu::X64 | Cpu::X86 => {
                let slot = if is_wild { sp } else { self.return_slot(frame.pc, sp)? };
                (self.memory.word(slot)?, slot + self.word)
            }
            _ => (registers.named("lr").filter(|_| is_wild)?, sp),
        };
        self.may_be_return_address(self.code_address(pc)).then(|| Step::Caller(self.registers(pc, sp, frame.fp)))
    }

    /// Reads ahead from `pc`. If the code returns or builds a frame before it takes one down, it has none now.
    fn return_slot(&self, mut pc: Address, mut sp: Address) -> Option<Address> {
        for _ in 0..MAX_INSTRUCTIONS {
            let bytes = self.memory.available_from(pc);
            let instruction = Decoder::with_ip(self.word as u32 * 8, bytes, pc.0, DecoderOptions::NONE).decode();
            pc = Address(instruction.next_ip());
            let target = (instruction.op0_kind() == OpKind::Register).then(|| instruction.op0_register());
            match (instruction.flow_control(), instruction.mnemonic(), target) {
                (FlowControl::Return, ..) => return Some(sp),
                (FlowControl::UnconditionalBranch, ..) => pc = Address(instruction.near_branch_target()),
                (FlowControl::ConditionalBranch, ..) | (_, Mnemonic::Cmp | Mnemonic::Test, _) => {}
                (FlowControl::Next, Mnemonic::Push, _) => sp = sp - self.word,
                (_, _, Some(Register::RBP | Register::EBP)) => {
                    return builds_frame(&instruction).then(|| sp + self.word);
                }
                (_, Mnemonic::Leave, _) | (_, _, Some(Register::RSP | Register::ESP)) => return None,
                (FlowControl::Next, Mnemonic::Pop, _) => sp = sp + self.word,
                (FlowControl::Next, ..) => {}
                _ => return None,
            }
        }
        None
    }
}

/// `mov rbp, rsp`, which follows the push of the caller's frame pointer.
fn builds_frame(instruction: &Instruction) -> bool {
    instruction.mnemonic() == Mnemonic::Mov && matches!(instruction.op1_register(), Register::RSP | Register::ESP)
}
