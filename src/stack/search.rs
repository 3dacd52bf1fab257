//! Finding a word, bytes or a regular expression in all dumped memory.

use std::str::FromStr;

use memchr::memmem;
use rayon::prelude::*;
use regex::bytes::{Regex, RegexBuilder};

use crate::dump::{Address, Memory};
use crate::progress::Stage;

/// More than anyone reads; a search for zero would otherwise fill the machine's memory.
pub const MAX_MATCHES: usize = 1_000_000;
/// The unit of parallel work.
const PIECE: usize = 1 << 20;
/// How far a match may run past the end of its piece.
const OVERLAP: usize = 4096;

#[derive(Clone, Debug)]
pub enum Pattern {
    /// A pointer-sized number, aligned.
    Word(u64),
    Bytes(Vec<u8>),
    Regex(Regex),
}

#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub address: Address,
    pub len: usize,
}

impl FromStr for Pattern {
    type Err = String;

    /// `0x…` is a word, `hex:…` is bytes, and anything else is a regular expression.
    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(word) = text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok()) {
            return Ok(Self::Word(word));
        }
        if let Some(digits) = text.strip_prefix("hex:") {
            let digits = digits.replace(' ', "");
            let byte = |start| u8::from_str_radix(digits.get(start..start + 2)?, 16).ok();
            let bytes = (0..digits.len()).step_by(2).map(byte).collect::<Option<Vec<u8>>>();
            let bytes = bytes.filter(|bytes| !bytes.is_empty());
            return bytes
                .map(Self::Bytes)
                .ok_or_else(|| "give pairs of hexadecimal digits, such as hex:deadbeef".into());
        }
        let regex = RegexBuilder::new(text).unicode(!text.is_ascii()).build().map_err(|error| error.to_string())?;
        if regex.is_match(b"") { Err("the pattern matches everywhere".into()) } else { Ok(Self::Regex(regex)) }
    }
}

impl Pattern {
    /// In order of address, and at most `MAX_MATCHES`. Memory that was never touched, and so is a hole, is left out.
    pub fn find(&self, memory: &Memory) -> Vec<Match> {
        let pieces: Vec<(Address, &[u8])> = memory
            .data()
            .flat_map(|(start, bytes)| {
                bytes.chunks(PIECE).zip(0..).map(move |(piece, index)| (start + index * PIECE as u64, piece))
            })
            .collect();
        let stage = Stage::begin("Searching", pieces.len() as u64);
        let mut matches: Vec<Match> = Vec::new();
        for batch in pieces.chunks(8 * rayon::current_num_threads()) {
            let found: Vec<_> = batch.par_iter().map(|&(start, piece)| self.find_in(memory, start, piece)).collect();
            for next in found.into_iter().flatten() {
                // The tail of a match that began in the piece before is no new match.
                if matches.last().is_none_or(|last| next.address - last.address >= last.len as u64) {
                    matches.push(next);
                }
            }
            stage.advance(batch.len() as u64);
            if matches.len() >= MAX_MATCHES {
                break;
            }
        }
        matches.truncate(MAX_MATCHES);
        matches
    }

    /// The matches that begin in `piece`.
    fn find_in(&self, memory: &Memory, start: Address, piece: &[u8]) -> Vec<Match> {
        let (in_region, following) = (memory.bytes_from(start), memory.bytes_from(start + piece.len() as u64));
        let len = piece.len() + following.len().min(OVERLAP);
        let joined = || [piece, &following[..len - piece.len()]].concat().into();
        let bytes = in_region.get(..len).map_or_else(joined, std::borrow::Cow::Borrowed);
        let at = |offset: usize, len| (offset < piece.len()).then(|| Match { address: start + offset as u64, len });
        match self {
            Self::Word(word) => {
                let (encoding, size) = (memory.encoding(), memory.encoding().word_size);
                let first = start.0.wrapping_neg() as usize % size;
                let offsets = (first..piece.len()).step_by(size);
                offsets
                    .filter(|&offset| encoding.number(&bytes, offset, size) == Some(*word))
                    .filter_map(|offset| at(offset, size))
                    .collect()
            }
            Self::Bytes(needle) => {
                memmem::find_iter(&bytes, needle).map_while(|offset| at(offset, needle.len())).collect()
            }
            Self::Regex(regex) => {
                let found = regex.find_iter(&bytes).filter(|found| !found.is_empty());
                found.map_while(|found| at(found.start(), found.len())).collect()
            }
        }
    }
}
