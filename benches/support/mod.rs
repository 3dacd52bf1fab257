//! Times whole commands, so that heapgrok and its peers are measured alike and in one run.
#![allow(dead_code, reason = "each benchmark uses its own part")]

use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    pub seconds: f64,
    /// Peak resident memory, which counts the pages of mapped files too.
    pub megabytes: f64,
}

/// The fastest of `runs` runs. Needs GNU time.
pub fn measure(label: &str, runs: usize, command: &Command) -> Measurement {
    let once = |_| {
        let memory = tempfile::NamedTempFile::new().expect("a temporary file can be made");
        let mut timed = Command::new("/usr/bin/time");
        timed.args(["-f", "%M", "-o"]).arg(memory.path()).arg(command.get_program()).args(command.get_args());
        timed.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
        let started = Instant::now();
        let output = timed.stdout(Stdio::null()).output().expect("GNU time is installed");
        let seconds = started.elapsed().as_secs_f64();
        assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
        let kibibytes = std::fs::read_to_string(memory.path()).expect("GNU time wrote its report");
        Measurement { seconds, megabytes: kibibytes.trim().parse::<f64>().expect("it is a number") * 1.024e-3 }
    };
    let best = (0..runs).map(once).min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("there is a run");
    println!("{label:<56} {:>9.3} s {:>8.0} MB", best.seconds, best.megabytes);
    best
}

pub fn compare(label: &str, ours: Measurement, peer: Measurement) {
    let (speed, memory) = (peer.seconds / ours.seconds, ours.megabytes / peer.megabytes);
    println!("=> {label}: {speed:.1}x as fast, in {memory:.2} of the memory\n");
}
