//! Minidumps, as Windows, Breakpad, Crashpad and lldb write them. A stream that cannot be read costs only itself.

mod annotations;
mod context;
mod memory;

use std::sync::Arc;

use minidump::format::MINIDUMP_STREAM_TYPE as StreamType;
use minidump::system_info::{self, PointerWidth};
use minidump::{
    CodeView, Endian, Minidump, MinidumpAssertion, MinidumpBreakpadInfo, MinidumpException, MinidumpLinuxProcStatus,
    MinidumpMacCrashInfo, MinidumpMiscInfo, MinidumpModule, MinidumpModuleList, MinidumpStream, MinidumpSystemInfo,
    MinidumpThreadList, MinidumpThreadNames, Module as _,
};

use super::{Address, Cpu, Crash, Dump, Encoding, FileSearch, Memory, Module, Os, Process, Thread};
use crate::error::{Error, Result, Warning};
use crate::input::{Input, Kind};

/// The streams of one file, and what was wrong with those read so far.
struct Streams<'a> {
    minidump: &'a Minidump<'a, &'a [u8]>,
    bytes: &'a [u8],
    encoding: Encoding,
    cpu: Cpu,
    warnings: Vec<Warning>,
}

pub fn read(input: Arc<Input>, search: &FileSearch) -> Result<Dump> {
    let minidump = Minidump::read(input.bytes()).map_err(|error| {
        Error::input(format!("{} is a damaged minidump ({error})", input.path().display()), "copy it again")
    })?;
    let system = minidump.get_stream::<MinidumpSystemInfo>().ok();
    let is_32_bit = system.as_ref().is_some_and(|system| system.cpu.pointer_width() == PointerWidth::Bits32);
    let encoding = Encoding { big_endian: minidump.endian == Endian::Big, word_size: if is_32_bit { 4 } else { 8 } };
    let (cpu, os) = system.as_ref().map_or((Cpu::Other, Os::Other), |system| (cpu_of(system), os_of(system)));
    let mut streams = Streams { minidump: &minidump, bytes: input.bytes(), encoding, cpu, warnings: Vec::new() };
    if cpu == Cpu::Other {
        streams
            .warnings
            .push(Warning::new("unknown_cpu", "the minidump is of a processor whose registers cannot be read"));
    }
    let process = streams.process(system.as_ref());
    let thread_list = streams.get::<MinidumpThreadList>("thread list");
    let exception = streams.get::<MinidumpException>("exception record");
    streams.check_length(thread_list.as_ref(), exception.as_ref());
    let (regions, mappings) = (streams.regions(thread_list.as_ref()), streams.mappings());
    Ok(Dump {
        kind: Kind::Minidump,
        cpu,
        os,
        memory: Memory::new(input.clone(), encoding, regions, mappings).with_modules(streams.modules(), search),
        threads: thread_list.map_or_else(Vec::new, |list| streams.threads(&list, exception.as_ref(), os, &process)),
        crash: exception.zip(system).and_then(|(exception, system)| streams.crash(&exception, &system)),
        process,
        annotations: streams.annotations(),
        warnings: streams.warnings,
    })
}

fn cpu_of(system: &MinidumpSystemInfo) -> Cpu {
    match system.cpu {
        system_info::Cpu::X86_64 => Cpu::X64,
        system_info::Cpu::X86 => Cpu::X86,
        system_info::Cpu::Arm64 => Cpu::Arm64,
        system_info::Cpu::Arm => Cpu::Arm,
        _ => Cpu::Other,
    }
}

fn os_of(system: &MinidumpSystemInfo) -> Os {
    match system.os {
        system_info::Os::Linux | system_info::Os::Android => Os::Linux,
        system_info::Os::Windows => Os::Windows,
        system_info::Os::MacOs | system_info::Os::Ios => Os::Mac,
        _ => Os::Other,
    }
}

