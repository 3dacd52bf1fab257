//! The binary in a pseudo-terminal: how soon it draws, and how soon it answers a key while it loads.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use memchr::memmem;

use crate::Options;
use crate::keys::{MAX_KEY, SCREEN};
use crate::subjects::{Files, Subject};
use crate::table::{Finding, Row, Table};
use crate::timing::Cost;

const TASKS: [&str; 2] = ["UI: first frame", "UI: slowest key while it loads"];
const LIMITS: [Duration; 2] = [Duration::from_millis(100), MAX_KEY];
const RUNS: usize = 3;
const BETWEEN_KEYS: Duration = Duration::from_millis(25);
/// The footer's last hint.
const IN_EVERY_FRAME: &str = "help";
/// Each frame draws one of these while there is work under way.
const SPINNER: std::ops::RangeInclusive<char> = '⠀'..='⣿';
/// Letters that are nowhere else on the screen, so that each can be seen to arrive.
const LETTERS: std::ops::RangeInclusive<char> = 'а'..='я';
const CONTROL_C: &str = "\x03";

struct Screen {
    process: Child,
    keyboard: ChildStdin,
    output: ChildStdout,
}

impl Screen {
    /// Needs `script` from util-linux.
    fn open(files: &[PathBuf]) -> Self {
        let mut command = Command::new("script");
        let mut line = format!(r#"stty cols {} rows {} && exec "$HEAPGROK""#, SCREEN.0, SCREEN.1);
        for (index, file) in files.iter().enumerate() {
            command.env(format!("FILE{index}"), file);
            line += &format!(r#" "$FILE{index}""#);
        }
        command.envs([("HEAPGROK", env!("CARGO_BIN_EXE_heapgrok")), ("TERM", "xterm"), ("SHELL", "/bin/sh")]);
        command.args(["-qec", &line, "/dev/null"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().expect("`script` is installed");
        let (keyboard, output) = process.stdin.take().zip(process.stdout.take()).expect("they are piped");
        Self { process, keyboard, output }
    }

    fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).expect("the UI is running");
    }

    /// Returns all that was drawn meanwhile.
    fn wait_for(&mut self, text: &str) -> String {
        let (mut drawn, mut buffer) = (Vec::new(), [0; 1 << 16]);
        while memmem::find(&drawn, text.as_bytes()).is_none() {
            let length = self.output.read(&mut buffer).expect("the terminal can be read");
            assert!(length > 0, "the UI ended: {}", String::from_utf8_lossy(&drawn));
            drawn.extend(&buffer[..length]);
        }
        String::from_utf8_lossy(&drawn).into_owned()
    }

    /// Types at the "go to" prompt until the spinner stands still, and returns the longest wait for a letter's echo.
    fn slowest_key_while_busy(&mut self) -> Duration {
        const STILL: Duration = Duration::from_millis(300);
        let (mut slowest, mut last_spin) = (Duration::ZERO, Instant::now());
        self.press(":");
        for letter in LETTERS.cycle().map(String::from) {
            std::thread::sleep(BETWEEN_KEYS);
            let pressed = Instant::now();
            self.press(&letter);
            let drawn = self.wait_for(&letter);
            slowest = slowest.max(pressed.elapsed());
            self.press("\x7f");
            if drawn.contains(|character| SPINNER.contains(&character)) {
                last_spin = Instant::now();
            } else if last_spin.elapsed() > STILL {
                break;
            }
        }
        slowest
    }

    fn close(mut self) {
        self.press(CONTROL_C);
        std::io::copy(&mut self.output, &mut std::io::sink()).expect("the terminal can be read");
        assert!(self.process.wait().is_ok_and(|status| status.success()), "the UI failed");
    }
}

/// One cost for each of `TASKS`.
fn visit(files: &[PathBuf]) -> [Cost; 2] {
    let started = Instant::now();
    let mut screen = Screen::open(files);
    screen.wait_for(IN_EVERY_FRAME);
    let times = [started.elapsed(), screen.slowest_key_while_busy()];
    screen.close();
    times.map(Cost::from)
}

pub fn time(subject: &Subject, options: &Options, table: &mut Table) {
    // The UI compares two files at most.
    let is_wanted = TASKS.iter().any(|task| options.wants(&subject.name, task));
    if !subject.has_terminal_ui || !is_wanted || (subject.large)().len() > 2 {
        return;
    }
    let visits = |files: &Files, runs| (0..options.runs(runs)).map(|_| visit(&files())).collect::<Vec<_>>();
    let sizes = [
        subject.small.as_ref().map(|files| visits(files, 1)),
        Some(visits(&subject.large, RUNS)),
        subject.tenfold.as_ref().map(|(files, _)| visits(files, 1)),
    ];
    for (index, (task, limit)) in TASKS.into_iter().zip(LIMITS).enumerate() {
        let median = |visits: &Vec<[Cost; 2]>| Cost::median(visits.iter().map(|costs| costs[index]));
        let costs @ [small, large, tenfold] = sizes.each_ref().map(|visits| visits.as_ref().map(median));
        let is_in_line = costs.iter().flatten().all(|cost| cost.seconds <= limit.as_secs_f64());
        let findings = vec![Finding { text: format!("{} ms at most", limit.as_millis()), is_in_line }];
        table.add(Row { input: &subject.name, task, small, large, tenfold, findings });
    }
}
