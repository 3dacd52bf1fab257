//! Finding a module's debug file and Breakpad symbols. Each file is parsed once, however many dumps name it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use breakpad_symbols::SymbolFile;

use super::dwarf::DebugInfo;
use crate::dump::{Binary, FileSearch, Module, file_name};
use crate::error::Warning;
use crate::input::Input;

const SYSTEM_DEBUG_FOLDER: &str = "/usr/lib/debug";

struct ParsedFiles<T>(Mutex<BTreeMap<PathBuf, Arc<OnceLock<T>>>>);

impl<T: Clone> ParsedFiles<T> {
    const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    fn get(&self, path: &Path, parse: impl FnOnce() -> T) -> T {
        let slot = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(path.to_owned()).or_default().clone();
        slot.get_or_init(parse).clone()
    }
}

pub fn debug_info(binary: &Arc<Binary>) -> Option<Arc<DebugInfo>> {
    static PARSED: ParsedFiles<Option<Arc<DebugInfo>>> = ParsedFiles::new();
    PARSED.get(binary.path(), || DebugInfo::load(binary.clone()).map(Arc::new))
}

/// Looks where gdb does, in a debuginfod cache, and by name.
pub fn debug_file(module: &Module, search: &FileSearch, warnings: &mut Vec<Warning>) -> Option<Arc<Binary>> {
    let build_id = module.build_id.as_deref()?;
    let (head, tail) = build_id.split_at_checked(2)?;
    let by_name = format!("{}.debug", module.name());
    let names =
        [format!(".build-id/{head}/{tail}.debug"), format!("{build_id}/debuginfo"), by_name, module.name().into()];
    let in_folders = search.symbols.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    let installed =
        [search.in_sysroot(SYSTEM_DEBUG_FOLDER).join(&names[0]), search.in_sysroot(&format!("{}.debug", module.path))];
    in_folders.chain(installed).filter_map(|path| Binary::shared(&path).ok()).find(|binary| {
        let found = binary.build_id().unwrap_or("missing");
        if !found.starts_with(build_id) {
            warnings.push(wrong_build(binary.path(), found, build_id));
        }
        found.starts_with(build_id)
    })
}

/// Looks in the layout of a symbol store, `NAME/ID/NAME.sym`, and for `NAME.sym` alone.
pub fn breakpad_file(module: &Module, search: &FileSearch, warnings: &mut Vec<Warning>) -> Option<Arc<SymbolFile>> {
    static PARSED: ParsedFiles<Result<Arc<SymbolFile>, String>> = ParsedFiles::new();
    let debug_id = module.debug_id.as_deref()?;
    let name = file_name(module.debug_file.as_deref().unwrap_or(&module.path));
    let leaf = format!("{}.sym", name.strip_suffix(".pdb").unwrap_or(name));
    let paths =
        search.symbols.iter().flat_map(|folder| [folder.join(name).join(debug_id).join(&leaf), folder.join(&leaf)]);
    for path in paths.filter(|path| path.is_file()) {
        match PARSED.get(&path, || parse_breakpad(&path)) {
            Ok(file) if file.module_id.eq_ignore_ascii_case(debug_id) => return Some(file),
            Ok(file) => warnings.push(wrong_build(&path, &file.module_id, debug_id)),
            Err(why) => {
                warnings.push(Warning::new("damaged_symbols", format!("{} is not used: {why}", path.display())))
            }
        }
    }
    None
}

fn parse_breakpad(path: &Path) -> Result<Arc<SymbolFile>, String> {
    let input = Input::open_regular(path).map_err(|error| error.to_string())?;
    SymbolFile::from_bytes(input.bytes()).map(Arc::new).map_err(|error| error.to_string())
}

fn wrong_build(path: &Path, found: &str, loaded: &str) -> Warning {
    let path = path.display();
    Warning::new("wrong_file", format!("{path} is not used: its build id is {found}, and the dump's {loaded}"))
}
