//! Real dumps, read without their executable.

use serde_json::{Value, json};

use crate::support::{heapgrok, json, named, project_file, refusal, rows, sample, text};

fn js_frames(stacks: &Value) -> Vec<&Value> {
    let frames = rows(&stacks["threads"][0]["frames"]).iter();
    frames.filter(|frame| frame["file"] == "/srv/app/shop.js").collect()
}

/// The line and column of `call`, in the line of the sample's program that holds `context`.
fn place_of(context: &str, call: &str) -> (u64, u64) {
    let source = std::fs::read_to_string(project_file("samples/programs/shop.js")).unwrap();
    let (index, line) = source.lines().enumerate().find(|(_, line)| line.contains(context)).unwrap();
    (index as u64 + 1, line.find(call).unwrap() as u64 + 1)
}

#[test]
fn js_frames_have_their_call_sites_and_arguments() {
    let stacks = json("stacks", sample("shop.core.zst"), &[]);
    let frames = js_frames(&stacks);
    let found = frames.iter().map(|frame| {
        (frame["function"].as_str().unwrap(), (frame["line"].as_u64().unwrap(), frame["column"].as_u64().unwrap()))
    });
    let expected = [
        ("checkOut", place_of("process.abort()", "abort")),
        ("handleRequest", place_of("checkOut({", "checkOut")),
        ("onTimer", place_of("handleRequest({", "handleRequest")),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
    assert_eq!(named(&frames[0]["arguments"], "order")["preview"], "{ url: '/checkout', total: 42 }");
    assert!(super::column(&stacks, "function").contains(&"JSEntry"));

    let frame = json("frame", sample("shop.core.zst"), &[&frames[0]["index"].to_string()]);
    assert!(
        frame["source"].as_str().unwrap().contains("  process.abort();\n      |           ^"),
        "{}",
        frame["source"]
    );
    let order = named(&frame["values"], "order")["ref"].as_str().unwrap();
    assert_eq!(named(&json("inspect", sample("shop.core.zst"), &[order])["children"], "total")["preview"], "42");
}

#[test]
fn threads_with_one_stack_are_shown_once_but_all_exported() {
    let stacks = json("stacks", sample("shop.core.zst"), &[]);
    let threads = rows(&stacks["threads"]);
    assert_eq!(
        threads.iter().map(|thread| thread["crashed"] == true).collect::<Vec<_>>(),
        [true, false, false, false, false, false, false]
    );
    assert!(threads.iter().all(|thread| !rows(&thread["frames"]).is_empty()));
    let distinct = threads.iter().filter(|thread| thread["same_as"].is_null()).count();
    assert!(distinct < threads.len());
    assert_eq!(text("stacks", sample("shop.core.zst"), &[]).matches("Function").count(), distinct);
}

#[test]
fn skip_and_depth_cut_the_stack() {
    let stacks = json("stacks", sample("shop-stacks.dmp.zst"), &["--skip", "2", "--depth", "3"]);
    assert_eq!(
        rows(&stacks["threads"][0]["frames"]).iter().map(|frame| &frame["index"]).collect::<Vec<_>>(),
        [2, 3, 4]
    );
}

#[test]
fn an_abort_and_an_exhausted_heap_are_told_apart() {
    let abort = json("summary", sample("shop.core.zst"), &[]);
    assert_eq!(
        (&abort["kind"], &abort["crash"]["cause"], &abort["crash"]["out_of_memory"]),
        (&json!("core"), &json!("abort"), &json!(false))
    );
    assert!(abort["diagnosis"].as_str().unwrap().contains("checkOut (/srv/app/shop.js:"));

    let full = json("summary", sample("shop-oom.core.zst"), &[]);
    assert_eq!((&full["crash"]["out_of_memory"], &full["crash"]["heap_limit"]), (&json!(true), &json!(16 << 20)));
    assert!(full["last_gcs"].as_str().unwrap().contains("Mark-Compact"));
}

#[test]
fn the_words_of_a_stack_are_annotated() {
    let registers = json("registers", sample("shop.core.zst"), &[]);
    let sp = named(&registers["registers"], "rsp");
    assert_eq!(sp["kind"], "stack");
    let memory = json("memory", sample("shop.core.zst"), &[sp["value"].as_str().unwrap(), "--words", "400"]);
    let has = |kind: &str, meaning: &str| {
        rows(&memory["words"])
            .iter()
            .any(|word| word["kind"] == kind && word["meaning"].as_str().unwrap().contains(meaning))
    };
    assert!(has("object", "{ url: '/checkout', total: 42 }"));
    assert!(has("known", "undefined_value"));
    assert!(has("frame_marker", "API_CALLBACK_EXIT"));
    assert!(has("code", "InterpreterEntryTrampoline+0x"));
    assert!(has("smi", ""));
}

#[test]
fn a_search_says_which_object_holds_the_match() {
    let found = json("search", sample("shop.core.zst"), &["user-199[9]"]);
    assert!(
        rows(&found["matches"])
            .iter()
            .any(|found| found["location"].as_str().is_some_and(|place| place.ends_with("'user-1999'")))
    );
}

#[test]
fn redaction_leaves_no_argument_or_word() {
    let stacks = text("stacks", sample("shop.core.zst"), &["--redact"])
        + &text("stacks", sample("shop.core.zst"), &["--redact", "--export", "json"]);
    assert!(stacks.contains("checkOut") && !stacks.contains("/checkout"));
}

#[test]
fn what_the_dump_lacks_is_refused_with_the_next_step() {
    let refused =
        |command, arguments: &[&str]| refusal(&mut heapgrok(command, sample("shop-stacks.dmp.zst"), arguments), 1);
    assert!(refused("memory", &["0x10"]).contains("0x10 is not in the dump"));
    assert!(refused("disassemble", &["0x93a9cd"]).contains("--exe"));
    assert!(refused("registers", &["--thread", "1"]).contains("no thread 1"));
    assert!(refused("frame", &["9999"]).contains("no frame 9999"));
    assert!(refused("stacks", &["--exe", "Cargo.toml"]).contains("not an ELF"));
}

#[test]
fn an_executable_of_another_build_is_named_and_not_used() {
    let other = env!("CARGO_BIN_EXE_heapgrok");
    let modules = json("modules", sample("shop.core.zst"), &["--exe", other]);
    assert_eq!(named(&modules["modules"], "node")["symbols"], Value::Null);
    let is_about_it =
        |warning: &Value| warning["code"] == "wrong_file" && warning["message"].as_str().unwrap().contains(other);
    assert!(rows(&modules["warnings"]).iter().any(is_about_it));
}
