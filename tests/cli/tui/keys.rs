//! Moving, following, arranging and loading, on reports built by hand.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use heapgrok::error::Error;
use heapgrok::tui::{Request, Settings};
use ratatui::style::Color;

use super::driver::User;
use super::fixture::Fixture;

fn user(tabs: &[&'static str]) -> User {
    User::of(Fixture::with_tabs(tabs))
}

#[test]
fn a_summary_shows_every_kind_of_section() {
    insta::assert_snapshot!(user(&["summary", "fruit"]).screen());
}

#[test]
fn the_help_fits_a_small_terminal() {
    insta::assert_snapshot!(user(&["summary"]).press("?").screen());
}

#[test]
fn enter_follows_and_escape_returns_to_the_row_left() {
    let mut user = user(&["summary"]);
    user.is_on("Fruit").press("⏎").sees("summary › fruit").press("jj⏎").sees("fruit › @3");
    user.press("⎋").is_on("quince").press("⌫").is_on("Fruit").press("⎋").is_on("Fruit");
    user.press("]").is_on("const token").press("]").is_on("pear").press("[[").is_on("Isolate");
}

#[test]
fn each_tab_keeps_its_trail() {
    let mut user = user(&["summary", "fruit"]);
    user.press("2j⏎").sees("Object  @2").press("⇥").is_on("Fruit").press("9⇥").sees("Object  @2");
}

#[test]
fn ten_million_rows_cost_only_those_on_the_screen() {
    let fixture = Fixture::with_tabs(&["millions"]);
    let mut user = User::of(fixture.clone());
    user.press("⇟").is_on("@20 ").press("G").is_on("@9999999").sees("10,000,000/10,000,000").sees("Ref ");
    user.press("k⏎").sees("Object  @9999998").press("⎋g").is_on("@0 ");
    assert!(fixture.cells_computed.load(Relaxed) < 400);
}

#[test]
fn sorting_starts_with_the_largest_and_reverses() {
    let mut user = user(&["thousands"]);
    user.press("s2").sees("Size↓").is_on("@999 ").press("j").is_on("@1999 ");
    user.press("s⏎").sees("Size↑").is_on("@0 ").press("j").is_on("@1000 ");
    user.press("s3j").is_on("@1 ");
}

#[test]
fn a_filter_applies_as_it_is_typed_and_escape_lifts_it() {
    let mut user = user(&["thousands"]);
    user.press("f^@4999").is_on("@4999 ").press("\\d⏎").sees("1/10 of 50,000").press("⏎").sees("Object  @49990");
    user.press("⎋f⌫⌫⌫⌫⎋").sees("1/10 of 50,000").press("⎋").sees("1/50,000");
    user.press("fnothing⏎").sees("No row matches.").press("⎋f(⏎").sees("unclosed group");
}

#[test]
fn a_search_goes_round_in_both_directions() {
    let mut user = user(&["thousands"]);
    user.press("/^@[34]0000$⏎").is_on("@30000").press("n").is_on("@40000").press("n").is_on("@30000");
    user.press("N").is_on("@40000").press("/pear⏎").sees("Nothing here matches pear").is_on("@40000");
}

#[test]
fn the_first_look_stands_until_the_summary_comes_and_keys_work_meanwhile() {
    let fixture = Fixture::with_tabs(&["summary", "fruit"]);
    let gate = fixture.gate.clone();
    let closed = gate.write().unwrap();
    let mut user = User::starting(Settings::default(), || Ok(Arc::new(fixture)));
    user.wait_until(|user| user.shows("a first look")).hurry("?").sees("Keys").hurry("⎋2").sees_no("first look");
    // A page that was left before it loaded never appears.
    user.hurry(":@7⏎⎋");
    drop(closed);
    user.settle().is_on("pear").sees_no("@7").press("1").sees("ran out of memory").sees_no("first look");
}

#[test]
fn failures_are_shown_in_place() {
    let mut user = user(&["summary", "panic"]);
    user.press(":plum⏎").sees("there is no plum; try another").press("⎋").is_on("Fruit");
    user.press("2").sees("heapgrok failed here (on purpose)").press("1").is_on("Fruit");
}

#[test]
fn a_file_that_cannot_be_opened_ends_the_app() {
    let mut user = User::starting(Settings::default(), || Err(Error::usage("no such file")));
    assert!(matches!(user.settle().app.take_request(), Some(Request::Fail(_))));
}

#[test]
fn warnings_and_details_show_in_full() {
    let mut user = user(&["summary", "fruit"]);
    user.sees("! the first warning").sees_no("second").press("w").sees("the second warning").press("⎋");
    user.press("2i").sees("5.0 kB (5,000 bytes), 50.00%");
}

#[test]
fn copying_prefers_a_ref() {
    let mut user = user(&["thousands", "fruit", "summary"]);
    assert_eq!(user.press("jj").copies(), "@2");
    assert_eq!(user.press("2G").copies(), "@3");
    assert!(user.press("3g").copies().ends_with("spent on sessions: hunter2."));
}

#[test]
fn an_export_holds_the_view_as_it_is_arranged_and_replaces_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fruit.csv");
    let mut user = user(&["fruit"]);
    let export = |user: &mut User| {
        user.press("e3").sees("heapgrok-inspect.csv").press(&"⌫".repeat(30));
        user.send(Event::Paste(path.display().to_string())).press("⏎");
    };
    export(user.press("s1fp⏎"));
    user.sees("Wrote");
    export(user.press("⎋"));
    user.sees("that name is taken");
    assert_eq!(
        std::fs::read_to_string(&path).unwrap(),
        "name,size,preview\napple,3000,hunter2-2\npear,5000,hunter2-1\n"
    );
}

