//! Interprets the integer instructions of small x64 functions, on memory of its own. It makes no system calls and
//! stops at any instruction that it does not know.

use iced_x86::{ConditionCode, Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};

use super::image::Image;
use crate::dump::Encoding;

/// The start of the memory that can be written, far above any executable. The stack grows down from its end.
pub const SCRATCH: u64 = 0x7000_0000_0000;
const SCRATCH_SIZE: usize = 0x2000;
const RETURNED: u64 = SCRATCH - 1;

#[derive(Clone, Copy, Default)]
struct Flags {
    carry: bool,
    zero: bool,
    sign: bool,
    overflow: bool,
}

pub struct Emulator<'a> {
    image: &'a Image<'a>,
    scratch: Vec<u8>,
    registers: [u64; 16],
    vectors: [[u64; 2]; 16],
    flags: Flags,
    next: u64,
}

fn truncated(value: u64, size: usize) -> u64 {
    value & (u64::MAX >> (64 - 8 * size))
}

fn signed(value: u64, size: usize) -> i64 {
    (value as i64) << (64 - 8 * size) >> (64 - 8 * size)
}

impl<'a> Emulator<'a> {
    pub fn call(image: &'a Image<'a>, function: u64, [first, second]: [u64; 2]) -> Self {
        let mut emulator = Self {
            image,
            scratch: vec![0; SCRATCH_SIZE],
            registers: [0; 16],
            vectors: [[0; 2]; 16],
            flags: Flags::default(),
            next: function,
        };
        for (register, value) in
            [(Register::RDI, first), (Register::RSI, second), (Register::RSP, SCRATCH + SCRATCH_SIZE as u64)]
        {
            emulator.set_register(register, value);
        }
        emulator.push(RETURNED);
        emulator
    }

    /// The function's result, if it returns within `limit` instructions.
    pub fn finish(mut self, limit: usize) -> Option<u64> {
        for _ in 0..limit {
            self.step()?;
            if self.next == RETURNED {
                return self.register(Register::RAX);
            }
        }
        None
    }

    pub fn registers(&self) -> impl Iterator<Item = u64> + use<> {
        self.registers.into_iter()
    }

    pub fn read(&self, address: u64, size: usize) -> Option<u64> {
        let Some(offset) = address.checked_sub(SCRATCH) else {
            return self.image.may_hold(address).then(|| self.image.number_at(address, size));
        };
        Encoding::LITTLE_64.number(&self.scratch, offset as usize, size)
    }

    pub fn write(&mut self, address: u64, size: usize, value: u64) -> Option<()> {
        let bytes = self.scratch.get_mut(address.checked_sub(SCRATCH)? as usize..)?.get_mut(..size)?;
        bytes.copy_from_slice(value.to_le_bytes().get(..size)?);
        Some(())
    }

    /// A general register's index, and the bit at which it starts: 8 for `ah` and its kin.
    fn locate(register: Register) -> Option<(usize, u32)> {
        let is_high_byte = (Register::AH..=Register::BH).contains(&register);
        register.is_gpr().then(|| (register.full_register().number(), if is_high_byte { 8 } else { 0 }))
    }

    fn register(&self, register: Register) -> Option<u64> {
        let (index, shift) = Self::locate(register)?;
        Some(truncated(self.registers[index] >> shift, register.size()))
    }

    fn set_register(&mut self, register: Register, value: u64) -> Option<()> {
        let ((index, shift), size) = (Self::locate(register)?, register.size());
        // Writing 32 bits clears the upper half; writing fewer keeps the rest.
        let kept = if size >= 4 { 0 } else { self.registers[index] & !(truncated(u64::MAX, size) << shift) };
        self.registers[index] = kept | truncated(value, size) << shift;
        Some(())
    }

    fn push(&mut self, value: u64) -> Option<()> {
        let top = self.register(Register::RSP)?.wrapping_sub(8);
        self.set_register(Register::RSP, top)?;
        self.write(top, 8, value)
    }

    fn pop(&mut self) -> Option<u64> {
        let top = self.register(Register::RSP)?;
        self.set_register(Register::RSP, top.wrapping_add(8))?;
        self.read(top, 8)
    }

