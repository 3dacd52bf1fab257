//! An unpacked copy of a sample, to be damaged and mended again. The fuzz targets share this.

use std::io::{Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use fastrand::Rng;
use heapgrok::input::Input;
use tempfile::NamedTempFile;

const WORD: usize = size_of::<u64>();

pub struct Specimen {
    original: Input,
    copy: NamedTempFile,
    /// Where the words are that hold anything. Most of a core is zeros that nothing reads.
    filled: Vec<usize>,
}

/// A change to one word. Any three numbers make a valid one.
#[derive(Clone, Copy)]
pub struct Patch {
    pub place: u32,
    pub manner: u8,
    pub operand: u32,
}

impl Specimen {
    pub fn of(sample: &Path) -> Self {
        let original = Input::open(sample).unwrap();
        let holds_something = |&offset: &usize| word_at(&original, offset) != 0;
        let words = original.data_ranges(0..usize::MAX).flat_map(|data| data.step_by(WORD));
        let specimen =
            Self { filled: words.filter(holds_something).collect(), copy: NamedTempFile::new().unwrap(), original };
        specimen.set_len(specimen.bytes().len());
        for data in specimen.original.data_ranges(0..usize::MAX) {
            specimen.overwrite(data.start, &specimen.bytes()[data]);
        }
        specimen
    }

    /// Confines the damage to these parts of the file.
    pub fn within(self, parts: &[Range<usize>]) -> Self {
        Self { filled: parts.iter().flat_map(|part| part.clone().step_by(WORD)).collect(), ..self }
    }

    pub fn path(&self) -> &Path {
        self.copy.path()
    }

    /// Those of the sample, whatever was done to the copy.
    pub fn bytes(&self) -> &[u8] {
        self.original.bytes()
    }

    pub fn filled_words(&self) -> &[usize] {
        &self.filled
    }

    pub fn set_len(&self, length: usize) {
        self.copy.as_file().set_len(length as u64).unwrap();
    }

    /// The offset and the bytes that `patch` stands for.
    pub fn change(&self, patch: Patch) -> (usize, Vec<u8>) {
        (self.offset(patch.place), self.new_word(patch).to_le_bytes().into())
    }

    pub fn scrambled_words(&self, random: &mut Rng) -> Vec<(usize, Vec<u8>)> {
        let words = self.filled.len();
        let count = 1 + any_below(words / 200, random);
        let span = if random.bool() { words } else { any_below(words, random).max(8 * count) };
        let patch = |_| Patch { place: random.usize(..span) as u32, manner: random.u8(..), operand: random.u32(..) };
        (0..count).map(patch).map(|patch| self.change(patch)).collect()
    }

    /// Runs `look` while the copy has other bytes at some offsets.
    pub fn changed<T>(&self, changes: &[(usize, Vec<u8>)], look: impl FnOnce() -> T) -> T {
        changes.iter().for_each(|(offset, bytes)| self.overwrite(*offset, bytes));
        let seen = look();
        for (offset, bytes) in changes {
            self.overwrite(*offset, &self.bytes()[*offset..][..bytes.len()]);
        }
        seen
    }

    fn offset(&self, place: u32) -> usize {
        self.filled[place as usize % self.filled.len()]
    }

    /// Mostly values that a reader will believe: random bits seldom make a pointer.
    fn new_word(&self, Patch { place, manner, operand }: Patch) -> u64 {
        let word = |place| word_at(&self.original, self.offset(place));
        let (own, neighbour) = (word(place), word(place.wrapping_add_signed((operand as i8).into())));
        match manner % 10 {
            0 => 0,
            1 => u64::MAX << (operand % 64),
            2 => u64::MAX >> (operand % 64),
            3 => own ^ (1 << (operand % 64)),
            4 => own ^ u64::from(operand),
            5 => own ^ (u64::from(operand) << 32),
            6 => own.wrapping_add_signed(i64::from(operand as i8) * WORD as i64),
            7 => neighbour,
            _ => word(operand),
        }
    }

    fn overwrite(&self, offset: usize, bytes: &[u8]) {
        let mut file = self.copy.as_file();
        file.seek(SeekFrom::Start(offset as u64)).unwrap();
        file.write_all(bytes).unwrap();
    }
}

/// Headers are a small part of a file, so half of all choices are made on a logarithmic scale.
pub fn any_below(limit: usize, random: &mut Rng) -> usize {
    if random.bool() { random.usize(..limit) } else { (limit as f64).powf(random.f64()) as usize - 1 }
}

fn word_at(input: &Input, offset: usize) -> u64 {
    input.bytes()[offset..].first_chunk().copied().map_or(0, u64::from_le_bytes)
}
