//! Where V8's builtins and bytecode handlers are, from the Isolate's own table of them. No executable is needed.

use crate::consts::name_of;
use crate::dump::{Address, Memory};
use crate::v8::{Heap, Tagged};

const CODE_ALIGNMENT: u64 = 16;
/// Every version has more; no other table in the Isolate is a run of this many aligned addresses.
const FEWEST: usize = 1000;
const MAX_BLOCK_SIZE: u64 = 8 << 20;
/// For the last, whose end no next one tells.
const MAX_SIZE: u64 = 16 << 10;

/// By address.
#[derive(Default)]
pub struct Builtins(Vec<(Address, Option<&'static str>)>);

pub struct Builtin {
    /// The table names only the common ones, and none in a build that has other builtins than its own.
    pub name: Option<&'static str>,
    pub offset: u64,
}

fn original(memory: &Memory, address: Address) -> Address {
    memory.original_address(address).unwrap_or(address)
}

impl Builtins {
    /// The table of their entry points is followed by one of their Code objects.
    pub fn of(heap: &Heap) -> Self {
        let words: Vec<u64> = heap.isolate.place.data(heap.memory()).collect();
        let is_entry = |word: u64| word != 0 && word.is_multiple_of(CODE_ALIGNMENT);
        let kind = |word: u64| (is_entry(word), Tagged(word).strong().is_some());
        let runs: Vec<&[u64]> = words.chunk_by(|&a, &b| kind(a) == kind(b)).collect();
        let is_both_tables = |pair: &&[&[u64]]| pair.iter().all(|run| run.len() >= FEWEST) && is_entry(pair[0][0]);
        let Some(&[entries, _]) = runs.windows(2).find(is_both_tables) else { return Self::default() };
        // The members before the table can be aligned addresses too, but not of the same block of code.
        let is_in_block = |entry: &&u64| entry.abs_diff(entries[entries.len() - 1]) < MAX_BLOCK_SIZE;
        let entries = &entries[entries.len() - entries.iter().rev().take_while(is_in_block).count()..];
        let table = heap.layout.table;
        let names = if table.field("Builtins.count") == Some(entries.len() as i64) { table.builtins } else { &[] };
        let place = |(&entry, number)| (original(heap.memory(), Address(entry)), name_of(names, number));
        let mut builtins: Vec<_> = entries.iter().zip(0..).map(place).collect();
        builtins.sort_unstable();
        Self(builtins)
    }

    pub fn at(&self, memory: &Memory, address: Address) -> Option<Builtin> {
        let address = original(memory, address);
        let next = self.0.partition_point(|&(start, _)| start <= address);
        let (start, name) = self.0[next.checked_sub(1)?];
        (next < self.0.len() || address - start < MAX_SIZE).then_some(Builtin { name, offset: address - start })
    }
}
