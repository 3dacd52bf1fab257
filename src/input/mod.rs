//! A file's bytes, mapped into memory, however it was compressed or piped in.

mod json_text;
mod kind;
mod packing;
mod unpack;

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use memmap2::Mmap;

pub(crate) use json_text::JsonText;
pub use kind::Kind;

use self::packing::Packing;
use self::unpack::{Unpacker, Vet};
use crate::error::{Error, Result, Warning};
use crate::platform;

/// More layers than anyone makes by accident; a file that unpacks to itself would never end.
const MAX_COMPRESSION_LAYERS: usize = 3;

pub struct Input {
    path: PathBuf,
    file: File,
    map: Mmap,
    warnings: Vec<Warning>,
}

impl Input {
    /// Opens `path`, or standard input for `-`. Compressed and piped bytes go to a private, nameless temporary file.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_vetted(path, |_, _| Ok(()))
    }

    /// Like `open`, but does not unpack the rest of a file whose first bytes show that it has no `kind`.
    pub fn open_known(path: &Path) -> Result<Self> {
        Self::open_vetted(path, |path, head| kind::recognise(path, head).map(drop))
    }

    fn open_vetted(path: &Path, vet: Vet) -> Result<Self> {
        let mut unpacker = Unpacker { path, vet, warnings: Vec::new() };
        let mut input = Self::map(path, Self::seekable(&mut unpacker)?)?;
        let mut layers = 0;
        while let Some(packing) = Packing::of(input.bytes()) {
            layers += 1;
            if layers > MAX_COMPRESSION_LAYERS {
                let cause = format!("{} is compressed more than {MAX_COMPRESSION_LAYERS} times over", path.display());
                return Err(Error::input(cause, "unpack it yourself"));
            }
            input = Self::map(path, unpacker.unpack(packing, input.bytes())?)?;
        }
        Ok(Self { warnings: unpacker.warnings, ..input })
    }

    /// Opens a file that a dump names. Only a regular file will do: a pipe or a device could block forever.
    pub fn open_regular(path: &Path) -> Result<Self> {
        if !path.metadata().map_err(Error::file("open", path))?.is_file() {
            return Err(Error::input(format!("{} is not a regular file", path.display()), "name a file"));
        }
        Self::map(path, File::open(path).map_err(Error::file("open", path))?)
    }

    fn seekable(unpacker: &mut Unpacker) -> Result<File> {
        let path = unpacker.path;
        if path == Path::new("-") {
            return unpacker.spool(&mut io::stdin().lock());
        }
        let mut file = File::open(path).map_err(Error::file("open", path))?;
        let metadata = file.metadata().map_err(Error::file("open", path))?;
        if metadata.is_dir() {
            return Err(Error::input(format!("{} is a folder", path.display()), "name one file in it"));
        }
        if metadata.is_file() { Ok(file) } else { unpacker.spool(&mut file) }
    }

    #[allow(unsafe_code)]
    fn map(path: &Path, file: File) -> Result<Self> {
        // SAFETY: the mapping is read-only and every read of it is bounds-checked. Another program that rewrites the
        // file meanwhile can change what we report, which is true of any reader.
        let map = unsafe { Mmap::map(&file) }.map_err(Error::file("map", path))?;
        Ok(Self { path: path.to_owned(), file, map, warnings: Vec::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// Says that `range` has been read, so that a pass over a large file does not count all of it as our memory.
    pub fn release(&self, range: Range<usize>) {
        platform::release(&self.map, range);
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// What the content says the file is, or why it is none that we read.
    pub fn kind(&self) -> Result<Kind> {
        kind::recognise(&self.path, self.bytes())
    }

    /// The parts of `range` that are not holes. Scans go through this: a core can be a terabyte of holes.
    pub fn data_ranges(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> + '_ {
        let Range { mut start, end } = range;
        let end = end.min(self.map.len());
        std::iter::from_fn(move || {
            let data = platform::next_data(&self.file, start..end)?;
            start = data.end;
            Some(data)
        })
    }
}
