//! A core's notes: its threads, its signal, and the files that it had mapped.

use std::collections::HashMap;

use goblin::elf::note::{NT_FILE, NT_PRPSINFO, NT_PRSTATUS, NT_SIGINFO};
use goblin::elf::program_header::PT_NOTE;

use super::signals::Signal;
use crate::dump::elf::{ElfHeaders, Note, PAGE_SIZE};
use crate::dump::encoding::{c_string, clamped};
use crate::dump::{Address, Cpu, Crash, Encoding, Process, Registers, Thread};

const NT_AUXV: u32 = 6;

#[derive(Default)]
pub struct Notes {
    pub threads: Vec<Thread>,
    pub process: Process,
    pub files: Vec<MappedFile>,
    /// The auxiliary vector, by `AT_*` number.
    pub auxiliary: HashMap<u64, u64>,
    /// Whether damage hides the notes after some point. Each is found from the size of the one before.
    pub break_off: bool,
    signal: Option<Signal>,
}

pub struct MappedFile {
    pub start: Address,
    pub len: u64,
    pub offset: u64,
    pub path: String,
}

impl Notes {
    pub fn read(headers: &ElfHeaders, bytes: &[u8]) -> Self {
        let mut notes = Self::default();
        for segment in headers.segments_of(PT_NOTE) {
            let mut unread = clamped(bytes, segment.p_offset, segment.p_filesz);
            let is_whole = unread.len() as u64 == segment.p_filesz;
            for note in headers.notes(unread) {
                notes.add(headers, &note);
                unread = note.following;
            }
            let is_padding = unread.len() < PAGE_SIZE as usize && unread.iter().all(|&byte| byte == 0);
            notes.break_off |= is_whole && !is_padding;
        }
        for thread in &mut notes.threads {
            thread.is_main = Some(thread.id) == notes.process.id;
        }
        notes
    }

    /// A note that is too short is passed over, and the others still tell what they can.
    fn add(&mut self, headers: &ElfHeaders, note: &Note) -> Option<()> {
        let encoding = headers.encoding;
        match note.kind {
            _ if note.owner != b"CORE" => None,
            NT_PRSTATUS => self.add_thread(headers.cpu(), encoding, note.body),
            NT_PRPSINFO => self.set_process(encoding, note.body),
            NT_SIGINFO if self.threads.len() <= 1 => self.set_signal(encoding, note.body),
            NT_AUXV => self.set_auxiliary(encoding, note.body),
            NT_FILE => self.add_files(encoding, note.body),
            _ => None,
        }
    }

    /// The thread that took the signal comes first.
    pub fn crash(&self) -> Option<Crash> {
        self.signal.as_ref()?.crash(self.threads.first().map(|thread| thread.id))
    }

    /// `struct elf_prstatus`: a signal in 16 bytes, two words of signal masks, four ids, four times, the registers.
    fn add_thread(&mut self, cpu: Cpu, encoding: Encoding, status: &[u8]) -> Option<()> {
        const CURRENT_SIGNAL: usize = 12;
        let ids = 16 + 2 * encoding.word_size;
        let saved = status.get(ids + 16 + 8 * encoding.word_size..)?;
        let registers = Registers::from_array(cpu, saved_order(cpu), |index| encoding.word(saved, index));
        if self.signal.is_none() {
            self.signal = Some(Signal::numbered(encoding.number(status, CURRENT_SIGNAL, 2)? as u32));
        }
        self.threads.push(Thread { id: encoding.u32(status, ids)?.into(), name: None, registers, is_main: false });
        Some(())
    }

    /// `struct elf_prpsinfo` begins differently on each processor, and ends with four ids, a name and the arguments.
    fn set_process(&mut self, encoding: Encoding, info: &[u8]) -> Option<()> {
        const IDS_AND_NAME: usize = 32;
        const ARGUMENTS: usize = 80;
        let tail = &info[info.len().checked_sub(IDS_AND_NAME + ARGUMENTS)?..];
        self.process.id = Some(encoding.u32(tail, 0)?.into());
        self.process.command_line = Some(c_string(&tail[IDS_AND_NAME..]).trim_end().to_owned());
        Some(())
    }

    fn set_signal(&mut self, encoding: Encoding, info: &[u8]) -> Option<()> {
        self.signal = Some(Signal::from_siginfo(encoding, info)?);
        Some(())
    }

    fn set_auxiliary(&mut self, encoding: Encoding, vector: &[u8]) -> Option<()> {
        for pair in vector.chunks_exact(2 * encoding.word_size) {
            self.auxiliary.insert(encoding.word(pair, 0)?, encoding.word(pair, 1)?);
        }
        Some(())
    }

    /// A count and a page size, then a start, end and page offset for each file, then their paths.
    fn add_files(&mut self, encoding: Encoding, list: &[u8]) -> Option<()> {
        let (count, page_size) = (encoding.word(list, 0)? as usize, encoding.word(list, 1)?);
        let entry_size = 3 * encoding.word_size;
        let (entries, paths) = list[2 * encoding.word_size..].split_at_checked(count.checked_mul(entry_size)?)?;
        for (entry, path) in entries.chunks_exact(entry_size).zip(paths.split(|&byte| byte == 0)) {
            let (start, end) = (encoding.word(entry, 0)?, encoding.word(entry, 1)?);
            self.files.push(MappedFile {
                start: Address(start),
                len: end.saturating_sub(start),
                offset: encoding.word(entry, 2)?.wrapping_mul(page_size),
                path: c_string(path.strip_suffix(b" (deleted)").unwrap_or(path)),
            });
        }
        Some(())
    }
}

/// The order of `user_regs_struct`.
#[rustfmt::skip]
fn saved_order(cpu: Cpu) -> &'static [&'static str] {
    match cpu {
        Cpu::X64 => &[
            "r15", "r14", "r13", "r12", "rbp", "rbx", "r11", "r10", "r9", "r8", "rax", "rcx", "rdx", "rsi", "rdi",
            "orig_rax", "rip", "cs", "eflags", "rsp",
        ],
        Cpu::X86 => &[
            "ebx", "ecx", "edx", "esi", "edi", "ebp", "eax", "ds", "es", "fs", "gs", "orig_eax", "eip", "cs", "eflags",
            "esp",
        ],
        Cpu::S390x => &[
            "psw_mask", "pc", "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "r13",
            "r14", "r15",
        ],
        Cpu::Arm64 | Cpu::Arm | Cpu::Other => cpu.register_names(),
    }
}
