//! The trees of calls through which functions can cause a collection.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::dump::Binary;
use crate::error::{Error, Result};
use crate::gccause::{Cause, CauseTree, Causes};
use crate::report::{Branches, Report, Shape, Table, TableBuilder, Tone, Value};
use crate::text;

pub fn of_causes(causes: Causes, pattern: &Regex, shortest: bool) -> Result<Report> {
    match causes.matching(pattern) {
        roots if roots.is_empty() => {
            Err(Error::input(format!("no function matches {pattern}"), "try a shorter part of its name"))
        }
        roots => Ok(report(Arc::new(causes), roots, shortest)),
    }
}

/// For the native frames of a dump. Each binary is disassembled once.
#[derive(Default)]
pub struct CauseReports(Mutex<FxHashMap<PathBuf, Result<Arc<Causes>>>>);

impl CauseReports {
    /// `address` is the linker's. `runtime` holds V8, where `binary` does not.
    pub fn report(&self, binary: &Binary, address: u64, runtime: Option<&Binary>) -> Result<Report> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let runtime = runtime.filter(|runtime| runtime.path() != binary.path());
        let causes = known
            .entry(binary.path().to_owned())
            .or_insert_with(|| Causes::of_binary(binary, runtime).map(Arc::new))
            .clone()?;
        let root = causes.at(address).ok_or_else(|| {
            Error::input(
                format!("no function of {} is at {address:#x}", binary.path().display()),
                "choose another frame",
            )
        })?;
        let name = causes.name(root);
        Ok(report(causes, vec![(root, name)], false))
    }
}

fn report(causes: Arc<Causes>, roots: Vec<(Cause, String)>, shortest: bool) -> Report {
    let row = |(cause, name)| Row { causes: causes.clone(), cause, place: Place::Root { name, shortest } };
    Report::new("GC causes").with_warnings(&causes.warnings).with_main(table(roots.into_iter().map(row).collect()))
}

struct Row {
    causes: Arc<Causes>,
    cause: Cause,
    place: Place,
}

enum Place {
    /// A tree is grown only when it is looked at: a short pattern matches thousands of functions.
    Root {
        name: String,
        shortest: bool,
    },
    Inside(Arc<CauseTree>, usize),
}

impl Row {
    fn name(&self) -> String {
        match &self.place {
            Place::Root { name, .. } => name.clone(),
            Place::Inside(..) => self.causes.name(self.cause),
        }
    }

    /// The calls that could not be followed, for a function from which those that could lead to no collection.
    fn indirect_calls(&self) -> Option<u64> {
        self.causes.indirect_calls(Some(self.cause).filter(|&cause| !self.causes.can_collect(cause))?)
    }

    fn branches(&self) -> Option<Branches<Self>> {
        let (tree, node) = match &self.place {
            Place::Root { shortest: true, .. } => (Arc::new(self.causes.shortest_path(self.cause)), 0),
            Place::Root { .. } => (Arc::new(self.causes.tree(self.cause)), 0),
            Place::Inside(tree, node) => (tree.clone(), *node),
        };
        let row = |&child: &usize| Self {
            causes: self.causes.clone(),
            cause: tree.nodes[child].0,
            place: Place::Inside(tree.clone(), child),
        };
        let rows: Vec<Self> = tree.nodes[node].1.iter().map(row).collect();
        (!rows.is_empty()).then(|| Branches::of(rows))
    }
}

fn table(rows: Vec<Row>) -> TableBuilder<Row> {
    let verdict = |count| format!("no direct path; {} not followed", text::plural(count, "indirect call"));
    Table::of("trees", "", rows)
        .column("name", "Function", Row::name)
        .for_scripts("symbol", |row| row.causes.symbol(row.cause).to_owned())
        .for_scripts("reaches_gc", |row| row.causes.can_collect(row.cause))
        .for_scripts("indirect_calls", |row| row.indirect_calls().map(Value::Count))
        .for_people("Verdict", move |row| row.indirect_calls().map(verdict))
        .tone(|row| if row.causes.is_collection(row.cause) { Tone::Alarm } else { Tone::Plain })
        .branches(Row::branches)
        .top_rows(usize::MAX)
        .shape(Shape::Outline)
}
