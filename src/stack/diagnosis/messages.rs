//! The words that a dying process printed, found again in its memory.

use crate::dump::{Address, Cpu, Memory};
use crate::stack::{Frame, Stacks, disassembly};

const MAX_MESSAGE: usize = 1024;
/// How far before a call its constant arguments are loaded.
const SETUP_INSTRUCTIONS: usize = 6;

/// The constants in the argument registers of the call that `caller` is making, in the order of the arguments.
fn constant_arguments(memory: &Memory, cpu: Cpu, caller: &Frame) -> [Option<Address>; 3] {
    let mut leading = disassembly::around(memory, cpu, caller.address, SETUP_INSTRUCTIONS + 1, 0);
    leading.pop();
    let setup = || leading.iter().rev().take_while(|instruction| !instruction.leaves);
    ["rdi", "rsi", "rdx"].map(|name| {
        let register = cpu.register(name)?;
        setup().find(|instruction| instruction.destination == Some(register))?.constant
    })
}

/// The constant text that the outermost of `reporters` was called with.
pub fn passed_to(stacks: &Stacks, frames: &[Frame], reporters: &[&str]) -> Option<String> {
    let (memory, cpu) = (stacks.dump().memory(), stacks.dump().cpu());
    let mut calls = frames.windows(2).rev().filter(|pair| reporters.iter().any(|name| pair[0].label().ends_with(name)));
    calls.find_map(|pair| {
        let texts = constant_arguments(memory, cpu, &pair[1])
            .into_iter()
            .filter_map(|text| memory.c_string(text?, MAX_MESSAGE));
        let texts: Vec<_> = texts.filter(|text| !text.is_empty() && !text.contains(char::is_control)).collect();
        (!texts.is_empty()).then(|| texts.join(" "))
    })
}

/// `node::Assert` is given a constant that points to the place and to the condition.
pub fn node_assertion(stacks: &Stacks, frames: &[Frame]) -> Option<String> {
    let (memory, cpu) = (stacks.dump().memory(), stacks.dump().cpu());
    let call = frames.windows(2).find(|pair| pair[0].label() == "node::Assert")?;
    let [info, ..] = constant_arguments(memory, cpu, &call[1]);
    let text = |member: u64| {
        let slot = info? + member * memory.encoding().word_size as u64;
        memory.c_string(Address(memory.word(slot)?), MAX_MESSAGE)
    };
    Some(format!("Assertion failed: {} at {}", text(1)?, text(0)?))
}

/// glibc keeps the message of a failed `assert` or a corrupted malloc heap, behind its 32-bit size.
pub fn libc_abort_message(stacks: &Stacks) -> Option<String> {
    let memory = stacks.dump().memory();
    let libc = stacks.dump().modules().iter().find(|module| module.is_c_library())?;
    let binary = memory.binary(libc)?;
    let variable = libc.base - binary.linked_base() + binary.symbol_named("__abort_msg")?.address;
    let record = memory.word(variable).filter(|&record| record != 0)?;
    memory.c_string(Address(record) + 4, MAX_MESSAGE).map(|message| message.trim().to_owned())
}
