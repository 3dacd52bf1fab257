//! However the terminal UI ends, the terminal is as it was, and no part of a file is left.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, Winsize};
use tempfile::TempDir;

use crate::support::specimen::Specimen;
use crate::support::{json, rows, sample};

const PATIENCE: Duration = Duration::from_secs(120);
const LEAVE_ALTERNATE_SCREEN: &str = "\x1b[?1049l";
const EXPORT_AS_JSON: &str = "e2\x15out.json\r";
const CTRL_C: &str = "\x03";

/// heapgrok on a pseudo-terminal, in a folder of its own.
struct Terminal {
    child: Child,
    keyboard: File,
    output: Receiver<Vec<u8>>,
    seen: String,
    folder: TempDir,
}

impl Terminal {
    fn open(limits: &str, file: &Path) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let keyboard = File::from(pty::openpt(flags).unwrap());
        pty::unlockpt(&keyboard).unwrap();
        termios::tcsetwinsize(&keyboard, Winsize { ws_row: 40, ws_col: 160, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let device = || pty::ioctl_tiocgptpeer(&keyboard, flags).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!(r#"{limits} exec "$@""#), "sh", env!("CARGO_BIN_EXE_heapgrok")]).arg(file);
        shell.env("TERM", "xterm").current_dir(&folder).stdin(device()).stdout(device()).stderr(device());
        let (mut screen, (sender, output)) = (keyboard.try_clone().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let mut terminal = Self { child: shell.spawn().unwrap(), keyboard, output, seen: String::new(), folder };
        terminal.sees("Summary");
        terminal
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Only the cells that change are drawn, so `text` must be short and new to its place.
    fn sees(&mut self, text: &str) -> &mut Self {
        while !self.seen.contains(text) {
            let more = self.output.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no {text:?} in {:?}", self.seen));
            self.seen += &String::from_utf8_lossy(&more);
        }
        self
    }

    /// Opens a view of so many words that its export takes a while.
    fn browse_memory(&mut self, core: &Path) -> &mut Self {
        let memory = json("memory", core, &[]);
        let largest = rows(&memory["regions"]).iter().max_by_key(|region| region["size"].as_u64()).unwrap();
        self.press(&format!(":{}\r", largest["start"].as_str().unwrap())).sees("131,072")
    }

    /// The exit status, and what was printed once the terminal had been given back.
    fn ending(&mut self) -> (ExitStatus, String) {
        self.sees(LEAVE_ALTERNATE_SCREEN);
        let status = self.child.wait().unwrap();
        self.seen += &String::from_utf8_lossy(&self.output.iter().flatten().collect::<Vec<u8>>());
        let modes = termios::tcgetattr(&self.keyboard).unwrap().local_modes;
        assert!(modes.contains(LocalModes::ECHO | LocalModes::ICANON), "the terminal was left raw");
        (status, self.seen.rsplit(LEAVE_ALTERNATE_SCREEN).next().unwrap().to_owned())
    }

    fn files(&self) -> Vec<String> {
        fs::read_dir(&self.folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn core() -> Specimen {
    Specimen::of(&sample("shop.core.zst"))
}

#[test]
fn ctrl_c_during_an_export_says_that_there_is_no_file() {
    let core = core();
    // On a busy machine the export may be done before the key is read.
    let was_in_time = |_| {
        let mut terminal = Terminal::open("", core.path());
        let (status, message) =
            terminal.browse_memory(core.path()).press(&format!("{EXPORT_AS_JSON}{CTRL_C}")).ending();
        let is_abandoned = message.contains("out.json was not written");
        assert!(status.success(), "{message}");
        assert_eq!(terminal.files(), if is_abandoned { [].as_slice() } else { &["out.json"] });
        is_abandoned
    };
    assert!((0..10).any(was_in_time));
}

#[test]
fn a_disk_that_fills_is_named_and_the_session_goes_on() {
    let core = core();
    let mut terminal = Terminal::open("ulimit -f 8 &&", core.path());
    let (status, _) = terminal.browse_memory(core.path()).press(EXPORT_AS_JSON).sees("large").press(CTRL_C).ending();
    assert_eq!((status.code(), terminal.files()), (Some(0), Vec::new()));
}

#[test]
fn an_input_that_shrinks_is_named_on_the_shells_screen() {
    let core = core();
    let mut terminal = Terminal::open("", core.path());
    terminal.browse_memory(core.path());
    core.set_len(0);
    let (status, message) = terminal.press(EXPORT_AS_JSON).ending();
    assert!(message.contains("became shorter"), "{message}");
    assert_eq!((status.code(), terminal.files()), (Some(1), Vec::new()));
}

#[test]
fn a_signal_gives_the_terminal_back() {
    let mut terminal = Terminal::open("", &sample("render.cpuprofile.zst"));
    kill_process(Pid::from_child(&terminal.child), Signal::TERM).unwrap();
    assert_eq!(terminal.ending().0.signal(), Some(Signal::TERM.as_raw()));
}
