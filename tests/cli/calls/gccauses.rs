//! gcmole's files.

use serde_json::json;

use crate::support::{self, file_of, heapgrok, refusal};

const LUA: &str = "GC = {
['Foo'] = {'Alloc';'Bar';'Alloc';};
['Bar'] = {'Alloc';'Foo';};
['Alloc'] = {'CollectAllGarbage';};
['CollectAllGarbage'] = {'<GC>';'CollectGarbage';};
}
";
const PYTHON: &str = "\
Foo\nstart,nested\nAlloc\nBar\nAlloc\nend,nested
Bar\nstart,nested\nAlloc\nFoo\nend,nested
Alloc\nstart,nested\nCollectAllGarbage\nend,nested
CollectAllGarbage\nstart,nested\n<GC>\nCollectGarbage\nend,nested
";
const REFERENCE_TREE: &str = "\
Foo
  Alloc
    CollectAllGarbage
      <GC>
  Bar
    Foo
";

#[test]
fn both_forms_give_the_tree_that_gccause_lua_prints() {
    let resaved = |text: &str| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    for text in [LUA.to_owned(), PYTHON.to_owned(), format!("GC = {{\n{PYTHON}}}\n"), resaved(LUA), resaved(PYTHON)] {
        assert_eq!(support::text("gccause", file_of(&text).path(), &["^Foo$"]), REFERENCE_TREE, "{text}");
    }
}

#[test]
fn each_match_has_a_tree_of_its_own() {
    let trees = &support::json("gccause", file_of(LUA).path(), &["^(Foo|Bar)$", "--shortest"])["trees"];
    assert_eq!((&trees[0]["name"], &trees[1]["name"]), (&json!("Foo"), &json!("Bar")));
    let last = &trees[1]["children"][0]["children"][0]["children"][0];
    assert_eq!((&last["name"], &last["children"]), (&json!("<GC>"), &json!([])));
}

#[test]
fn a_safepoint_is_a_cause_too() {
    let text = file_of("Park\nstart,nested\n<Safepoint>\nend,nested\n");
    assert_eq!(support::text("gccause", text.path(), &["Park", "--shortest"]), "Park\n  <Safepoint>\n");
}

#[test]
fn a_long_chain_of_causes_is_followed() {
    let entries: String = (0..100_000).map(|index| format!("['f{index}'] = {{'f{}';}};\n", index + 1)).collect();
    let chain = file_of(format!("GC = {{\n{entries}['f100000'] = {{'<GC>';}};\n}}"));
    assert!(support::text("gccause", chain.path(), &["^f0$", "--export", "csv"]).ends_with("100001,<GC>,<GC>,true,\n"));
}

#[test]
fn what_cannot_be_answered_is_refused() {
    for (text, pattern, cause) in [
        (&LUA[..60], "Foo", "from line 3 on"),
        (&PYTHON[..60], "Foo", "from line 7 on"),
        ("", "Foo", "names no function"),
        (LUA, "Baz", "no function matches Baz"),
    ] {
        let message = refusal(&mut heapgrok("gccause", file_of(text).path(), &[pattern]), 1);
        assert!(message.contains(cause), "{message}");
    }
}

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[test]
fn a_binary_without_v8_is_not_said_to_be_safe() {
    let message = refusal(&mut heapgrok("gccause", env!("CARGO_BIN_EXE_heapgrok"), &["main"]), 1);
    assert!(message.contains("does not hold V8's collector") || message.contains("is stripped"), "{message}");
}
