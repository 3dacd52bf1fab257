//! Each way of finding a caller, on each processor.

use std::fs;

use super::column;
use super::synthetic::{CODE, Cpu, Minidump, STACK, x64_registers};
use crate::support::{json, rows, text, warning_codes};

/// `leaf` has no frame, and `middle` keeps 16 bytes below its return address.
const X64_SYMBOLS: &str = "\
FILE 0 app.cc
INLINE_ORIGIN 0 inner()
FUNC 100 20 0 leaf(int)
INLINE 0 12 0 0 100 10
100 20 7 0
FUNC 200 20 0 middle()
200 20 31 0
PUBLIC 300 0 main
STACK CFI INIT 100 20 .cfa: $rsp 8 + .ra: .cfa -8 + ^
STACK CFI INIT 200 20 .cfa: $rsp 24 + .ra: .cfa -8 + ^
";

fn symbol_folder(system: &str, id: &str, records: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("app.sym"), format!("MODULE Linux {system} {id} app\n{records}")).unwrap();
    folder
}

#[test]
fn breakpad_symbols_unwind_and_name_unless_they_are_of_another_build() {
    let left_over = CODE + 0x104;
    let dump =
        Minidump::new(Cpu::X64, &x64_registers(CODE + 0x108, 0), &[CODE + 0x210, left_over, 0, CODE + 0x310]).file();
    let with = |id| {
        json("stacks", dump.path(), &["--symbols", symbol_folder("x86_64", id, X64_SYMBOLS).path().to_str().unwrap()])
    };

    let stacks = with(Minidump::DEBUG_ID);
    assert_eq!(column(&stacks, "function"), ["inner()", "leaf(int)", "middle()", "main"]);
    assert_eq!(column(&stacks, "trust"), ["context", "context", "cfi", "cfi"]);
    let lines: Vec<_> = rows(&stacks["threads"][0]["frames"]).iter().map(|frame| frame["line"].as_u64()).collect();
    assert_eq!(lines, [Some(7), Some(12), Some(31), None]);

    let stacks = with("000000000000000000000000000000010");
    assert_eq!(column(&stacks, "trust"), ["context", "scan", "scan", "scan"]);
    assert_eq!((column(&stacks, "function")[0], warning_codes(&stacks)[0]), ("", "wrong_file"));
}

#[test]
fn arm64_follows_the_link_register_and_then_signed_frame_records() {
    const SIGNATURE: u64 = 0x5a << 48;
    let mut registers = [0; 33];
    registers[29..].copy_from_slice(&[STACK, CODE + 0x210, STACK, CODE + 0x108]);
    let dump = Minidump::new(Cpu::Arm64, &registers, &[STACK + 16, SIGNATURE | (CODE + 0x310), 0, CODE + 0x410]).file();
    let symbols =
        symbol_folder("arm64", Minidump::DEBUG_ID, "PUBLIC 100 0 f\nSTACK CFI INIT 100 20 .cfa: sp 0 + .ra: x30\n");
    let stacks = json("stacks", dump.path(), &["--symbols", symbols.path().to_str().unwrap()]);
    assert_eq!(column(&stacks, "address"), ["0x400108", "0x400210", "0x400310", "0x400410"]);
    assert_eq!(column(&stacks, "trust"), ["context", "cfi", "frame_pointer", "frame_pointer"]);
}

#[test]
fn arm_drops_the_thumb_bit() {
    let mut registers = [0; 16];
    (registers[11], registers[13], registers[15]) = (STACK, STACK, CODE + 0x108);
    let dump = Minidump::new(Cpu::Arm, &registers, &[0, CODE + 0x211, 5, CODE + 0x311]).file();
    let stacks = json("stacks", dump.path(), &[]);
    assert_eq!(column(&stacks, "address"), ["0x400108", "0x400210", "0x400310"]);
    assert_eq!(column(&stacks, "trust"), ["context", "frame_pointer", "scan"]);
}

#[test]
fn a_function_stopped_in_its_prologue_does_not_hide_its_caller() {
    // push rbp; mov rbp, rsp
    let prologue = [0x55, 0x48, 0x89, 0xe5];
    let mut dump = Minidump::new(Cpu::X64, &x64_registers(CODE + 0x100, STACK + 8), &[CODE + 0x210, 0, CODE + 0x310]);
    dump.add_memory(&[(CODE + 0x100, &prologue)]);
    let stacks = json("stacks", dump.file().path(), &[]);
    assert_eq!(column(&stacks, "address"), ["0x400100", "0x400210", "0x400310"]);
    assert!(text("disassemble", dump.file().path(), &[]).contains("=>  0x400100  push rbp"));
}

#[test]
fn a_frame_pointer_that_leads_in_a_circle_ends_the_stack() {
    let dump = Minidump::new(Cpu::X64, &x64_registers(CODE + 0x100, STACK), &[STACK, CODE + 0x210]).file();
    assert_eq!(column(&json("stacks", dump.path(), &[]), "address"), ["0x400100", "0x400210"]);
}
