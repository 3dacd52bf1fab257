//! Each function's causes, from gcmole's file or from a program's calls, and the trees that they make.

use std::collections::VecDeque;
use std::path::Path;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::gcmole;
use super::program::{Function, Program};
use crate::dump::Binary;
use crate::error::{Error, Result, Warning};
use crate::input::Input;
use crate::progress::Stage;
use crate::{stack, text};

const GC: &str = "<GC>";
/// gcmole's mark for a place where another thread's collection may run.
const SAFEPOINT: &str = "<Safepoint>";
/// In mangled names. Builtins enter the runtime through a register in `CEntry`, and most of the runtime allocates.
const COLLECTORS: &str = r"^_ZN2v88internal4Heap14CollectGarbageE|^Builtins_CEntry";
/// What never returns. These must be cut, or all that can fail would seem to collect: the out-of-memory handler does.
const FATAL: &str = concat!(
    r"\d(V8_Fatal|V8_Dcheck|Fatal|FatalError|FatalOOM|FatalProcessOutOfMemory|FatalNoSecurityImpact|OnFatalError",
    r"|OOMErrorHandler|ReportApiFailure|ReportOOMFailure|\w*AndDie)[EBPv]",
    r"|^_ZN(4node|2v84base2OS)(5Abort|6Assert)E|^Builtins_Abort|^napi_fatal_error$",
);
/// Imports that may lead into V8.
const RUNTIME_IMPORTS: &str = r"^_ZNK?(2v8|4node)|^(napi|node_api)_";
/// What the compiler adds to the name of the rarely run part of a function, which it moves elsewhere.
const COLD: &str = ".cold";
const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cause(u32);

pub struct Causes {
    functions: Vec<Function>,
    /// How many of the functions can be asked about; the rest are markers, or belong to `--exe`.
    subjects: usize,
    /// The number of calls from each function to a collection.
    distances: Vec<u32>,
    /// The names are mangled, and the callees are all of them rather than the suspects alone.
    is_program: bool,
    pub warnings: Vec<Warning>,
}

/// The first node is the root.
pub struct CauseTree {
    pub nodes: Vec<(Cause, Vec<usize>)>,
}

impl Causes {
    /// `path` is a `gccauses` file or a binary, whose imports `executable` provides.
    pub fn open(path: &Path, executable: Option<&Path>) -> Result<Self> {
        let input = Input::open(path)?;
        if !input.bytes().starts_with(goblin::elf::header::ELFMAG) {
            return Self::of_gcmole(&input);
        }
        Self::of_binary(&Binary::of(input)?, executable.map(Binary::open).transpose()?.as_ref())
    }

    fn of_gcmole(input: &Input) -> Result<Self> {
        let refusal = |what: &str| {
            let next_step = "give gcmole's gccauses file, or an unstripped Linux executable, library or addon";
            Error::input(format!("{} {what}", input.path().display()), next_step)
        };
        let text = str::from_utf8(input.bytes()).map_err(|_| refusal("is neither text nor an ELF binary"))?;
        let entries =
            gcmole::parse(text).map_err(|line| refusal(&format!("is no gccauses file from line {line} on")))?;
        if entries.is_empty() {
            return Err(refusal("names no function"));
        }
        let (mut functions, mut indexes) = (Vec::new(), FxHashMap::default());
        let mut index_of = |name, functions: &mut Vec<Function>| {
            *indexes.entry(name).or_insert_with(|| {
                functions.push(Function::leaf(name));
                functions.len() - 1
            })
        };
        let subjects: Vec<usize> = entries.iter().map(|&(name, _)| index_of(name, &mut functions)).collect();
        let subject_count = functions.len();
        for (subject, (_, causes)) in subjects.into_iter().zip(&entries) {
            let listed = causes.iter().position(|&cause| cause == GC).map_or(causes.len(), |last| last + 1);
            functions[subject].callees =
                causes[..listed].iter().map(|&cause| index_of(cause, &mut functions) as u32).collect();
        }
        let distances = distances(&functions);
        Ok(Self {
            functions,
            subjects: subject_count,
            distances,
            is_program: false,
            warnings: input.warnings().to_vec(),
        })
    }

    pub fn of_binary(binary: &Binary, executable: Option<&Binary>) -> Result<Self> {
        let Program { mut functions, first_binary, unresolved } =
            Program::of(&[binary].into_iter().chain(executable).collect::<Vec<_>>())?;
        let [collectors, fatal, runtime] =
            [COLLECTORS, FATAL, RUNTIME_IMPORTS].map(|pattern| Regex::new(pattern).expect("it is valid"));
        let gc = functions.len() as u32;
        functions.par_iter_mut().for_each_init(
            || (collectors.clone(), fatal.clone()),
            |(collectors, fatal), function| {
                if function.names.iter().any(|name| collectors.is_match(name)) {
                    function.callees = vec![gc];
                } else if function.names.iter().all(|name| fatal.is_match(name)) {
                    (function.callees, function.indirect_calls) = (Vec::new(), 0);
                }
            },
        );
        if !functions.iter().any(|function| function.callees == [gc]) {
            let cause = format!("{} does not hold V8's collector", executable.unwrap_or(binary).path().display());
            return Err(Error::input(cause, "give the node executable, or libnode, as --exe"));
        }
        functions.push(Function::leaf(GC));
        let distances = distances(&functions);
        // The nearest way first, so that a tree begins with the shortest path.
        functions
            .par_iter_mut()
            .for_each(|function| function.callees.sort_by_key(|&callee| distances[callee as usize]));
        let missing: Vec<_> = unresolved.iter().filter(|name| runtime.is_match(name)).collect();
        let warnings = missing.first().map(|example| {
            let (count, example) = (text::plural(missing.len() as u64, "imported function"), stack::demangle(example));
            Warning::new(
                "unresolved_imports",
                format!("{count}, such as {example}, could not be followed; is --exe the right one?"),
            )
        });
        Ok(Self {
            functions,
            subjects: first_binary.len(),
            distances,
            is_program: true,
            warnings: warnings.into_iter().collect(),
        })
    }

