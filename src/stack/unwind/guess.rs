//! Unwinding where no table covers the code: by the frame pointer, or by looking for a return address.

use super::{LOWEST_CODE, MachineFrame, Step, Unwinder};
use crate::dump::{Address, Cpu, Os};
use crate::stack::{Trust, disassembly};

/// How far to scan, in words, where any address in a module would pass: from a frame that is sure, and from one that
/// is not.
const BLIND_SCAN: [u64; 2] = [160, 40];
/// How far where the dump says which memory is code. V8 keeps buffers of 32 kB on the stack as it dies.
const INFORMED_SCAN: u64 = 8192;
/// Windows x64 lets the frame pointer point up to 240 bytes below the saved one, in steps of 16.
const WINDOWS_FRAME_OFFSETS: u64 = 16;
/// The stack holds a pointer just past the ELF header, from the auxiliary vector.
const IMAGE_HEADER_SIZE: u64 = 64;
const MAX_FRAME_SIZE: u64 = 128 << 10;
const HIGHEST_USER_ADDRESS: u64 = 1 << 56;

impl Unwinder<'_> {
    pub(super) fn by_frame_pointer(&self, frame: &MachineFrame) -> Option<Step> {
        let (fp, sp) = (frame.fp?, frame.sp?);
        let is_on_stack = fp >= sp && (fp - sp < MAX_FRAME_SIZE || self.is_same_region(fp, sp));
        let offsets = if (self.os, self.cpu) == (Os::Windows, Cpu::X64) { WINDOWS_FRAME_OFFSETS } else { 1 };
        let mut offsets = (0..offsets).filter(|_| is_on_stack).map(|step| step * 2 * self.word);
        let caller = offsets.find_map(|offset| self.frame_record(fp + offset, offset == 0));
        let is_last = match (self.os, self.cpu) {
            // There every function keeps the chain, so its end is the stack's.
            (Os::Mac, _) => frame.interrupted.is_none(),
            (Os::Windows, Cpu::X86) => self.memory.word(fp + self.word) == Some(0),
            _ => false,
        };
        caller.or(is_last.then_some(Step::End))
    }

    fn is_same_region(&self, a: Address, b: Address) -> bool {
        self.memory.region_at(a).is_some_and(|region| b - region.start < region.len)
    }

    /// The caller's frame pointer, with the return address above it.
    fn frame_record(&self, record: Address, is_exact: bool) -> Option<Step> {
        let (fp, pc) = (Address(self.memory.word(record)?), self.memory.word(record + self.word)?);
        let (sp, code) = (record + 2 * self.word, self.code_address(pc));
        let continues = fp >= sp && self.memory.word(fp).is_some();
        // A caller that keeps no frame pointer leaves anything in that register.
        let may_end = self.os != Os::Windows || self.cpu != Cpu::X64;
        // Older versions of V8 make their code writable, and so not executable, while they collect.
        let is_unprotected_code = || disassembly::follows_call(self.memory, self.cpu, code) == Some(true);
        let is_code = if is_exact {
            (self.may_be_code(code) || is_unprotected_code()) && !self.is_same_region(record, code)
        } else {
            self.may_be_return_address(code)
        };
        let is_plausible = (continues && is_code) || (may_end && self.may_be_return_address(code));
        is_plausible.then(|| Step::Caller(self.registers(pc, sp, Some(fp))))
    }

    pub(super) fn by_scanning(&self, frame: &MachineFrame) -> Option<Step> {
        // s390x spills registers among the return addresses, which nothing here can tell apart.
        let sp = frame.sp.filter(|_| self.cpu != Cpu::S390x)?;
        let is_informed = !self.memory.mappings().is_empty();
        let words = if is_informed { INFORMED_SCAN } else { BLIND_SCAN[usize::from(frame.trust > Trust::Cfi)] };
        let slots = (0..words).map(|index| sp + index * self.word);
        let mut words = slots.map_while(|slot| Some((slot, self.memory.word(slot)?)));
        let (slot, pc) = words.find(|&(_, word)| self.may_be_return_address(self.code_address(word)))?;
        let saved_fp = self.memory.word(slot - self.word).map(Address).filter(|&fp| {
            let return_address = || self.memory.word(fp + self.word).map(|word| self.code_address(word));
            slot > sp
                && fp > slot
                && fp - slot < MAX_FRAME_SIZE
                && return_address().is_some_and(|pc| self.may_be_return_address(pc))
        });
        Some(Step::Caller(self.registers(pc, slot + self.word, saved_fp.or(frame.fp.filter(|&fp| fp > slot)))))
    }

    /// Whether the process could run `address`, where the dump says.
    pub(super) fn is_executable(&self, address: Address) -> Option<bool> {
        match self.memory.mapping_at(address) {
            Some(mapping) => Some(mapping.executable),
            // qemu and some minidump writers list only a part of the mappings.
            None if self.memory.mappings().is_empty() || self.memory.module_at(address).is_some() => None,
            None => Some(false),
        }
    }

    fn may_be_code(&self, address: Address) -> bool {
        (LOWEST_CODE..HIGHEST_USER_ADDRESS).contains(&address.0) && self.is_executable(address - 1) != Some(false)
    }

    /// It must be in code and follow a call. Where the instructions are not at hand, it must be in a module and, if
    /// that has a symbol file, in a function.
    pub fn may_be_return_address(&self, address: Address) -> bool {
        if !self.may_be_code(address) {
            return false;
        }
        let module = self.symbols.locate(address - 1);
        let is_header = module.is_some_and(|(_, offset)| offset < IMAGE_HEADER_SIZE);
        if is_header || (module.is_none() && self.is_executable(address - 1).is_none()) {
            return false;
        }
        disassembly::follows_call(self.memory, self.cpu, address).unwrap_or_else(|| {
            module.is_some_and(|(module, _)| {
                self.symbols.files(module).breakpad.is_none() || self.symbols.symbol(address - 1).function.is_some()
            })
        })
    }
}
