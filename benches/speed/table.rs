//! The one table of results, in Markdown, printed a row at a time.

use std::time::Instant;

use crate::timing::Cost;

const TITLES: [&str; 7] = ["Input", "Task", "Small", "Large", "Memory", "Tenfold", "Against its target"];
const WIDTHS: [usize; 7] = [10, 58, 8, 8, 8, 8, 0];

pub struct Row<'a> {
    pub input: &'a str,
    pub task: &'a str,
    pub small: Option<Cost>,
    pub large: Option<Cost>,
    pub tenfold: Option<Cost>,
    pub findings: Vec<Finding>,
}

/// A figure, and whether it meets its target.
pub struct Finding {
    pub text: String,
    pub is_in_line: bool,
}

pub struct Table {
    started: Instant,
    rows: usize,
    out_of_line: usize,
}

impl Table {
    pub fn begin() -> Self {
        print_line(TITLES.map(String::from));
        print_line(["---", "---", "--:", "--:", "--:", "--:", "---"].map(String::from));
        Self { started: Instant::now(), rows: 0, out_of_line: 0 }
    }

    pub fn add(&mut self, Row { input, task, small, large, tenfold, findings }: Row) {
        self.rows += 1;
        self.out_of_line += usize::from(findings.iter().any(|finding| !finding.is_in_line));
        let marked = |finding: Finding| match finding.is_in_line {
            true => finding.text,
            false => format!("**! {}**", finding.text),
        };
        let findings: Vec<String> = findings.into_iter().map(marked).collect();
        let time = |cost: Option<Cost>| cost.map_or(String::new(), |cost| duration(cost.seconds));
        let memory = large.and_then(|cost| cost.megabytes).map_or(String::new(), |size| format!("{size:.0} MB"));
        // A regex's bar would end the cell.
        print_line([
            input.into(),
            task.replace('|', "\\|"),
            time(small),
            time(large),
            memory,
            time(tenfold),
            findings.join("; "),
        ]);
    }

    pub fn end(self) {
        let (seconds, Self { rows, out_of_line, .. }) = (self.started.elapsed().as_secs(), self);
        println!("\n{out_of_line} of {rows} rows are out of line, and marked with `!`. The run took {seconds} s.");
    }
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.1} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

fn print_line(cells: [String; 7]) {
    let padded: Vec<String> = cells.iter().zip(WIDTHS).map(|(cell, width)| format!("{cell:width$}")).collect();
    println!("| {} |", padded.join(" | "));
}
