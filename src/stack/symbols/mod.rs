//! Names for native code, from binaries, debug files and Breakpad symbol files.

mod breakpad;
mod dwarf;
mod names;
mod store;

use std::sync::{Arc, OnceLock};

use breakpad_symbols::SymbolFile;

pub use names::{demangle, short_name};

use super::{FrameKind, Site};
use crate::dump::{Address, Binary, Dump, Module};
use crate::error::Warning;

/// How V8 names its builtins and bytecode handlers to the linker.
const BUILTIN_PREFIX: &str = "Builtins_";

/// A module's files are looked for when an address in it is first asked about.
pub struct Symbols {
    dump: Arc<Dump>,
    /// In the order of the dump's modules.
    files: Vec<OnceLock<ModuleFiles>>,
}

pub struct ModuleFiles {
    pub binary: Option<Arc<Binary>>,
    pub debug: Option<Arc<Binary>>,
    pub breakpad: Option<Arc<SymbolFile>>,
    debug_frame: OnceLock<Option<Vec<u8>>>,
    warnings: Vec<Warning>,
}

impl ModuleFiles {
    /// The file with the fullest symbol table.
    pub fn elf(&self) -> Option<&Arc<Binary>> {
        self.debug.as_ref().or(self.binary.as_ref())
    }

    pub fn debug_frame(&self) -> Option<&[u8]> {
        self.debug_frame.get_or_init(|| Some(self.elf()?.section(".debug_frame")?.bytes.into_owned())).as_deref()
    }

    /// Where its names come from, if anywhere.
    pub fn source(&self) -> Option<String> {
        match (&self.breakpad, self.elf()) {
            (Some(_), _) => Some("Breakpad symbols".to_owned()),
            (None, Some(elf)) if elf.is_stripped() => Some(format!("{} (exports only)", elf.path().display())),
            (None, elf) => elf.map(|elf| elf.path().display().to_string()),
        }
    }

    fn sites(&self, offset: u64, with_lines: bool) -> Vec<Site> {
        let from_breakpad = self.breakpad.as_ref().map(|file| breakpad::sites(file, offset)).unwrap_or_default();
        let Some(elf) = self.elf().filter(|_| from_breakpad.is_empty()) else { return from_breakpad };
        let address = elf.linked_base().wrapping_add(offset);
        let debug_info = with_lines.then(|| store::debug_info(elf)).flatten();
        let mut sites = debug_info.map(|info| info.sites(address)).unwrap_or_default();
        if let Some(symbol) = elf.symbol_at(address) {
            let function = Some(demangle(symbol.name.split('@').next().unwrap_or_default()).into_owned());
            let outermost = sites.pop().unwrap_or_default();
            sites.push(Site { function, function_offset: Some(address - symbol.address), ..outermost });
        }
        sites
    }
}

impl Symbols {
    pub fn new(dump: Arc<Dump>) -> Self {
        Self { files: dump.modules().iter().map(|_| OnceLock::new()).collect(), dump }
    }

    pub fn dump(&self) -> &Arc<Dump> {
        &self.dump
    }

    fn slot(&self, module: &Module) -> &OnceLock<ModuleFiles> {
        &self.files[self.dump.modules().element_offset(module).expect("the module is the dump's")]
    }

    /// Whether the module's files were looked for in vain.
    pub fn lacks_names(&self, module: &Module) -> bool {
        self.slot(module).get().is_some_and(|files| files.source().is_none())
    }

    /// `module` must be one of the dump's.
    pub fn files(&self, module: &Module) -> &ModuleFiles {
        self.slot(module).get_or_init(|| {
            let (search, mut warnings) = (self.dump.file_search(), Vec::new());
            ModuleFiles {
                binary: self.dump.memory().binary(module).cloned(),
                debug: store::debug_file(module, search, &mut warnings),
                breakpad: store::breakpad_file(module, search, &mut warnings),
                debug_frame: OnceLock::new(),
                warnings,
            }
        })
    }

    /// The module that holds `address`, also through a second mapping of its file, and the offset in it.
    pub fn locate(&self, address: Address) -> Option<(&Module, u64)> {
        let memory = self.dump.memory();
        let in_module = |address| memory.module_at(address).map(|module| (module, address - module.base));
        in_module(address).or_else(|| in_module(memory.original_address(address)?))
    }

    /// The calls in progress at `address`, innermost first; at least one. A return address belongs to the call before.
    pub fn sites(&self, address: Address, is_return: bool) -> Vec<Site> {
        self.look_up(address, u64::from(is_return), true)
    }

    /// The function or variable at `address`, without the cost of reading line tables.
    pub fn symbol(&self, address: Address) -> Site {
        self.look_up(address, 0, false).pop().unwrap_or_default()
    }

    fn look_up(&self, address: Address, back: u64, with_lines: bool) -> Vec<Site> {
        let Some((module, offset)) = self.locate(address - back) else { return vec![Site::default()] };
        // Every stack passes through the C library, and unpacking its debug info would take as long as all else.
        let is_wanted = !module.is_c_library() || !self.dump.file_search().symbols.is_empty();
        let mut sites = self.files(module).sites(offset, with_lines && is_wanted);
        sites.resize_with(sites.len().max(1), Site::default);
        let outermost = sites.len() - 1;
        for (index, site) in sites.iter_mut().enumerate() {
            (site.module, site.module_offset) = (Some(module.name().to_owned()), Some(offset + back));
            site.function_offset = site.function_offset.map(|offset| offset + back);
            site.inlined = index < outermost;
            if let Some(builtin) = site.function.as_deref().and_then(|name| name.strip_prefix(BUILTIN_PREFIX)) {
                (site.kind, site.function) = (FrameKind::Builtin, Some(builtin.to_owned()));
            }
        }
        sites
    }

    /// About the files looked for so far.
    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        self.files.iter().filter_map(OnceLock::get).flat_map(|files| &files.warnings)
    }
}
