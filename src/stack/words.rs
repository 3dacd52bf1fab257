//! What a word of memory, or a register, appears to be.

use super::{Site, Stacks, scraps};
use crate::dump::{Address, Thread, file_name};
use crate::v8::{Detail, Tagged};

/// A thread's stack is told from its neighbours by lying in one mapping, and no further than this from its top.
const MAX_STACK_SIZE: u64 = 64 << 20;
const SHORTEST_TEXT: usize = 4;
const LONGEST_TEXT: usize = 60;

#[derive(Clone, Debug)]
pub enum Meaning {
    /// A place in a module, or in code that V8 compiled.
    Code(Site),
    Data(Site),
    Smi(i32),
    /// A pointer to an object of the heap or, with an offset, into one.
    Object {
        address: Address,
        offset: u64,
        is_weak: bool,
        type_name: String,
        preview: String,
    },
    /// One of the maps and objects that V8 has names for.
    Known {
        name: &'static str,
        address: Option<Address>,
    },
    /// An object of which only the map is known.
    Scrap {
        map: &'static str,
    },
    FrameMarker(&'static str),
    Stack {
        thread: u64,
        from_top: i64,
    },
    /// A pointer to text.
    CString(String),
    /// The word's own bytes.
    Text(String),
    /// A pointer to other memory, with the name of its mapping.
    Pointer(Option<String>),
}

impl Stacks {
    /// `place` is where the word was read, unless that was a register.
    pub fn meaning(&self, word: u64, place: Option<Address>) -> Option<Meaning> {
        let marker = || self.runtime()?.isolate(0).marker_at(place?).map(Meaning::FrameMarker);
        // Where Smis are compressed, any even number is one.
        let has_whole_smis = || self.runtime().is_some_and(|runtime| runtime.isolate(0).heap.tagging.cage().is_none());
        let smi = || Tagged(word).smi().filter(|&smi| smi != 0 && has_whole_smis()).map(Meaning::Smi);
        marker()
            .or_else(|| self.scrap(word))
            .or_else(|| self.as_pointer(word))
            .or_else(smi)
            .or_else(|| self.own_text(word).map(Meaning::Text))
    }

    fn as_pointer(&self, word: u64) -> Option<Meaning> {
        let text = || self.text_at(Address(word)).map(Meaning::CString);
        match self.holder(Address(word)) {
            Some(Meaning::Code(site) | Meaning::Data(site)) if site.function.is_none() && text().is_some() => text(),
            Some(pointer @ Meaning::Pointer(_)) => text().or(Some(pointer)),
            holder => holder,
        }
    }

    /// What `address` lies in.
    pub fn holder(&self, address: Address) -> Option<Meaning> {
        let memory = self.dump().memory();
        let mapping = memory.mapping_at(address).filter(|mapping| mapping.readable);
        let site = self.symbols().symbol(address);
        let generated = || self.runtime()?.code_at(address).map(Meaning::Code).or_else(|| self.object(address));
        if let Some(generated) = site.function.is_none().then(generated).flatten() {
            return Some(generated);
        }
        if site.module.is_some() {
            let is_code = mapping.is_none_or(|mapping| mapping.executable);
            return Some(if is_code { Meaning::Code(site) } else { Meaning::Data(site) });
        }
        if let Some((thread, top)) = self.stack_holding(address) {
            return Some(Meaning::Stack { thread: thread.id, from_top: (address - top) as i64 });
        }
        let name = mapping.and_then(|mapping| mapping.name.as_deref()).map(|name| file_name(name).to_owned());
        (mapping.is_some() || memory.region_at(address).is_some()).then_some(Meaning::Pointer(name))
    }

    fn object(&self, address: Address) -> Option<Meaning> {
        let (heap, word) = (self.runtime()?.engine.heap_containing(address)?, Tagged(address.0));
        let pointer = word.upgraded().unwrap_or(word);
        let pointed_to = heap.object(pointer);
        let object = pointed_to.or_else(|| heap.object_containing(address))?;
        if let Some(name) = heap.known_name(pointer) {
            return Some(Meaning::Known { name, address: Some(object.address()) });
        }
        Some(Meaning::Object {
            address: object.address(),
            offset: if pointed_to.is_some() { 0 } else { address - object.address() },
            is_weak: pointed_to.is_some() && pointer != word,
            type_name: object.short_type_name().to_owned(),
            preview: object.preview(Detail::BRIEF),
        })
    }

    fn scrap(&self, word: u64) -> Option<Meaning> {
        let (table, dump) = (self.given_table.filter(|table| !table.known.is_empty())?, self.dump());
        let known =
            scraps::known(table, dump, word as u32).map(|known| Meaning::Known { name: known.name, address: None });
        known.or_else(|| scraps::map_of(table, dump, word).map(|map| Meaning::Scrap { map: map.name }))
    }

    /// The thread and its stack pointer.
    pub fn stack_holding(&self, address: Address) -> Option<(&Thread, Address)> {
        let region = self.dump().memory().region_at(address)?;
        let tops = self.dump().threads().iter().filter_map(|thread| Some((thread, thread.sp()?)));
        let distance = |&(_, top): &(&Thread, Address)| top.0.abs_diff(address.0);
        tops.filter(|&(_, top)| top - region.start < region.len)
            .min_by_key(distance)
            .filter(|top| distance(top) < MAX_STACK_SIZE)
    }

    fn text_at(&self, address: Address) -> Option<String> {
        let bytes = self.dump().memory().available_from(address);
        let len = bytes.iter().take(LONGEST_TEXT).take_while(|&&byte| is_text(byte)).count();
        let ending = if len == LONGEST_TEXT { "…" } else { bytes.get(len).filter(|&&byte| byte == 0).map(|_| "")? };
        // The low bytes of a pointer are often printable by chance.
        (len > self.dump().memory().encoding().word_size - 2)
            .then(|| format!("{}{ending}", String::from_utf8_lossy(&bytes[..len])))
    }

    fn own_text(&self, word: u64) -> Option<String> {
        let encoding = self.dump().memory().encoding();
        let mut bytes = word.to_le_bytes()[..encoding.word_size].to_vec();
        if encoding.big_endian {
            bytes.reverse();
        }
        let len = bytes.iter().take_while(|&&byte| is_text(byte)).count();
        (len >= SHORTEST_TEXT && bytes[len..].iter().all(|&byte| byte == 0))
            .then(|| String::from_utf8_lossy(&bytes[..len]).into_owned())
    }
}

fn is_text(byte: u8) -> bool {
    byte.is_ascii_graphic() || byte.is_ascii_whitespace()
}
