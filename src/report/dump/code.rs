//! Registers and disassembly.

use std::sync::Arc;

use super::meanings::{code_view, symbol_text, with_word};
use super::{memory, stacks::title};
use crate::dump::{Address, Thread};
use crate::error::{Error, Result};
use crate::report::{Report, Table, Tone, Value};
use crate::stack::disassembly;
use crate::stack::{Meaning, Stacks};
use crate::text::hex;

const INSTRUCTIONS_BEFORE: usize = 8;

/// The thread with that id, or else the one that crashed.
pub fn thread(stacks: &Stacks, id: Option<u64>) -> Result<&Thread> {
    let Some(id) = id else {
        return stacks.thread_of_interest().ok_or_else(|| Error::input("the dump holds no threads", "write it again"));
    };
    let found = stacks.dump().threads().iter().find(|thread| thread.id == id);
    found.ok_or_else(|| Error::input(format!("the dump has no thread {id}"), "`heapgrok stacks FILE` lists them"))
}

pub fn registers(stacks: &Arc<Stacks>, id: Option<u64>) -> Result<Report> {
    let thread = thread(stacks, id)?;
    let interruption = stacks.of(thread).interruption.as_ref();
    let registers = interruption.map_or(&thread.registers, |interruption| &interruption.registers);
    let crashed = stacks.dump().crashed_thread().is_some_and(|crashed| crashed.id == thread.id);
    let moment = if interruption.is_some() { ", as the signal found them" } else { "" };
    let title = format!("{}: registers{moment}", title(&[thread], crashed));
    let table = Table::of("registers", &title, registers.iter().collect()).column("name", "Register", |row| row.0);
    let table = with_word(table, stacks, |row| Some(row.1), |_| None).top_rows(usize::MAX);
    Ok(Report::new(title).with_main(table.when_empty("The dump does not hold them.")))
}

pub fn disassemble(stacks: &Arc<Stacks>, address: Option<Address>, count: usize) -> Result<Report> {
    let dump = stacks.dump();
    if !disassembly::can_disassemble(dump.cpu()) {
        let cause = format!("code for {} processors cannot be disassembled", dump.cpu().name());
        return Err(Error::input(cause, "`heapgrok memory FILE ADDRESS` shows its words"));
    }
    let at_crash = || stacks.of_interest().stopped_at().map(|frame| frame.address);
    let address =
        address.or_else(at_crash).ok_or_else(|| Error::input("the dump holds no registers", "give an address"))?;
    let before = INSTRUCTIONS_BEFORE.min(count / 2);
    let instructions = disassembly::around(dump.memory(), dump.cpu(), address, before, count - before);
    if instructions.last().is_none_or(|last| last.address < address) {
        return Err(memory::absence(dump.memory(), address));
    }
    let title = match name(stacks, address) {
        Some(name) => format!("Code at {address}, {name}"),
        None => format!("Code at {address}"),
    };
    let (namer, len) = (stacks.clone(), instructions.len());
    let table = Table::of("instructions", &title, instructions)
        .for_people("", move |row| if row.address == address { "=>" } else { "" })
        .column("address", "Address", |row| Value::Address(row.address.0))
        .for_scripts("bytes", |row| Value::private(hex(&row.bytes)))
        .column("text", "Instruction", |row| {
            Value::private(row.text.clone().unwrap_or_else(|| format!("(bad) {}", hex(&row.bytes))))
        })
        .column("target", "Target", move |row| name(&namer, row.target?))
        .for_scripts("current", move |row| row.address == address)
        .tone(move |row| if row.address == address { Tone::Alarm } else { Tone::Plain })
        .link(|row| row.target.map(code_view))
        .top_rows(len);
    Ok(Report::new(title).with_main(table))
}

fn name(stacks: &Stacks, address: Address) -> Option<String> {
    match stacks.holder(address)? {
        Meaning::Code(site) | Meaning::Data(site) => symbol_text(&site),
        _ => None,
    }
}
