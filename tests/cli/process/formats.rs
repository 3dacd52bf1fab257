//! The corners of both formats, and damage to them.

use std::path::Path;
use std::sync::Arc;

use heapgrok::dump::{Address, Dump, FileSearch};
use heapgrok::input::Input;

use super::synthetic::{CODE, Cpu, Minidump, STACK, core_of_segments, packed, x64_registers};
use crate::support::{file_of, heapgrok, json, named, project_file, refusal, rows, sample, text, warning_codes};

fn open(path: &Path) -> Dump {
    Dump::open(Arc::new(Input::open(path).unwrap()), &FileSearch::default()).unwrap()
}

fn idle_minidump() -> Minidump {
    Minidump::new(Cpu::X64, &x64_registers(CODE + 0x100, 0), &[1, 2])
}

#[test]
fn both_memory_lists_and_the_stacks_are_one_memory() {
    let mut minidump = idle_minidump();
    minidump.add_memory(&[(STACK + 8, &packed(8, &[2, 3]))]);
    minidump.add_memory_64(&[(STACK + 24, &packed(8, &[4])), (0x9000, b"far off")]);
    let dump = open(minidump.file().path());
    assert_eq!(dump.memory().read(Address(STACK), 32).as_deref(), Some(&packed(8, &[1, 2, 3, 4])[..]));
    assert_eq!(dump.memory().bytes_from(Address(0x9004)), b"off");
    assert_eq!(dump.memory().read(Address(STACK + 28), 8), None);
}

#[test]
fn a_minidump_cut_short_keeps_what_came_before() {
    let mut minidump = idle_minidump();
    minidump.add_memory_64(&[(0x9000, b"kept"), (0xa000, b"half lost")]);
    let bytes = minidump.bytes();
    let found = json("search", file_of(&bytes[..bytes.len() - 5]).path(), &["kept|half|lost"]);
    assert_eq!(rows(&found["matches"]).iter().map(|found| &found["text"]).collect::<Vec<_>>(), ["kept", "half"]);
    assert!(warning_codes(&found).contains(&"truncated"));
}

#[test]
fn a_minidump_that_has_lost_only_registers_says_so() {
    const THREAD_LIST: u64 = 3;
    let mut minidump = idle_minidump();
    let just_past_the_list = minidump.bytes().len() as u64 + 52;
    let thread = [packed(4, &[1, 77, 0, 0, 0]), packed(8, &[0, STACK, 0]), packed(4, &[256, just_past_the_list])];
    minidump.stream(THREAD_LIST, &thread.concat());
    assert!(warning_codes(&json("stacks", minidump.file().path(), &[])).contains(&"truncated"));
}

#[test]
fn a_damaged_stream_costs_only_itself() {
    const THREAD_NAMES: u64 = 24;
    let mut minidump = idle_minidump();
    minidump.stream(THREAD_NAMES, &[0xff; 7]);
    let stacks = json("stacks", minidump.file().path(), &[]);
    assert_eq!(stacks["threads"][0]["frames"][0]["module"], "app");
    assert!(warning_codes(&stacks).contains(&"damaged_stream"));
}

#[test]
fn a_load_into_a_register_that_does_not_exist_is_no_instruction() {
    const LDRD_PC: u64 = 0xe1c0_f0d0;
    const LDRD_R2: u64 = 0xe1c0_20d0;
    let mut minidump = Minidump::new(Cpu::Arm, &[0; 16], &[]);
    minidump.add_memory(&[(CODE, &packed(4, &[LDRD_PC, LDRD_R2]))]);
    let code = json("disassemble", minidump.file().path(), &[&format!("{CODE:#x}")]);
    let texts: Vec<_> = rows(&code["instructions"]).iter().map(|instruction| &instruction["text"]).collect();
    assert_eq!(texts, ["(bad) d0f0c0e1", "ldrd r2, r3, [r0]"]);
}

