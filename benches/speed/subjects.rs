//! What is timed: each kind of input at its sizes, and what is asked of it.

use std::path::{Path, PathBuf};

use crate::fixtures::runtime::{corpus, node};
use crate::fixtures::{json, sample};
use crate::inputs::{NODE_OF_CORES, core, cpu_profile, folder_of_minidumps, renderer_minidump, written_by};
use crate::peers::Peer;

pub const SESSIONS: u64 = 500_000;

/// The files of one command line. They are made when first asked for.
pub type Files = Box<dyn Fn() -> Vec<PathBuf>>;

pub struct Subject {
    pub name: String,
    pub small: Option<Files>,
    pub large: Files,
    /// With how many times the size of the large input it is.
    pub tenfold: Option<(Files, f64)>,
    /// The command that reads one such file and does no more than all others need.
    pub loading: Option<&'static str>,
    /// Command lines, without the files.
    pub tasks: Vec<&'static str>,
    /// The same, for those that add nothing to what the tenfold input shows.
    pub variants: Vec<&'static str>,
    pub peers: &'static [Peer],
    pub has_terminal_ui: bool,
}

const OF_ANY_HEAP: &[&str] = &["classes", "summary", "objects", "dominators", "strings", "leaks"];
const SERVER_VARIANTS: &[&str] = &[
    "objects --where name=user-77",
    "inspect globalThis.app.sessions",
    "retainers globalThis.app.users[7]",
    "paths globalThis.app.users[7]",
];
const HEAP_VARIANTS: &[&str] = &[
    "classes --only detached-dom",
    "classes --only unreachable",
    "classes --only duplicate-strings",
    "objects --where /^(user|name)$/~-77$",
    "mcp",
    "summary --export json",
    "summary --export markdown",
    "summary --export html",
    "summary --export heapsnapshot",
    "dominators --export json",
    "dominators --export csv",
    "dominators --limit 10000000",
    "dominators --limit 10000000 --export markdown",
    "strings --export json",
    "objects --class Session --export json",
    "objects --class Session --export csv",
    "objects --class Session --export json --redact",
    "objects --class Session --limit 1000000",
    "objects --class Session --limit 1000000 --export markdown",
    "objects --export json",
];
const OF_A_CORE: &[&str] = &[
    "inspect globalThis.cache",
    "paths globalThis.holder.needle",
    "classes --garbage",
    "types",
    "spaces",
    "stacks",
    "search NEEDLE_VALUE",
];
const CORE_VARIANTS: &[&str] = &[
    "objects --where user=user-77",
    "retainers globalThis.holder.needle",
    "objects --space old_space",
    "spaces --space old_space",
    "extract globalThis.holder.needle.secret",
    "environment",
    "frame 0",
];
const OF_A_PROCESS: &[&str] =
    &["registers", "modules", "memory", "disassemble", "calltree", "stacks --export speedscope"];
const OF_CALLS: &[&str] = &["calltree", "summary", "calltree --bottom-up", "calltree --flat"];
const CALL_VARIANTS: &[&str] = &[
    "calltree --merge-recursive-frames 2",
    "calltree --focus handler1",
    "calltree --exclude handler1",
    "calltree --export json",
    "calltree --export csv",
    "calltree --export markdown",
    "calltree --export html",
    "calltree --export folded",
    "calltree --export speedscope",
    "calltree --export sample",
];

