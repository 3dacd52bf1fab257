//! A file as a process: memory, threads, modules and the crash record, from an ELF core or a minidump.

mod address;
mod binary;
mod core;
mod cpu;
mod elf;
mod encoding;
mod files;
mod memory;
mod minidump;
mod module;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use address::Address;
pub use binary::{Binary, Symbol};
pub use cpu::{Cpu, Register, Registers};
pub use encoding::Encoding;
pub use files::FileSearch;
pub use memory::{Mapping, Memory, Region};
pub use module::{Module, file_name};

use crate::error::{Error, Result, Warning};
use crate::input::{Input, Kind};

pub struct Dump {
    kind: Kind,
    cpu: Cpu,
    os: Os,
    process: Process,
    memory: Memory,
    threads: Vec<Thread>,
    crash: Option<Crash>,
    annotations: BTreeMap<String, String>,
    warnings: Vec<Warning>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    /// Also Android and ChromeOS.
    Linux,
    Windows,
    /// Also iOS.
    Mac,
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Process {
    pub id: Option<u64>,
    /// A core keeps only its first 80 bytes.
    pub command_line: Option<String>,
    pub os_version: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Thread {
    pub id: u64,
    pub name: Option<String>,
    /// For the thread that crashed, as they were at the fault.
    pub registers: Registers,
    pub is_main: bool,
}

/// The signal or exception that ended the process.
#[derive(Clone, Debug)]
pub struct Crash {
    /// As the operating system names it: `SIGSEGV / SEGV_MAPERR`, `EXCEPTION_ACCESS_VIOLATION_WRITE`.
    pub reason: String,
    /// The address at fault, where the reason has one.
    pub address: Option<Address>,
    pub thread_id: Option<u64>,
    /// The process that sent the signal, where one did.
    pub sender: Option<u64>,
    /// What the dump itself records about a failed assertion.
    pub message: Option<String>,
}

impl Thread {
    pub fn sp(&self) -> Option<Address> {
        self.registers.sp()
    }

    pub fn fp(&self) -> Option<Address> {
        self.registers.fp()
    }
}

impl Dump {
    pub fn open(input: Arc<Input>, search: &FileSearch) -> Result<Self> {
        search.check()?;
        match input.kind()? {
            Kind::Core => core::read(input, search),
            Kind::Minidump => minidump::read(input, search),
            Kind::Json => {
                let cause = format!("{} is a heap snapshot or a profile, not a dump", input.path().display());
                Err(Error::input(cause, "give a core or a minidump"))
            }
        }
    }

    /// `Core` or `Minidump`.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn cpu(&self) -> Cpu {
        self.cpu
    }

    pub fn os(&self) -> Os {
        self.os
    }

    pub fn process(&self) -> &Process {
        &self.process
    }

    #[inline]
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub fn threads(&self) -> &[Thread] {
        &self.threads
    }

    pub fn main_thread(&self) -> Option<&Thread> {
        self.threads.iter().find(|thread| thread.is_main)
    }

    pub fn crashed_thread(&self) -> Option<&Thread> {
        let id = self.crash.as_ref()?.thread_id?;
        self.threads.iter().find(|thread| thread.id == id)
    }

    /// Sorted by base.
    pub fn modules(&self) -> &[Module] {
        self.memory.modules()
    }

    pub fn executable(&self) -> Option<&Module> {
        self.modules().iter().find(|module| module.is_executable)
    }

    pub fn file_search(&self) -> &FileSearch {
        self.memory.search()
    }

    /// `None` for a dump of a process that was still running.
    pub fn crash(&self) -> Option<&Crash> {
        self.crash.as_ref()
    }

    /// Crashpad's crash keys.
    pub fn annotations(&self) -> &BTreeMap<String, String> {
        &self.annotations
    }

    /// Modules' files are looked for when first needed, so ask after the work is done.
    pub fn warnings(&self) -> Vec<Warning> {
        let of_files = self.modules().iter().filter_map(|module| module.file.get()).flat_map(|file| &file.warnings);
        self.warnings.iter().chain(of_files).cloned().collect()
    }
}