    fn address(&self, instruction: &Instruction, operand: u32) -> Option<u64> {
        instruction.virtual_address(operand, 0, |register, _, _| match register {
            // Thread-local storage holds only the stack protector's canary here, for which any zeroed memory will do.
            Register::FS => Some(SCRATCH + 0x800),
            _ if register.is_segment_register() => Some(0),
            _ => self.register(register),
        })
    }

    fn size(instruction: &Instruction, operand: u32) -> Option<usize> {
        let size = match instruction.op_kind(operand) {
            OpKind::Register => instruction.op_register(operand).size(),
            OpKind::Memory => instruction.memory_size().size(),
            _ => 8,
        };
        (1..=8).contains(&size).then_some(size)
    }

    fn get(&self, instruction: &Instruction, operand: u32) -> Option<u64> {
        match instruction.op_kind(operand) {
            OpKind::Register => self.register(instruction.op_register(operand)),
            OpKind::Memory => self.read(self.address(instruction, operand)?, Self::size(instruction, operand)?),
            OpKind::NearBranch64 => Some(instruction.near_branch64()),
            _ => instruction.try_immediate(operand).ok(),
        }
    }

    fn set(&mut self, instruction: &Instruction, value: u64) -> Option<()> {
        match instruction.op0_kind() {
            OpKind::Register => self.set_register(instruction.op0_register(), value),
            _ => self.write(self.address(instruction, 0)?, Self::size(instruction, 0)?, value),
        }
    }

    fn holds(&self, condition: ConditionCode) -> Option<bool> {
        let Flags { carry, zero, sign, overflow } = self.flags;
        Some(match condition {
            ConditionCode::e => zero,
            ConditionCode::ne => !zero,
            ConditionCode::b => carry,
            ConditionCode::ae => !carry,
            ConditionCode::be => carry || zero,
            ConditionCode::a => !carry && !zero,
            ConditionCode::s => sign,
            ConditionCode::ns => !sign,
            ConditionCode::l => sign != overflow,
            ConditionCode::ge => sign == overflow,
            ConditionCode::le => zero || sign != overflow,
            ConditionCode::g => !zero && sign == overflow,
            _ => return None,
        })
    }

    pub fn step(&mut self) -> Option<()> {
        let instruction =
            &Decoder::with_ip(64, self.image.bytes_from(self.next), self.next, DecoderOptions::NONE).decode();
        self.next = instruction.next_ip();
        if instruction.condition_code() != ConditionCode::None {
            return self.conditional(instruction);
        }
        match instruction.mnemonic() {
            Mnemonic::Nop | Mnemonic::Endbr64 => {}
            _ if (0..instruction.op_count()).any(|operand| instruction.op_register(operand).is_xmm()) => {
                self.vector(instruction)?
            }
            Mnemonic::Mov | Mnemonic::Movzx => self.set(instruction, self.get(instruction, 1)?)?,
            Mnemonic::Movsx | Mnemonic::Movsxd => {
                self.set(instruction, signed(self.get(instruction, 1)?, Self::size(instruction, 1)?) as u64)?;
            }
            Mnemonic::Cwde => self.set_register(Register::EAX, signed(self.register(Register::AX)?, 2) as u64)?,
            Mnemonic::Cdqe => self.set_register(Register::RAX, signed(self.register(Register::EAX)?, 4) as u64)?,
            Mnemonic::Lea => self.set(instruction, self.address(instruction, 1)?)?,
            Mnemonic::Push => self.push(self.get(instruction, 0)?)?,
            Mnemonic::Pop => self.pop().and_then(|value| self.set(instruction, value))?,
            Mnemonic::Leave => {
                self.set_register(Register::RSP, self.register(Register::RBP)?)?;
                self.pop().and_then(|value| self.set_register(Register::RBP, value))?;
            }
            Mnemonic::Jmp => self.next = self.get(instruction, 0)?,
            Mnemonic::Call => {
                let target = self.get(instruction, 0)?;
                self.push(self.next)?;
                self.next = target;
            }
            Mnemonic::Ret => self.next = self.pop()?,
            _ => self.arithmetic(instruction)?,
        }
        Some(())
    }