#[test]
fn a_crash_key_of_any_length_leaves_the_others_readable() {
    const CRASHPAD_INFO: u64 = 0x4350_0001;
    let mut minidump = idle_minidump();
    let mut counted = |text: &[u8]| minidump.append(&[&packed(4, &[text.len() as u64]), text].concat())[1];
    let pairs = [2, counted(&[1; 60_000]), counted(b"long"), counted(b"ptype"), counted(b"renderer")];
    let dictionary = minidump.append(&packed(4, &pairs));
    minidump.stream(CRASHPAD_INFO, &[vec![0; 36], packed(4, &dictionary)].concat());
    let summary = text("summary", minidump.file().path(), &[]);
    assert!(summary.lines().any(|line| line.contains("ptype") && line.ends_with("renderer") && line.len() < 80));
}

#[test]
fn a_search_finds_what_lies_across_two_regions() {
    let mut minidump = idle_minidump();
    minidump.add_memory(&[(0x9000, b"a nee"), (0x9005, b"dle")]);
    for pattern in ["ne+dle", "hex:6e6565646c65"] {
        assert_eq!(json("search", minidump.file().path(), &[pattern])["matches"][0]["address"], "0x9002");
    }
    assert_eq!(json("search", minidump.file().path(), &["0x2"])["matches"][0]["address"], "0x70000008");
}

#[test]
fn a_core_can_have_more_segments_than_its_header_counts() {
    let core = core_of_segments(70_000);
    let last = Address(STACK + 4096 * 69_999);
    assert_eq!(open(file_of(&core).path()).memory().u64(last), Some(69_999));
    // The real count is at the very end.
    let cut = open(file_of(&core[..core.len() - 64 - 8]).path());
    assert_eq!((cut.memory().u64(last - 4096), cut.memory().u64(last)), (Some(69_998), None));
    assert!(cut.warnings().iter().any(|warning| warning.code == "truncated"));
}

#[test]
fn headers_cut_short_are_refused() {
    for bytes in [&core_of_segments(1)[..70], &idle_minidump().bytes()[..40]] {
        assert!(refusal(&mut heapgrok("stacks", file_of(bytes).path(), &[]), 1).contains("copy it again"));
    }
}

#[test]
fn known_maps_and_objects_name_the_scraps_of_a_heap() {
    const UNDEFINED: u64 = 0x1234_0804_030d;
    const SCRAP: u64 = 0x1234_0821_0000;
    const FIXED_ARRAY_MAP: u64 = 0x0804_04b1;
    let mut minidump = Minidump::new(Cpu::X64, &x64_registers(CODE, 0), &[UNDEFINED, SCRAP + 1]);
    minidump.add_memory(&[(SCRAP, &packed(4, &[FIXED_ARRAY_MAP, 0]))]);
    let table = project_file("consts/v8-8.1-compressed.consts");
    let memory = json("memory", minidump.file().path(), &["0x70000000", "--consts", table.to_str().unwrap()]);
    let meanings: Vec<_> = rows(&memory["words"]).iter().map(|word| &word["meaning"]).collect();
    assert_eq!(meanings, ["UndefinedValue", "an object of FixedArrayMap"]);
}

#[test]
fn the_heap_is_found_in_a_full_minidump_as_windows_and_macos_write_one() {
    const WINDOWS: u64 = 2;
    const MACOS: u64 = 0x8101;
    let core = open(&sample("shop.core.zst"));
    let ranges: Vec<(u64, &[u8])> = core
        .memory()
        .regions()
        .iter()
        .filter(|region| core.memory().data_in(region).next().is_some())
        .map(|region| (region.start.0, core.memory().bytes_from(region.start)))
        .filter(|(_, bytes)| bytes.len() < 8 << 20)
        .collect();
    for system in [WINDOWS, MACOS] {
        let mut minidump = idle_minidump().of_system(system);
        minidump.add_memory_64(&ranges);
        let classes = json("classes", minidump.file().path(), &[]);
        assert_eq!(named(&classes["classes"], "Session")["count"], 2000);
    }
}
