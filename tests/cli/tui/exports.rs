//! Each format, on hostile text, deep trees and private values.

use heapgrok::export::{self, Format};
use heapgrok::report::{Report, Table, Value};
use serde_json::json;

use super::fixture::{CHAIN_LENGTH, Fixture, HOSTILE};
use crate::support::{self, heapgrok, refusal, rows, sample};

const GENERAL_FORMATS: [Format; 5] = [Format::Text, Format::Json, Format::Csv, Format::Markdown, Format::Html];

fn report(name: &str) -> Report {
    Fixture::default().named(name).unwrap()
}

fn written(report: &Report, format: Format, limit: Option<usize>) -> String {
    let mut out = Vec::new();
    export::write(report, format, limit, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn document(report: &Report, limit: Option<usize>) -> serde_json::Value {
    serde_json::from_str(&written(report, Format::Json, limit)).unwrap()
}

#[test]
fn every_section_has_a_form_in_every_format() {
    let formats = [Format::Text, Format::Json, Format::Csv, Format::Markdown];
    let forms =
        ["summary", "threads", "halves"].map(|name| formats.map(|format| written(&report(name), format, Some(1))));
    insta::assert_snapshot!(forms.concat().join("\n"));
}

#[test]
fn hostile_text_stays_text() {
    let hostile = report("hostile");
    for format in GENERAL_FORMATS {
        let output = written(&hostile, format, None);
        assert!(
            !output.contains(|character| character != '\n' && heapgrok::text::is_unprintable(character)),
            "{format}"
        );
    }
    assert_eq!(document(&hostile, None)["rows"][0]["name"], HOSTILE);
    assert!(written(&hostile, Format::Csv, None).starts_with("name\n\"'=<img"));
    let html = written(&hostile, Format::Html, None);
    assert_eq!((html.matches("<img").count(), html.matches("</script>").count()), (0, 1));
    let markdown = written(&hostile, Format::Markdown, None);
    let outside_code = || markdown.lines().filter(|line| !line.starts_with("    "));
    assert!(outside_code().all(|line| !line.contains('<')));
    assert!(
        outside_code()
            .filter(|line| line.starts_with('|'))
            .all(|line| line.replace("\\|", "").matches('|').count() == 2)
    );
}

#[test]
fn any_text_comes_back_from_json_and_from_csv() {
    const PIECES: [&str; 12] =
        ["a", "plain words ", "\"", ",", "\\", "\n", "\0", "\u{7f}", "\u{9b}", "\u{202e}", "…", "😀"];
    let mut random = fastrand::Rng::with_seed(1);
    let any_text = |_| (0..random.usize(..12)).map(|_| PIECES[random.usize(..PIECES.len())]).collect::<String>();
    let texts: Vec<String> = (0..3000).map(any_text).collect();
    let table = Table::of("rows", "", texts.clone()).column("text", "", |text| text.as_str().to_owned());
    let report =
        Report::new("").with_main(table.filled_column("filled", "", |text, cell| *cell.new_text(None) += text));

    let in_json: Vec<_> = texts.iter().map(|text| json!({ "text": text, "filled": text })).collect();
    assert_eq!(rows(&document(&report, None)["rows"]), &in_json[..]);
    let in_csv = written(&report, Format::Csv, None);
    let records: Vec<Vec<String>> =
        csv::Reader::from_reader(in_csv.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(records, texts.iter().map(|text| vec![heapgrok::text::printable(text); 2]).collect::<Vec<_>>());
}

#[test]
fn a_deep_tree_is_written_whole_in_linear_space() {
    for format in GENERAL_FORMATS {
        let output = written(&report("chain"), format, Some(1));
        assert!(output.contains(&format!("link-{}", CHAIN_LENGTH - 1)), "{format}");
        assert!(output.len() < 200 * CHAIN_LENGTH, "{format}");
    }
}

#[test]
fn what_a_limit_leaves_out_is_counted() {
    let threads = document(&report("threads"), Some(2));
    assert_eq!((&threads["threads_omitted"], &threads["threads"][0]["frames_omitted"]), (&json!(1), &json!(98)));
    let thousands = report("thousands");
    assert!(written(&thousands, Format::Text, None).ends_with("… and 49,970 more (--limit N shows more)\n"));
    assert_eq!(rows(&document(&thousands, None)["numbers"])[49_999]["ref"], "@49999");
    assert_eq!(written(&thousands, Format::Csv, None).lines().last(), Some("@49999,999"));
}

#[test]
fn a_page_stays_small_however_large_the_report() {
    for name in ["millions", "chain"] {
        assert!(written(&report(name), Format::Html, None).len() < 100_000, "{name}");
    }
}

#[test]
fn rows_for_scripts_reach_only_scripts() {
    let table = Table::of("rows", "", vec![1, 2]).column("id", "Id", |&id| Value::Number(id * 1111));
    let report = Report::new("").with_main(table.only_for_scripts(|&id| id == 2)).redacted();
    for format in GENERAL_FORMATS {
        let output = written(&report, format, None);
        assert_eq!(
            (output.contains("1111"), output.contains("2222")),
            (true, matches!(format, Format::Json | Format::Csv))
        );
    }
}

#[test]
fn redaction_leaves_out_values_and_keeps_the_rest() {
    for format in GENERAL_FORMATS {
        assert!(written(&report("summary"), format, None).contains("hunter2"), "{format}");
        let output = written(&report("summary").redacted(), format, None);
        assert!(!output.contains("hunter2") && output.contains("quince") && output.contains("sessions"), "{format}");
    }
}

#[test]
fn no_command_shows_the_shops_data_under_redact() {
    let data = regex::Regex::new(r"user-\d|SKU-\d|\bk\d+\b|café|logologo|/checkout|shop\.js abort").unwrap();
    let session = "globalThis.app.sessions";
    let commands: [&[&str]; 9] = [
        &["summary"],
        &["leaks"],
        &["dominators"],
        &["strings"],
        &["objects", "--class", "User"],
        &["inspect", "globalThis.app"],
        &["inspect", "globalThis.app.name"],
        &["retainers", session],
        &["dominators", session],
    ];
    for file in ["shop.heapsnapshot.zst", "shop.core.zst"].map(sample) {
        for (command, arguments) in commands.iter().filter_map(|line| line.split_first()) {
            for format in ["json", "html"] {
                let output = support::text(command, &file, &[arguments, &["--redact", "--export", format]].concat());
                assert_eq!(
                    data.find(&output).map(|found| found.as_str()),
                    None,
                    "{command} {arguments:?} {file:?} as {format}"
                );
            }
        }
    }
}

#[test]
fn stacks_show_no_arguments_under_redact() {
    for (command, format) in
        [("summary", "html"), ("summary", "json"), ("stacks", "text"), ("stacks", "json"), ("stacks", "folded")]
    {
        let output = support::text(command, sample("shop-oom.core.zst"), &["--redact", "--export", format]);
        assert!(
            output.contains("serve") && !output.contains("user-") && !output.contains("shop.js oom"),
            "{command} as {format}"
        );
    }
}

#[test]
fn a_format_that_cannot_hold_the_answer_is_refused() {
    let snapshot = sample("shop.heapsnapshot.zst");
    assert!(refusal(&mut heapgrok("classes", &snapshot, &["--export", "folded"]), 2).contains("no folded form"));
    assert!(
        refusal(&mut heapgrok("summary", &snapshot, &["--export", "heapsnapshot", "--redact"]), 2).contains("redacted")
    );
}

#[test]
fn an_exported_snapshot_compares_equal_to_its_source() {
    let (folder, snapshot) = (tempfile::tempdir().unwrap(), sample("shop.heapsnapshot.zst"));
    let copy = folder.path().join("copy").display().to_string();
    support::text("summary", &snapshot, &["--export", "heapsnapshot", "-o", &copy]);
    // Two files and no command is their comparison.
    let comparison = support::json(snapshot.to_str().unwrap(), &copy, &[]);
    assert!(rows(&comparison["classes"]).iter().all(|class| class["size_delta"] == 0), "{comparison}");
}

#[test]
fn completions_and_the_manual_know_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(support::text("completions", shell, &[]).contains("merge-recursive-frames"), "{shell}");
    }
    let manual = support::text("man", "--output=-", &[]);
    assert!(manual.contains(".SS \"heapgrok gccause\"") && manual.contains("shortest"));
}
