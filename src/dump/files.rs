//! Finding a module's file on this machine, and making sure that it is the one that was loaded.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use goblin::elf::program_header::PT_LOAD;

use super::elf::PAGE_SIZE;
use super::{Binary, Memory, Module};
use crate::error::{Error, Result, Warning};

/// Where to look, beside the paths that the dump names.
#[derive(Clone, Debug, Default)]
pub struct FileSearch {
    pub exe: Option<PathBuf>,
    pub sysroot: Option<PathBuf>,
    pub symbols: Vec<PathBuf>,
}

pub(super) struct FoundFile {
    pub binary: Option<Arc<Binary>>,
    pub warnings: Vec<Warning>,
}

enum Verdict {
    Same,
    /// The dump holds nothing to compare it with.
    Unchecked,
    Different(String),
}

impl FileSearch {
    /// Refuses a path that cannot be what the user meant.
    pub fn check(&self) -> Result<()> {
        if let Some(exe) = &self.exe {
            Binary::shared(exe)?;
        }
        match self.symbols.iter().chain(&self.sysroot).find(|folder| !folder.is_dir()) {
            Some(path) => {
                Err(Error::input(format!("{} is not a folder", path.display()), "check --sysroot and --symbols"))
            }
            None => Ok(()),
        }
    }

    /// `path` as the dumped process would have seen it. It cannot lead out of the sysroot.
    pub fn in_sysroot(&self, path: &str) -> PathBuf {
        let Some(sysroot) = &self.sysroot else { return path.into() };
        let mut inside = PathBuf::new();
        for component in Path::new(path).components() {
            match component {
                Component::Normal(name) => inside.push(name),
                Component::ParentDir => drop(inside.pop()),
                _ => {}
            }
        }
        sysroot.join(inside)
    }

    /// Where the module's file may be, the likeliest first.
    pub(super) fn candidates(&self, module: &Module) -> Vec<PathBuf> {
        let named = self.exe.clone().filter(|_| module.is_executable);
        let original = module.path.contains('/').then(|| self.in_sysroot(&module.path));
        let beside_exe = self.exe.as_deref().and_then(Path::parent);
        let folders = self.symbols.iter().map(PathBuf::as_path).chain(self.sysroot.as_deref()).chain(beside_exe);
        let mut paths: Vec<PathBuf> = Vec::new();
        for path in named.into_iter().chain(original).chain(folders.map(|folder| folder.join(module.name()))) {
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths
    }
}

impl Binary {
    /// Opens each path once, since the dumps in a folder mostly name the same few files.
    pub fn shared(path: &Path) -> Result<Arc<Self>> {
        static OPENED: LazyLock<Mutex<HashMap<PathBuf, Arc<Binary>>>> = LazyLock::new(Mutex::default);
        let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(binary) = opened.get(path) {
            return Ok(binary.clone());
        }
        let binary = Arc::new(Self::open(path)?);
        opened.insert(path.to_owned(), binary.clone());
        Ok(binary)
    }
}

pub(super) fn find_binary(module: &Module, memory: &Memory) -> FoundFile {
    let mut warnings = Vec::new();
    for path in memory.search().candidates(module) {
        let Ok(binary) = Binary::shared(&path) else { continue };
        let path = path.display();
        match compare(module, &binary, memory) {
            Verdict::Same => return FoundFile { binary: Some(binary), warnings },
            Verdict::Unchecked => {
                let message =
                    format!("the dump holds no build id for {path}; if it is another build, its symbols are wrong");
                warnings.push(Warning::new("unchecked_file", message));
                return FoundFile { binary: Some(binary), warnings };
            }
            Verdict::Different(how) => {
                let option = if module.is_executable { "--exe" } else { "--sysroot" };
                let message = format!("{path} is not used: {how}; give the one that was loaded with {option}");
                warnings.push(Warning::new("wrong_file", message));
            }
        }
    }
    FoundFile { binary: None, warnings }
}

fn compare(module: &Module, binary: &Binary, memory: &Memory) -> Verdict {
    if binary.encoding() != memory.encoding() {
        return Verdict::Different("it is for another processor".to_owned());
    }
    match (&module.build_id, binary.build_id()) {
        // Old minidump writers keep only the first 16 bytes.
        (Some(loaded), Some(found)) if found.starts_with(loaded) => Verdict::Same,
        (Some(loaded), found) => {
            Verdict::Different(format!("its build id is {}, and the dump's {loaded}", found.unwrap_or("missing")))
        }
        (None, _) => compare_contents(module, binary, memory),
    }
}

/// Compares the first page of each read-only segment, as far as it was dumped.
fn compare_contents(module: &Module, binary: &Binary, memory: &Memory) -> Verdict {
    let mut verdict = Verdict::Unchecked;
    for segment in binary.headers.segments_of(PT_LOAD).filter(|segment| !segment.is_write()) {
        let dumped = memory.bytes_from(module.base + segment.p_vaddr.wrapping_sub(binary.linked_base()));
        let on_disk = binary.bytes_from(segment.p_vaddr);
        let len = dumped.len().min(on_disk.len()).min(PAGE_SIZE as usize);
        if dumped[..len] != on_disk[..len] {
            return Verdict::Different("its bytes differ from those in the dump".to_owned());
        } else if len > 0 {
            verdict = Verdict::Same;
        }
    }
    verdict
}
