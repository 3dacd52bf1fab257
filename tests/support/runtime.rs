//! Real runtimes and peer tools, installed on first use, and the dumps that they leave.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::{project_file, stdout};

/// The last release of each supported major.
pub const LATEST_NODES: [&str; 7] = ["14.21.3", "16.20.2", "18.20.8", "20.20.2", "22.24.0", "24.24.0", "26.15.1"];

/// Where runtimes and peers are kept between runs.
pub fn cache() -> PathBuf {
    let default = || std::env::home_dir().expect("there is a home folder").join(".cache/heapgrok");
    std::env::var_os("HEAPGROK_CACHE").map_or_else(default, PathBuf::from)
}

/// A file of the public corpus, which is not part of the project.
pub fn corpus(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("HEAPGROK_CORPUS").expect("HEAPGROK_CORPUS names the corpus folder")).join(path)
}

/// Runs `install` unless `product` exists. Tests run side by side, so one installs while the others wait.
pub fn installed(product: PathBuf, install: &mut Command) -> PathBuf {
    fs::create_dir_all(cache()).expect("the cache can be made");
    let lock = File::create(cache().join("lock")).expect("the cache is writable");
    lock.lock().expect("the cache can be locked");
    if !product.exists() {
        stdout(install);
    }
    product
}

/// The official Linux build of that Node.js release.
pub fn node(version: &str) -> PathBuf {
    let folder = cache().join("node").join(version);
    installed(folder.join("bin/node"), Command::new(project_file("tests/tools/install-node")).arg(version).arg(folder))
}

/// The same for arm64, as the program and arguments that run it in qemu.
pub fn emulated_node(version: &str) -> (&'static Path, [String; 3]) {
    let folder = cache().join("node").join(format!("{version}-arm64"));
    let mut install = Command::new(project_file("tests/tools/install-node"));
    let node = installed(folder.join("bin/node"), install.arg(version).arg(folder).arg("arm64"));
    (
        Path::new("/usr/bin/qemu-aarch64"),
        ["-L".to_owned(), "/usr/aarch64-linux-gnu".to_owned(), node.display().to_string()],
    )
}

/// The program `command` of that version of a package of conda-forge.
pub fn from_conda(package: &str, version: &str, command: &str) -> PathBuf {
    let prefix = cache().join(format!("conda/{package}-{version}"));
    let mut install = Command::new("micromamba");
    install.args(["create", "-q", "-y", "-c", "conda-forge", &format!("{package}={version}"), "-p"]).arg(&prefix);
    installed(prefix.join("bin").join(command), &mut install)
}

/// A Python that has these packages of PyPI. The first names its folder.
pub fn python_with(packages: &[&str]) -> PathBuf {
    let folder = cache().join("python").join(packages[0].replace("==", "-"));
    let mut install = Command::new(project_file("tests/tools/install-python"));
    installed(folder.join("complete"), install.arg(&folder).args(packages));
    folder.join("bin/python")
}

/// A Python with an embedded V8 that compresses its pointers, and that no bundled table fits.
pub fn mini_racer() -> PathBuf {
    python_with(&["mini-racer==0.14.1"])
}

/// A tool that heapgrok is compared with: `name` as `install-peers` takes it, and the command that it installs.
pub fn peer(name: &str, command: &str) -> PathBuf {
    let folder = cache().join("peers");
    let mut install = Command::new(project_file("tests/tools/install-peers"));
    installed(folder.join("bin").join(command), install.arg(&folder).arg(name))
}

/// The `NODE_PATH` under which the test programs find the npm packages that they use.
pub fn packages() -> PathBuf {
    let folder = cache().join("packages");
    installed(folder.join("complete"), Command::new(project_file("tests/tools/install-packages")).arg(&folder));
    folder.join("node_modules")
}

pub fn program(name: &str) -> String {
    project_file("tests/runtimes/programs").join(name).display().to_string()
}

/// A folder in which a process runs and leaves its core and whatever else it writes.
pub struct Run(TempDir);

impl Run {
    pub fn new() -> Self {
        Self(TempDir::new().expect("a temporary folder can be made"))
    }

    /// Runs a process that is meant to die, and waits for its core.
    pub fn crash(executable: &Path, arguments: &[&str]) -> Self {
        let run = Self::new();
        let output = run.command(executable, arguments).output().expect("the runtime starts");
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(run.core().exists(), "no core (kernel.core_pattern must be `core`); {}: {complaint}", output.status);
        run
    }

    /// The process, in this folder, with an empty environment and cores allowed.
    pub fn command(&self, executable: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", r#"ulimit -c unlimited && exec "$@""#, "sh"]).arg(executable).args(arguments);
        command.current_dir(self.0.path()).env_clear().stdin(Stdio::null());
        command
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn core(&self) -> PathBuf {
        self.file("core")
    }

    /// A JSON file that the program wrote about itself.
    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&fs::read(self.file(name)).expect("the program wrote the file")).expect("it is JSON")
    }
}

/// A process that has said that it is ready. It is killed when dropped.
pub struct Running(Child);

impl Running {
    pub fn start(run: &Run, executable: &Path, arguments: &[&str]) -> Self {
        let mut process = Self(run.command(executable, arguments).stdout(Stdio::piped()).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "ready\n");
        process
    }

    pub fn id(&self) -> String {
        self.0.id().to_string()
    }

    /// Waits until it has used another third of a second of processor time.
    pub fn spinning(self) -> Self {
        const USER_TIME_AFTER_NAME: usize = 11;
        let ticks = || -> u64 {
            let status = fs::read_to_string(format!("/proc/{}/stat", self.id())).unwrap();
            status.rsplit_once(") ").unwrap().1.split(' ').nth(USER_TIME_AFTER_NAME).unwrap().parse().unwrap()
        };
        let (before, started) = (ticks(), Instant::now());
        while ticks() < before + 33 {
            assert!(started.elapsed() < Duration::from_secs(60), "the process does not spin");
            std::thread::sleep(Duration::from_millis(20));
        }
        self
    }

    /// lldb's minidump of all its memory.
    pub fn save_minidump(&self, path: &Path) {
        let save = format!("process save-core --plugin-name=minidump --style=full {}", path.display());
        stdout(Command::new("lldb-19").args(["--batch", "-p", &self.id(), "-o", &save]));
    }

    /// Sends a fatal signal, and waits for the core.
    pub fn kill_with(mut self, signal: &str) {
        stdout(Command::new("/bin/sh").args(["-c", r#"kill -s "$0" "$1""#, signal, &self.id()]));
        self.0.wait().unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Either fails only if it has ended already.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The `core` or `minidump` of a Chromium renderer that runs `script`.
pub fn renderer(script: &str, kind: &str) -> Run {
    let run = Run::new();
    stdout(Command::new(program("renderer-core")).arg(script).arg(run.core()).arg(kind));
    run
}
