//! The ways in which a file's content can be wrapped, told from its first bytes.

use std::io::{self, Read};

use crate::progress::Stage;

#[derive(Clone, Copy)]
pub enum Packing {
    Gzip,
    Xz,
    Lz4,
    Zstd,
    /// As Windows PowerShell writes whatever is redirected to a file.
    Utf16,
}

/// What `zstd --long=31` needs.
const MAX_ZSTD_WINDOW_BITS: u32 = 31;

impl Packing {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [0x04, 0x22, 0x4d, 0x18, ..] | [0x02, 0x21, 0x4c, 0x18, ..] => Some(Self::Lz4),
            // The second form is the skippable frame that `pzstd` starts with.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some(Self::Utf16),
            _ => None,
        }
    }

    /// How long the content is at least, where the header tells.
    pub fn declared_length(self, bytes: &[u8]) -> Option<u64> {
        zstd::zstd_safe::get_frame_content_size(bytes).ok()?.filter(|_| matches!(self, Self::Zstd))
    }

    pub fn content(self, bytes: &[u8]) -> io::Result<Box<dyn Read + '_>> {
        let source = Metered { rest: bytes, stage: Stage::begin("Decompressing", bytes.len() as u64) };
        Ok(match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(source)),
            Self::Xz => Box::new(liblzma::read::XzDecoder::new_multi_decoder(source)),
            Self::Lz4 => Box::new(Lz4Frames(lz4_flex::frame::FrameDecoder::new(source))),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(source)?;
                decoder.window_log_max(MAX_ZSTD_WINDOW_BITS)?;
                Box::new(decoder)
            }
            Self::Utf16 => Box::new(encoding_rs_io::DecodeReaderBytes::new(source)),
        })
    }
}

/// The decoder alone reports the end of each frame as the end of the stream.
struct Lz4Frames<'a>(lz4_flex::frame::FrameDecoder<Metered<'a>>);

impl Read for Lz4Frames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.0.read(buffer)?;
            if length > 0 || buffer.is_empty() || self.0.get_ref().rest.is_empty() {
                return Ok(length);
            }
        }
    }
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
