//! Each command line against the loading of its files, and against itself on ten times as much.

use std::cell::LazyCell;
use std::path::PathBuf;

use crate::subjects::Subject;
use crate::table::{Finding, Row, Table};
use crate::timing::{Cost, cost, heapgrok};
use crate::{Options, mcp};

const RUNS: usize = 3;
/// A command that has taken this many seconds is not repeated.
const PATIENCE: f64 = 3.0;
const MAX_TIMES_THE_LOADING: f64 = 2.0;
const MAX_TIMES_THE_LOADING_FOR_LEAKS: f64 = 1.5;
/// Linear, with room for the caches that a larger input outgrows.
const MAX_TIME_BEYOND_LINEAR: f64 = 1.5;
const MAX_MEMORY_BEYOND_LINEAR: f64 = 1.1;
/// GNU time counts in hundredths of a second.
const SHORTEST_USER_TIME: f64 = 0.1;

pub fn time(subject: &Subject, options: &Options, table: &mut Table) {
    let large = LazyCell::new(&subject.large);
    let load = || subject.loading.map(|task| large.chunks(1).map(|file| run(task, file).seconds).sum::<f64>());
    let warm_up = LazyCell::new(load);
    let tenfold = LazyCell::new(|| subject.tenfold.as_ref().map(|(files, factor)| (files(), *factor)));
    for task in subject.tasks.iter().chain(&subject.variants).filter(|task| options.wants(&subject.name, task)) {
        let small = subject.small.as_ref().map(|files| median(options, || run(task, &files())));
        LazyCell::force(&warm_up);
        // The machine's speed drifts, so each run is compared with a loading just before it.
        let mut ratios = Vec::new();
        let large = median(options, || {
            let (loading, cost) = (load(), run(task, &large));
            ratios.extend(loading.map(|loading| cost.seconds / loading));
            cost
        });
        ratios.sort_by(f64::total_cmp);
        let tenfold = subject.tasks.contains(task).then(|| tenfold.as_ref()).flatten();
        let tenfold = tenfold.map(|(files, factor)| (Cost::first_and_median(1, || run(task, files)), *factor));
        let mut findings: Vec<Finding> =
            ratios.get(ratios.len() / 2).map(|&times| against_loading(task, times)).into_iter().collect();
        findings.extend(tenfold.map(|(tenfold, factor)| growth(large, tenfold, factor)));
        let tenfold = tenfold.map(|((_, cost), _)| cost);
        table.add(Row { input: &subject.name, task, small, large: Some(large), tenfold, findings });
    }
}

fn median(options: &Options, mut run: impl FnMut() -> Cost) -> Cost {
    let first = run();
    let more = if first.seconds < PATIENCE { options.runs(RUNS) - 1 } else { 0 };
    Cost::median((0..more).map(|_| run()).chain([first]))
}

fn run(task: &str, files: &[PathBuf]) -> Cost {
    if task == "mcp" { mcp::conversation(&files[0]) } else { cost(&heapgrok(task, files)) }
}

fn against_loading(task: &str, times: f64) -> Finding {
    let most = if task == "leaks" { MAX_TIMES_THE_LOADING_FOR_LEAKS } else { MAX_TIMES_THE_LOADING };
    Finding { text: format!("{times:.1}x the loading"), is_in_line: times <= most }
}

fn growth(large: Cost, (first, tenfold): (Cost, Cost), factor: f64) -> Finding {
    let (time, memory) = (tenfold.seconds / large.seconds, tenfold.times_the_memory_of(large).unwrap_or_default());
    let work = tenfold.user_seconds.zip(large.user_seconds).filter(|&(_, large)| large >= SHORTEST_USER_TIME);
    let work = work.map_or(String::new(), |(tenfold, large)| format!("{:.1}x in user mode, ", tenfold / large));
    let first = first.seconds / large.seconds;
    Finding {
        text: format!(
            "{factor}x the size takes {time:.1}x the time ({work}{first:.1}x in a first run), {memory:.1}x the memory"
        ),
        is_in_line: time <= factor * MAX_TIME_BEYOND_LINEAR && memory <= factor * MAX_MEMORY_BEYOND_LINEAR,
    }
}