#[test]
fn switching_isolates_keeps_the_tab() {
    let mut user = user(&["summary"]);
    user.sees("number 0").press("I2").sees("number 1").sees("isolate 1 of 0–1");
}

#[test]
fn the_mouse_scrolls_and_selects() {
    let mouse = |kind, column, row| Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE });
    let click = MouseEventKind::Down(MouseButton::Left);
    let mut user = user(&["thousands", "fruit"]);
    user.send(mouse(click, 5, 13)).is_on("@10 ").send(mouse(MouseEventKind::ScrollDown, 0, 0)).is_on("@13 ");
    user.send(mouse(click, 25, 0)).settle().is_on("pear");
}

#[test]
fn redaction_and_no_color_hold_on_every_screen() {
    let settings = Settings { redact: true, monochrome: true, ..Settings::default() };
    let mut user = User::starting(settings, || Ok(Arc::new(Fixture::with_tabs(&["summary", "fruit", "halves"]))));
    for keys in ["", "2", "i", "⎋I2", "1", "3v", "?"] {
        user.settle().press(keys).sees_no("hunter2");
        assert!(user.buffer().content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)), "{keys}");
    }
}

#[test]
fn text_from_the_file_never_commands_the_terminal() {
    let mut user = user(&["hostile"]);
    for keys in ["", "w", "⎋Gi", "⎋ky", "G"] {
        let screen = user.resize(160, 50).press(keys).sees("\\x1B[2J").screen();
        assert!(!screen.contains(|character| character != '\n' && heapgrok::text::is_unprintable(character)));
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn no_keys_at_no_size_make_it_fail(
        steps in proptest::collection::vec(("[1-6jjkllhgG⏎⏎⎋⎋⇥⇟ /fnNsviwymI+?\\[\\]]{1,12}", 0..100u16, 0..30u16), 12),
    ) {
        let mut user = user(&["summary", "threads", "halves", "endless", "hostile", "nothing"]);
        for (keys, width, height) in steps {
            user.resize(width, height).press(&keys).sees_no("failed here");
        }
    }
}
