//! Streams into sparse temporary files.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use crate::error::{Error, Result, Warning};
use crate::progress::Stage;
use crate::text;

/// Cores of sandboxed V8 builds are 1.4 TB long, nearly all of it holes.
const MAX_LENGTH: u64 = 4_000_000_000_000;
/// What may really be written to disk.
const MAX_DATA: u64 = 256_000_000_000;
const BLOCK: usize = 4096;
const BUFFER: usize = 64 * BLOCK;

/// The content of `bytes` if they are compressed.
pub fn decompress(path: &Path, bytes: &[u8], warnings: &mut Vec<Warning>) -> Result<Option<File>> {
    let source = Metered { rest: bytes, stage: Stage::begin("Decompressing", bytes.len() as u64) };
    let mut decoder: Box<dyn Read> = match bytes {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(source)),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Box::new(liblzma::read::XzDecoder::new_multi_decoder(source)),
        [0x04, 0x22, 0x4d, 0x18, ..] | [0x02, 0x21, 0x4c, 0x18, ..] => {
            Box::new(lz4_flex::frame::FrameDecoder::new(source))
        }
        // The second form is the skippable frame that `pzstd` starts with.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::new(source).map_err(Error::file("decompress", path))?;
            decoder.window_log_max(31).map_err(Error::file("decompress", path))?;
            Box::new(decoder)
        }
        _ => return Ok(None),
    };
    spool(path, &mut decoder, warnings).map(Some)
}

/// Copies `stream` to a temporary file, leaving holes for zeros. A stream that breaks off gives what came before.
pub fn spool(path: &Path, stream: &mut dyn Read, warnings: &mut Vec<Warning>) -> Result<File> {
    let no_room = |error: io::Error| {
        let cause = format!("cannot write a temporary copy of {}: {error}", path.display());
        Error::input(cause, "set TMPDIR to a folder with more room")
    };
    let mut file = tempfile::tempfile().map_err(no_room)?;
    let mut buffer = Vec::with_capacity(BUFFER);
    let (mut length, mut data) = (0, 0);
    loop {
        buffer.clear();
        let outcome = (&mut *stream).take(BUFFER as u64).read_to_end(&mut buffer);
        data += write_sparsely(&mut file, length, &buffer).map_err(no_room)?;
        length += buffer.len() as u64;
        if length > MAX_LENGTH || data > MAX_DATA {
            let limits = format!("{} of data or {} in length", text::bytes(MAX_DATA), text::bytes(MAX_LENGTH));
            return Err(Error::input(format!("{} unpacks to over {limits}", path.display()), "unpack it yourself"));
        }
        match outcome {
            Ok(0) => break,
            Ok(_) => {}
            Err(error) if length == 0 => {
                return Err(Error::input(format!("{} is damaged ({error})", path.display()), "copy it again"));
            }
            Err(error) => {
                let message =
                    format!("the stream breaks off after {} ({error}); results are partial", text::bytes(length));
                warnings.push(Warning::new("truncated", message));
                break;
            }
        }
    }
    file.set_len(length).map_err(no_room)?;
    Ok(file)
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

/// Reports how much of the compressed bytes the decoder has taken.
struct Metered<'a> {
    rest: &'a [u8],
    stage: Stage,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.rest.read(buffer).inspect(|&taken| self.stage.advance(taken as u64))
    }
}
