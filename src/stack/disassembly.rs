//! Machine code as text, for x64, x86, arm64 and arm.

use iced_x86::{Decoder, DecoderOptions, FlowControl, Formatter, IntelFormatter, Mnemonic, OpKind};
use yaxpeax_arch::{Decoder as _, LengthedInstruction, U8Reader};
use yaxpeax_arm::{armv7, armv8};

use crate::dump::{Address, Cpu, Memory, Register};

const LONGEST_X86: u64 = 15;
/// The lengths that an x86 `call` can have.
const X86_CALL_LENGTHS: std::ops::RangeInclusive<u64> = 2..=8;
const ARM_LENGTH: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Instruction {
    pub address: Address,
    pub bytes: Vec<u8>,
    /// `None` for bytes that are no instruction.
    pub text: Option<String>,
    /// Where it jumps or calls to, or the fixed address that it reads.
    pub target: Option<Address>,
    /// On x86: whether it may go elsewhere than to the next, the register that it writes, and the constant put there.
    pub leaves: bool,
    pub destination: Option<Register>,
    pub constant: Option<Address>,
}

pub fn can_disassemble(cpu: Cpu) -> bool {
    matches!(cpu, Cpu::X64 | Cpu::X86 | Cpu::Arm64 | Cpu::Arm)
}

fn x86_decoder(cpu: Cpu, bytes: &[u8], address: Address) -> Decoder<'_> {
    Decoder::with_ip(if cpu == Cpu::X64 { 64 } else { 32 }, bytes, address.0, DecoderOptions::NONE)
}

/// `None` where neither the dump nor a module's file has the bytes.
pub fn decode(memory: &Memory, cpu: Cpu, address: Address) -> Option<Instruction> {
    let bytes = memory.read(address, LONGEST_X86 as usize).unwrap_or_else(|| memory.available_from(address).into());
    let (len, text, target) = match cpu {
        Cpu::X64 | Cpu::X86 => return decode_x86(cpu, &bytes, address),
        Cpu::Arm64 => {
            let decoded = armv8::a64::InstDecoder::default().decode(&mut U8Reader::new(&bytes)).ok();
            let relative = decoded.iter().flat_map(|decoded| decoded.operands).find_map(|operand| match operand {
                armv8::a64::Operand::PCOffset(offset) => Some(address + offset as u64),
                _ => None,
            });
            let is_page = decoded.is_some_and(|decoded| decoded.opcode == armv8::a64::Opcode::ADRP);
            (ARM_LENGTH, decoded.map(|decoded| decoded.to_string()), relative.filter(|_| !is_page))
        }
        Cpu::Arm if is_pair_from_pc(&bytes) => (ARM_LENGTH, None, None),
        Cpu::Arm => match armv7::InstDecoder::default().decode(&mut U8Reader::new(&bytes)) {
            Ok(decoded) => (decoded.len().to_const() as usize, Some(decoded.to_string()), None),
            Err(_) => (ARM_LENGTH, None, None),
        },
        Cpu::S390x | Cpu::Other => return None,
    };
    Some(Instruction { address, bytes: bytes.get(..len)?.to_vec(), text, target, ..Instruction::default() })
}

/// An `ldrd` or `strd` of r15 and the register after it. There is none, and the decoder panics.
fn is_pair_from_pc(bytes: &[u8]) -> bool {
    const MASK: u32 = 0x0e10_f0d0;
    const PATTERN: u32 = 0x0000_f0d0;
    bytes.first_chunk().is_some_and(|&word| u32::from_le_bytes(word) & MASK == PATTERN)
}

fn decode_x86(cpu: Cpu, bytes: &[u8], address: Address) -> Option<Instruction> {
    let decoded = x86_decoder(cpu, bytes, address).decode();
    if decoded.is_invalid() {
        return Some(Instruction { address, bytes: bytes.get(..1)?.to_vec(), ..Instruction::default() });
    }
    let (mut formatter, mut text) = (IntelFormatter::new(), String::new());
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_space_after_operand_separator(true);
    formatter.format(&decoded, &mut text);
    let target =
        if decoded.is_ip_rel_memory_operand() { decoded.ip_rel_memory_address() } else { decoded.near_branch_target() };
    let constant = match decoded.mnemonic() {
        Mnemonic::Mov => decoded.try_immediate(1).ok(),
        Mnemonic::Lea => decoded.is_ip_rel_memory_operand().then_some(target),
        _ => None,
    };
    let destination = (decoded.op0_kind() == OpKind::Register)
        .then(|| formatter.format_register(decoded.op0_register().full_register()));
    Some(Instruction {
        address,
        bytes: bytes[..decoded.len()].to_vec(),
        target: (target != 0).then_some(Address(target)),
        leaves: !matches!(decoded.flow_control(), FlowControl::Next | FlowControl::ConditionalBranch),
        destination: destination.and_then(|name| cpu.register(name)),
        constant: constant.map(Address),
        text: Some(text),
    })
}

/// Up to `before` instructions that lead to `address`, and `after` from it on.
pub fn around(memory: &Memory, cpu: Cpu, address: Address, before: usize, after: usize) -> Vec<Instruction> {
    let from = |start| {
        let next = |last: &Instruction| decode(memory, cpu, last.address + last.bytes.len() as u64);
        std::iter::successors(decode(memory, cpu, start), next)
    };
    // x86 cannot be read backwards, but a reading from far enough back falls into step with the real instructions.
    let mut starts =
        (1..=before as u64 * LONGEST_X86).rev().filter(|&back| back <= address.0).map(|back| address - back);
    let leading = starts.find_map(|start| {
        let run: Vec<_> = from(start).take_while(|next| next.address < address && next.text.is_some()).collect();
        run.last().is_some_and(|last| last.address + last.bytes.len() as u64 == address).then_some(run)
    });
    let mut instructions = leading.unwrap_or_default();
    instructions.drain(..instructions.len().saturating_sub(before));
    instructions.extend(from(address).take(after));
    instructions
}

/// Whether a call ends just before `address`; `None` where that cannot be told.
pub(super) fn follows_call(memory: &Memory, cpu: Cpu, address: Address) -> Option<bool> {
    match cpu {
        Cpu::X64 | Cpu::X86 => {
            let longest = *X86_CALL_LENGTHS.end();
            let bytes = memory.read(address - longest, longest as usize)?;
            Some(X86_CALL_LENGTHS.into_iter().any(|len| {
                let decoded = x86_decoder(cpu, &bytes[(longest - len) as usize..], address - len).decode();
                decoded.len() as u64 == len
                    && matches!(decoded.flow_control(), FlowControl::Call | FlowControl::IndirectCall)
            }))
        }
        Cpu::Arm64 => {
            Some(decode(memory, cpu, address - ARM_LENGTH as u64)?.text.is_some_and(|text| text.starts_with("bl")))
        }
        _ => None,
    }
}
