//! Tables inferred from a dump alone, against the bundled table that they were not shown.

use std::path::Path;

use heapgrok::dump::Address;
use heapgrok::v8::{Heap, Page};
use serde_json::Value;

use super::values::assert_values_read_as_in_node;
use super::{heap_of, known_objects, overwrite, stale_words};
use crate::support::runtime::{LATEST_NODES, Run, node, program};
use crate::support::{heapgrok, json, rows, stdout};

/// The name of the bundled table for the run's core, and the path of one inferred without that or the executable.
fn both_tables(run: &Run) -> (String, String) {
    let summary = json("summary", run.core(), &[]);
    let series: Vec<&str> = summary["v8_version"].as_str().unwrap().split('.').take(2).collect();
    let (nowhere, table) = (tempfile::tempdir().unwrap(), run.file("inferred.consts"));
    let mut generate = heapgrok("consts", "generate", &["--withhold", &series.join("."), "--sysroot"]);
    stdout(generate.arg(nowhere.path()).arg(run.core()).arg("-o").arg(&table));
    (summary["table"].as_str().unwrap().to_owned(), table.display().to_string())
}

/// Those of the program, which are the ones that it defines.
fn own_classes(core: &Path, options: &[&str]) -> Vec<[Value; 4]> {
    let classes = json("classes", core, options);
    let own =
        rows(&classes["classes"]).iter().filter(|class| class["location"].to_string().contains("known-objects.js"));
    let mut own: Vec<_> =
        own.map(|class| ["name", "count", "self_size", "retained_size"].map(|field| class[field].clone())).collect();
    own.sort_by_key(|[name, ..]| name.to_string());
    own
}

fn totals(run: &Run, options: &[&str]) -> [Value; 3] {
    let types = json("types", run.core(), options);
    ["total_count", "total_size", "warnings"].map(|field| types[field].clone())
}

/// Returns the path of the inferred table.
fn assert_same_totals_and_no_wrong_name(run: &Run, version: &str) -> String {
    let (bundled, inferred) = both_tables(run);
    assert_eq!(totals(run, &["--consts", &inferred]), totals(run, &[]), "{version}");

    let [truth, ours] = [&bundled, &inferred].map(|table| json("consts", "show", &[table]));
    assert!(ours["v8_version"].is_null(), "{version}: the executable was read");
    // V8 has renamed its strings, which go by today's names.
    let is_named = |name: &str| {
        !name.ends_with("STRING_TYPE")
            && !name.trim_end_matches("_TYPE").rsplit('_').next().unwrap().bytes().all(|byte| byte.is_ascii_digit())
    };
    let named: Vec<_> =
        rows(&ours["instance_types"]).iter().filter(|row| is_named(row["name"].as_str().unwrap())).collect();
    let wrong: Vec<_> = named.iter().filter(|row| !rows(&truth["instance_types"]).contains(row)).collect();
    assert!(named.len() > 60 && wrong.is_empty(), "{version}: of {} names, {wrong:?} are wrong", named.len());
    inferred
}

#[test]
fn a_withheld_table_is_inferred_with_the_same_counts_and_no_wrong_name() {
    for version in LATEST_NODES {
        let run = known_objects(version, "plain");
        let inferred = assert_same_totals_and_no_wrong_name(&run, version);
        let by_bundled = own_classes(&run.core(), &[]);
        assert!(by_bundled.len() >= 5, "{version}: {by_bundled:?}");
        assert_eq!(own_classes(&run.core(), &["--consts", &inferred]), by_bundled, "{version}");
    }
}

#[test]
fn many_realms_and_rare_types_do_not_mislead_inference() {
    for version in LATEST_NODES {
        assert_same_totals_and_no_wrong_name(&stale_words(version), version);
    }
}

#[test]
fn values_read_the_same_by_an_inferred_table() {
    for version in LATEST_NODES {
        let run = Run::crash(&node(version), &[&program("values.js")]);
        assert_values_read_as_in_node(&run, &["--consts", &both_tables(&run).1], version);
    }
}

/// Once in some hundred cores, other memory looks like a page. This makes it so on an idle thread's stack: `header` is
/// given a true page and the stray one's address, and gives the words before its first object.
fn plant_stray_page(run: &Run, header: impl Fn(&Heap, &Page, Address) -> Vec<u64>) {
    let heap = heap_of(&run.core());
    let (memory, page) = (heap.memory(), heap.pages.all().iter().find(|page| page.space == "old_space").unwrap());
    // One thread's stack is smaller than a page, and the threads come in any order.
    let stacks = heap.dump().threads().iter().filter_map(|thread| memory.region_at(thread.sp()?));
    let stray = Address(stacks.max_by_key(|stack| stack.len).unwrap().start.0.next_multiple_of(page.size));
    let words = header(&heap, page, stray).into_iter().chain(memory.u64(page.area.start));
    overwrite(run, &heap, stray, &words.flat_map(u64::to_le_bytes).collect::<Vec<_>>());
}

#[test]
fn a_stray_page_header_does_not_mislead_inference() {
    const FIRST_OBJECT: u64 = 0x100;
    // In Node 26 a page only points to its metadata, and this one has its own.
    let run = known_objects("26.15.1", "plain");
    plant_stray_page(&run, |heap, page, stray| {
        let moved = |word: u64| match Address(word) {
            address if address == page.area.start => stray.0 + FIRST_OBJECT,
            address if address - page.address <= page.size => stray.0 + (address - page.address),
            _ => word,
        };
        let metadata = Address(heap.memory().u64(page.address + 8).unwrap());
        (0..FIRST_OBJECT).step_by(8).map(|offset| moved(heap.memory().u64(metadata + offset).unwrap())).collect()
    });
    assert_eq!(own_classes(&run.core(), &["--consts", &both_tables(&run).1]), own_classes(&run.core(), &[]));

    // This one has nothing but the start of its area, and must not keep the high-water mark from being found.
    let run = known_objects("20.20.2", "plain");
    plant_stray_page(&run, |heap, _, stray| {
        let word = |offset| if offset == heap.layout.page.area_start as u64 { stray.0 + FIRST_OBJECT } else { 0 };
        (0..FIRST_OBJECT).step_by(8).map(word).collect()
    });
    let inferred = std::fs::read_to_string(assert_same_totals_and_no_wrong_name(&run, "20")).unwrap();
    let row = format!("field Page.high_water_mark {}\n", heap_of(&run.core()).layout.page.high_water_mark);
    assert!(inferred.contains(&row), "no {row}");
}

/// A WasmTypeInfo has flags where an array has its length. Read as one, they can lead to a later object by chance.
#[test]
fn a_number_that_passes_for_a_length_swallows_no_objects() {
    const SWALLOWED: usize = 3;
    let run = stale_words("26.15.1");
    let heap = heap_of(&run.core());
    let (all, rare) = (heap.addresses(|_| true, None), heap.addresses(|_| true, Some("WASM_TYPE_INFO_TYPE")));
    assert!(!rare.is_empty());
    for address in rare {
        let size = all[all.binary_search(&address).unwrap() + SWALLOWED + 1] - address;
        overwrite(&run, &heap, address + 12, &(size as u32 / 8 - 2).to_le_bytes());
    }
    assert_same_totals_and_no_wrong_name(&run, "26");
}
