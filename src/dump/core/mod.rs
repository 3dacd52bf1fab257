//! ELF cores, as the Linux kernel, gcore and qemu write them.

mod modules;
mod notes;
mod signals;

use std::collections::BTreeMap;
use std::sync::Arc;

use goblin::elf::program_header::{PT_LOAD, PT_NULL};

use self::notes::{MappedFile, Notes};
use super::elf::ElfHeaders;
use super::{Address, Cpu, Dump, FileSearch, Mapping, Memory, Os, Region};
use crate::error::{Error, Result, Warning};
use crate::input::{Input, Kind};
use crate::text;

pub fn read(input: Arc<Input>, search: &FileSearch) -> Result<Dump> {
    let headers = ElfHeaders::parse(input.bytes()).filter(|headers| !headers.segments.is_empty()).ok_or_else(|| {
        let cause = format!("{} is a core that is cut short or damaged in its headers", input.path().display());
        Error::input(cause, "copy it again, or raise the core size limit with ulimit -c unlimited")
    })?;
    let notes = Notes::read(&headers, input.bytes());
    let warnings = shortcomings(&headers, &notes, input.bytes().len() as u64);
    let regions = headers
        .segments_of(PT_LOAD)
        .map(|segment| Region::new(Address(segment.p_vaddr), segment.p_filesz, segment.p_offset as usize));
    let memory = Memory::new(input, headers.encoding, regions.collect(), mappings(&headers, &notes.files));
    let modules = modules::find(&notes, &memory, search);
    Ok(Dump {
        kind: Kind::Core,
        cpu: headers.cpu(),
        os: Os::Linux,
        memory: memory.with_modules(modules, search),
        crash: notes.crash(),
        process: notes.process,
        threads: notes.threads,
        annotations: BTreeMap::new(),
        warnings,
    })
}

fn shortcomings(headers: &ElfHeaders, notes: &Notes, file_size: u64) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let filled = headers.segments.iter().filter(|segment| segment.p_filesz > 0);
    let full_size = filled.map(|segment| segment.p_offset.saturating_add(segment.p_filesz)).max().unwrap_or(0);
    if file_size < full_size {
        let (has, of) = (text::bytes(file_size), text::bytes(full_size));
        let message = format!("the core is cut short at {has} of {of}; check ulimit -c and the free disk space");
        warnings.push(Warning::new("truncated", message));
    }
    if headers.segments_of(PT_NULL).next().is_some() {
        warnings
            .push(Warning::new("damaged", "some of the core's segments have no header, so their memory is missing"));
    }
    if notes.break_off && !notes.threads.is_empty() {
        warnings.push(Warning::new("damaged", "the core's notes are damaged, so threads and modules may be missing"));
    }
    if notes.threads.is_empty() {
        warnings.push(Warning::new("no_threads", "the core's notes are missing or damaged, so it shows no threads"));
    } else if headers.cpu() == Cpu::Other {
        let message = format!("registers of ELF machine {} cannot be read", headers.header.e_machine);
        warnings.push(Warning::new("unknown_cpu", message));
    }
    warnings
}

/// The segments, and the mapped files that gcore writes no segment for.
fn mappings(headers: &ElfHeaders, files: &[MappedFile]) -> Vec<Mapping> {
    let mut by_start = BTreeMap::new();
    for segment in headers.segments_of(PT_LOAD) {
        let mapping = Mapping {
            start: Address(segment.p_vaddr),
            len: segment.p_memsz,
            readable: segment.is_read(),
            writable: segment.is_write(),
            executable: segment.is_executable(),
            is_file_backed: false,
            name: None,
            offset: 0,
        };
        by_start.insert(mapping.start, mapping);
    }
    for file in files {
        // A file that was left out was never written to. It may well have been code.
        let (start, len) = (file.start, file.len);
        let (readable, writable, executable) = (true, false, true);
        let left_out =
            Mapping { start, len, readable, writable, executable, is_file_backed: true, name: None, offset: 0 };
        let mapping = by_start.entry(start).or_insert(left_out);
        (mapping.is_file_backed, mapping.name, mapping.offset) = (true, Some(file.path.clone()), file.offset);
    }
    by_start.into_values().collect()
}
