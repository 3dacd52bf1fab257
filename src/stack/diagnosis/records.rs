//! What V8 leaves on the stack as it dies, between marker words, so that even a dump of stacks alone holds it.

use memchr::memmem;

use crate::dump::{Address, Encoding, Memory};

const HEAP_STATISTICS: u32 = 0xdeca_de00;
const FATAL_MESSAGE: Marked = Marked { start: 0xdeca_de10, ends: &[0xdeca_de11], buffer: 512 };
const STACK_TRACE: Marked = Marked { start: 0xdeca_de30, ends: &[0xdeca_de31, 0xdeca_de36], buffer: 32 << 10 };
/// The most that lies between a record's start marker and its text.
const MAX_HEADER: usize = 1024;
/// The records are in the innermost frames.
const SEARCHED_BYTES: usize = 256 << 10;
/// In each line that V8 keeps about a collection: `[812:0x6d9d370]  714 ms: Mark-Compact 62.9 (64.0) -> 62.9 (64.0) MB`.
const COLLECTION_MARK: &[u8] = b" ms: ";

/// A record that ends in a buffer of text.
struct Marked {
    start: u32,
    ends: &'static [u32],
    buffer: usize,
}

#[derive(Default)]
pub struct Records {
    /// V8 gathers its heap's statistics only when it has run out of memory.
    pub has_heap_statistics: bool,
    pub fatal_message: Option<String>,
    pub js_stack: Option<String>,
    pub last_collections: Option<String>,
}

impl Records {
    pub fn above(sp: Address, memory: &Memory) -> Self {
        let (stack, encoding) = (memory.bytes_from(sp), memory.encoding());
        let stack = &stack[..stack.len().min(SEARCHED_BYTES)];
        let has_heap_statistics = markers(stack, encoding, HEAP_STATISTICS).next().is_some();
        Self {
            has_heap_statistics,
            fatal_message: FATAL_MESSAGE.text(stack, encoding),
            js_stack: STACK_TRACE.text(stack, encoding),
            last_collections: has_heap_statistics.then(|| collections(stack)).flatten(),
        }
    }
}

/// The offsets of the words that hold `marker`, which V8 stores with or without its sign extended.
fn markers(stack: &[u8], encoding: Encoding, marker: u32) -> impl Iterator<Item = usize> {
    let words = stack.chunks_exact(encoding.word_size).map(move |word| encoding.word(word, 0).unwrap_or(0));
    let found = words.enumerate().filter(move |&(_, word)| word == u64::from(marker) || word == marker as i32 as u64);
    found.map(move |(index, _)| index * encoding.word_size)
}

impl Marked {
    fn text(&self, stack: &[u8], encoding: Encoding) -> Option<String> {
        markers(stack, encoding, self.start).find_map(|start| {
            let after = stack.get(start + self.buffer..)?;
            let after = &after[..after.len().min(MAX_HEADER)];
            let header = self.ends.iter().find_map(|&end| markers(after, encoding, end).next())?;
            let buffer = stack[start + header..][..self.buffer].split(|&byte| byte == 0).next()?;
            Some(String::from_utf8_lossy(buffer).trim().to_owned()).filter(|text| !text.is_empty())
        })
    }
}

/// The longest text on the stack that tells of collections; printing it leaves shorter copies.
fn collections(stack: &[u8]) -> Option<String> {
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let texts = stack.split(|byte| !is_text(byte)).filter(|text| memmem::find(text, COLLECTION_MARK).is_some());
    whole_collections(&String::from_utf8_lossy(texts.max_by_key(|text| text.len())?))
}

/// V8 keeps these lines in a ring, so the first has lost its start. Newer versions keep no line breaks.
pub fn whole_collections(ring: &str) -> Option<String> {
    let marks = memmem::find_iter(ring.as_bytes(), COLLECTION_MARK);
    let mut starts: Vec<usize> = marks.filter_map(|mark| ring[..mark].rfind('[')).collect();
    starts.dedup();
    let ends = starts.iter().skip(1).copied().chain([ring.len()]);
    let lines = starts.iter().zip(ends).map(|(&start, end)| {
        let line = &ring[start..end];
        line.split_once(']').map_or(line, |(_, after_ids)| after_ids).trim()
    });
    Some(lines.collect::<Vec<_>>().join("\n")).filter(|lines| !lines.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stack_trace_is_found_behind_a_header_of_any_length() {
        for (header_words, end) in [(9, 0xdeca_de31_u64), (70, 0xdeca_de36)] {
            let mut buffer = b"==== JS stack trace ====\n0: leak".to_vec();
            buffer.resize(STACK_TRACE.buffer, 0);
            let stack =
                [&[7; 16], &0xdeca_de30_u64.to_le_bytes()[..], &vec![9; 8 * header_words], &buffer, &end.to_le_bytes()];
            let text = STACK_TRACE.text(&stack.concat(), Encoding { big_endian: false, word_size: 8 });
            assert_eq!(text.as_deref(), Some("==== JS stack trace ====\n0: leak"));
        }
    }

    #[test]
    fn the_torn_first_collection_is_dropped() {
        let ring = "mu = 0.86[6:0x3d]   714 ms: Mark-Compact 62.9 -> 62.9 MB\n[6:0x3d]   750 ms: Scavenge";
        assert_eq!(whole_collections(ring).unwrap(), "714 ms: Mark-Compact 62.9 -> 62.9 MB\n750 ms: Scavenge");
    }
}
