//! The modules in a core: from its list of mapped files or, where it has none, from the dynamic linker's.

use std::collections::HashSet;

use goblin::elf::dynamic::DT_DEBUG;
use goblin::elf::program_header::{PT_DYNAMIC, PT_LOAD};

use super::notes::{MappedFile, Notes};
use crate::dump::elf::{ElfHeaders, MAX_SEGMENT_GAP, PAGE_SIZE};
use crate::dump::encoding::clamped;
use crate::dump::{Address, Binary, FileSearch, Memory, Module};

const AT_PHDR: u64 = 3;
const AT_EXECFN: u64 = 31;
const AT_SYSINFO_EHDR: u64 = 33;
const MAX_PATH: usize = 4096;
const MAX_DYNAMIC_ENTRIES: u64 = 1024;
const MAX_LINKED_MODULES: usize = 10_000;

pub fn find(notes: &Notes, memory: &Memory, search: &FileSearch) -> Vec<Module> {
    let auxiliary = |key| notes.auxiliary.get(&key).copied().map(Address);
    let mut modules = match auxiliary(AT_PHDR) {
        Some(program_headers) if notes.files.is_empty() => {
            let path = auxiliary(AT_EXECFN).and_then(|path| memory.c_string(path, MAX_PATH));
            let first_argument = || Some(notes.process.command_line.as_ref()?.split(' ').next()?.to_owned());
            let path = path.or_else(first_argument).unwrap_or_default();
            linked(path, Address(program_headers.0 & !(PAGE_SIZE - 1)), memory, search)
        }
        _ => mapped(&notes.files, memory),
    };
    if let Some(vdso) = auxiliary(AT_SYSINFO_EHDR).filter(|&base| modules.iter().all(|module| module.base != base)) {
        modules.extend(dumped_image("linux-vdso.so.1", vdso, memory));
    }
    let is_executable = |module: &&mut Module| auxiliary(AT_PHDR).is_none_or(|at| at - module.base < module.size);
    if let Some(executable) = modules.iter_mut().find(is_executable) {
        executable.is_executable = true;
    }
    modules
}

/// The module whose ELF header was dumped at `base`.
fn dumped_image(path: &str, base: Address, memory: &Memory) -> Option<Module> {
    let headers = ElfHeaders::parse(clamped(memory.bytes_from(base), 0, PAGE_SIZE))?;
    let bias = base - headers.linked_base();
    let build_id = headers.build_id(|notes| clamped(memory.bytes_from(bias + notes.p_vaddr), 0, notes.p_filesz));
    let debug_id = build_id.as_deref().map(breakpad_id);
    Some(Module { path: path.to_owned(), base, size: headers.loaded_size(), build_id, debug_id, ..Module::default() })
}

/// The first 16 bytes of a build id read as a little-endian GUID, then an age of 0.
fn breakpad_id(build_id: &str) -> String {
    const BYTE_ORDER: [usize; 16] = [3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15];
    let bytes = BYTE_ORDER.map(|index| build_id.get(2 * index..2 * index + 2).unwrap_or("00"));
    bytes.concat().to_uppercase() + "0"
}

fn mapped(files: &[MappedFile], memory: &Memory) -> Vec<Module> {
    let mut modules: Vec<Module> = Vec::new();
    for run in files.chunk_by(|a, b| a.path == b.path) {
        for (index, file) in run.iter().enumerate().filter(|(_, file)| file.offset == 0) {
            // A small file's segments can all begin in its first page.
            if modules.last().is_some_and(|last| file.start - last.base < last.size) {
                continue;
            }
            let image = dumped_image(&file.path, file.start, memory);
            modules.extend(image.or_else(|| undumped_image(&run[index..], memory)));
        }
    }
    modules
}

/// A module whose header is not in the dump is told from a data file by having code.
fn undumped_image(run: &[MappedFile], memory: &Memory) -> Option<Module> {
    let pieces = run.chunk_by(|a, b| b.start - (a.start + a.len) <= MAX_SEGMENT_GAP).next()?;
    let (first, last) = (pieces.first()?, pieces.last()?);
    let has_code = pieces.iter().any(|file| memory.mapping_at(file.start).is_some_and(|mapping| mapping.executable));
    let size = last.start + last.len - first.start;
    (has_code && pieces.len() > 1 && memory.bytes_from(first.start).is_empty()).then(|| Module {
        path: first.path.clone(),
        base: first.start,
        size,
        ..Module::default()
    })
}

/// Follows the executable's `DT_DEBUG` to the dynamic linker's list. qemu dumps no ELF headers, so those come from disk.
fn linked(path: String, base: Address, memory: &Memory, search: &FileSearch) -> Vec<Module> {
    let executable = Module { is_executable: true, ..image(path, base, memory, search) };
    let on_disk = search.candidates(&executable).iter().find_map(|path| Binary::shared(path).ok());
    let dumped = ElfHeaders::parse(clamped(memory.bytes_from(base), 0, PAGE_SIZE));
    let headers = dumped.as_ref().or(on_disk.as_ref().map(|binary| &binary.headers));
    let size = headers.map_or(executable.size, ElfHeaders::loaded_size);
    let mut modules = vec![Module { size, ..executable }];
    let mut next = headers.and_then(|headers| first_link(headers, base, memory));
    let mut seen = HashSet::new();
    let field = |link: Address, index: u64| memory.word(link + index * memory.encoding().word_size as u64).map(Address);
    // `struct link_map`: the relocation, the path, the dynamic section, the next link.
    while let Some(link) = next.filter(|&link| seen.insert(link) && seen.len() < MAX_LINKED_MODULES) {
        let path = field(link, 1).and_then(|path| memory.c_string(path, MAX_PATH)).filter(|path| !path.is_empty());
        if let (Some(path), Some(base)) = (path, field(link, 0)) {
            modules.push(image(path, base, memory, search));
        }
        next = field(link, 3);
    }
    modules
}

fn first_link(headers: &ElfHeaders, base: Address, memory: &Memory) -> Option<Address> {
    let word = headers.encoding.word_size as u64;
    let dynamic = base - headers.linked_base() + headers.segments_of(PT_DYNAMIC).next()?.p_vaddr;
    let mut entries = (0..MAX_DYNAMIC_ENTRIES).map(|index| dynamic + index * 2 * word);
    let debug = entries.find(|&entry| memory.word(entry) == Some(DT_DEBUG))?;
    // `struct r_debug`: a version, then the list.
    memory.word(Address(memory.word(debug + word)?) + word).map(Address)
}

fn image(path: String, base: Address, memory: &Memory, search: &FileSearch) -> Module {
    dumped_image(&path, base, memory).unwrap_or_else(|| {
        let module = Module { path, base, ..Module::default() };
        let on_disk = search.candidates(&module).iter().find_map(|path| Binary::shared(path).ok());
        let on_disk = on_disk.filter(|binary| binary.headers.segments_of(PT_LOAD).next().is_some());
        let first_mapping = || memory.mapping_at(base).map_or(0, |mapping| mapping.start + mapping.len - base);
        Module { size: on_disk.map_or_else(first_mapping, |binary| binary.headers.loaded_size()), ..module }
    })
}
