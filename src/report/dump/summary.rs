//! The first thing that anyone sees of a dump.

use super::{DumpReports, memory};
use crate::report::Report;

pub fn report(reports: &DumpReports) -> Report {
    Report::new(&reports.title).with(memory::sizes(reports.stacks.dump().memory()))
}
