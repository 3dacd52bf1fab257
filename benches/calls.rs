//! Profiles at two sizes, `gccause` beside objdump, and the terminal UI's time for a key.

#[path = "../tests/support/mod.rs"]
mod fixtures;
mod support;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode};
use fixtures::heapgrok;
use fixtures::runtime::node;
use heapgrok::report::Session;
use heapgrok::tui::{App, Settings};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use support::{compare, measure};

const FUNCTIONS: usize = 20_000;
const SAMPLES_PER_NODE: usize = 5;
/// Every tab; in each, to the end and back, into a row and out, unfold, sort, filter and search.
const KEYS_IN_A_TAB: &str = "jjGg\n\x1bjlljjs2\nfa\n\x1b/e\nnn";

/// With a file as its argument, only the terminal UI is timed, on that file.
fn main() -> io::Result<()> {
    if let Some(file) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        time_keys(Path::new(&file));
        return Ok(());
    }
    let node = node("20.20.2");
    let ours = measure("gccause node Factory::NewJSObject", 3, &heapgrok("gccause", &node, &["Factory::NewJSObject$"]));
    compare(
        "gccause, beside objdump -d",
        ours,
        measure("objdump -d node", 1, Command::new("objdump").arg("-d").arg(&node)),
    );

    let profile = tempfile::NamedTempFile::new()?;
    for nodes in [230_000, 2_300_000] {
        write_profile(profile.path(), nodes)?;
        let size = heapgrok::text::bytes(profile.path().metadata()?.len());
        for options in [
            &[][..],
            &["--bottom-up"],
            &["--merge-recursive-frames", "2"],
            &["--export", "json"],
            &["--export", "speedscope"],
        ] {
            measure(
                &format!("calltree, {size} {}", options.join(" ")),
                1,
                &heapgrok("calltree", profile.path(), options),
            );
        }
    }
    time_keys(profile.path());
    Ok(())
}

/// A binary tree of calls, scattered over the functions and sampled evenly.
fn write_profile(path: &Path, nodes: usize) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    let scattered = |index: usize, range: usize| index.wrapping_mul(2_654_435_761) % range;
    let comma = |index| if index > 1 { "," } else { "" };
    write!(out, r#"{{"nodes":["#)?;
    for id in 1..=nodes {
        let (function, children) = (scattered(id, FUNCTIONS), (2 * id..=nodes.min(2 * id + 1)).collect::<Vec<_>>());
        write!(out, r#"{}{{"id":{id},"callFrame":{{"functionName":"handler{function}","scriptId":"7","#, comma(id))?;
        write!(out, r#""url":"file:///srv/app/part{}.js","lineNumber":{function},"columnNumber":4}},"#, function / 50)?;
        write!(out, r#""hitCount":{SAMPLES_PER_NODE},"children":{children:?}}}"#)?;
    }
    write!(out, r#"],"startTime":0,"endTime":0,"samples":["#)?;
    (1..=nodes * SAMPLES_PER_NODE)
        .try_for_each(|index| write!(out, "{}{}", comma(index), 1 + scattered(index, nodes)))?;
    write!(out, r#"],"timeDeltas":["#)?;
    (1..=nodes * SAMPLES_PER_NODE).try_for_each(|index| write!(out, "{}{}", comma(index), 900 + index % 200))?;
    write!(out, "]}}")?;
    out.flush()
}

/// The longest that the drawing thread is kept from the next key, at 160×50.
fn time_keys(file: &Path) {
    let (started, path) = (Instant::now(), file.to_owned());
    let mut app = App::new(Settings::default(), move || Ok(Arc::new(Session::open(&path, &Default::default())?)));
    let mut terminal = Terminal::new(TestBackend::new(160, 50)).expect("the backend is in memory");
    let mut frame = |app: &mut App, key: Option<KeyCode>| {
        let started = Instant::now();
        key.into_iter().for_each(|key| app.handle(Event::Key(key.into())));
        app.poll();
        terminal.draw(|frame| app.draw(frame)).expect("the backend is in memory");
        started.elapsed()
    };
    frame(&mut app, None);
    println!("terminal UI: first frame after {:.1?}", started.elapsed());
    for tab in "1234567890".chars() {
        let mut times = Vec::new();
        for key in std::iter::once(tab).chain(KEYS_IN_A_TAB.chars()) {
            let code =
                [('\n', KeyCode::Enter), ('\x1b', KeyCode::Esc)].into_iter().find(|&(written, _)| written == key);
            let mut slowest = frame(&mut app, Some(code.map_or(KeyCode::Char(key), |(_, code)| code)));
            while app.is_busy() {
                std::thread::sleep(Duration::from_millis(20));
                slowest = slowest.max(frame(&mut app, None));
            }
            times.push((slowest, key));
        }
        times.sort();
        let ((median, _), (worst, key)) = (times[times.len() / 2], times[times.len() - 1]);
        println!("terminal UI, tab {tab}: median {median:.1?}, worst {worst:.1?} after {key:?}");
    }
}
