//! Processors and their general registers, which are numbered as in DWARF.

use super::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cpu {
    X64,
    X86,
    Arm64,
    Arm,
    S390x,
    /// One whose registers we cannot read.
    Other,
}

/// An index into [`Cpu::register_names`].
pub type Register = usize;

const MAX_REGISTERS: usize = 33;

impl Cpu {
    pub fn name(self) -> &'static str {
        match self {
            Self::X64 => "x64",
            Self::X86 => "x86",
            Self::Arm64 => "arm64",
            Self::Arm => "arm",
            Self::S390x => "s390x",
            Self::Other => "unknown",
        }
    }

    #[rustfmt::skip]
    pub fn register_names(self) -> &'static [&'static str] {
        match self {
            Self::X64 => &[
                "rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
                "r15", "rip", "eflags",
            ],
            Self::X86 => &["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "eip", "eflags"],
            Self::Arm64 => &[
                "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
                "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "fp", "lr",
                "sp", "pc",
            ],
            Self::Arm => &[
                "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "fp", "r12", "sp", "lr", "pc",
            ],
            Self::S390x => &[
                "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
                "pc",
            ],
            Self::Other => &[],
        }
    }

    pub fn register(self, name: &str) -> Option<Register> {
        self.register_names().iter().position(|&known| known == name)
    }

    pub fn pc_register(self) -> Register {
        match self {
            Self::X64 | Self::S390x | Self::Other => 16,
            Self::X86 => 8,
            Self::Arm64 => 32,
            Self::Arm => 15,
        }
    }

    pub fn sp_register(self) -> Register {
        match self {
            Self::X64 | Self::Other => 7,
            Self::X86 => 4,
            Self::Arm64 => 31,
            Self::Arm => 13,
            Self::S390x => 15,
        }
    }

    pub fn fp_register(self) -> Register {
        match self {
            Self::X64 | Self::Other => 6,
            Self::X86 => 5,
            Self::Arm64 => 29,
            Self::Arm | Self::S390x => 11,
        }
    }
}

/// The registers whose values are known.
#[derive(Clone, Debug)]
pub struct Registers {
    cpu: Cpu,
    values: [u64; MAX_REGISTERS],
    /// A bit for each register.
    known: u64,
}

impl Registers {
    pub fn unknown(cpu: Cpu) -> Self {
        Self { cpu, values: [0; MAX_REGISTERS], known: 0 }
    }

    /// Reads a saved context that holds the registers in the order of `names`, among which may be some that we omit.
    pub fn from_array(cpu: Cpu, names: &[&str], value_at: impl Fn(usize) -> Option<u64>) -> Self {
        let mut registers = Self::unknown(cpu);
        for (index, name) in names.iter().enumerate() {
            if let Some(register) = cpu.register(name) {
                registers.set(register, value_at(index));
            }
        }
        registers
    }

    pub fn get(&self, register: Register) -> Option<u64> {
        self.values.get(register).copied().filter(|_| self.known & (1 << register) != 0)
    }

    pub fn named(&self, name: &str) -> Option<u64> {
        self.get(self.cpu.register(name)?)
    }

    pub fn set(&mut self, register: Register, value: Option<u64>) {
        if register < self.cpu.register_names().len() {
            self.values[register] = value.unwrap_or(0);
            self.known = self.known & !(1 << register) | u64::from(value.is_some()) << register;
        }
    }

    pub fn pc(&self) -> Option<Address> {
        self.get(self.cpu.pc_register()).map(Address)
    }

    pub fn sp(&self) -> Option<Address> {
        self.get(self.cpu.sp_register()).map(Address)
    }

    pub fn fp(&self) -> Option<Address> {
        self.get(self.cpu.fp_register()).map(Address)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, u64)> + '_ {
        let names = self.cpu.register_names().iter().enumerate();
        names.filter_map(|(register, &name)| Some((name, self.get(register)?)))
    }
}
