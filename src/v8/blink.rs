//! Where Chromium keeps the source of a script. It may compress that, and so lets V8 keep no address of it.

use super::isolate::members;
use super::tagged::WORD;
use crate::dump::{Address, Memory};

const OBJECT_SIZE: usize = 5 * WORD;
// Blink's text follows its count of references, its length and its hash.
const LENGTH: u64 = 4;
const CHARACTERS: u64 = 12;
const MAX_REFERENCES: u32 = 1 << 16;

/// Unless it is compressed, the text is at most two pointers from the object that has V8's `resource` as one of its
/// bases, and not always as the first.
pub fn characters(memory: &Memory, resource: Address, length: usize) -> Option<Address> {
    let pointers = |object: Address| members(memory, object, OBJECT_SIZE).map(Address);
    let own = pointers(resource).chain(pointers(resource - OBJECT_SIZE as u64));
    let is_text = |&text: &Address| {
        memory.u32(text).is_some_and(|references| (1..MAX_REFERENCES).contains(&references))
            && memory.u32(text + LENGTH).is_some_and(|found| found as usize == length)
    };
    own.clone().chain(own.flat_map(pointers)).find(is_text).map(|text| text + CHARACTERS)
}
