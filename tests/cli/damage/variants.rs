//! Every sample, scrambled and cut. `HEAPGROK_VARIANTS` sets how many variants of each are tried, and
//! `HEAPGROK_SAMPLES` keeps the samples whose name matches it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use fastrand::Rng;
use regex::Regex;

use crate::support::specimen::{Specimen, any_below};
use crate::support::{file_of, project_file, tour, variant_count};

/// The shares of the variants, in tenths.
const SCRAMBLED: usize = 7;
const CUT: usize = 2;
const CUT_WHILE_COMPRESSED: usize = 1;

/// Runs `check` on each sample with its number of variants, and fails with all the faults that it lists.
fn for_each_sample(tenths: usize, check: impl Fn(&Path, usize) -> Vec<String>) {
    let wanted = Regex::new(&format!(r"({}).*\.zst$", env::var("HEAPGROK_SAMPLES").unwrap_or_default())).unwrap();
    let mut samples: Vec<PathBuf> =
        fs::read_dir(project_file("samples")).unwrap().map(|entry| entry.unwrap().path()).collect();
    samples.retain(|path| wanted.is_match(&path.file_name().unwrap().to_string_lossy()));
    assert!(!samples.is_empty(), "no sample matches {wanted}");
    let mut faults = Vec::new();
    for sample in samples {
        let found = check(&sample, variant_count() * tenths / 10);
        faults.extend(found.iter().map(|fault| format!("{}: {fault}", sample.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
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
                _ => specimen.scrambled_words(&mut random),
            };
            match specimen.changed(&changes, || tour::look_at(specimen.path(), &mut random)) {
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
    let Some(answers) = tour::look_at(file, &mut Rng::with_seed(length as u64)) else {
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
