//! Dumps of processes that were out of memory, collecting or idle, and dumps that are cut short or of another format.

use std::collections::BTreeSet;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use goblin::elf::Elf;
use heapgrok::input::Input;
use heapgrok::v8::Page;

use super::{assert_known_counts, heap_of, known_objects, number, path_to, total};
use crate::support::runtime::{LATEST_NODES, Run, Running, node, program};
use crate::support::{json, rows, stdout, warning_codes};

fn start(run: &Run, version: &str, mode: &str) -> Running {
    Running::start(run, &node(version), &[&program("known-objects.js"), mode])
}

fn assert_kept_with_path(run: &Run, context: &str) {
    let classes = json("classes", run.core(), &[]);
    assert_eq!(total(&classes, "Kept", "count"), 100_000, "{context}: {:?}", warning_codes(&classes));
    assert!(path_to(&run.core(), "Kept").contains("keep"), "{context}");
}

#[test]
fn out_of_memory() {
    for version in LATEST_NODES {
        assert_kept_with_path(&known_objects(version, "oom"), version);
    }
}

#[test]
fn a_busy_process_at_any_moment() {
    for (version, round) in LATEST_NODES.into_iter().cycle().zip(0..21) {
        let run = Run::new();
        let process = start(&run, version, "busy");
        std::thread::sleep(Duration::from_millis(100 + 23 * round));
        process.kill_with("ABRT");
        assert_kept_with_path(&run, &format!("{version}, round {round}"));
    }
}

#[test]
fn gcore_of_an_idle_server() {
    for version in ["18.20.8", "26.15.1"] {
        let run = Run::new();
        let server = start(&run, version, "idle");
        std::thread::sleep(Duration::from_millis(200));
        stdout(Command::new("gcore").arg("-o").arg(run.core()).arg(server.id()).env("DEBUGINFOD_URLS", ""));
        std::fs::rename(run.file(&format!("core.{}", server.id())), run.core()).unwrap();

        assert_known_counts(&run.core(), version);
        assert_kept_with_path(&run, version);
        let summary = json("summary", run.core(), &[]);
        assert!(
            rows(&summary["timers"])
                .iter()
                .any(|timer| timer["callback"] == "heartbeat" && timer["kind"] == "interval"),
            "{version}"
        );
        assert!(
            rows(&summary["handles"]).iter().any(|handle| handle["kind"] == "TCP" && handle["owner"] == "Server"),
            "{version}"
        );
        let memory = &summary["process_memory"];
        assert!(
            number(&memory["buffers"]) >= 5_000_000 && number(&memory["other"]) < 50_000_000,
            "{version}: {memory}"
        );
    }
}

#[test]
fn a_full_minidump_gives_the_same_classes_as_the_core() {
    for version in ["20.20.2", "26.15.1"] {
        // lldb stops the process at its abort, saves it, and lets it go on to leave its core.
        let (run, save) = (Run::new(), "process save-core --plugin-name=minidump --style=full full.dmp");
        let steps = ["-x", "-b", "-o", "run", "-k", save, "-k", "continue", "--"];
        stdout(run.command("/usr/bin/lldb-19".as_ref(), &steps).arg(node(version)).arg(program("known-objects.js")));
        assert_eq!(json("summary", run.file("full.dmp"), &[])["kind"], "minidump");
        let (from_core, from_minidump) =
            (json("classes", run.core(), &[]), assert_known_counts(&run.file("full.dmp"), version));
        assert_eq!(from_core["total_size"], from_minidump["total_size"], "{version}");
        assert_eq!(rows(&from_core["classes"]).len(), rows(&from_minidump["classes"]).len(), "{version}");
    }
}

fn pages_in_use(core: &Path) -> Vec<Page> {
    heap_of(core).pages.all().iter().filter(|page| page.is_in_use()).cloned().collect()
}

/// An offset in the file that has half of the heap's pages before it, and the read-only ones, without which a core
/// that has lost its Isolate too cannot be read. Also whether any page comes after it: V8 puts them at random addresses.
fn middle_of_heap(core: &Path) -> (u64, bool) {
    let pages = pages_in_use(core);
    let pages = pages.iter();
    let mut ends: Vec<usize> = pages.clone().filter(|page| !page.is_read_only()).map(|page| page.in_file.end).collect();
    ends.sort_unstable();
    let read_only_end = pages.filter(|page| page.is_read_only()).map(|page| page.in_file.end).max().unwrap();
    let middle = ends[ends.len() / 2].max(read_only_end);
    (middle as u64, ends.last() > Some(&middle))
}

#[test]
fn a_core_that_is_cut_short_gives_what_it_has() {
    for version in LATEST_NODES {
        let run = Run::crash(&node(version), &[&program("session-leak.js"), "100000"]);
        let (middle, loses_pages) = middle_of_heap(&run.core());
        File::options().write(true).open(run.core()).unwrap().set_len(middle).unwrap();
        let types = json("types", run.core(), &[]);
        let codes = warning_codes(&types);
        assert!(
            codes.contains(&"truncated") && (codes.contains(&"missing_pages") || !loses_pages),
            "{version}: {codes:?}"
        );
        assert!(number(&types["total_count"]) > 1000, "{version}: {}", types["total_count"]);
    }
}

/// No page that remains then has a missing neighbour. A cut does this by chance, and emptied segments do it at will.
#[test]
fn a_core_that_lacks_a_whole_space_says_so() {
    const FILE_SIZE_IN_HEADER: u64 = 32;
    for version in LATEST_NODES {
        let run = Run::crash(&node(version), &[&program("session-leak.js"), "20000"]);
        assert!(!warning_codes(&json("types", run.core(), &[])).contains(&"missing_pages"), "{version}");
        let (pages, input) = (pages_in_use(&run.core()), Input::open(&run.core()).unwrap());
        let (elf, core) = (Elf::parse(input.bytes()).unwrap(), File::options().write(true).open(run.core()).unwrap());
        let spaces: BTreeSet<_> = pages.iter().filter(|page| !page.is_read_only()).map(|page| page.space).collect();
        assert!(spaces.len() >= 4, "{version}: {spaces:?}");
        for space in spaces {
            let set_sizes = |size: fn(u64) -> u64| {
                for (segment, index) in elf.program_headers.iter().zip(0..) {
                    let is_in_it =
                        |page: &Page| page.space == space && segment.vm_range().contains(&(page.address.0 as usize));
                    if pages.iter().any(is_in_it) {
                        let offset =
                            elf.header.e_phoff + index * u64::from(elf.header.e_phentsize) + FILE_SIZE_IN_HEADER;
                        core.write_all_at(&size(segment.p_filesz).to_le_bytes(), offset).unwrap();
                    }
                }
            };
            set_sizes(|_| 0);
            let summary = json("summary", run.core(), &[]);
            let codes = warning_codes(&summary);
            assert!(codes.contains(&"missing_pages") || codes.contains(&"no_heap"), "{version}, {space}: {codes:?}");
            set_sizes(|size| size);
        }
    }
}
