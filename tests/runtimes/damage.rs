//! Scrambled copies of what is too large to keep as a sample. `HEAPGROK_VARIANTS` sets how many of each are tried.

use std::ops::Range;

use fastrand::Rng;
use heapgrok::consts::{self, Label};
use heapgrok::dump::Binary;

use crate::support::runtime::{node, program, renderer};
use crate::support::specimen::Specimen;
use crate::support::{tour, variant_count};

#[test]
fn a_scrambled_core_with_compressed_pointers_and_no_table_causes_no_panic() {
    let run = renderer(&program("any-runtime.js"), "core");
    let (core, count) = (Specimen::of(&run.core()), variant_count() / 2);
    let has_heap = |&seed: &usize| {
        let mut random = Rng::with_seed(seed as u64);
        let answers = core.changed(&core.scrambled_words(&mut random), || tour::look_at(core.path(), &mut random));
        let answers = answers.unwrap_or_else(|| panic!("a panic with seed {seed}"));
        !answers.is_empty() && answers.iter().flatten().all(|&code| code != "no_heap")
    };
    let read = (0..count).filter(has_heap).count();
    assert!(read * 5 >= count, "only {read} of {count} variants had a heap");
}

/// Where in the file the code and data are that a table is made from.
fn parts_that_are_read(executable: &Binary) -> Vec<Range<usize>> {
    let names = ["v8dbg_", "SizeFromMap", "ENS0_12InstanceTypeE", "root_names_", "version_string_", "builtin_metadata"];
    let start_of_file = executable.bytes_from(executable.linked_base()).as_ptr().addr();
    let symbols = executable.symbols().filter(|symbol| names.iter().any(|name| symbol.name.contains(name)));
    let bytes =
        symbols.filter_map(|symbol| executable.bytes_from(symbol.address).get(..symbol.size.min(4096) as usize));
    bytes
        .filter(|bytes| !bytes.is_empty())
        .map(|bytes| bytes.as_ptr_range())
        .map(|part| part.start.addr() - start_of_file..part.end.addr() - start_of_file)
        .collect()
}

#[test]
fn a_scrambled_executable_gives_a_table_that_loads_or_an_error() {
    for version in ["14.21.3", "26.15.1"] {
        let parts = parts_that_are_read(&Binary::open(&node(version)).unwrap());
        let executable = Specimen::of(&node(version)).within(&parts);
        let generate = || consts::generate(executable.path(), &Label::default()).ok();
        let sound = generate().unwrap();
        let is_affected = |&seed: &usize| {
            let table = executable.changed(&executable.scrambled_words(&mut Rng::with_seed(seed as u64)), generate);
            table.is_none_or(|table| consts::from_text(table.clone()).map(|_| table != sound).unwrap())
        };
        assert!((0..variant_count() / 2).filter(is_affected).count() > 0, "{version}: the damage reached nothing");
    }
}
