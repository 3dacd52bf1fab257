//! What a file is, told from its first bytes.

use std::path::Path;

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Core,
    Minidump,
    /// A heap snapshot or a profile.
    Json,
}

const WHAT_WE_READ: &str = "give a core, a minidump, a heap snapshot or a profile";
const ELF_CORE: u8 = 4;

pub fn recognise(path: &Path, bytes: &[u8]) -> Result<Kind> {
    let head = &bytes[..bytes.len().min(4096)];
    let contains = |marker: &[u8]| memchr::memmem::find(head, marker).is_some();
    let (what, next_step) = match head {
        [] => ("empty", "its writer was probably killed, or out of disk space or core size limit; write it again"),
        [b'M', b'D', b'M', b'P', ..] | [b'P', b'M', b'D', b'M', ..] => return Ok(Kind::Minidump),
        [0x7f, b'E', b'L', b'F', ..] => match head.get(16..18) {
            Some([ELF_CORE, 0] | [0, ELF_CORE]) => return Ok(Kind::Core),
            Some(_) => ("an executable or library, not a dump", "give the core that it left, and this file as --exe"),
            None => ("an ELF file cut short in its header", "copy it again"),
        },
        [b'M', b'Z', ..] => ("a Windows executable, not a dump", "give the minidump that it left"),
        [0xcf, 0xfa, 0xed, 0xfe, ..] => ("a macOS core or executable, which heapgrok does not read", WHAT_WE_READ),
        [b'P', b'K', 3, 4, ..] => ("a zip archive", "extract the dump from it first"),
        [b'B', b'Z', b'h', ..] => ("compressed with bzip2", "pipe it in: bzcat FILE | heapgrok -"),
        _ if head.get(257..262) == Some(b"ustar") => ("a tar archive", "extract the dump from it first"),
        _ if head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start().starts_with(b"{") => {
            return Ok(Kind::Json);
        }
        _ if contains(b"BEGIN BREAKPAD MICRODUMP") => {
            ("a Breakpad microdump (a text log), not a minidump", "read it with microdump_stackwalk")
        }
        _ if contains(b"\nCoreDump: base64") => ("an Apport crash report", "extract its core with apport-unpack"),
        _ if !head.contains(&0) => ("a text file, not a dump", WHAT_WE_READ),
        _ => ("not in a format that heapgrok knows", WHAT_WE_READ),
    };
    Err(Error::input(format!("{} is {what}", path.display()), next_step))
}
