//! An executable or library that the process had loaded.

use std::sync::OnceLock;

use super::Address;
use super::files::FoundFile;

#[derive(Default)]
pub struct Module {
    /// As the dumped process knew it.
    pub path: String,
    pub base: Address,
    pub size: u64,
    /// In lower-case hexadecimal: an ELF build id, a Mach-O UUID, or a PE file's time stamp and size.
    pub build_id: Option<String>,
    /// The two names under which a Breakpad symbol store keeps its symbols.
    pub debug_file: Option<String>,
    pub debug_id: Option<String>,
    pub version: Option<String>,
    pub is_executable: bool,
    pub(super) file: OnceLock<FoundFile>,
}

impl Module {
    pub fn is_c_library(&self) -> bool {
        ["libc.so", "libc-2"].iter().any(|prefix| self.name().starts_with(prefix))
    }

    /// The last part of its path.
    pub fn name(&self) -> &str {
        file_name(&self.path)
    }
}

/// The last part of a path from any operating system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