impl<'a> Streams<'a> {
    fn get<S: MinidumpStream<'a>>(&mut self, what: &str) -> Option<S> {
        match self.minidump.get_stream() {
            Ok(stream) => return Some(stream),
            Err(minidump::Error::StreamNotFound) => {}
            Err(_) => self.note_damage(what),
        }
        None
    }

    fn raw(&self, kind: StreamType) -> Option<&'a [u8]> {
        self.minidump.get_raw_stream(kind as u32).ok()
    }

    fn note_damage(&mut self, what: &str) {
        self.warnings.push(Warning::new("damaged_stream", format!("the minidump's {what} is damaged")));
    }

    fn note_truncation(&mut self) {
        let warning = Warning::new("truncated", "the minidump is cut short; what it lost is missing from the results");
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The threads' registers are in no stream, and may come after the last.
    fn check_length(&mut self, threads: Option<&MinidumpThreadList>, exception: Option<&MinidumpException>) {
        let of_threads = threads.iter().flat_map(|list| &list.threads).map(|thread| thread.raw.thread_context);
        let contexts = of_threads.chain(exception.map(|exception| exception.raw.thread_context));
        let parts = self.minidump.all_streams().map(|stream| stream.location).chain(contexts);
        if parts.map(|at| u64::from(at.rva) + u64::from(at.data_size)).any(|end| end > self.bytes.len() as u64) {
            self.note_truncation();
        }
    }

    fn process(&mut self, system: Option<&MinidumpSystemInfo>) -> Process {
        let recorded =
            self.minidump.get_stream::<MinidumpMiscInfo>().ok().and_then(|misc| misc.raw.process_id().copied());
        let from_status = || {
            let status = self.minidump.get_stream::<MinidumpLinuxProcStatus>().ok()?;
            status.iter().find(|(key, _)| key.as_bytes() == b"Pid")?.1.to_str().ok()?.parse().ok()
        };
        let arguments = self.raw(StreamType::LinuxCmdLine).filter(|arguments| !arguments.is_empty());
        Process {
            id: recorded.or_else(from_status).map(u64::from),
            command_line: arguments
                .map(|bytes| String::from_utf8_lossy(bytes).replace('\0', " ").trim_end().to_owned()),
            os_version: system.map(|system| format!("{} {}", system.os.long_name(), system.os_parts().0)),
        }
    }

    fn modules(&mut self) -> Vec<Module> {
        let list = self.get::<MinidumpModuleList>("module list").unwrap_or_default();
        list.iter().enumerate().map(|(index, module)| convert_module(module, index == 0)).collect()
    }

    fn threads(
        &mut self,
        list: &MinidumpThreadList,
        exception: Option<&MinidumpException>,
        os: Os,
        process: &Process,
    ) -> Vec<Thread> {
        let names = self.get::<MinidumpThreadNames>("list of thread names").unwrap_or_default();
        let threads = list.threads.iter().enumerate().map(|(index, thread)| {
            let id = thread.raw.thread_id;
            // The thread's own context is that of the crash handler.
            let at_fault = exception.filter(|exception| exception.thread_id == id);
            let at_fault = at_fault.map(|exception| self.registers(exception.raw.thread_context));
            let registers = at_fault.filter(|registers| registers.pc().is_some());
            Thread {
                id: id.into(),
                name: names.get_name(id).filter(|name| !name.is_empty()).map(String::from),
                registers: registers.unwrap_or_else(|| self.registers(thread.raw.thread_context)),
                is_main: process.id.filter(|_| os == Os::Linux).map_or(index == 0, |process| process == u64::from(id)),
            }
        });
        threads.collect()
    }

    fn crash(&mut self, exception: &MinidumpException, system: &MinidumpSystemInfo) -> Option<Crash> {
        let reason = exception.get_crash_reason(system.os, system.cpu).to_string();
        let address = Address(exception.get_crash_address(system.os, system.cpu));
        let is_sent = reason.contains("/ SI_") || reason.starts_with("SIGABRT");
        let requester =
            self.minidump.get_stream::<MinidumpBreakpadInfo>().ok().and_then(|info| info.requesting_thread_id);
        let thread_id = Some(exception.thread_id).filter(|&id| id != 0).or(requester).map(u64::from);
        let is_pause = exception.raw.exception_record.exception_code == 0 || reason.starts_with("SIGSTOP");
        let message = self.failed_assertion();
        (!is_pause).then_some(Crash {
            reason,
            address: (!is_sent).then_some(address),
            thread_id,
            sender: None,
            message,
        })
    }

    fn failed_assertion(&self) -> Option<String> {
        let on_windows = self.minidump.get_stream::<MinidumpAssertion>().ok().and_then(|failed| failed.expression());
        let on_mac = || {
            let info = self.minidump.get_stream::<MinidumpMacCrashInfo>().ok()?;
            info.raw.iter().find_map(|record| record.message()).map(str::to_owned)
        };
        on_windows.or_else(on_mac).filter(|message| !message.is_empty())
    }
}

fn convert_module(module: &MinidumpModule, is_executable: bool) -> Module {
    let has_id = !matches!(module.codeview_info, None | Some(CodeView::Unknown(_)));
    let build_id = match &module.codeview_info {
        // Old Linux writers put the first 16 bytes of the build id where Windows has a GUID.
        Some(CodeView::Pdb70(info)) if module.raw.time_date_stamp == 0 && module.name.contains(".so") => {
            let id = &info.signature;
            let bytes = [&id.data1.to_le_bytes()[..], &id.data2.to_le_bytes(), &id.data3.to_le_bytes(), &id.data4];
            Some(crate::text::hex(&bytes.concat()))
        }
        _ => module.code_identifier().map(|id| id.as_str().to_owned()),
    };
    Module {
        path: module.name.strip_suffix(" (deleted)").unwrap_or(&module.name).to_owned(),
        base: Address(module.base_address()),
        size: module.size(),
        build_id: build_id.filter(|id| !id.is_empty()),
        debug_file: module.debug_file().map(String::from),
        debug_id: module.debug_identifier().filter(|_| has_id).map(|id| id.breakpad().to_string()),
        version: module.version().filter(|version| version != "0.0.0.0").map(String::from),
        is_executable,
        ..Module::default()
    }
}
