//! A CPU or allocation profile as an open file.

use std::sync::{Arc, OnceLock};

use super::{CallOptions, CallView, Listing, count, count_title, tables};
use crate::calltree::{CallTree, Node, Profile, Totals, Unit};
use crate::error::{Error, Result, Warning};
use crate::input::Input;
use crate::report::session::{OpenOptions, Subject};
use crate::report::{Facts, Report, Section, Table, View};

const FUNCTIONS_IN_SUMMARY: usize = 15;
/// What V8 records while nothing runs.
const IDLE: &str = "(idle)";

struct ProfileSubject {
    input: Arc<Input>,
    profile: OnceLock<Result<(Arc<CallTree>, Vec<Warning>)>>,
}

pub(in crate::report) fn open(input: Arc<Input>, _options: &OpenOptions) -> Result<Box<dyn Subject>> {
    Ok(Box::new(ProfileSubject { input, profile: OnceLock::new() }))
}

impl ProfileSubject {
    fn profile(&self) -> Result<&(Arc<CallTree>, Vec<Warning>)> {
        let read = || Profile::read(&self.input).map(|Profile { tree, warnings }| (Arc::new(tree), warnings));
        self.profile.get_or_init(read).as_ref().map_err(Error::clone)
    }

    fn facts(&self) -> Facts {
        Facts::of_file("profile", self.input.bytes().len())
    }

    fn summary(&self, tree: &Arc<CallTree>) -> Report {
        let (whole, is_time) = (tree.total(Node::ROOT), tree.unit == Unit::Microseconds);
        let facts = self
            .facts()
            .for_scripts("unit", tree.unit.name())
            .fact(
                "total",
                if is_time { "Sampled time" } else { "Live, as sampled" },
                tables::amount(tree.unit, whole.amount),
            )
            .leading_to(View::from(Listing::TopDown))
            .fact("count", count_title(tree.unit), count(tree, whole));
        let mut functions: Table = tables::functions(tree, &CallOptions::default()).build().first(FUNCTIONS_IN_SUMMARY);
        functions.title = "Heaviest functions".to_owned();
        let mut report = Report::new(if is_time { "CPU profile" } else { "Allocation profile" });
        report.sections.extend(headline(tree));
        report.with(facts).with_main(functions)
    }
}

fn headline(tree: &CallTree) -> Option<Section> {
    let with_function = |totals: Totals| (totals.own.amount, &tree.functions()[totals.function.get()]);
    let (own, function) = tree.totals().into_iter().map(with_function).find(|(_, function)| function.name != IDLE)?;
    let share = 100.0 * own as f64 / tree.total(Node::ROOT).amount.max(1) as f64;
    let place = function.location().map_or(String::new(), |location| format!(", at {location},"));
    let does = if tree.unit == Unit::Bytes { "allocated the most" } else { "takes the most time" };
    let text = format!("{}{place} {does}: {} ({share:.0}%).", function.name, tables::amount(tree.unit, own));
    Some(Section::Headline { key: "headline", text: text.into() })
}

impl Subject for ProfileSubject {
    fn described(&self) -> &'static str {
        "a profile"
    }

    fn tabs(&self) -> Vec<View> {
        let listings = [Listing::TopDown, Listing::Flame, Listing::BottomUp, Listing::Flat];
        std::iter::once(View::Summary).chain(listings.map(View::from)).collect()
    }

    fn first_look(&self) -> Report {
        Report::new("Profile").with(self.facts())
    }

    fn report(&self, view: &View) -> Result<Option<Report>> {
        let report = match view {
            View::Summary => self.summary(&self.profile()?.0),
            View::Calls(CallView::Tree(options)) => super::of_tree(&self.profile()?.0, options)?,
            _ => return Ok(None),
        };
        Ok(Some(report.with_warnings(&self.profile()?.1)))
    }

    fn locate(&self, text: &str) -> Result<View> {
        let focus = regex::Regex::new(&format!("^{}$", regex::escape(text))).map_err(Error::usage)?;
        Ok(CallOptions { focus: Some(focus), ..CallOptions::default() }.into())
    }
}
