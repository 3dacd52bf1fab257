//! Every sample, scrambled and cut. `HEAPGROK_VARIANTS` sets how many variants of each are tried, and
//! `HEAPGROK_SAMPLES` keeps the samples whose name matches it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::{env, fs};

use fastrand::Rng;
use heapgrok::report::{Session, View};
use regex::Regex;

use super::specimen::{Patch, Specimen};
use super::tour;
use crate::support::{file_of, project_file};

/// The shares of the variants, in tenths.
const SCRAMBLED: usize = 7;
const CUT: usize = 2;
const CUT_WHILE_COMPRESSED: usize = 1;
const VIEWS_OF_A_VARIANT: usize = 2;

/// Runs `check` on each sample with its number of variants, and fails with all the faults that it lists.
fn for_each_sample(tenths: usize, check: impl Fn(&Path, usize) -> Vec<String>) {
    let variants: usize = env::var("HEAPGROK_VARIANTS").map_or(20, |count| count.parse().unwrap());
    let wanted = Regex::new(&format!(r"({}).*\.zst$", env::var("HEAPGROK_SAMPLES").unwrap_or_default())).unwrap();
    let mut samples: Vec<PathBuf> =
        fs::read_dir(project_file("samples")).unwrap().map(|entry| entry.unwrap().path()).collect();
    samples.retain(|path| wanted.is_match(&path.file_name().unwrap().to_string_lossy()));
    assert!(!samples.is_empty(), "no sample matches {wanted}");
    let mut faults = Vec::new();
    for sample in samples {
        let found = check(&sample, variants * tenths / 10);
        faults.extend(found.iter().map(|fault| format!("{}: {fault}", sample.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The codes of the warnings in each view that gave an answer, or `None` after a panic.
fn look_at(file: &Path, random: &mut Rng) -> Option<Vec<Vec<&'static str>>> {
    let look = || {
        let Ok(session) = Session::open(file, &tour::without_modules()) else { return Vec::new() };
        let summary = tour::visit(&session, &View::Summary, random);
        let views = random.choose_multiple(tour::views(&session), VIEWS_OF_A_VARIANT);
        match random.u8(..16) {
            0 => tour::export_heap(&session),
            1 | 2 => drop(tour::infer_table(file)),
            _ => {}
        }
        let reports = views.iter().map(|view| tour::visit(&session, view, random)).chain([summary]).flatten();
        reports.map(|report| report.warnings.iter().map(|warning| warning.code).collect()).collect()
    };
    catch_unwind(AssertUnwindSafe(look)).ok()
}

/// Headers are a small part of a file, so half of all choices are made on a logarithmic scale.
fn any_below(limit: usize, random: &mut Rng) -> usize {
    if random.bool() { random.usize(..limit) } else { (limit as f64).powf(random.f64()) as usize - 1 }
}

fn scrambled_words(specimen: &Specimen, random: &mut Rng) -> Vec<(usize, Vec<u8>)> {
    let words = specimen.filled_words().len();
    let count = 1 + any_below(words / 200, random);
    let span = if random.bool() { words } else { any_below(words, random).max(8 * count) };
    let patch = |_| Patch { place: random.usize(..span) as u32, manner: random.u8(..), operand: random.u32(..) };
    (0..count).map(patch).map(|patch| specimen.change(patch)).collect()
}

/// Mostly digits for digits, which leaves the text JSON and so reaches what comes after the parser.
fn scrambled_text(text: &[u8], random: &mut Rng) -> Vec<(usize, Vec<u8>)> {
    let breaks_syntax = random.u8(..4) == 0;
    let count = 1 + any_below(text.len() / 1000, random);
    let change = |_| {
        let start = random.usize(..text.len());
        if breaks_syntax {
            return Some((any_below(text.len(), random), vec![*random.choice(b"[]{},:\"\\-.e \0\xff")?]));
        }
        let offset = start + text[start..].iter().position(u8::is_ascii_digit)?;
        Some((offset, vec![random.u8(b'1'..=b'9')]))
    };
    (0..count).filter_map(change).collect()
}

#[test]
fn a_scrambled_sample_causes_no_panic() {
    for_each_sample(SCRAMBLED, |sample, count| {
        let (specimen, mut faults, mut answered) = (Specimen::of(sample), Vec::new(), 0);
        for seed in 0..count {
            let mut random = Rng::with_seed(seed as u64);
            let changes = match specimen.bytes()[0] {
                b'{' => scrambled_text(specimen.bytes(), &mut random),
                _ => scrambled_words(&specimen, &mut random),
            };
            match specimen.changed(&changes, || look_at(specimen.path(), &mut random)) {
                Some(answers) => answered += usize::from(!answers.is_empty()),
                None => faults.push(format!("a panic with seed {seed}")),
            }
        }
        println!("{}: {answered} of {count} scrambled variants gave an answer", sample.display());
        faults.extend((answered * 4 < count).then(|| "too few variants were read to test much".to_owned()));
        faults
    });
}

fn fault_of_cut(file: &Path, length: usize) -> Option<String> {
    let Some(answers) = look_at(file, &mut Rng::with_seed(length as u64)) else {
        return Some(format!("a panic when cut at {length}"));
    };
    let looks_whole = answers.iter().any(|warnings| !warnings.contains(&"truncated"));
    looks_whole.then(|| format!("it looks whole when cut at {length}"))
}

#[test]
fn a_sample_that_is_cut_short_never_looks_whole() {
    for_each_sample(CUT, |sample, count| {
        let (specimen, mut random) = (Specimen::of(sample), Rng::with_seed(1));
        let (words, end) = (specimen.filled_words(), specimen.bytes().trim_ascii_end().len());
        let any_length = |index| match index % 4 {
            0 => end - 1 - any_below(end, &mut random),
            _ => (words[any_below(words.len(), &mut random)] + random.usize(..8)).min(end - 1),
        };
        let mut lengths: Vec<usize> = (0..count).map(any_length).collect();
        lengths.sort_unstable();
        let cut = |&length: &usize| {
            specimen.set_len(length);
            fault_of_cut(specimen.path(), length)
        };
        lengths.iter().rev().filter_map(cut).collect()
    });
}

#[test]
fn a_compressed_sample_that_is_cut_short_never_looks_whole() {
    for_each_sample(CUT_WHILE_COMPRESSED, |sample, count| {
        let (bytes, mut random) = (fs::read(sample).unwrap(), Rng::with_seed(1));
        let lengths = (0..count).map(|_| bytes.len() - 1 - any_below(bytes.len(), &mut random));
        lengths.filter_map(|length| fault_of_cut(file_of(&bytes[..length]).path(), length)).collect()
    });
}
