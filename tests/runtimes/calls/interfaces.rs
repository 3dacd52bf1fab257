//! The HTML page in a browser, and the MCP server under the protocol's own client.

use std::path::Path;

use serde_json::{Value, json};

use super::ask;
use crate::support::runtime::{Run, node, program};
use crate::support::{self, named, rows, sample, stdout};

fn browse(file: &Path) -> Value {
    let run = Run::new();
    let page = run.file("page.html").display().to_string();
    support::text("summary", file, &["--export", "html", "-o", &page]);
    let seen = ask("browse-page.cjs", &[&page]);
    assert_eq!((&seen["requests"], &seen["errors"]), (&json!([]), &json!([])));
    seen
}

#[test]
fn markup_in_a_heap_stays_text_and_its_classes_sort() {
    let run = Run::new();
    stdout(&mut run.command(&node("22.24.0"), &[&program("markup-heap.js")]));
    let seen = browse(&run.file("markup.heapsnapshot"));
    let text = seen["text"].as_str().unwrap();
    assert!(text.contains("<img src=x onerror=") && text.contains("</script><svg onload="), "{text}");
    assert!(!rows(&seen["elements"]).iter().any(|name| name == "img" || name == "svg"));
    assert!(rows(&seen["treemap"]).iter().any(|label| label.as_str().unwrap().starts_with("Map ")));
    let counts: Vec<u64> = serde_json::from_value(seen["sortedCounts"].clone()).unwrap();
    assert!(counts.len() > 50 && counts.is_sorted_by(|a, b| a >= b), "{counts:?}");
}

#[test]
fn a_flame_graph_is_to_scale_and_zooms() {
    let profile = sample("render.cpuprofile.zst");
    let calls = support::json("calltree", &profile, &[]);
    let share =
        named(&calls["functions"], "renderPages")["total"].as_f64().unwrap() / calls["root"]["total"].as_f64().unwrap();
    let [before, after]: [f64; 2] = serde_json::from_value(browse(&profile)["zoom"].take()).unwrap();
    assert!((before - share).abs() < 0.01 && (after - 1.0).abs() < 0.01, "{before} {after} {share}");
}

#[test]
fn a_client_follows_a_suspect_to_its_path() {
    let snapshot = sample("shop.heapsnapshot.zst");
    let arguments = [env!("CARGO_BIN_EXE_heapgrok"), snapshot.to_str().unwrap(), "--redact"];
    let seen = ask("mcp-client.cjs", &arguments[..2]);
    assert_eq!(named(&seen["tools"], "paths")["inputSchema"]["required"], json!(["file", "ref"]));
    let steps = rows(&seen["paths"]["paths"][0]["steps"]);
    assert!(
        steps.iter().any(|step| step["edge"] == "sessions") && steps.last().unwrap()["class"] == "Session",
        "{steps:?}"
    );

    let (first, all) = (rows(&seen["first"]["objects"]), support::json("objects", &snapshot, &["--class", "Session"]));
    assert!(first.len() < 2000 && seen["first"]["page"]["total_objects"] == 2000);
    assert_eq!(seen["second"]["objects"][0], all["objects"][first.len()]);
    assert!(seen["tree"].to_string().len() < 24_000 && seen["tree"]["objects"][0]["children"].is_array());
    for (refusal, cause) in
        rows(&seen["refusals"]).iter().zip(["not a file", "cannot open", "no `colour`", "`ref` is required"])
    {
        assert!(refusal.as_str().unwrap().contains(cause), "{refusal}");
    }
    assert!(seen.to_string().contains("k1000") && !ask("mcp-client.cjs", &arguments).to_string().contains("k1000"));
}
