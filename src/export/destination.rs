//! Where an export goes: standard output, or a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::interruption;

const BUFFER: usize = 1 << 16;

pub enum Destination {
    StandardOutput,
    /// A pipe or device, which cannot be replaced by renaming.
    Stream(File, PathBuf),
    /// Readable by its owner alone, also once it has its name: exports hold the process's strings.
    Pending(NamedTempFile, PathBuf, interruption::Guard),
}

impl Destination {
    /// Refuses a `path` that is one of `inputs` under any name.
    pub fn new(path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != Path::new("-")) else { return Ok(Self::StandardOutput) };
        if path.exists() && !path.is_file() {
            let stream = File::options().write(true).open(path).map_err(Error::file("write", path))?;
            return Ok(Self::Stream(stream, path.to_owned()));
        }
        let is_overwritten = |input: &&Path| match input.to_str() {
            Some("-") => same_file::Handle::stdin().ok().is_some_and(|input| is_named(&input, path)),
            _ => input.is_file() && same_file::is_same_file(input, path).unwrap_or(false),
        };
        if inputs.iter().any(is_overwritten) {
            return Err(Error::usage(format!("{} is an input; choose another name for the output", path.display())));
        }
        // Through a symbolic link, the file that it names is replaced and the link stays.
        let target =
            fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(Error::file("write", path))?;
        let begin = || {
            let pending =
                tempfile::Builder::new().prefix(".heapgrok-").tempfile_in(target.parent().unwrap_or(&target))?;
            let (temporary, note) = (pending.path().to_owned(), format!("{} was not written", path.display()));
            // The temporary file is gone if the export has just been given its name.
            io::Result::Ok((pending, move || fs::remove_file(temporary).ok().map(|()| note)))
        };
        // The error's own text would name the temporary file.
        let (pending, guard) =
            interruption::undoable(begin).map_err(|error| Error::file("write", path)(error.kind().into()))?;
        Ok(Self::Pending(pending, target, guard))
    }

    pub fn write(self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let buffered = |sink: &mut dyn Write, name: &Path| {
            let mut out = BufWriter::with_capacity(BUFFER, sink);
            content(&mut out).and_then(|()| out.flush()).map_err(Error::file("write", name))
        };
        match self {
            Self::StandardOutput => buffered(&mut io::stdout().lock(), Path::new("standard output")),
            Self::Stream(mut stream, path) => buffered(&mut stream, &path),
            Self::Pending(mut pending, path, _guard) => {
                buffered(pending.as_file_mut(), &path)?;
                pending.persist(&path).map(drop).map_err(|failure| Error::file("write", &path)(failure.error))
            }
        }
    }
}

fn is_named(file: &same_file::Handle, path: &Path) -> bool {
    same_file::Handle::from_path(path).is_ok_and(|named| named == *file)
}
