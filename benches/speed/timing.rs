//! Times whole commands, so that heapgrok and its peers are measured alike.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const MEGABYTES_IN_A_KIBIBYTE: f64 = 1.024e-3;

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub seconds: f64,
    /// The processor time of all threads, without the kernel's.
    pub user_seconds: Option<f64>,
    /// Peak resident memory, which counts the pages of mapped files too.
    pub megabytes: Option<f64>,
}

impl Cost {
    pub fn median(runs: impl IntoIterator<Item = Self>) -> Self {
        let mut runs: Vec<Self> = runs.into_iter().collect();
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        runs[runs.len() / 2]
    }

    /// The median of the runs that follow a first one. A virtual machine can take longer to hand out memory that has lain
    /// idle than the command takes, and that first run also brings the file into the page cache.
    pub fn first_and_median(runs: usize, run: impl Fn() -> Self) -> (Self, Self) {
        (run(), Self::median((0..runs).map(|_| run())))
    }

    pub fn times_the_memory_of(self, other: Self) -> Option<f64> {
        Some(self.megabytes? / other.megabytes?)
    }
}

impl From<Duration> for Cost {
    fn from(time: Duration) -> Self {
        Self { seconds: time.as_secs_f64(), user_seconds: None, megabytes: None }
    }
}

/// `heapgrok` with the words of `task`. The word `FILE` stands for `files`, which otherwise follow the first word.
pub fn heapgrok(task: &str, files: &[PathBuf]) -> Command {
    let words: Vec<&str> = task.split(' ').collect();
    let (before, after) = match words.iter().position(|&word| word == "FILE") {
        Some(at) => (&words[..at], &words[at + 1..]),
        None => words.split_at(1),
    };
    let mut command = Command::new(env!("CARGO_BIN_EXE_heapgrok"));
    command.args(before).args(files).args(after);
    command
}

/// Runs `command` once, with its output thrown away. Needs GNU time.
pub fn cost(command: &Command) -> Cost {
    let report = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    let mut timed = Command::new("/usr/bin/time");
    timed.args(["-f", "%U %M", "-o"]).arg(report.path()).arg(command.get_program()).args(command.get_args());
    let started = Instant::now();
    let output = timed.stdout(Stdio::null()).output().expect("GNU time is installed");
    let seconds = started.elapsed().as_secs_f64();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    let report = std::fs::read_to_string(report.path()).expect("GNU time wrote its report");
    let mut figures = report.split_whitespace().map(|figure| figure.parse::<f64>().expect("it is a number"));
    let (user_seconds, kibibytes) = (figures.next(), figures.next());
    Cost { seconds, user_seconds, megabytes: kibibytes.map(|size| size * MEGABYTES_IN_A_KIBIBYTE) }
}
