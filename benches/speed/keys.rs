//! Each tab of the terminal UI, and the longest that a key keeps the drawing thread from the next one.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode};
use heapgrok::report::{OpenOptions, Session};
use heapgrok::tui::{App, Settings};
use ratatui::Terminal;
use ratatui::backend::TestBackend;

use crate::Options;
use crate::subjects::Subject;
use crate::table::{Finding, Row, Table, duration};

pub const MAX_KEY: Duration = Duration::from_millis(16);
pub const SCREEN: (u16, u16) = (160, 50);
const FRAME_WHILE_BUSY: Duration = Duration::from_millis(10);

/// Page and jump; unfold, at the end and at the top; show a row whole; filter, sort and search.
const IN_A_TABLE: &str = "jj\x04\x04Glljg]lljljlljlljGhGi\x1bfr\n\x1bGsj\nG/e\nnnN";
/// Into a flame graph, down it, zoomed, and back.
const IN_A_FLAME_GRAPH: &str = "gvjjjl\njjG\x1bv";
/// Three pages deep, and back.
const THROUGH_LINKS: &str = "g\nG\nj\n\x1b\x1b\x1b";
/// From the tab of classes to the list of all strings, which in the tenfold heaps has over ten million rows.
const TO_THE_STRINGS: &str = "/^\\(string\\)$\n\n";

/// The slowest frame and the longest wait for a worker, each with the key that led to it.
#[derive(Clone, Copy, Default)]
struct Worst {
    frame: (Duration, char),
    wait: (Duration, char),
}

impl Worst {
    fn or(self, other: Self) -> Self {
        Self { frame: self.frame.max(other.frame), wait: self.wait.max(other.wait) }
    }
}

struct Player {
    app: App,
    terminal: Terminal<TestBackend>,
    tabs: Vec<&'static str>,
}

impl Player {
    fn open(files: &[PathBuf]) -> Self {
        let session = Arc::new(Session::of_files(files, &OpenOptions::default()).expect("the files open"));
        let shown = session.clone();
        let settings = Settings { name: "file".to_owned(), ..Settings::default() };
        let terminal = Terminal::new(TestBackend::new(SCREEN.0, SCREEN.1)).expect("the backend is in memory");
        let mut player = Self { app: App::new(settings, move || Ok(shown)), terminal, tabs: Vec::new() };
        player.play("g");
        Self { tabs: session.tabs().iter().map(|tab| tab.name()).collect(), ..player }
    }

    fn frame(&mut self, key: Option<char>) -> Duration {
        let started = Instant::now();
        key.into_iter().for_each(|key| self.app.handle(Event::Key(code(key).into())));
        self.app.poll();
        self.terminal.draw(|frame| self.app.draw(frame)).expect("the backend is in memory");
        started.elapsed()
    }

    fn play(&mut self, keys: &str) -> Worst {
        let mut worst = Worst::default();
        for key in keys.chars() {
            let started = Instant::now();
            worst.frame = worst.frame.max((self.frame(Some(key)), key));
            while self.app.is_busy() {
                std::thread::sleep(started.elapsed().min(FRAME_WHILE_BUSY));
                worst.frame = worst.frame.max((self.frame(None), key));
            }
            worst.wait = worst.wait.max((started.elapsed(), key));
        }
        worst
    }

    /// `None` if the file has no such tab.
    fn play_in(&mut self, tab: &str, keys: &str) -> Option<Worst> {
        let index = self.tabs.iter().position(|&name| name == tab)?;
        Some(self.play(&format!("1{}{keys}", "\t".repeat(index))))
    }

    fn shows(&self, text: &str) -> bool {
        self.terminal.backend().to_string().contains(text)
    }
}

fn code(key: char) -> KeyCode {
    match key {
        '\n' => KeyCode::Enter,
        '\t' => KeyCode::Tab,
        '\x04' => KeyCode::PageDown,
        '\x1b' => KeyCode::Esc,
        _ => KeyCode::Char(key),
    }
}

pub fn time(subject: &Subject, options: &Options, table: &mut Table) {
    const TASK: &str = "UI: slowest key in";
    if !subject.has_terminal_ui || !options.wants(&subject.name, TASK) {
        return;
    }
    let mut players = [
        subject.small.as_ref().map(|files| Player::open(&files())),
        Some(Player::open(&(subject.large)())),
        subject.tenfold.as_ref().map(|(files, _)| Player::open(&files())),
    ];
    let mut add = |place: &str, worsts: [Option<Worst>; 3]| {
        let [small, large, tenfold] = worsts.map(|worst| worst.map(|worst| worst.frame.0.into()));
        if large.is_some() {
            let task = &format!("{TASK} {place}");
            table.add(Row { input: &subject.name, task, small, large, tenfold, findings: findings(worsts) });
        }
    };
    let tour = [IN_A_TABLE, IN_A_FLAME_GRAPH, THROUGH_LINKS].concat();
    let tabs = players[1].as_ref().map_or(Vec::new(), |player| player.tabs.clone());
    if subject.tenfold.is_none() {
        // A row for each tab of each input would bury the others.
        let in_all_tabs =
            |player: &mut Player| tabs.iter().filter_map(|tab| player.play_in(tab, &tour)).reduce(Worst::or);
        return add("any tab", players.each_mut().map(|player| in_all_tabs(player.as_mut()?)));
    }
    for tab in tabs {
        add(tab, players.each_mut().map(|player| player.as_mut()?.play_in(tab, &tour)));
    }
    let in_the_strings = |player: &mut Player| {
        player.play_in("Classes", TO_THE_STRINGS)?;
        let worst = player.play(IN_A_TABLE);
        let is_there = player.shows("Objects of class (string)") && player.shows("Class↑");
        assert!(is_there, "the keys went astray:\n{}", player.terminal.backend());
        Some(worst)
    };
    add("the list of strings", players.each_mut().map(|player| in_the_strings(player.as_mut()?)));
}

fn findings(worsts: [Option<Worst>; 3]) -> Vec<Finding> {
    let Worst { frame: (frame, key), wait: (wait, waited_for) } =
        worsts.into_iter().flatten().fold(Worst::default(), Worst::or);
    let wait = format!("longest background work {}, after `{}`", duration(wait.as_secs_f64()), code(waited_for));
    vec![
        Finding { text: format!("after `{}`", code(key)), is_in_line: frame <= MAX_KEY },
        Finding { text: wait, is_in_line: true },
    ]
}
