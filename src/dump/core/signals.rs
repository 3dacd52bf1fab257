//! The signal that ended a Linux process.

use minidump::CrashReason;
use minidump::format::{MINIDUMP_EXCEPTION, MINIDUMP_EXCEPTION_STREAM, MINIDUMP_LOCATION_DESCRIPTOR};
use minidump::system_info::Cpu;

use crate::dump::{Address, Crash, Encoding};

const SIGILL: u32 = 4;
const SIGTRAP: u32 = 5;
const SIGBUS: u32 = 7;
const SIGFPE: u32 = 8;
const SIGSEGV: u32 = 11;
/// How a debugger holds the process that it dumps.
const SIGSTOP: u32 = 19;
const LAST_SIGNAL: u32 = 64;
/// `si_code` is positive from the kernel, and this where it knows no address.
const SI_KERNEL: i32 = 0x80;

pub struct Signal {
    number: u32,
    code: Option<i32>,
    address: Option<Address>,
    sender: Option<u64>,
}

impl Crash {
    /// From the `siginfo_t` that a handler was given.
    pub fn from_siginfo(encoding: Encoding, info: &[u8]) -> Option<Self> {
        Signal::from_siginfo(encoding, info).filter(|signal| signal.number <= LAST_SIGNAL)?.crash(None)
    }
}

impl Signal {
    pub fn numbered(number: u32) -> Self {
        Self { number, code: None, address: None, sender: None }
    }

    /// `siginfo_t`: the number, an error, the code, and an aligned union of the sender and the address.
    pub fn from_siginfo(encoding: Encoding, info: &[u8]) -> Option<Self> {
        let (number, code) = (encoding.u32(info, 0)?, encoding.u32(info, 8)? as i32);
        let details = info.get(12_usize.next_multiple_of(encoding.word_size)..)?;
        let is_fault = [SIGILL, SIGTRAP, SIGBUS, SIGFPE, SIGSEGV].contains(&number) && (1..SI_KERNEL).contains(&code);
        let address = encoding.word(details, 0).filter(|_| is_fault).map(Address);
        let sender = encoding.u32(details, 0).filter(|_| code <= 0).map(u64::from);
        Some(Self { number, code: Some(code), address, sender })
    }

    pub fn crash(&self, thread_id: Option<u64>) -> Option<Crash> {
        let crash =
            || Crash { reason: self.reason(), address: self.address, thread_id, sender: self.sender, message: None };
        (self.number != 0 && self.number != SIGSTOP).then(crash)
    }

    /// Worded by the minidump library, so that a crash reads the same in either kind of dump.
    fn reason(&self) -> String {
        let exception_record = MINIDUMP_EXCEPTION {
            exception_code: self.number,
            exception_flags: self.code.unwrap_or(0) as u32,
            ..MINIDUMP_EXCEPTION::default()
        };
        let thread_context = MINIDUMP_LOCATION_DESCRIPTOR::default();
        let stream = MINIDUMP_EXCEPTION_STREAM { thread_id: 0, __align: 0, exception_record, thread_context };
        let named = CrashReason::from_linux_exception(&stream, Cpu::X86_64);
        let reason = named.map_or_else(|| format!("signal {}", self.number), |reason| reason.to_string());
        match (self.code, reason.split_once(" / ")) {
            (None, Some((name, _))) => name.to_owned(),
            _ => reason,
        }
    }
}
