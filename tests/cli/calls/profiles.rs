//! Profiles made by hand, whose trees are known.

use serde_json::{Value, json};

use crate::support::{self, file_of, heapgrok, named, refusal, warning_codes};

fn frame(name: &str) -> Value {
    json!({ "functionName": name, "url": "", "lineNumber": -1, "columnNumber": -1 })
}

/// A sample for each stack, whose frames are letters from the outermost on.
fn profile(stacks: &[(&str, i64)]) -> Value {
    let mut nodes = vec![json!({ "id": 0, "callFrame": frame("(root)"), "children": [] })];
    let mut samples = Vec::new();
    for (stack, _) in stacks {
        let mut parent = 0;
        for letter in stack.chars() {
            let id = nodes.len();
            nodes[parent]["children"].as_array_mut().unwrap().push(id.into());
            nodes.push(json!({ "id": id, "callFrame": frame(&letter.to_string()), "children": [] }));
            parent = id;
        }
        samples.push(parent);
    }
    let deltas: Vec<_> = stacks.iter().map(|(_, delta)| delta).collect();
    json!({ "nodes": nodes, "startTime": 0, "endTime": 100, "samples": samples, "timeDeltas": deltas })
}

const STACKS: [(&str, i64); 4] = [("mababc", 40), ("mab", 30), ("mc", 20), ("m", 10)];

fn folded(profile: &Value, options: &[&str]) -> String {
    let text =
        support::text("calltree", file_of(profile.to_string()).path(), &[options, &["--export", "folded"]].concat());
    let mut lines: Vec<_> = text.lines().map(|line| line.replace(';', "")).collect();
    lines.sort();
    lines.join(", ")
}

#[test]
fn options_reshape_the_stacks() {
    for (options, expected) in [
        (&[][..], "m 10, mab 30, mababc 40, mc 20"),
        (&["--focus", "^b$"], "b 30, babc 40"),
        (&["--exclude", "^[bc]$"], "m 30, ma 30, maa 40"),
        (&["--merge-recursive-frames", "1"], "m 10, mab 30, mababc 40, mc 20"),
        (&["--merge-recursive-frames", "2"], "m 10, mab 30, mabc 40, mc 20"),
        (&["--skip", "1"], "(root) 10, m 20, ma 30, mabab 40"),
        (&["--depth", "1"], "b 30, c 60, m 10"),
        (&["--skip", "1", "--merge-recursive-frames", "2", "--depth", "3"], "(root) 10, m 20, ma 30, mab 40"),
    ] {
        assert_eq!(folded(&profile(&STACKS), options), expected, "{options:?}");
    }
}

#[test]
fn recursion_is_counted_once_and_callers_are_grouped() {
    let document = support::json("calltree", file_of(profile(&STACKS).to_string()).path(), &["--bottom-up"]);
    let b = named(&document["functions"], "b");
    assert_eq!((&b["self"], &b["total"], &document["unit"]), (&json!(30), &json!(70), &json!("microseconds")));
    let c = &document["root"]["children"][0];
    assert_eq!((&c["name"], &c["total"]), (&json!("c"), &json!(60)));
    assert_eq!((&named(&c["children"], "b")["total"], &named(&c["children"], "m")["total"]), (&json!(40), &json!(20)));
}

#[test]
fn the_text_forms_are_as_documented() {
    let profile = file_of(profile(&STACKS).to_string());
    let forms = [&[][..], &["--export", "sample"]].map(|options| support::text("calltree", profile.path(), options));
    insta::assert_snapshot!(forms.join("\n"));
}

#[test]
fn samples_out_of_order_are_put_in_order() {
    assert_eq!(folded(&profile(&[("a", 10), ("b", 20), ("c", -5), ("d", 15)]), &[]), "a 10, b 5, c 15, d 10");
}

#[test]
fn several_profiles_are_spliced_and_two_compared() {
    let (before, after) =
        (file_of(profile(&STACKS).to_string()), file_of(profile(&[("mc", 5), ("md", 7)]).to_string()));
    let later = after.path().to_str().unwrap();
    let root = &support::json("calltree", before.path(), &[later])["root"];
    assert_eq!((&root["total"], &named(&root["children"], later)["children"][0]["total"]), (&json!(112), &json!(12)));
    let functions = &support::json("diff", before.path(), &[later])["functions"];
    assert_eq!((&functions[0]["name"], &functions[0]["self_delta"]), (&json!("c"), &json!(-55)));
    assert_eq!((&named(functions, "d")["self_delta"], &named(functions, "m")["total_delta"]), (&json!(7), &json!(-88)));
    let bytes = support::sample("render.heapprofile.zst");
    for command in ["calltree", "diff"] {
        assert!(refusal(&mut heapgrok(command, &bytes, &[later]), 1).contains("profiles of one kind"));
    }
}

