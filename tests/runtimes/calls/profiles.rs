//! Fresh profiles, beside other readers.

use std::fs;

use serde_json::Value;

use super::ask;
use crate::support::runtime::{Run, node};
use crate::support::{self, named, project_file, rows, stdout};

fn render(version: &str, options: &[&str], arguments: &[&str]) -> Run {
    let (run, program) = (Run::new(), project_file("samples/programs/render.js"));
    stdout(&mut run.command(&node(version), &[options, &[program.to_str().unwrap()], arguments].concat()));
    run
}

#[test]
fn cpu_profiles_agree_with_their_sums_and_with_other_readers() {
    for version in ["14.21.3", "20.20.2", "26.15.1"] {
        let run = render(version, &["--cpu-prof", "--cpu-prof-name=profile"], &[]);
        let (profile, speedscope) = (run.file("profile"), run.file("speedscope"));
        let deltas: Vec<i64> = serde_json::from_value(run.json("profile")["timeDeltas"].take()).unwrap();
        // Samples that came out of order are put in order here, and not by the other reader.
        let disorder: i64 = 3 * deltas.iter().map(|&delta| (-delta).max(0)).sum::<i64>();
        let ours = support::json("calltree", &profile, &[]);
        let total = ours["root"]["total"].as_i64().unwrap();
        assert!(
            (total - deltas.iter().sum::<i64>()).abs() <= disorder && ours["root"]["count"] == deltas.len(),
            "{version}"
        );

        support::text("calltree", &profile, &["--export", "speedscope", "-o", speedscope.to_str().unwrap()]);
        let theirs = ask("read-profile.cjs", &[profile.to_str().unwrap(), speedscope.to_str().unwrap()]);
        assert_eq!(theirs["schemaErrors"], Value::Null, "{version}");
        assert_eq!(rows(&run.json("speedscope")["profiles"][0]["events"]).last().unwrap()["at"], total);
        for name in ["fibonacci", "renderItem", "escapeHtml", "makeThumbnails"] {
            let functions = rows(&ours["functions"]).iter().filter(|function| function["name"] == name);
            let own: i64 = functions.map(|function| function["self"].as_i64().unwrap()).sum();
            assert!((own - theirs["selfTimes"][name].as_i64().unwrap_or(0)).abs() <= disorder, "{version} {name}");
        }
        assert!(theirs["selfTimes"]["fibonacci"].as_i64() > Some(0));

        let (folded, mut svg) = (support::text("calltree", &profile, &["--export", "folded"]), Vec::new());
        inferno::flamegraph::from_lines(&mut Default::default(), folded.lines(), &mut svg).unwrap();
        let svg = String::from_utf8(svg).unwrap();
        assert!(svg.contains(&format!("total_samples=\"{total}\"")) && svg.contains("fibonacci ("), "{version}");
    }
}

#[test]
fn allocation_profiles_and_timelines_name_the_allocating_function() {
    let sizes = regex::Regex::new(r#""selfSize":(\d+)"#).unwrap();
    for version in ["20.20.2", "26.15.1"] {
        let run = render(version, &["--heap-prof", "--heap-prof-name=profile", "--heap-prof-interval=4096"], &[]);
        let text = fs::read_to_string(run.file("profile")).unwrap();
        let total: u64 = sizes.captures_iter(&text).map(|size| size[1].parse::<u64>().unwrap()).sum();
        assert_eq!(support::json("calltree", run.file("profile"), &[])["root"]["total"], total, "{version}");

        let timeline = render(version, &[], &["timeline", "timeline"]);
        let functions = &support::json("calltree", timeline.file("timeline"), &[])["functions"];
        let pixels = 200 * 500 * 8;
        assert!((pixels..pixels * 105 / 100).contains(&named(functions, "makeThumbnails")["total"].as_u64().unwrap()));
        let classes = &support::json("timeline", timeline.file("timeline"), &["--from", "0"])["classes"];
        assert_eq!(named(classes, "Thumbnail")["count"], 200, "{version}");
    }
}
