//! The files that are timed. Each is made when it is first needed, and kept with the runtimes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::fixtures::runtime::{Run, cache, node, packages, program};
use crate::fixtures::{project_file, stdout};

/// The newest whose objects and JavaScript frames llnode can read.
pub const NODE_OF_CORES: &str = "20.20.2";
const NODE_OF_SNAPSHOTS: &str = "24.24.0";
pub const HEAP_LIMIT: &str = "--max-old-space-size=12000";

/// The files of these names. Unless they are there, `make` writes them into the folder that it is given.
fn kept(names: &[&str], make: impl FnOnce(&Path)) -> Vec<PathBuf> {
    let folder = cache().join("benchmark");
    let files: Vec<PathBuf> = names.iter().map(|name| folder.join(name)).collect();
    if !files.iter().all(|file| file.exists()) {
        eprintln!("Making {}", names.join(", "));
        fs::create_dir_all(&folder).expect("the cache is writable");
        let unfinished = tempfile::tempdir_in(&folder).expect("the cache is writable");
        make(unfinished.path());
        for (name, file) in names.iter().zip(&files) {
            fs::rename(unfinished.path().join(name), file).unwrap_or_else(|error| panic!("no {name}: {error}"));
        }
    }
    files
}

/// What a Node.js program writes when it is given `arguments` and then the `names` of its files.
pub fn written_by(program: &str, arguments: &[&str], names: &[&str]) -> Vec<PathBuf> {
    kept(names, |folder| {
        let mut command = Command::new(node(NODE_OF_SNAPSHOTS));
        command.env("NODE_PATH", packages()).current_dir(folder).arg(HEAP_LIMIT);
        stdout(command.arg(project_file(program)).args(arguments).args(names));
    })
}

pub fn core(sessions: u64) -> Vec<PathBuf> {
    let name = format!("{sessions}-sessions.core");
    kept(&[&name], |folder| {
        let arguments = [HEAP_LIMIT, &program("session-leak.js"), &sessions.to_string()];
        Run::new().command(&node(NODE_OF_CORES), &arguments).current_dir(folder).output().expect("Node.js starts");
        fs::rename(folder.join("core"), folder.join(&name)).expect("kernel.core_pattern is `core`");
    })
}

pub fn renderer_minidump() -> Vec<PathBuf> {
    const NAME: &str = "renderer.dmp";
    kept(&[NAME], |folder| {
        stdout(Command::new(program("renderer-minidump")).arg(program("leaking-page.html")).arg(folder.join(NAME)));
    })
}

pub fn folder_of_minidumps(count: usize) -> Vec<PathBuf> {
    let name = format!("{count}-minidumps");
    kept(&[&name], |folder| {
        let (original, folder) = (renderer_minidump().remove(0), folder.join(&name));
        fs::create_dir(&folder).expect("the cache is writable");
        for number in 0..count {
            fs::copy(&original, folder.join(format!("{number}.dmp"))).expect("the dump can be copied");
        }
    })
}

pub fn cpu_profile(calls: usize) -> Vec<PathBuf> {
    let name = format!("{calls}-calls.cpuprofile");
    kept(&[&name], |folder| write_profile(&folder.join(&name), calls).expect("the cache is writable"))
}

/// A binary tree of calls, scattered over the functions and sampled evenly.
fn write_profile(path: &Path, nodes: usize) -> io::Result<()> {
    const FUNCTIONS: usize = 20_000;
    const SAMPLES_PER_NODE: usize = 5;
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
