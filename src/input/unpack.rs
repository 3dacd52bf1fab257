//! Streams into sparse temporary files.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::packing::Packing;
use crate::error::{Error, Result, Warning};
use crate::text;

/// Cores of sandboxed V8 builds are 1.4 TB long, nearly all of it holes.
const MAX_LENGTH: u64 = 4_000_000_000_000;
/// What may really be written to disk.
const MAX_DATA: u64 = 256_000_000_000;
const BLOCK: usize = 4096;
const BUFFER: usize = 64 * BLOCK;

/// Refuses a file by the first bytes of its content, before the rest has cost any time or disk.
pub type Vet = fn(&Path, &[u8]) -> Result<()>;

pub struct Unpacker<'a> {
    pub path: &'a Path,
    pub vet: Vet,
    pub warnings: Vec<Warning>,
}

impl Unpacker<'_> {
    pub fn unpack(&mut self, packing: Packing, bytes: &[u8]) -> Result<File> {
        if packing.declared_length(bytes) > Some(MAX_LENGTH) {
            return Err(self.too_large());
        }
        self.spool(&mut packing.content(bytes).map_err(Error::file("decompress", self.path))?)
    }

    /// Copies `stream` to a temporary file, leaving holes for zeros. A stream that breaks off gives what came before.
    pub fn spool(&mut self, stream: &mut dyn Read) -> Result<File> {
        let path = self.path.display();
        let no_room = |error: io::Error| {
            let cause = format!("cannot write a temporary copy of {path}: {error}");
            Error::input(cause, "set TMPDIR to a folder with more room")
        };
        let mut file = tempfile::tempfile().map_err(no_room)?;
        let mut buffer = Vec::with_capacity(BUFFER);
        let (mut length, mut data) = (0, 0);
        loop {
            buffer.clear();
            let outcome = (&mut *stream).take(BUFFER as u64).read_to_end(&mut buffer);
            if length == 0 && outcome.is_ok() && Packing::of(&buffer).is_none() {
                (self.vet)(self.path, &buffer)?;
            }
            data += write_sparsely(&mut file, length, &buffer).map_err(no_room)?;
            length += buffer.len() as u64;
            if length > MAX_LENGTH || data > MAX_DATA {
                return Err(self.too_large());
            }
            match outcome {
                Ok(0) => break,
                Ok(_) => {}
                Err(error) if length == 0 => {
                    return Err(Error::input(
                        format!("{path} cannot be unpacked ({error})"),
                        "copy it again, or unpack it yourself",
                    ));
                }
                Err(error) => {
                    self.warnings.push(broken_off(length, &error));
                    break;
                }
            }
        }
        file.set_len(length).map_err(no_room)?;
        Ok(file)
    }

    fn too_large(&self) -> Error {
        let limits = format!("{} of data or {} in length", text::bytes(MAX_DATA), text::bytes(MAX_LENGTH));
        Error::input(format!("{} unpacks to over {limits}", self.path.display()), "unpack it yourself")
    }
}

/// A checksum is tested only at the end of what it covers, so any error but an early end casts doubt on all before it.
fn broken_off(length: u64, error: &io::Error) -> Warning {
    let results = if error.kind() == io::ErrorKind::UnexpectedEof { "partial" } else { "partial, and may be wrong" };
    let message = format!("the stream breaks off after {} ({error}); results are {results}", text::bytes(length));
    Warning::new("truncated", message)
}

/// Writes the blocks that are not all zero, and returns their size.
fn write_sparsely(file: &mut File, position: u64, bytes: &[u8]) -> io::Result<u64> {
    let is_zero: Vec<bool> = bytes.chunks(BLOCK).map(|block| block == &[0; BLOCK][..block.len()]).collect();
    let (mut start, mut written) = (0, 0);
    for run in is_zero.chunk_by(|a, b| a == b) {
        let end = bytes.len().min(start + run.len() * BLOCK);
        if !run[0] {
            file.seek(SeekFrom::Start(position + start as u64))?;
            file.write_all(&bytes[start..end])?;
            written += (end - start) as u64;
        }
        start = end;
    }
    Ok(written)
}