#[test]
fn a_damaged_profile_says_how() {
    let changed = |change: fn(&mut Value)| {
        let mut profile = profile(&STACKS);
        change(&mut profile);
        profile.to_string()
    };
    for (text, cause) in [
        (changed(|profile| profile["nodes"][3]["children"] = json!([1])), "has a cycle"),
        (changed(|profile| profile["nodes"][6]["children"] = json!([0])), "has a cycle"),
        (changed(|profile| profile["nodes"][6]["children"] = json!([99])), "node 99, which is missing"),
        (changed(|profile| profile["samples"][0] = json!(99)), "node 99, which is missing"),
        (changed(|profile| profile["nodes"][6]["children"] = json!([9])), "two parents"),
        (changed(|profile| profile["nodes"][6]["id"] = json!(1)), "two nodes have the id 1"),
        (changed(|profile| profile["timeDeltas"] = json!([1])), "4 samples but 1 times"),
    ] {
        let message = refusal(&mut heapgrok("calltree", file_of(text).path(), &[]), 1);
        assert!(message.contains(cause), "{message}");
    }
    let nested = json!({ "head": { "callFrame": frame("(root)"), "selfSize": 0, "children": [{ "callFrame": frame("a"), "selfSize": 80 }] } });
    for whole in [profile(&[("a", 10)]).to_string(), nested.to_string()] {
        for length in (12..whole.len()).step_by(7) {
            let message = refusal(&mut heapgrok("calltree", file_of(&whole[..length]).path(), &[]), 1);
            assert!(message.contains("is cut short"), "{}: {message}", &whole[..length]);
        }
    }
}

#[test]
fn profiles_are_read_however_they_were_saved() {
    let clean = profile(&STACKS);
    let mut reversed = clean.clone();
    reversed["nodes"].as_array_mut().unwrap().reverse();
    let expected = support::text("calltree", file_of(clean.to_string()).path(), &[]);
    for text in [format!("\u{feff}{clean:#}").replace('\n', "\r\n"), reversed.to_string()] {
        assert_eq!(support::text("calltree", file_of(text).path(), &[]), expected);
    }
    let half_a_pair = clean.to_string().replace("\"m\"", r#""m\ud83d""#);
    assert_eq!(support::json("calltree", file_of(half_a_pair).path(), &[])["root"]["total"], 100);
}

#[test]
fn hit_counts_stand_in_for_missing_samples_with_a_warning() {
    let nodes = json!([{ "id": 1, "callFrame": frame("a"), "hitCount": 3 }, { "id": 2, "callFrame": frame("b"), "hitCount": 1, "parent": 1 }]);
    let document = support::json(
        "calltree",
        file_of(json!({ "nodes": nodes, "startTime": 0, "endTime": 400 }).to_string()).path(),
        &[],
    );
    let a = named(&document["functions"], "a");
    assert_eq!((&a["self"], &a["total"], warning_codes(&document)), (&json!(300), &json!(400), vec!["estimated"]));
}

#[test]
fn a_recursion_of_any_depth_is_read_and_merged() {
    const DEPTH: usize = 30_000;
    let node = |name| format!(r#"{{"callFrame":{},"selfSize":1,"children":["#, frame(name));
    let opening = (node("a") + &node("leaf") + "]}," + &node("b")).repeat(DEPTH);
    let deep = file_of(format!(r#"{{"head":{opening}{}}}"#, "]}".repeat(2 * DEPTH)));
    let flat = support::text("calltree", deep.path(), &["--flat", "--export", "csv"]);
    assert!(flat.contains(&format!("{DEPTH},{},,a,", 3 * DEPTH)), "{flat}");
    let merged = support::text("calltree", deep.path(), &["--merge-recursive-frames", "2", "--export", "folded"]);
    let mut lines: Vec<_> = merged.lines().collect();
    lines.sort();
    assert_eq!(lines, ["a", "a;b", "a;leaf"].map(|stack| format!("{stack} {DEPTH}")));
}
