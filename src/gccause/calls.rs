//! The calls in a function's machine code.

use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic, Register};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    X64,
    Arm64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// A call or jump. A jump that leaves the function is a tail call, or leads to its cold part.
    To(u64),
    /// One through the pointer at this address, which the dynamic linker may have filled.
    Through(u64),
    /// A call or tail call through a register. The jump of a `switch`, told by its table or its sum, is none.
    Unknown,
}

impl Architecture {
    pub fn transfers(self, code: &[u8], address: u64, found: impl FnMut(Transfer)) {
        match self {
            Self::X64 => x64(code, address, found),
            Self::Arm64 => arm64(code, address, found),
        }
    }
}

fn x64(code: &[u8], address: u64, mut found: impl FnMut(Transfer)) {
    let mut decoder = Decoder::with_ip(64, code, address, DecoderOptions::NONE);
    let mut instruction = Instruction::default();
    while decoder.can_decode() {
        let follows_a_sum = instruction.mnemonic() == Mnemonic::Add && instruction.op0_register() != Register::RSP;
        decoder.decode_out(&mut instruction);
        match instruction.flow_control() {
            FlowControl::Call | FlowControl::UnconditionalBranch | FlowControl::ConditionalBranch => {
                found(Transfer::To(instruction.near_branch_target()));
            }
            FlowControl::IndirectCall | FlowControl::IndirectBranch if instruction.is_ip_rel_memory_operand() => {
                found(Transfer::Through(instruction.ip_rel_memory_address()));
            }
            FlowControl::IndirectCall => found(Transfer::Unknown),
            FlowControl::IndirectBranch if !follows_a_sum && instruction.memory_index() == Register::None => {
                found(Transfer::Unknown)
            }
            _ => {}
        }
    }
}

/// The bits of an instruction that are fixed, and their values.
struct Pattern(u32, u32);

const B_OR_BL: Pattern = Pattern(0x7c00_0000, 0x1400_0000);
const B_COND: Pattern = Pattern(0xff00_0000, 0x5400_0000);
const CBZ_OR_CBNZ: Pattern = Pattern(0x7e00_0000, 0x3400_0000);
const TBZ_OR_TBNZ: Pattern = Pattern(0x7e00_0000, 0x3600_0000);
const ADRP: Pattern = Pattern(0x9f00_0000, 0x9000_0000);
const ADD_REGISTERS: Pattern = Pattern(0xff00_0000, 0x8b00_0000);
const LDR_64: Pattern = Pattern(0xffc0_0000, 0xf940_0000);
/// These two take in the forms with pointer authentication.
const BR: Pattern = Pattern(0xfeff_f000, 0xd61f_0000);
const BLR: Pattern = Pattern(0xfeff_f000, 0xd63f_0000);
const PAGE_BITS: u32 = 12;

fn arm64(code: &[u8], address: u64, mut found: impl FnMut(Transfer)) {
    // A call of an import is ADRP of a page, LDR from a slot in it, and a branch to that register.
    let (mut page, mut slot, mut sum) = (None, None, None);
    for (index, &bytes) in code.as_chunks::<4>().0.iter().enumerate() {
        let (word, here) = (u32::from_le_bytes(bytes), address.wrapping_add(4 * index as u64));
        let is = |Pattern(mask, value)| word & mask == value;
        let field = |low: u32, bits: u32| word >> low & ((1 << bits) - 1);
        let signed = |low: u32, bits: u32| i64::from((word << (32 - low - bits)) as i32 >> (32 - bits));
        let branch = |low, bits| Transfer::To(here.wrapping_add_signed(4 * signed(low, bits)));
        let (target, source) = (field(0, 5), field(5, 5));
        let held = |pair: Option<(u32, u64)>| pair.filter(|&(register, _)| register == source).map(|(_, value)| value);
        if is(B_OR_BL) {
            found(branch(0, 26));
        } else if is(B_COND) || is(CBZ_OR_CBNZ) {
            found(branch(5, 19));
        } else if is(TBZ_OR_TBNZ) {
            found(branch(5, 14));
        } else if is(ADRP) {
            let pages = signed(5, 19) << 2 | i64::from(field(29, 2));
            page = Some((target, (here >> PAGE_BITS << PAGE_BITS).wrapping_add_signed(pages << PAGE_BITS)));
        } else if is(LDR_64) {
            slot = held(page).map(|page| (target, page.wrapping_add(8 * u64::from(field(10, 12)))));
        } else if is(BLR) || is(BR) && sum != Some(source) {
            found(held(slot).map_or(Transfer::Unknown, Transfer::Through));
        }
        sum = is(ADD_REGISTERS).then_some(target);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arm64_branches_reach_both_ways_and_through_slots() {
        // bl +8; b -4; cbz x0, +16; tbnz w1, #3, -8; blr x2; adrp x16, +0x1f000; ldr x17, [x16, #4088]; br x17
        let words =
            [0x9400_0002u32, 0x17ff_ffff, 0xb400_0080, 0x371f_ffc1, 0xd63f_0040, 0xf000_00f0, 0xf947_fe11, 0xd61f_0220];
        let mut found = Vec::new();
        arm64(words.map(u32::to_le_bytes).as_flattened(), 0x1000, |transfer| found.push(transfer));
        let direct = [0x1008, 0x1000, 0x1018, 0x1004].map(Transfer::To);
        assert_eq!(found, [&direct[..], &[Transfer::Unknown, Transfer::Through(0x20ff8)]].concat());
    }
}
