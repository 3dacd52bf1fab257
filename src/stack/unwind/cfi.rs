//! Unwinding by a binary's `.eh_frame` or `.debug_frame`.

use gimli::{
    BaseAddresses, CfaRule, DebugFrame, EhFrame, EhFrameHdr, EndianSlice, EvaluationResult, Expression,
    FrameDescriptionEntry, Location, RegisterRule, RunTimeEndian, UnwindContext, UnwindExpression, UnwindSection,
    Value, Vendor,
};

use super::{MachineFrame, Step, Unwinder};
use crate::dump::{Address, Cpu, Module, Register, Registers};
use crate::stack::Trust;

const MAX_EXPRESSION_STEPS: u32 = 256;

type Bytes<'a> = EndianSlice<'a, RunTimeEndian>;

/// How to get the caller's registers at one instruction.
pub struct Rules<'a> {
    frame_address: CfaRule<usize>,
    registers: Vec<(Register, RegisterRule<usize>)>,
    return_address: Register,
    /// The section that holds the rules' expressions.
    section: Bytes<'a>,
    encoding: gimli::Encoding,
}

impl<'a> Rules<'a> {
    fn at(
        address: u64,
        section: &impl UnwindSection<Bytes<'a>>,
        bytes: Bytes<'a>,
        bases: &BaseAddresses,
        entry: &FrameDescriptionEntry<Bytes<'a>>,
    ) -> Option<Self> {
        let mut context = UnwindContext::new();
        let row = entry.unwind_info_for_address(section, bases, &mut context, address).ok()?;
        Some(Self {
            frame_address: row.cfa().clone(),
            registers: row.registers().map(|(register, rule)| (register.0.into(), rule.clone())).collect(),
            return_address: entry.cie().return_address_register().0.into(),
            section: bytes,
            encoding: entry.cie().encoding(),
        })
    }
}

impl<'a> Unwinder<'a> {
    pub(super) fn by_cfi(&mut self, frame: &MachineFrame, callee: &Registers) -> Option<Step> {
        let instruction = frame.instruction();
        if !self.rules.contains_key(&instruction) {
            self.rules.insert(instruction, self.find_rules(instruction));
        }
        self.follow(self.rules[&instruction].as_ref()?, callee, frame.trust)
    }

