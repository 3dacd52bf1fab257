//! The `strings` array, left in the file and decoded when asked for.

use std::borrow::Cow;
use std::cell::RefCell;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use thread_local::ThreadLocal;
use wide::u8x32;

use crate::graph::column;
use crate::input::{Input, JsonText};
use crate::progress::Stage;
use crate::text;

/// Progress is reported, and the file's pages are given back, in steps of this size.
const STEP: usize = 8 << 20;
/// How many decoded strings a thread keeps, and of at most how many bytes.
const RECENT_STRINGS: usize = 256;
const MAX_RECENT_LENGTH: usize = 256;

/// The names that DevTools' rules depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    None,
    ExternalStringData,
    DocumentTrees,
    NativeContext,
    SloppyFunctionMap,
    MapDescriptors,
    /// How files without a `detachedness` field mark a node.
    Detached,
    WeakMapHalf,
}

/// What the name of an edge says about the WeakMap entry that it is half of.
#[derive(Clone, Copy)]
pub struct WeakMapEntry {
    string: u32,
    pub table_id: u64,
    /// The same for both halves.
    pub identity: u64,
}

/// Where a string's opening quote is, and below that the length of its text if that is short and has no escapes.
#[derive(Clone, Copy)]
struct Place(u64);

impl Place {
    const NOT_PLAIN: u16 = u16::MAX;

    fn new(quote: usize, literal: Literal) -> Self {
        let length = u16::try_from(literal.content().len()).ok().filter(|_| !literal.has_escapes);
        Self((quote as u64) << u16::BITS | u64::from(length.unwrap_or(Self::NOT_PLAIN)))
    }

    #[inline]
    fn quote(self) -> usize {
        (self.0 >> u16::BITS) as usize
    }

    #[inline]
    fn plain_text(self) -> Option<Range<usize>> {
        let start = self.quote() + 1;
        (self.0 as u16 != Self::NOT_PLAIN).then(|| start..start + usize::from(self.0 as u16))
    }
}

/// Decoded strings with their indexes, by the low bits of those.
type Recent = Vec<Option<(u32, String)>>;

pub struct Strings {
    input: Arc<Input>,
    places: Vec<Place>,
    roles: Vec<Role>,
    /// By string.
    weak_map_entries: Vec<WeakMapEntry>,
    recent: ThreadLocal<RefCell<Recent>>,
}

impl Strings {
    pub fn with_room(input: Arc<Input>, count: usize) -> Self {
        Self {
            input,
            places: column::reserved(count),
            roles: column::reserved(count),
            weak_map_entries: Vec::new(),
            recent: ThreadLocal::new(),
        }
    }

    /// Indexes the array whose `[` is at `start`, and returns the position after it.
    pub fn read(&mut self, start: usize, stage: &Stage) -> usize {
        let input = self.input.clone();
        let text = input.bytes();
        let (mut position, mut released) = (start, start);
        while let Some(gap) = text[position..].iter().position(|&byte| byte == b'"' || byte == b']') {
            position += gap;
            if text[position] == b']' {
                input.release(released..position);
                return position + 1;
            }
            let Some(literal) = literal_at(text, position) else { break };
            self.add(position, literal);
            position += literal.text.len();
            if position > released + STEP {
                stage.advance((position - released) as u64);
                input.release(released..position);
                released = position;
            }
        }
        text.len()
    }

    fn add(&mut self, position: usize, literal: Literal) {
        let role = match literal.content() {
            [b'0'..=b'9' | b's' | b'(' | b'D', ..] if literal.has_escapes => self.role_of(literal.decode().as_bytes()),
            content => self.role_of(content),
        };
        self.places.push(Place::new(position, literal));
        self.roles.push(role);
    }

    fn role_of(&mut self, name: &[u8]) -> Role {
        match name {
            b"system / ExternalStringData" => Role::ExternalStringData,
            b"(Document DOM trees)" => Role::DocumentTrees,
            b"system / NativeContext" => Role::NativeContext,
            b"sloppy_function_map" => Role::SloppyFunctionMap,
            b"(map descriptors)" => Role::MapDescriptors,
            [b'0'..=b'9', .., b')'] => weak_map_entry(self.places.len() as u32, name).map_or(Role::None, |entry| {
                self.weak_map_entries.push(entry);
                Role::WeakMapHalf
            }),
            _ if name.starts_with(b"Detached ") => Role::Detached,
            _ => Role::None,
        }
    }

    #[inline]
    pub fn role(&self, index: u32) -> Role {
        self.roles.get(index as usize).copied().unwrap_or(Role::None)
    }