impl Subject {
    fn new(name: &str, large: impl Fn() -> Vec<PathBuf> + 'static, tasks: &[&[&'static str]]) -> Self {
        Self {
            name: name.to_owned(),
            small: None,
            large: Box::new(large),
            tenfold: None,
            loading: None,
            tasks: tasks.concat(),
            variants: Vec::new(),
            peers: &[],
            has_terminal_ui: false,
        }
    }

    fn small(self, files: impl Fn() -> Vec<PathBuf> + 'static) -> Self {
        Self { small: Some(Box::new(files)), ..self }
    }

    fn tenfold(self, factor: f64, files: impl Fn() -> Vec<PathBuf> + 'static) -> Self {
        Self { tenfold: Some((Box::new(files), factor)), ..self }
    }

    /// For files that the terminal UI opens too.
    fn loaded_by(self, loading: &'static str) -> Self {
        Self { loading: Some(loading), has_terminal_ui: true, ..self }
    }

    fn variants(self, variants: &[&[&'static str]]) -> Self {
        Self { variants: variants.concat(), ..self }
    }

    fn beside(self, peers: &'static [Peer]) -> Self {
        Self { peers, ..self }
    }
}

pub fn given(file: &Path) -> Subject {
    let is_snapshot = json("summary", file, &[])["kind"] == "heapsnapshot";
    let (name, file) = (file.file_stem().unwrap_or_default().display().to_string(), file.to_owned());
    let peers: &[Peer] = if is_snapshot { &[Peer::HeapSnapshot] } else { &[] };
    Subject::new(&name, move || vec![file.clone()], &[OF_ANY_HEAP]).loaded_by("classes").beside(peers)
}

pub fn all() -> Vec<Subject> {
    [snapshots(), dumps(), profiles(), others()].into_iter().flatten().collect()
}

fn snapshots() -> Vec<Subject> {
    let server = |users, names: &[&str]| written_by("benches/programs/server-heap.js", &[users], names);
    let large = move || server("175000", &["server.heapsnapshot"]);
    let repeated = move || {
        let original = large().remove(0).display().to_string();
        written_by("benches/programs/repeat-snapshot.js", &[&original, "11"], &["huge.heapsnapshot"])
    };
    let compiler = || written_by("benches/programs/compiler-heap.js", &["6"], &["compiler.heapsnapshot"]);
    let list = || written_by("tests/runtimes/programs/odd-heaps.js", &["list", "1000000"], &["list.heapsnapshot"]);
    let series = move || server("10000", &["1.heapsnapshot", "2.heapsnapshot", "3.heapsnapshot"]);
    let pair = move || server("87500", &["before.heapsnapshot", "after.heapsnapshot"]);
    vec![
        Subject::new("server", large, &[OF_ANY_HEAP])
            .small(move || server("300", &["small.heapsnapshot"]))
            .tenfold(11.0, repeated)
            .loaded_by("classes")
            .variants(&[SERVER_VARIANTS, HEAP_VARIANTS])
            .beside(&[Peer::HeapSnapshot]),
        Subject::new("compiler", compiler, &[OF_ANY_HEAP]).loaded_by("classes").beside(&[Peer::HeapSnapshot]),
        Subject::new("list", list, &[OF_ANY_HEAP]).loaded_by("classes").beside(&[Peer::HeapSnapshot]),
        Subject::new("pair", pair, &[&["diff", "leaks"]]).small(move || series()[..2].to_vec()).loaded_by("classes"),
        Subject::new("series", series, &[&["leaks"]]).loaded_by("classes").beside(&[Peer::Memlab]),
    ]
}

fn dumps() -> Vec<Subject> {
    vec![
        Subject::new("core", || core(SESSIONS), &[OF_ANY_HEAP, OF_A_CORE])
            .small(|| core(1000))
            .tenfold(10.0, || core(10 * SESSIONS))
            .loaded_by("classes")
            .variants(&[CORE_VARIANTS, HEAP_VARIANTS, OF_A_PROCESS])
            .beside(&[Peer::LlnodeObjects, Peer::LlnodeReferences, Peer::LlnodeStack, Peer::SnapshotWriter]),
        Subject::new("two cores", || [core(1000), core(SESSIONS)].concat(), &[&["diff", "leaks"]]).loaded_by("classes"),
        Subject::new("minidump", renderer_minidump, &[&["summary", "stacks", "search chrom"], OF_A_PROCESS])
            .small(|| vec![sample("shop-stacks.dmp.zst")])
            .loaded_by("summary"),
        Subject::new("minidumps", || folder_of_minidumps(1000), &[&["triage", "triage --depth 5"]])
            .small(|| folder_of_minidumps(100))
            .beside(&[Peer::Stackwalk]),
    ]
}

fn profiles() -> Vec<Subject> {
    let allocations = |name| written_by("benches/programs/allocations.js", &["1000000"], &[name]);
    vec![
        Subject::new("profile", || cpu_profile(230_000), &[OF_CALLS])
            .small(|| vec![sample("render.cpuprofile.zst")])
            .tenfold(10.0, || cpu_profile(2_300_000))
            .loaded_by("calltree")
            .variants(&[CALL_VARIANTS]),
        Subject::new("profiles", || [cpu_profile(23_000), cpu_profile(230_000)].concat(), &[&["diff", "calltree"]])
            .loaded_by("calltree"),
        Subject::new("sampling", move || allocations("sampled.heapprofile"), &[OF_CALLS])
            .small(|| vec![sample("render.heapprofile.zst")])
            .loaded_by("calltree"),
        Subject::new("timeline", move || allocations("tracked.heaptimeline"), &[OF_CALLS, &["timeline --from 0"]])
            .small(|| vec![sample("render.heaptimeline.zst")])
            .loaded_by("classes"),
    ]
}

fn others() -> Vec<Subject> {
    let of_executable = ["gccause Factory::NewJSObject$", "gccause --shortest Factory::", "consts generate FILE"];
    let standalone = ["consts list", "consts show node-22.24.0", "completions bash", "man"];
    vec![
        Subject::new("node", || vec![node(NODE_OF_CORES)], &[&of_executable]).beside(&[Peer::Objdump]),
        Subject::new("heapconst", || vec![corpus("heapconst/v8heapconst-11.3.244.py")], &[&["consts import FILE"]]),
        Subject::new("none", Vec::new, &[&standalone]),
    ]
}