    fn slice(&self, bytes: &'a [u8]) -> Bytes<'a> {
        let is_big = self.memory.encoding().big_endian;
        EndianSlice::new(bytes, if is_big { RunTimeEndian::Big } else { RunTimeEndian::Little })
    }

    fn vendor(&self) -> Vendor {
        if self.cpu == Cpu::Arm64 { Vendor::AArch64 } else { Vendor::Default }
    }

    fn eh_frame(&self, bytes: Bytes<'a>) -> EhFrame<Bytes<'a>> {
        let mut section = EhFrame::from(bytes);
        section.set_address_size(self.word as u8);
        section.set_vendor(self.vendor());
        section
    }

    fn find_rules(&self, instruction: Address) -> Option<Rules<'a>> {
        let module = self.memory.module_at(instruction)?;
        match self.memory.unwind_index(module) {
            Some(index) => self.indexed_rules(module, index, instruction),
            None => self.unindexed_rules(module, instruction),
        }
        .or_else(|| self.debug_rules(module, instruction))
    }

    /// Through `.eh_frame_hdr`, in the module's file or, as for the vDSO, in the dump.
    fn indexed_rules(&self, module: &'a Module, index: Address, instruction: Address) -> Option<Rules<'a>> {
        let bytes_from = |address: Address| match self.memory.binary(module) {
            Some(binary) => self.slice(binary.bytes_from(binary.linked_base().wrapping_add(address - module.base))),
            None => self.slice(self.memory.bytes_from(address)),
        };
        let bases = BaseAddresses::default().set_eh_frame_hdr(index.0);
        let header = EhFrameHdr::from(bytes_from(index)).parse(&bases, self.word as u8).ok()?;
        let start = header.eh_frame_ptr().direct().ok()?;
        let (bytes, bases) = (bytes_from(Address(start)), bases.set_eh_frame(start));
        let section = self.eh_frame(bytes);
        let entry = header.table()?.fde_for_address(&section, &bases, instruction.0, EhFrame::cie_from_offset).ok()?;
        Rules::at(instruction.0, &section, bytes, &bases, &entry)
    }

    /// A statically linked binary has no index.
    fn unindexed_rules(&self, module: &'a Module, instruction: Address) -> Option<Rules<'a>> {
        let binary = self.memory.binary(module)?;
        let start = binary.section(".eh_frame")?.address;
        let (bytes, bases) = (self.slice(binary.bytes_from(start)), BaseAddresses::default().set_eh_frame(start));
        let (section, address) = (self.eh_frame(bytes), binary.linked_base().wrapping_add(instruction - module.base));
        let entry = section.fde_for_address(&bases, address, EhFrame::cie_from_offset).ok()?;
        Rules::at(address, &section, bytes, &bases, &entry)
    }

    fn debug_rules(&self, module: &'a Module, instruction: Address) -> Option<Rules<'a>> {
        let files = self.symbols.files(module);
        let (bytes, bases) = (self.slice(files.debug_frame()?), BaseAddresses::default());
        let address = files.elf()?.linked_base().wrapping_add(instruction - module.base);
        let mut section = DebugFrame::from(bytes);
        section.set_address_size(self.word as u8);
        section.set_vendor(self.vendor());
        let entry = section.fde_for_address(&bases, address, DebugFrame::cie_from_offset).ok()?;
        Rules::at(address, &section, bytes, &bases, &entry)
    }

    fn follow(&self, rules: &Rules, callee: &Registers, trust: Trust) -> Option<Step> {
        // On arm64 a frame record can lie anywhere in its frame, so following one does not give the stack pointer. The
        // rules say where the record is.
        let from_record = rules.registers.iter().find_map(|(register, rule)| match rule {
            RegisterRule::Offset(offset) if *register == self.cpu.fp_register() => {
                Some(callee.fp()?.0.wrapping_sub(*offset as u64))
            }
            _ => None,
        });
        let frame_address = match &rules.frame_address {
            _ if self.cpu == Cpu::Arm64
                && trust == Trust::FramePointer
                && let Some(address) = from_record =>
            {
                address
            }
            CfaRule::RegisterAndOffset { register, offset } => {
                callee.get(register.0.into())?.wrapping_add_signed(*offset)
            }
            CfaRule::Expression(expression) => self.evaluate(rules, expression, callee, None)?,
        };
        let mut caller = self.preserved(callee);
        caller.set(self.cpu.sp_register(), Some(frame_address));
        // Where there is a link register, no rule for it means that it still holds the return address.
        let has_link_register = rules.return_address != self.cpu.pc_register();
        caller.set(rules.return_address, callee.get(rules.return_address).filter(|_| has_link_register));
        for (register, rule) in &rules.registers {
            let evaluate = |expression| self.evaluate(rules, expression, callee, Some(frame_address));
            let value = match rule {
                RegisterRule::Undefined if *register == rules.return_address => return Some(Step::End),
                RegisterRule::SameValue => callee.get(*register),
                RegisterRule::Offset(offset) => self.memory.word(Address(frame_address.wrapping_add_signed(*offset))),
                RegisterRule::ValOffset(offset) => Some(frame_address.wrapping_add_signed(*offset)),
                RegisterRule::Register(other) => callee.get(other.0.into()),
                RegisterRule::Expression(expression) => {
                    evaluate(expression).and_then(|at| self.memory.word(Address(at)))
                }
                RegisterRule::ValExpression(expression) => evaluate(expression),
                _ => None,
            };
            caller.set(*register, value);
        }
        let return_address = caller.get(rules.return_address)?;
        caller.set(rules.return_address, None);
        caller.set(self.cpu.pc_register(), Some(return_address));
        Some(Step::Caller(caller))
    }

    fn evaluate(
        &self,
        rules: &Rules,
        at: &UnwindExpression<usize>,
        callee: &Registers,
        initial: Option<u64>,
    ) -> Option<u64> {
        let bytes = rules.section.slice().get(at.offset..)?.get(..at.length)?;
        let mut evaluation =
            Expression(EndianSlice::new(bytes, gimli::Reader::endian(&rules.section))).evaluation(rules.encoding);
        evaluation.set_max_iterations(MAX_EXPRESSION_STEPS);
        if let Some(initial) = initial {
            evaluation.set_initial_value(initial);
        }
        let mut state = evaluation.evaluate().ok()?;
        loop {
            state = match state {
                EvaluationResult::Complete => break,
                EvaluationResult::RequiresMemory { address, .. } => {
                    evaluation.resume_with_memory(Value::Generic(self.memory.word(Address(address))?)).ok()?
                }
                EvaluationResult::RequiresRegister { register, .. } => {
                    evaluation.resume_with_register(Value::Generic(callee.get(register.0.into())?)).ok()?
                }
                _ => return None,
            };
        }
        match evaluation.as_result().first()?.location {
            Location::Address { address } => Some(address),
            _ => None,
        }
    }
}