    pub fn weak_map_entry(&self, index: u32) -> Option<WeakMapEntry> {
        let at = self.weak_map_entries.binary_search_by_key(&index, |entry| entry.string).ok()?;
        Some(self.weak_map_entries[at])
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn has(&self, index: u32) -> bool {
        (index as usize) < self.places.len()
    }

    /// Any index will do.
    pub fn prefetch(&self, indexes: impl Iterator<Item = u32> + Clone) {
        indexes.clone().for_each(|index| column::prefetch(&self.places, index as usize));
        for place in indexes.filter_map(|index| self.places.get(index as usize)) {
            column::prefetch(self.input.bytes(), place.quote());
            column::prefetch(
                self.input.bytes(),
                place.plain_text().map_or(place.quote() + size_of::<u8x32>(), |text| text.end),
            );
        }
    }

    #[inline]
    fn plain_text(&self, index: u32) -> Option<&[u8]> {
        self.input.bytes().get(self.places.get(index as usize)?.plain_text()?)
    }

    #[inline(always)]
    pub fn is(&self, index: u32, text: &str) -> bool {
        match self.plain_text(index) {
            Some(plain) => plain == text.as_bytes(),
            None => self.is_decoded(index, text),
        }
    }

    #[cold]
    fn is_decoded(&self, index: u32, text: &str) -> bool {
        self.decoded(index) == text
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Cow<'_, str> {
        self.plain_text(index).and_then(text::ascii).map_or_else(|| self.decoded(index), Cow::Borrowed)
    }

    /// Undoing escapes is slow, and a name or a piece of concatenations comes again and again.
    fn decoded(&self, index: u32) -> Cow<'_, str> {
        let mut recent = self.recent.get_or(|| RefCell::new(vec![None; RECENT_STRINGS])).borrow_mut();
        let slot = &mut recent[index as usize % RECENT_STRINGS];
        if let Some((_, text)) = slot.as_ref().filter(|(known, _)| *known == index) {
            return text.clone().into();
        }
        let text = self.decode(index);
        *slot = (text.len() <= MAX_RECENT_LENGTH).then(|| (index, text.to_string()));
        text
    }

    /// A string that a file cut short has lost gets a name that says so, and that no other has.
    fn decode(&self, index: u32) -> Cow<'_, str> {
        let literal = self.places.get(index as usize).and_then(|place| literal_at(self.input.bytes(), place.quote()));
        literal.map_or_else(|| format!("(lost name {index})").into(), Literal::decode)
    }
}

/// Reads `1 / part of key (K @3) -> value (V @5) pair in WeakMap (table @7)`. As in DevTools, a name with a line break
/// in it is none of these.
fn weak_map_entry(string: u32, name: &[u8]) -> Option<WeakMapEntry> {
    let shared = &name[name.iter().position(|byte| !byte.is_ascii_digit())?..];
    let rest = str::from_utf8(shared.strip_prefix(b" / part of key (")?.strip_suffix(b")")?).ok()?;
    let (pair, table_id) = rest.rsplit_once('@')?;
    let is_match = pair.ends_with(") pair in WeakMap (table ") && memchr::memchr2(b'\n', b'\r', shared).is_none();
    is_match.then_some(WeakMapEntry {
        string,
        table_id: table_id.parse().ok()?,
        identity: FxBuildHasher.hash_one(shared),
    })
}

/// A JSON string with its quotes.
#[derive(Clone, Copy)]
struct Literal<'a> {
    text: &'a [u8],
    has_escapes: bool,
}

#[inline(always)]
fn literal_at(text: &[u8], start: usize) -> Option<Literal<'_>> {
    let (mut position, mut has_escapes) = (start + 1, false);
    loop {
        position += quote_or_backslash(text.get(position..)?)?;
        if text[position] == b'"' {
            return Some(Literal { text: &text[start..=position], has_escapes });
        }
        (position, has_escapes) = (position + 2, true);
    }
}

/// Most strings are so short that `memchr` takes longer to start than to search.
#[inline]
fn quote_or_backslash(text: &[u8]) -> Option<usize> {
    let early = text.first_chunk().map_or(0, |&bytes| {
        let bytes = u8x32::from_array(bytes);
        (bytes.simd_eq(u8x32::splat(b'"')) | bytes.simd_eq(u8x32::splat(b'\\'))).to_bitmask()
    });
    if early != 0 { Some(early.trailing_zeros() as usize) } else { memchr::memchr2(b'"', b'\\', text) }
}

impl<'a> Literal<'a> {
    fn content(self) -> &'a [u8] {
        &self.text[1..self.text.len() - 1]
    }

    fn decode(self) -> Cow<'a, str> {
        let unescaped = self.has_escapes.then(|| serde_json::from_slice(self.text).ok()).flatten();
        unescaped.map_or_else(|| text::lossy(self.content()), |JsonText(text)| text)
    }
}
