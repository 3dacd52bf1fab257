//! The graph of direct calls in one or two binaries that are linked to each other.

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::calls::{Architecture, Transfer};
use super::imports::Imports;
use crate::dump::{Binary, Cpu, Symbol};
use crate::error::{Error, Result};
use crate::progress::Stage;

pub struct Function {
    /// Mangled. The linker folds functions with the same code, so there may be several.
    pub names: Vec<String>,
    pub extent: Range<u64>,
    pub callees: Vec<u32>,
    /// Calls through pointers, which cannot be followed.
    pub indirect_calls: u32,
}

pub struct Program {
    /// Those of the first binary come first.
    pub functions: Vec<Function>,
    pub first_binary: Range<usize>,
    /// What the first binary calls by name and none of the binaries has.
    pub unresolved: BTreeSet<String>,
}

/// One binary's functions in order of address.
struct Module<'a> {
    binary: &'a Binary,
    architecture: Architecture,
    imports: Imports,
    extents: Vec<Range<u64>>,
    names: Vec<Vec<&'a str>>,
    /// The index in the program of its first function.
    base: u32,
}

impl Program {
    pub fn of(binaries: &[&Binary]) -> Result<Self> {
        let mut modules: Vec<Module> = Vec::new();
        for binary in binaries {
            modules.push(Module::new(binary, modules.last().map_or(0, |last| last.base + last.extents.len() as u32))?);
        }
        let mut by_name = FxHashMap::default();
        for module in modules.iter().rev() {
            by_name.extend(
                (module.base..)
                    .zip(&module.names)
                    .flat_map(|(index, names)| names.iter().map(move |&name| (name, index))),
            );
        }
        let stage = Stage::begin("Disassembling", modules.iter().map(|module| module.extents.len() as u64).sum());
        let mut program = Self { functions: Vec::new(), first_binary: 0..0, unresolved: BTreeSet::new() };
        for (position, module) in modules.iter().enumerate() {
            let scanned = (0..module.extents.len()).into_par_iter().map(|index| module.scan(index, &by_name));
            let (functions, unresolved): (Vec<_>, Vec<_>) = scanned.inspect(|_| stage.advance(1)).unzip();
            program.functions.extend(functions);
            if position == 0 {
                program.first_binary = 0..program.functions.len();
                program.unresolved = unresolved.into_iter().flatten().map(str::to_owned).collect();
            }
        }
        Ok(program)
    }
}

impl<'a> Module<'a> {
    fn new(binary: &'a Binary, base: u32) -> Result<Self> {
        let path = binary.path().display();
        let architecture = match binary.cpu() {
            Cpu::X64 => Architecture::X64,
            Cpu::Arm64 => Architecture::Arm64,
            other => {
                return Err(Error::input(format!("{path} is {} code", other.name()), "give an x64 or arm64 binary"));
            }
        };
        if binary.is_stripped() {
            return Err(Error::input(
                format!("{path} is stripped of its functions' names"),
                "give an unstripped build",
            ));
        }
        // Before V8 10 its builtins were plain labels.
        let is_code = |symbol: &Symbol| symbol.is_function || symbol.name.starts_with("Builtins_");
        let mut symbols: Vec<Symbol> = binary.symbols().filter(is_code).collect();
        symbols.par_sort_by_key(|symbol| (symbol.address, std::cmp::Reverse(symbol.size)));
        let aliases: Vec<&[Symbol]> = symbols.chunk_by(|a, b| a.address == b.address).collect();
        let extent = |(index, group): (usize, &&[Symbol])| {
            let Symbol { address, size, .. } = group[0];
            let (end, next) = (address.saturating_add(size), aliases.get(index + 1).map(|next| next[0].address));
            address..if size == 0 { next.unwrap_or(end) } else { next.unwrap_or(end).min(end) }
        };
        let extents = aliases.iter().enumerate().map(extent).collect();
        let names = aliases.iter().map(|group| group.iter().map(|symbol| symbol.name).collect()).collect();
        Ok(Self { binary, architecture, imports: Imports::of(binary), extents, names, base })
    }

    fn function_at(&self, address: u64) -> Option<u32> {
        let index = self.extents.partition_point(|extent| extent.start <= address).checked_sub(1)?;
        self.extents[index].contains(&address).then_some(self.base + index as u32)
    }

    /// The function, and the imports that it calls and that `by_name` lacks.
    fn scan(&self, index: usize, by_name: &FxHashMap<&str, u32>) -> (Function, Vec<&str>) {
        let extent = &self.extents[index];
        let code = self.binary.bytes_from(extent.start);
        let code = &code[..code.len().min((extent.end - extent.start) as usize)];
        let names = self.names[index].iter().map(|&name| name.to_owned()).collect();
        let (mut function, mut unresolved) =
            (Function { names, extent: extent.clone(), callees: Vec::new(), indirect_calls: 0 }, Vec::new());
        self.architecture.transfers(code, extent.start, |transfer| {
            if matches!(transfer, Transfer::To(address) if extent.contains(&address)) {
                return;
            }
            match (self.imports.target(self.binary, self.architecture, transfer), transfer) {
                (Some(name), _) => match by_name.get(name) {
                    Some(&callee) => function.callees.push(callee),
                    None => unresolved.push(name),
                },
                (None, Transfer::To(address)) => function.callees.extend(self.function_at(address)),
                (None, _) => function.indirect_calls += 1,
            }
        });
        function.callees.sort_unstable();
        function.callees.dedup();
        (function, unresolved)
    }
}

impl Function {
    pub fn leaf(name: &str) -> Self {
        Self { names: vec![name.to_owned()], extent: 0..0, callees: Vec::new(), indirect_calls: 0 }
    }
}
