//! Takes the terminal, runs the app in it, and gives it back however the process ends.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{panic, thread};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use super::app::{App, Request};
use crate::error::{Error, Result};
use crate::{interruption, platform};

/// How often finished work is looked for.
const POLL: Duration = Duration::from_millis(5);
/// How often progress is drawn again.
const PROGRESS_FRAME: Duration = Duration::from_millis(80);
/// New work that ends this soon is waited for, which spares the eye a flash of "Loading".
const GRACE: Duration = Duration::from_millis(5);
/// A whole frame goes out in one write.
const FRAME_BUFFER: usize = 1 << 16;

pub fn run(mut app: App) -> Result<()> {
    let (drawing_thread, report_panic) = (thread::current().id(), panic::take_hook());
    panic::set_hook(Box::new(move |panic| {
        // A worker's panic is shown in the page that it was working for.
        if thread::current().id() == drawing_thread {
            leave();
            report_panic(panic);
        }
    }));
    let give_back = || {
        // The lock is kept to the end, so that no frame is drawn over the shell.
        std::mem::forget(io::stdout().lock());
        leave();
        None
    };
    let entered = interruption::undoable(|| enter().map(|()| ((), give_back)));
    let outcome = entered.and_then(|_guard| serve(&mut app));
    leave();
    // The process is about to end, which frees gigabytes faster than their destructors do.
    std::mem::forget(app);
    outcome.map_err(Error::file("use", Path::new("the terminal")))?
}

fn serve(app: &mut App) -> io::Result<Result<()>> {
    let screen = || Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(FRAME_BUFFER, io::stdout())));
    let mut terminal = screen()?;
    let mut was_busy = false;
    loop {
        let waiting_since = Instant::now();
        app.poll();
        while app.is_busy() && !was_busy && waiting_since.elapsed() < GRACE {
            thread::sleep(GRACE / 16);
            app.poll();
        }
        match app.take_request() {
            Some(Request::Quit) => return Ok(Ok(())),
            Some(Request::Fail(error)) => return Ok(Err(error)),
            Some(Request::Copy(text)) => execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))?,
            Some(Request::Suspend) => {
                leave();
                platform::suspend();
                enter()?;
                terminal = screen()?;
            }
            None => {}
        }
        terminal.draw(|frame| app.draw(frame))?;
        was_busy = app.is_busy();
        wait(app)?;
    }
}

/// Returns when there is something new to draw.
fn wait(app: &mut App) -> io::Result<()> {
    let (drawn, was_busy) = (Instant::now(), app.is_busy());
    loop {
        if !was_busy || event::poll(POLL)? {
            match event::read()? {
                event::Event::Mouse(mouse) if mouse.kind.is_moved() => continue,
                event => app.handle(event),
            }
            return Ok(());
        }
        app.poll();
        if !app.is_busy() || drawn.elapsed() >= PROGRESS_FRAME {
            return Ok(());
        }
    }
}

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste)
}

/// Does all it can, whatever fails: the terminal may be gone.
fn leave() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let mut out = io::stdout();
        let _ = execute!(out, DisableBracketedPaste, DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = out.flush();
        let _ = terminal::disable_raw_mode();
    }
}