    /// The functions with a name that matches, each under that name. Overloads keep their parameters.
    pub fn matching(&self, pattern: &Regex) -> Vec<(Cause, String)> {
        let _stage = Stage::begin("Matching names", 0);
        let find = |pattern: &mut Regex, index: usize| {
            let whole = self.functions[index].names.iter().filter(|symbol| !self.is_program || !symbol.ends_with(COLD));
            let (symbol, name) =
                whole.map(|symbol| (symbol, self.readable(symbol))).find(|(_, name)| pattern.is_match(name))?;
            Some((Cause(index as u32), symbol, name))
        };
        let found: Vec<_> =
            (0..self.subjects).into_par_iter().map_init(|| pattern.clone(), find).flatten_iter().collect();
        let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
        found.iter().for_each(|(_, _, name)| *uses.entry(name).or_default() += 1);
        let distinct = |symbol, name: &String| {
            if uses[name.as_str()] > 1 { stack::demangle(symbol).into_owned() } else { name.clone() }
        };
        found.iter().map(|(cause, symbol, name)| (*cause, distinct(symbol, name))).collect()
    }

    /// The function of the first binary that holds this address.
    pub fn at(&self, address: u64) -> Option<Cause> {
        self.functions[..self.subjects]
            .iter()
            .position(|function| function.extent.contains(&address))
            .map(|index| Cause(index as u32))
    }

    fn readable(&self, name: &str) -> String {
        match (self.is_program, name) {
            (false, _) | (_, GC) => name.to_owned(),
            _ => stack::short_name(&stack::demangle(name)) + if name.ends_with(COLD) { " (cold part)" } else { "" },
        }
    }

    pub fn symbol(&self, cause: Cause) -> &str {
        &self.functions[cause.0 as usize].names[0]
    }

    pub fn name(&self, cause: Cause) -> String {
        self.readable(self.symbol(cause))
    }

    pub fn can_collect(&self, cause: Cause) -> bool {
        self.distances[cause.0 as usize] != UNREACHED
    }

    pub fn is_collection(&self, cause: Cause) -> bool {
        self.distances[cause.0 as usize] == 0
    }

    fn causes(&self, cause: Cause) -> impl Iterator<Item = Cause> {
        let callees = self.functions[cause.0 as usize].callees.iter().map(|&callee| Cause(callee));
        callees.filter(|&callee| !self.is_program || self.can_collect(callee))
    }

    /// Depth first. A function appears once below the root; a collection appears wherever it is a cause.
    pub fn tree(&self, root: Cause) -> CauseTree {
        let mut nodes = vec![(root, Vec::new())];
        let mut visited = FixedBitSet::with_capacity(self.functions.len());
        let mut open = vec![(0, self.causes(root))];
        while let Some((parent, causes)) = open.last_mut() {
            let Some(cause) = causes.find(|&cause| self.is_collection(cause) || !visited.put(cause.0 as usize)) else {
                open.pop();
                continue;
            };
            let node = nodes.len();
            nodes[*parent].1.push(node);
            nodes.push((cause, Vec::new()));
            open.push((node, self.causes(cause)));
        }
        CauseTree { nodes }
    }

    pub fn shortest_path(&self, root: Cause) -> CauseTree {
        let nearest = |&cause: &Cause| {
            let is_on_the_way = self.can_collect(cause) && !self.is_collection(cause);
            self.causes(cause).min_by_key(|cause| self.distances[cause.0 as usize]).filter(|_| is_on_the_way)
        };
        let path: Vec<Cause> = std::iter::successors(Some(root), nearest).collect();
        let below = |index: usize| if index + 1 < path.len() { vec![index + 1] } else { Vec::new() };
        CauseTree { nodes: path.iter().enumerate().map(|(index, &cause)| (cause, below(index))).collect() }
    }

    /// The calls through pointers in `root` and in all that it calls. A `gccauses` file does not tell.
    pub fn indirect_calls(&self, root: Cause) -> Option<u64> {
        let mut visited = FixedBitSet::with_capacity(self.functions.len());
        let (mut pending, mut count) = (vec![root.0], 0);
        while let Some(index) = pending.pop().filter(|_| self.is_program) {
            if !visited.put(index as usize) {
                count += u64::from(self.functions[index as usize].indirect_calls);
                pending.extend(&self.functions[index as usize].callees);
            }
        }
        self.is_program.then_some(count)
    }
}

/// Breadth first from the markers, against the direction of the calls.
fn distances(functions: &[Function]) -> Vec<u32> {
    let mut callers = vec![Vec::new(); functions.len()];
    for (caller, function) in functions.iter().enumerate() {
        function.callees.iter().for_each(|&callee| callers[callee as usize].push(caller as u32));
    }
    let is_marker = |function: &Function| [GC, SAFEPOINT].contains(&function.names[0].as_str());
    let mut distances: Vec<u32> =
        functions.iter().map(|function| if is_marker(function) { 0 } else { UNREACHED }).collect();
    let mut pending: VecDeque<usize> = (0..functions.len()).filter(|&index| distances[index] == 0).collect();
    while let Some(callee) = pending.pop_front() {
        for &caller in &callers[callee] {
            if distances[caller as usize] == UNREACHED {
                distances[caller as usize] = distances[callee] + 1;
                pending.push_back(caller as usize);
            }
        }
    }
    distances
}
