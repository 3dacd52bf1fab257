//! Exports that cannot finish leave a clear message and no file.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{self, heapgrok, refusal, sample};

const SNAPSHOT: &str = "shop.heapsnapshot.zst";

fn entries(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn a_closed_pipe_is_quiet() {
    for format in ["text", "json", "csv", "markdown", "html"] {
        let mut command = heapgrok("objects", sample(SNAPSHOT), &["--limit", "100000", "--export", format]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8(output.stderr).unwrap()),
            (Some(0), String::new()),
            "{format}"
        );
    }
}

#[test]
fn a_full_disk_is_named() {
    let mut command = heapgrok("classes", sample(SNAPSHOT), &[]);
    assert!(refusal(command.stdout(File::create("/dev/full").unwrap()), 1).contains("No space left"));
}

#[test]
fn a_write_that_fails_keeps_the_file_that_was_there() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("input"), folder.path().join("output"));
    fs::write(&input, zstd::decode_all(File::open(sample(SNAPSHOT)).unwrap()).unwrap()).unwrap();
    fs::write(&output, "precious").unwrap();
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -f 8 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_heapgrok"), "objects"]);
    assert!(refusal(limited.arg(&input).args(["--export", "json", "-o"]).arg(&output), 1).contains("cannot write"));
    assert_eq!((fs::read_to_string(&output).unwrap().as_str(), entries(folder.path())), ("precious", 2));
    support::text("classes", &input, &["-o", output.to_str().unwrap()]);
    assert!(fs::read_to_string(&output).unwrap().contains("Session"));
}

#[test]
fn a_signal_leaves_no_part_of_a_file() {
    let folder = tempfile::tempdir().unwrap();
    // It waits for standard input, with its output begun.
    let mut child =
        heapgrok("classes", "-", &["-o"]).arg(folder.path().join("out")).stdin(Stdio::piped()).spawn().unwrap();
    let (_input, started) = (child.stdin.take(), Instant::now());
    while entries(folder.path()) == 0 {
        assert!(started.elapsed() < Duration::from_secs(60), "the output was never begun");
        std::thread::sleep(Duration::from_millis(1));
    }
    support::stdout(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]));
    assert_eq!((child.wait().unwrap().signal(), entries(folder.path())), (Some(libc::SIGTERM), 0));
}

#[test]
fn an_input_that_shrinks_is_named() {
    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, zstd::decode_all(File::open(sample(SNAPSHOT)).unwrap()).unwrap()).unwrap();
    // The pipe fills long before the last row, whose strings are still to be read from the file.
    let mut command = heapgrok("objects", input.path(), &["--export", "json"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    input.as_file().set_len(0).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("became shorter"));
}