    /// A jump, `cmov` or `set`.
    fn conditional(&mut self, instruction: &Instruction) -> Option<()> {
        let holds = self.holds(instruction.condition_code())?;
        if instruction.is_jcc_short_or_near() {
            self.next = if holds { instruction.near_branch64() } else { self.next };
            return Some(());
        }
        let value = if instruction.op_count() == 2 { self.get(instruction, holds.into())? } else { holds.into() };
        self.set(instruction, value)
    }

    /// Compilers use vector registers to copy and clear pairs of words.
    fn vector(&mut self, instruction: &Instruction) -> Option<()> {
        use Mnemonic::{Movaps, Movd, Movdqa, Movdqu, Movhps, Movq, Movups, Punpcklqdq, Pxor, Xorps};

        let vector =
            |operand| Some(instruction.op_register(operand)).filter(|register| register.is_xmm()).map(Register::number);
        let is_wide_memory =
            |operand| instruction.op_kind(operand) == OpKind::Memory && instruction.memory_size().size() == 16;
        let pair = |operand| match vector(operand) {
            Some(index) => self.vectors.get(index).copied(),
            None if is_wide_memory(operand) => {
                let address = self.address(instruction, operand)?;
                Some([self.read(address, 8)?, self.read(address.wrapping_add(8), 8)?])
            }
            None => Some([self.get(instruction, operand)?, 0]),
        };
        let [low, high] = match instruction.mnemonic() {
            Movaps | Movups | Movdqa | Movdqu => pair(1)?,
            Movq | Movd => [pair(1)?[0], 0],
            Punpcklqdq | Movhps if vector(0).is_some() => [pair(0)?[0], pair(1)?[0]],
            Pxor | Xorps if vector(0) == vector(1) => [0, 0],
            _ => return None,
        };
        match vector(0) {
            Some(index) => *self.vectors.get_mut(index)? = [low, high],
            None if is_wide_memory(0) => {
                let address = self.address(instruction, 0)?;
                self.write(address, 8, low).and(self.write(address.wrapping_add(8), 8, high))?;
            }
            None => self.set(instruction, low)?,
        }
        Some(())
    }

    fn arithmetic(&mut self, instruction: &Instruction) -> Option<()> {
        use Mnemonic::{Adc, Add, And, Bt, Cmp, Dec, Imul, Inc, Neg, Not, Or, Sar, Sbb, Shl, Shr, Sub, Test, Xor};

        let (mnemonic, size) = (instruction.mnemonic(), Self::size(instruction, 0)?);
        let operand = |index| self.get(instruction, index).map(|value| truncated(value, size));
        let (left, right) = match (mnemonic, instruction.op_count()) {
            (Neg, _) => (0, operand(0)?),
            (Inc | Dec | Not, _) => (operand(0)?, 1),
            (_, 2) => (operand(0)?, operand(1)?),
            (Imul, 3) => (operand(1)?, operand(2)?),
            _ => return None,
        };
        let shift = right % (8 * size as u64).max(32);
        let carry_in = i128::from(matches!(mnemonic, Adc | Sbb) && self.flags.carry);
        let sum = |sign: i128| {
            let unsigned = i128::from(left) + sign * (i128::from(right) + carry_in);
            let exact = i128::from(signed(left, size)) + sign * (i128::from(signed(right, size)) + carry_in);
            let result = truncated(unsigned as u64, size);
            (result, unsigned != result.into(), exact != signed(result, size).into())
        };
        let (result, carry, overflow) = match mnemonic {
            Add | Adc | Inc => sum(1),
            Sub | Sbb | Cmp | Dec | Neg => sum(-1),
            And | Test => (left & right, false, false),
            Or => (left | right, false, false),
            Xor => (left ^ right, false, false),
            Not => return self.set(instruction, !left),
            Imul => (left.wrapping_mul(right), false, false),
            Shl => (left << shift, false, false),
            Shr => (left >> shift, false, false),
            Sar => ((signed(left, size) >> shift) as u64, false, false),
            Bt => (left, left >> shift & 1 == 1, false),
            _ => return None,
        };
        self.flags = Flags { carry, overflow, zero: truncated(result, size) == 0, sign: signed(result, size) < 0 };
        if matches!(mnemonic, Cmp | Test | Bt) { Some(()) } else { self.set(instruction, result) }
    }
}
