//! Each view of the sample, against what its program made.

use serde_json::{Value, json};

use super::shop;
use crate::support::{heapgrok, json, named, refusal, rows, text};

const USER: &str = r#"globalThis.app.sessions.get("k1").user"#;

fn column<'a>(table: &'a Value, field: &str) -> Vec<&'a Value> {
    rows(table).iter().map(|row| &row[field]).collect()
}

#[test]
fn classes_count_what_was_kept_and_say_where_it_is_defined() {
    let classes = &json("classes", shop(), &[])["classes"];
    let sessions = named(classes, "Session");
    assert_eq!((&sessions["count"], &sessions["location"]), (&json!(2000), &json!("/srv/app/shop.js:16:14")));
    assert_eq!(named(classes, "{sku}")["count"], 2001, "with the template of the literal");
    assert!(!column(classes, "name").contains(&&json!("Receipt")));
    assert!(column(classes, "retained_size").is_sorted_by(|a, b| a.as_u64() >= b.as_u64()));
}

#[test]
fn the_summary_names_the_leak_and_its_parts_add_up() {
    let summary = json("summary", shop(), &[]);
    assert_eq!(summary["kind"], "heapsnapshot");
    let sentence = "2,000 `Session` objects, defined at /srv/app/shop.js:16:14, hang on `globalThis.app.sessions`";
    assert!(summary["suspects"][0]["explanation"].as_str().unwrap().starts_with(sentence), "{summary:#}");
    let size = |kind: &str| summary["statistics"][kind].as_u64().unwrap();
    assert_eq!(
        ["strings", "arrays", "code", "system", "other_objects", "native"].map(size).iter().sum::<u64>(),
        size("total")
    );
    assert!(size("typed_arrays") >= 100_000);
}

#[test]
fn objects_are_filtered_by_class_size_and_property() {
    let count = |arguments: &[&str]| rows(&json("objects", shop(), arguments)["objects"]).len();
    assert_eq!(count(&["--class", "User"]), 2000);
    assert_eq!(count(&["--class", "User", "--where", "name=user-17"]), 1);
    assert_eq!(count(&["--where", r"name~^user-1\d$", "--where", "name!=user-17"]), 9);
    assert_eq!(count(&["--where", "/^sk/=SKU-7"]), 40);
    assert_eq!(count(&["--class", "Array", "--min-size", "800", "--where", "basket"]), 0);
    assert!(text("objects", shop(), &["--class", "Sesion"]).contains("No class has that name"));
}

#[test]
fn a_printed_ref_leads_to_the_same_object() {
    let app = json("inspect", shop(), &["globalThis.app"]);
    assert_eq!(named(&app["children"], "name")["preview"], "\"café ☕\"");
    assert_eq!(json("inspect", shop(), &[app["ref"].as_str().unwrap()]), app);
}

#[test]
fn a_path_reads_as_a_person_would_write_it() {
    let path = &json("paths", shop(), &[USER])["paths"][0];
    assert_eq!(path["text"], r#"globalThis.app.sessions → Map entry "k1" → Session.user"#);
    assert_eq!(column(&path["steps"], "class"), ["global", "Object", "Map", "(array)", "Session", "User"]);
    assert_eq!(rows(&json("paths", shop(), &["globalThis.app"])["paths"]).len(), 1, "a property's cell is no retainer");
    assert!(!text("paths", shop(), &[USER, "--redact"]).contains("k1"));
}

#[test]
fn a_path_in_csv_has_a_row_for_each_step() {
    let written = text("paths", shop(), &[USER, "--export", "csv", "--limit", "1"]);
    let mut reader = csv::Reader::from_reader(written.as_bytes());
    assert_eq!(reader.headers().unwrap(), vec!["number", "text", "edge", "ref", "class", "retained_size"]);
    let steps: Vec<_> =
        reader.records().map(|step| step.map(|step| [&step[0], " ", &step[4]].concat()).unwrap()).collect();
    assert_eq!(steps, ["1 global", "1 Object", "1 Map", "1 (array)", "1 Session", "1 User"]);
}

#[test]
fn retainers_and_dominators_agree_on_who_holds_a_user() {
    let holder = &json("retainers", shop(), &[USER])["objects"][0];
    assert_eq!((&holder["edge"], &holder["class"]), (&json!("user"), &json!("Session")));
    let held = json("dominators", shop(), &[holder["ref"].as_str().unwrap(), "--depth", "0"]);
    assert!(column(&held["objects"], "edge").contains(&&json!("user")));
    let sizes = column(&held["objects"], "retained_size").into_iter().chain([&holder["self_size"]]);
    assert_eq!(holder["retained_size"], sizes.map(|size| size.as_u64().unwrap()).sum::<u64>());
}

#[test]
fn all_objects_come_largest_first() {
    let objects = json("objects", shop(), &[]);
    let sizes: Vec<_> =
        column(&objects["objects"], "retained_size").iter().map(|size| size.as_u64().unwrap()).collect();
    assert_eq!(objects["count"], sizes.len());
    assert!(sizes[0] > 1_000_000 && sizes.is_sorted_by(|one, next| one >= next) && sizes[sizes.len() - 1] > 0);
}

#[test]
fn a_whole_tree_has_the_same_depths_and_sizes_for_people_as_for_scripts() {
    let csv = text("dominators", shop(), &["--export", "csv"]);
    let markdown = text("dominators", shop(), &["--export", "markdown", "--limit", "1000000"]);
    let records: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    let lines: Vec<Vec<_>> = markdown.lines().skip(4).map(|line| line[2..].split(" | ").collect()).collect();
    assert!(records.len() > 10_000 && records.len() == lines.len());
    for (record, line) in records.iter().zip(&lines) {
        let class = line[0].trim_start_matches('\u{2003}');
        assert_eq!((line[0].chars().count() - class.chars().count()).to_string(), record[0], "{line:?}");
        if &record[2] == "1" && record[1].chars().all(char::is_alphanumeric) {
            assert_eq!(class, &record[1]);
        }
        for (bytes, shown) in [(&record[3], line[1]), (&record[4], line[2])] {
            assert_eq!(shown.starts_with(&format!("{bytes} B")), bytes.len() <= 3, "{line:?}");
        }
    }
}

#[test]
fn duplicate_strings_are_counted() {
    let strings = json("strings", shop(), &[]);
    let sku = rows(&strings["strings"]).iter().find(|row| row["text"] == "SKU-7").unwrap();
    assert_eq!((&sku["count"], &sku["wasted"]), (&json!(40), &json!(39 * 24)));
    let copies: u64 = column(&strings["strings"], "count").iter().map(|count| count.as_u64().unwrap()).sum();
    let classes = json("classes", shop(), &["--only", "duplicate-strings"]);
    assert_eq!(column(&classes["classes"], "count").iter().map(|count| count.as_u64().unwrap()).sum::<u64>(), copies);
}

#[test]
fn a_question_that_a_snapshot_cannot_answer_says_why() {
    for (command, arguments, status, cause) in [
        ("inspect", ["@2999999"].as_slice(), 1, "no object in the snapshot has the id"),
        ("inspect", &["0x1234"], 1, "holds no addresses"),
        ("paths", &["globalThis.app.carts"], 1, "has no .carts"),
        ("retainers", &["app"], 2, "is not a REF"),
        ("classes", &["--garbage"], 1, "holds no dead objects"),
        ("objects", &["--space", "old_space"], 2, "apply to dumps"),
    ] {
        let message = refusal(&mut heapgrok(command, shop(), arguments), status);
        assert!(message.contains(cause), "{message}");
    }
}
