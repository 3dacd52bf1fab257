//! Small dumps built in code, for what no runtime at hand writes.

use tempfile::NamedTempFile;

use crate::support::file_of;

pub const STACK: u64 = 0x7000_0000;
pub const CODE: u64 = 0x40_0000;
pub const CODE_SIZE: u64 = 0x1_0000;

/// Little-endian numbers of `size` bytes each.
pub fn packed(size: usize, numbers: &[u64]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()[..size].to_vec()).collect()
}

#[derive(Clone, Copy)]
pub enum Cpu {
    X64 = 9,
    Arm = 5,
    Arm64 = 12,
}

/// A minidump of a Linux process with one thread and one module, `app`.
pub struct Minidump {
    bytes: Vec<u8>,
    streams: Vec<u64>,
}

impl Minidump {
    pub const BUILD_ID: [u8; 16] = [0xab; 16];
    pub const DEBUG_ID: &str = "ABABABABABABABABABABABABABABABAB0";
    const HEADER_AND_DIRECTORY: usize = 32 + 12 * 8;

    /// `registers` are in the order of the processor's `CONTEXT`.
    pub fn new(cpu: Cpu, registers: &[u64], stack: &[u64]) -> Self {
        const LINUX: u64 = 0x8201;
        let mut dump = Self { bytes: vec![0; Self::HEADER_AND_DIRECTORY], streams: Vec::new() };
        let (word, before_registers) = match cpu {
            Cpu::X64 => (8, 120),
            Cpu::Arm64 => (8, 8),
            Cpu::Arm => (4, 4),
        };
        dump.stream(7, &packed(4, &[cpu as u64, 0, 0, 0, 0, LINUX, 0, 0, 0, 0, 0, 0, 0, 0]));
        let context = dump.append(&[vec![0; before_registers], packed(word, registers)].concat());
        let stack = dump.append(&packed(word, stack));
        dump.stream(
            3,
            &[packed(4, &[1, 77, 0, 0, 0]), packed(8, &[0, STACK]), packed(4, &stack), packed(4, &context)].concat(),
        );
        let [_, name] = dump.append(&[packed(4, &[6]), packed(2, &b"app".map(u64::from))].concat());
        let build_id = dump.append(&[&b"LEpB"[..], &Self::BUILD_ID].concat());
        let module =
            [packed(8, &[CODE]), packed(4, &[CODE_SIZE, 0, 0, name]), vec![0; 52], packed(4, &build_id), vec![0; 24]];
        dump.stream(4, &[packed(4, &[1]), module.concat()].concat());
        dump
    }

    /// With another id of its operating system.
    pub fn of_system(mut self, id: u64) -> Self {
        const IN_SYSTEM_INFO: usize = 20;
        self.bytes[Self::HEADER_AND_DIRECTORY + IN_SYSTEM_INFO..][..4].copy_from_slice(&packed(4, &[id]));
        self
    }

    /// The size and offset of what was appended.
    pub fn append(&mut self, bytes: &[u8]) -> [u64; 2] {
        self.bytes.extend(bytes);
        [bytes.len() as u64, (self.bytes.len() - bytes.len()) as u64]
    }

    pub fn stream(&mut self, kind: u64, bytes: &[u8]) {
        let [size, offset] = self.append(bytes);
        self.streams.extend([kind, size, offset]);
    }

    pub fn add_memory(&mut self, ranges: &[(u64, &[u8])]) {
        let descriptors =
            ranges.iter().flat_map(|&(start, bytes)| [packed(8, &[start]), packed(4, &self.append(bytes))].concat());
        let list = [packed(4, &[ranges.len() as u64]), descriptors.collect()].concat();
        self.stream(5, &list);
    }

    /// As Windows does, the bytes come last.
    pub fn add_memory_64(&mut self, ranges: &[(u64, &[u8])]) {
        let mut list = vec![ranges.len() as u64, (self.bytes.len() + 16 * (1 + ranges.len())) as u64];
        list.extend(ranges.iter().flat_map(|&(start, bytes)| [start, bytes.len() as u64]));
        self.stream(9, &packed(8, &list));
        ranges.iter().for_each(|(_, bytes)| self.bytes.extend(*bytes));
    }

    pub fn bytes(&self) -> Vec<u8> {
        let header =
            packed(4, &[u32::from_le_bytes(*b"MDMP").into(), 0xa793, self.streams.len() as u64 / 3, 32, 0, 0, 0, 0]);
        let head = [header, packed(4, &self.streams)].concat();
        [&head, &self.bytes[head.len()..]].concat()
    }

    pub fn file(&self) -> NamedTempFile {
        file_of(self.bytes())
    }
}

/// The general registers of an x64 `CONTEXT`.
pub fn x64_registers(pc: u64, fp: u64) -> [u64; 17] {
    let mut registers = [0; 17];
    (registers[4], registers[5], registers[16]) = (STACK, fp, pc);
    registers
}

/// An x64 core of `count` one-word segments, a page apart from `STACK` on, each holding its own index.
pub fn core_of_segments(count: u64) -> Vec<u8> {
    const PN_XNUM: u64 = 0xffff;
    let data = 64 + 56 * count;
    let section = data + 8 * count;
    let mut core =
        [&b"\x7fELF\x02\x01\x01"[..], &[0; 9], &packed(2, &[4, 62, 1, 0]), &packed(8, &[0, 64, section])].concat();
    core.extend(packed(2, &[0, 0, 64, 56, count.min(PN_XNUM), 64, 1, 0]));
    for index in 0..count {
        core.extend([packed(4, &[1, 6]), packed(8, &[data + 8 * index, STACK + 4096 * index, 0, 8, 8, 1])].concat());
    }
    core.extend(packed(8, &(0..count).collect::<Vec<_>>()));
    core.extend(packed(4, &[0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, count, 0, 0, 0, 0]));
    core
}
