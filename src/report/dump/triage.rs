//! Many dumps, in buckets by their signatures.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::diagnosis;
use crate::dump::{Dump, FileSearch};
use crate::error::{Error, Result, Warning};
use crate::input::Input;
use crate::progress::Stage;
use crate::report::{OpenOptions, Report, Table, Value};
use crate::stack::{Cause, Diagnosis, StackShape, Stacks, signature};
use crate::v8::Engine;
use crate::{consts, text};

const MAX_WARNINGS: usize = 10;

struct Finding {
    signature: String,
    cause: Cause,
    diagnosis: Value,
    warnings: Vec<Warning>,
}

struct Bucket {
    /// Of its first file.
    finding: Finding,
    files: Vec<String>,
}

/// The dumps among `paths` and in the folders among them, with why any entry could not be listed.
pub struct Inventory(Vec<(PathBuf, Option<String>)>);

impl Inventory {
    pub fn of(paths: &[PathBuf]) -> Self {
        let mut entries = Vec::new();
        for root in paths {
            for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
                match entry {
                    Ok(entry) if entry.file_type().is_dir() => {}
                    // A pipe that happens to lie in a folder would block forever.
                    Ok(entry) if entry.depth() > 0 && !entry.file_type().is_file() => {
                        entries.push((entry.into_path(), Some("not a regular file".to_owned())));
                    }
                    Ok(entry) => entries.push((entry.into_path(), None)),
                    Err(error) => entries.push((error.path().unwrap_or(root).to_owned(), Some(error.to_string()))),
                }
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        entries.retain(|(path, _)| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
        Self(entries)
    }

    pub fn files(&self) -> Vec<&Path> {
        self.0.iter().map(|(path, _)| path.as_path()).collect()
    }

    /// With a `shape`, the buckets are of the crashing stacks, cut to that shape.
    pub fn triage(&self, options: &OpenOptions, shape: &StackShape) -> Result<Report> {
        let search = options.file_search();
        search.check()?;
        let table = options.consts.as_deref().map(consts::load).transpose()?;
        let stage = Stage::begin("Reading dumps", self.0.len() as u64);
        let read = |(path, problem): &(PathBuf, Option<String>)| {
            stage.advance(1);
            problem.clone().map_or_else(|| examine(path, &search, table, shape).map_err(|error| error.to_string()), Err)
        };
        let findings: Vec<_> = self.0.par_iter().map(read).collect();

        let (mut buckets, mut unreadable, mut warnings) = (BTreeMap::new(), Vec::new(), Vec::new());
        for ((path, _), finding) in self.0.iter().zip(findings) {
            let file = path.display().to_string();
            match finding {
                Ok(mut finding) => {
                    warnings.append(&mut finding.warnings);
                    let bucket =
                        buckets.entry(finding.signature.clone()).or_insert(Bucket { finding, files: Vec::new() });
                    bucket.files.push(file);
                }
                Err(reason) => unreadable.push((file, reason)),
            }
        }
        match (buckets.is_empty(), &unreadable[..]) {
            (true, []) => Err(Error::input("there are no files to triage", "name dumps, or folders that hold some")),
            (true, [(_, reason), ..]) => Err(Error::input("no dump could be read", reason)),
            _ => Ok(report(buckets.into_values().collect(), unreadable).with_warnings(&abridged(warnings))),
        }
    }
}

fn examine(
    path: &Path,
    search: &FileSearch,
    table: Option<&'static consts::Table>,
    shape: &StackShape,
) -> Result<Finding> {
    let input = Arc::new(Input::open_known(path)?);
    let dump = Arc::new(Dump::open(input.clone(), search)?);
    let stacks = Stacks::new(dump.clone(), table, move || Engine::find(&dump, table).ok().map(Arc::new));
    let (diagnosis, stack) = (Diagnosis::of(&stacks), stacks.of_interest());
    let names =
        || stack.shaped(shape).iter().filter_map(|merged| stack.frames[merged.frame].site.label()).collect::<Vec<_>>();
    let signature = if *shape == StackShape::default() { signature(&diagnosis, stack) } else { names().join(" | ") };
    let sentence = diagnosis::sentence(&stacks, &diagnosis);
    let named = |warning: Warning| match warning.code {
        "truncated" | "damaged" | "damaged_stream" | "no_threads" => {
            Warning::new(warning.code, format!("{}: {}", path.display(), warning.message))
        }
        _ => warning,
    };
    let warnings = stacks.warnings().into_iter().chain(input.warnings().iter().cloned()).map(named).collect();
    Ok(Finding { signature, cause: diagnosis.cause, diagnosis: sentence, warnings })
}

fn abridged(mut warnings: Vec<Warning>) -> Vec<Warning> {
    let mut seen = rustc_hash::FxHashSet::default();
    warnings.retain(|warning| seen.insert(warning.message.clone()));
    if warnings.len() > MAX_WARNINGS {
        let more = text::plural(warnings.drain(MAX_WARNINGS..).count() as u64, "more warning");
        warnings
            .push(Warning::new("more_warnings", format!("{more}; `heapgrok summary FILE` gives those of one dump")));
    }
    warnings
}

fn report(mut buckets: Vec<Bucket>, unreadable: Vec<(String, String)>) -> Report {
    buckets.sort_by_key(|bucket| std::cmp::Reverse(bucket.files.len()));
    let total = buckets.iter().map(|bucket| bucket.files.len() as u64).sum();
    let title = format!("{} in {}", text::plural(total, "dump"), text::plural(buckets.len() as u64, "bucket"));
    let buckets = Table::of("buckets", &title, buckets)
        .column("count", "Dumps", |bucket| Value::Count(bucket.files.len() as u64))
        .share_of(total)
        .for_people("Example", |bucket| bucket.files[0].clone())
        .column("signature", "Signature", |bucket| bucket.finding.signature.clone())
        .for_scripts("cause", |bucket| bucket.finding.cause.name())
        .for_scripts("diagnosis", |bucket| bucket.finding.diagnosis.clone())
        .for_scripts("files", |bucket| Value::List(bucket.files.iter().cloned().map(Value::from).collect()));
    let unreadable = Table::of("unreadable", "Unreadable", unreadable)
        .column("file", "File", |(file, _)| file.clone())
        .column("reason", "Reason", |(_, reason)| reason.clone());
    Report::new(title).with_main(buckets).with(unreadable)
}
