//! A progress bar on standard error, for work that takes long enough to notice.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::{progress, text};

const FIRST_DRAW: Duration = Duration::from_millis(200);
const REDRAW: Duration = Duration::from_millis(80);

pub fn during<T>(work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            let bar = ProgressBar::new_spinner().with_style(ProgressStyle::default_spinner());
            let mut pause = FIRST_DRAW;
            while finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                bar.set_message(progress::status().map_or("Working".to_owned(), describe));
                bar.tick();
                pause = REDRAW;
            }
            bar.finish_and_clear();
        });
        work()
    })
}

fn describe(status: progress::Status) -> String {
    match status.fraction {
        Some(fraction) => format!("{} {} {:3.0}%", status.label, text::bar(fraction, 20), fraction * 100.0),
        None => status.label.to_owned(),
    }
}
