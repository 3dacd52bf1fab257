//! Regions, the words in them, and searches through them.

use std::sync::Arc;

use super::meanings::{self, with_word};
use crate::dump::{Address, Mapping, Memory, Region};
use crate::error::{Error, Result, Warning};
use crate::report::{Facts, Report, Table, Value, View};
use crate::stack::Stacks;
use crate::stack::search::{MAX_MATCHES, Match, Pattern};
use crate::text;

/// How many bytes of a match, and of what follows it, are shown.
const SHOWN_BYTES: std::ops::RangeInclusive<usize> = 48..=200;

struct RegionRow {
    region: Region,
    dumped: u64,
    access: Option<String>,
    name: Option<String>,
}

pub fn sizes(memory: &Memory) -> Facts {
    let sizes = memory.sizes();
    let if_listed = |size| (!memory.mappings().is_empty()).then_some(Value::Bytes(size));
    Facts::under("memory", "Memory")
        .fact("dumped", "In the dump", Value::Bytes(sizes.dumped))
        .fact("anonymous", "Anonymous mappings", if_listed(sizes.anonymous))
        .fact("file_backed", "Mapped files", if_listed(sizes.file_backed))
        .fact("reserved", "Reserved only", if_listed(sizes.reserved))
}

pub fn regions(stacks: &Stacks) -> Report {
    let memory = stacks.dump().memory();
    let row = |region: &Region| {
        let mapping = memory.mapping_at(region.start);
        let stack =
            || stacks.stack_holding(region.end() - 1).map(|(thread, _)| format!("stack of thread {}", thread.id));
        let module = || memory.module_at(region.start).map(|module| module.path.clone());
        RegionRow {
            region: region.clone(),
            dumped: memory.data_in(region).map(|(_, bytes)| bytes.len() as u64).sum(),
            access: mapping.map(access),
            name: stack().or_else(|| mapping?.name.clone()).or_else(module),
        }
    };
    let mut rows: Vec<RegionRow> = memory.regions().iter().map(row).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.dumped));
    let total = rows.iter().map(|row| row.dumped).sum();
    let table = Table::of("regions", "Regions", rows)
        .column("start", "Start", |row| Value::Address(row.region.start.0))
        .column("size", "Size", |row| Value::Bytes(row.region.len))
        .column("dumped", "Touched", |row| Value::Bytes(row.dumped))
        .share_of(total)
        .column("access", "Access", |row| row.access.clone())
        .column("name", "What", |row| row.name.clone())
        .link(|row| View::memory(row.region.start.0))
        .when_empty("The dump holds no memory.");
    Report::new("Memory").with(sizes(memory)).with_main(table)
}

fn access(mapping: &Mapping) -> String {
    let flags = [(mapping.readable, 'r'), (mapping.writable, 'w'), (mapping.executable, 'x')];
    flags.into_iter().map(|(is_set, letter)| if is_set { letter } else { '-' }).collect()
}

/// Why nothing can be read at `address`.
pub fn absence(memory: &Memory, address: Address) -> Error {
    match memory.module_at(address) {
        Some(module) if memory.binary(module).is_none() => Error::input(
            format!("{address} is in {}, and not in the dump", module.name()),
            "give that file with --exe or --sysroot",
        ),
        _ => Error::input(format!("{address} is not in the dump"), "`heapgrok memory FILE` lists what is"),
    }
}

pub fn words(stacks: &Arc<Stacks>, address: Address, count: usize) -> Result<Report> {
    let memory = stacks.dump().memory();
    // A tagged pointer leads to the start of its object.
    let start = address - address.0 % memory.encoding().word_size as u64;
    let start = if memory.word(start).is_some() { start } else { address };
    memory.word(start).ok_or_else(|| absence(memory, address))?;
    let title = format!("Memory at {start}");
    let holder = stacks.holder(start).map(|meaning| meanings::annotate(start.0, meaning).text);
    let facts = Facts::new("").fact("location", "At", holder);
    Ok(Report::new(&title).with(facts).with_main(words_table(title, stacks, start, count)))
}

/// Up to `count` words, as far as memory can be read without a gap.
pub fn words_table(title: String, stacks: &Arc<Stacks>, start: Address, count: usize) -> Table {
    let (memory, reader) = (stacks.dump().memory(), stacks.clone());
    let size = memory.encoding().word_size;
    let mut readable = 0;
    while let more @ 1.. = memory.available_from(start + readable as u64).len()
        && readable / size < count
    {
        readable += more;
    }
    let len = count.min(readable / size);
    let table = Table::lazy("words", title, len, move |row| start + (row * size) as u64);
    let table = table.column("address", "Address", |address| Value::Address(address.0));
    with_word(table, stacks, move |&address| reader.dump().memory().word(address), |&address| Some(address))
        .top_rows(len)
        .build()
}

pub fn search(stacks: &Arc<Stacks>, pattern: &Pattern) -> Report {
    let matches = pattern.find(stacks.dump().memory());
    let is_cut = matches.len() == MAX_MATCHES;
    let warning = is_cut.then(|| {
        Warning::new(
            "too_many_matches",
            format!("the search stopped after {} matches", text::count(MAX_MATCHES as u64)),
        )
    });
    let title =
        format!("{} {}", text::count(matches.len() as u64), if matches.len() == 1 { "match" } else { "matches" });
    let (locator, reader, is_word) = (stacks.clone(), stacks.clone(), matches!(pattern, Pattern::Word(_)));
    let table = Table::of("matches", &title, matches)
        .column("address", "Address", |found| Value::Address(found.address.0))
        .for_scripts("length", |found| Value::Bytes(found.len as u64))
        .column("location", "In", move |found| {
            locator.holder(found.address).map(|meaning| meanings::annotate(found.address.0, meaning).text)
        })
        .column("text", "Text", move |found| (!is_word).then(|| Value::private(excerpt(reader.dump().memory(), found))))
        .link(|found| View::memory(found.address.0))
        .when_empty("Nothing in the dump's memory matches.");
    Report::new(title).with_main(table).with_warnings(&warning)
}

/// The match and the text that follows it.
fn excerpt(memory: &Memory, found: &Match) -> String {
    let len = found.len.min(*SHOWN_BYTES.end());
    let matched = memory.read(found.address, len).unwrap_or_default();
    let following = memory.bytes_from(found.address + len as u64).iter().take(SHOWN_BYTES.start().saturating_sub(len));
    let bytes: Vec<u8> = matched.iter().chain(following.take_while(|byte| !byte.is_ascii_control())).copied().collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
