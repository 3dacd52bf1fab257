//! The checked-in profiles and timeline of `render.js`, and the threads of a dump.

use std::fs::File;

use serde_json::Value;

use crate::support::{self, heapgrok, named, refusal, rows, sample};

const TIMELINE: &str = "render.heaptimeline.zst";

fn content(name: &str) -> Value {
    serde_json::from_slice(&zstd::decode_all(File::open(sample(name)).unwrap()).unwrap()).unwrap()
}

fn sum(values: &Value, field: &str) -> i64 {
    rows(values).iter().map(|value| value.get(field).unwrap_or(value).as_i64().unwrap()).sum()
}

#[test]
fn totals_equal_the_sums_in_the_files() {
    fn self_sizes(node: &Value) -> i64 {
        node["selfSize"].as_i64().unwrap() + rows(&node["children"]).iter().map(self_sizes).sum::<i64>()
    }
    let (time, bytes) = ("render.cpuprofile.zst", "render.heapprofile.zst");
    for (name, total) in [(time, sum(&content(time)["timeDeltas"], "")), (bytes, self_sizes(&content(bytes)["head"]))] {
        let document = support::json("calltree", sample(name), &[]);
        assert_eq!(
            (document["root"]["total"].as_i64(), sum(&document["functions"], "self")),
            (Some(total), total),
            "{name}"
        );
        let function = named(&document["functions"], "renderList");
        assert!(
            function["file"].as_str().unwrap().ends_with("/srv/app/render.js") && function["line"] == 30,
            "{function}"
        );
    }
}

#[test]
fn a_range_of_the_timeline_holds_what_was_allocated_in_it() {
    let classes = |range: &[&str]| support::json("timeline", sample(TIMELINE), range);
    let (early, late) = (classes(&["--to", "0.45"]), classes(&["--from", "0.5"]));
    assert_eq!(
        (named(&early["classes"], "Page")["count"].as_u64(), named(&late["classes"], "Thumbnail")["count"].as_u64()),
        (Some(100), Some(200))
    );
    assert!(rows(&late["classes"]).iter().all(|class| class["name"] != "Page"));
    let intervals = &support::json("timeline", sample(TIMELINE), &[])["intervals"];
    assert_eq!(Some(sum(intervals, "size")), classes(&["--from", "0"])["selected_size"].as_i64());
    assert!(refusal(&mut heapgrok("timeline", sample(TIMELINE), &["--from", "60"]), 1).contains("0.89 s long"));
}

#[test]
fn objects_are_put_down_to_the_stacks_that_allocated_them() {
    let functions = &support::json("calltree", sample(TIMELINE), &[])["functions"];
    let pixels = 200 * 500 * 8;
    assert!((pixels..pixels * 105 / 100).contains(&named(functions, "makeThumbnails")["total"].as_i64().unwrap()));
    let stack = &support::json("inspect", sample(TIMELINE), &["globalThis.kept[150].pixels"])["allocation_stack"];
    let names: Vec<_> = rows(stack).iter().take(3).map(|frame| frame["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["Thumbnail", "makeThumbnails", "writeTimeline"]);
}

#[test]
fn a_plain_snapshot_says_that_it_tracked_nothing() {
    for (command, cause) in [("calltree", "no allocation stacks"), ("timeline", "no timeline")] {
        assert!(refusal(&mut heapgrok(command, sample("shop.heapsnapshot.zst"), &[]), 1).contains(cause));
    }
}

#[test]
fn each_thread_of_a_dump_weighs_one() {
    let core = sample("shop.core.zst");
    let threads = rows(&support::json("stacks", &core, &[])["threads"]).len();
    assert_eq!(support::json("calltree", &core, &[])["root"]["total"], threads);
    let folded = support::text("stacks", &core, &["--export", "folded", "--depth", "2"]);
    assert_eq!(
        folded.lines().map(|line| line.rsplit(' ').next().unwrap().parse::<usize>().unwrap()).sum::<usize>(),
        threads
    );
    assert!(folded.lines().all(|line| line.matches(';').count() < 2));
}
