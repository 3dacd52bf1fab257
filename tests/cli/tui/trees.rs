//! Trees, groups and flame graphs, on reports built by hand.

use super::driver::User;
use super::fixture::{CHAIN_LENGTH, Fixture};

fn user(view: &'static str) -> User {
    User::of(Fixture::with_tabs(&[view]))
}

#[test]
fn a_weighted_tree_opens_on_its_heavy_branches() {
    insta::assert_snapshot!(user("halves").screen());
}

#[test]
fn a_folded_branch_unfolds_as_it_was_left() {
    let mut user = user("halves");
    user.press("jj←").is_on("▸ nll ").sees_no("nlll").press("←").is_on("▾ nl ").press("←").sees_no("nlr");
    user.press("→").sees("▸ nll ").sees("▾ nlr ").press("→ ").is_on("▾ nll ").sees("nlll");
}

#[test]
fn groups_show_their_first_members_and_the_rest_on_request() {
    let mut user = user("threads");
    user.sees("▾ Thread main").sees("main_call_4").sees("… 95 more").sees("None.").sees("worker_call_1");
    user.press("jjjjjj").is_on("95 more").press("⏎").is_on("main_call_5").press("]").is_on("Thread idle");
    user.press("g ").sees_no("main_call");
}

#[test]
fn a_search_unfolds_what_hides_its_match() {
    user("threads").press("/call_77⏎").is_on("main_call_77").press("/thread w⏎").is_on("Thread worker");
    user("halves").press("s2s⏎/^nrrrlr$⏎").is_on("nrrrlr");
    let last = format!("link-{}", CHAIN_LENGTH - 1);
    user("chain").press(&format!("/{last}⏎")).is_on(&last).press("←").is_on(&format!("link-{}", CHAIN_LENGTH - 2));
}

#[test]
fn a_filter_keeps_the_way_to_each_match() {
    user("threads").press("fcall_1$⏎").sees("main_call_1").sees("worker_call_1").sees_no("call_0").sees_no("idle");
    let mut user = user("halves");
    user.press("f^nrlr$⏎").sees("▾ nrl ").sees_no("nrll").sees_no("nl").press("G→").sees("nrlrl").sees("nrlrr");
}

#[test]
fn an_endless_tree_goes_as_deep_as_the_user_and_no_deeper() {
    let mut user = user("endless");
    user.sees_no("self-1").press(&"→".repeat(120)).is_on("self-60").press("/self-99⏎").sees("Nothing here matches");
}

#[test]
fn a_flame_graph_zooms_by_keyboard() {
    let mut user = user("halves");
    insta::assert_snapshot!(user.press("v").screen());
    user.press("↓→").is_on("nr").sees("total 256 (25.0%)").press("⏎").sees_no("nl ").sees("nrrl");
    user.press("↓→").is_on("nrr").press("⎋").sees("nl ").press("v").sees("▾ nl");
}

#[test]
fn no_key_waits_for_a_slow_row() {
    for (keys, slow_row) in [("G", "row-1999"), ("→", "row-5000"), ("v", "▏row-50")] {
        let fixture = Fixture::with_tabs(&["slow"]);
        let gate = fixture.gate.clone();
        let mut user = User::of(fixture);
        let closed = gate.write().unwrap();
        user.hurry(keys).wait_until(|user| user.app.is_busy()).hurry("?").sees("Keys").hurry("⎋").sees_no(slow_row);
        drop(closed);
        user.settle().sees(slow_row);
    }
}
