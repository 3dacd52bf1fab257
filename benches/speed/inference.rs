//! What it costs to infer a table, on a core of a terabyte that is nearly all holes.

use crate::Options;
use crate::fixtures::runtime::{Run, Running, mini_racer, program};
use crate::fixtures::stdout;
use crate::table::{Finding, Row, Table, duration};
use crate::timing::{Cost, cost, heapgrok};

const INPUT: &str = "mini-racer";
const TASK: &str = "classes, with its table inferred";
const RUNS: usize = 5;
const MAX_SECONDS: f64 = 1.0;
const MAX_SECONDS_OF_INFERENCE: f64 = 0.5;

pub fn time(options: &Options, table: &mut Table) {
    if !options.file.is_empty() || !options.wants(INPUT, TASK) {
        return;
    }
    // It is not kept with the other inputs, where a copy of the cache would fill in its holes.
    let (run, python) = (Run::new(), mini_racer());
    Running::start(&run, &python, &[&program("mini-racer.py"), &program("any-runtime.js")])
        .spinning()
        .kill_with("ABRT");
    let (core, consts) = ([run.core()], run.file("inferred.consts"));
    stdout(heapgrok("consts generate FILE -o", &core).arg(&consts));

    let median = |run: &dyn Fn() -> Cost| Cost::first_and_median(options.runs(RUNS), run).1;
    let inferring = median(&|| cost(&heapgrok("classes", &core)));
    let given = median(&|| cost(heapgrok("classes --consts", &core).arg(&consts)));
    let findings = vec![
        Finding { text: format!("{MAX_SECONDS} s at most"), is_in_line: inferring.seconds <= MAX_SECONDS },
        Finding {
            text: format!("{} with the table given", duration(given.seconds)),
            is_in_line: inferring.seconds - given.seconds <= MAX_SECONDS_OF_INFERENCE,
        },
    ];
    table.add(Row { input: INPUT, task: TASK, small: None, large: Some(inferring), tenfold: None, findings });
}
