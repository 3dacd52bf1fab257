//! Values, against what `util.inspect` made of them in the process itself.

use crate::support::runtime::{LATEST_NODES, Run, node, program};
use crate::support::{json, named, text};

/// Of a run of `values.js`.
pub fn assert_values_read_as_in_node(run: &Run, options: &[&str], version: &str) {
    for (name, theirs) in run.json("expected.json")["values"].as_object().unwrap() {
        let ours = json("inspect", run.core(), &[&[&*format!("globalThis.values.{name}")], options].concat());
        assert_eq!(ours["preview"], *theirs, "{version}: {name}");
    }
}

#[test]
fn values_read_as_in_node() {
    for version in LATEST_NODES.into_iter().chain(["26.0.0"]) {
        let run = Run::crash(&node(version), &[&program("values.js")]);
        let inspect = |path: &str| json("inspect", run.core(), &[&format!("globalThis.{path}")]);
        let expected = run.json("expected.json");
        assert_values_read_as_in_node(&run, &[], version);

        for (name, preview) in [
            ("surrogate", r"'a\ud800z'"),
            ("account", "Account { #balance: 42 }"),
            ("weakMap", "WeakMap { Point { x: 1.5, y: -2 } => 'meta' }"),
            ("symbolic", "{ Symbol(key): 1 }"),
        ] {
            assert_eq!(inspect(&format!("others.{name}"))["preview"], preview, "{version}");
        }
        let counter = inspect("others.counter");
        assert_eq!(
            ["step", "count", "label"].map(|name| &named(&counter["children"], name)["preview"]),
            ["5", "10", "'clicks'"],
            "{version}"
        );
        assert_eq!(counter["source"], "function next() {\n    return label + (count += step);\n  }", "{version}");

        assert_eq!(
            named(&inspect("others.paused")["children"], "(function)")["preview"],
            "[GeneratorFunction: steps]",
            "{version}"
        );

        let stack = expected["stack"].as_str().unwrap();
        assert_eq!(inspect("others.read")["stack"], stack, "{version}");
        let unread = inspect("others.unread");
        assert_eq!(unread["stack"].as_str().unwrap().lines().nth(1), stack.lines().nth(1), "{version}");

        let extract = |name: &str| text("extract", run.core(), &[&format!("globalThis.others.{name}")]);
        assert!(extract("chain") == "0123456789".repeat(20_000), "{version}");
        assert!(extract("external") == "external ".repeat(130_000)[..1_100_000], "{version}");
        assert_eq!(extract("arrayBuffer"), "\x07".repeat(100), "{version}");
    }
}

#[test]
fn the_buffer_of_a_small_typed_array_says_where_its_bytes_are() {
    let buffers = text("objects", super::stale_words("16.20.2").core(), &["--class", "ArrayBuffer", "--limit", "9999"]);
    assert!(buffers.contains("<in its typed array>, byteLength: 4 }") && !buffers.contains("not in the dump"));
}
