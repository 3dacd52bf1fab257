//! A short text that is appended millions of times.

/// A copy of this fixed length is several times as fast as one of the text alone.
const HEAD: usize = 32;

#[derive(Default)]
pub struct Snippet {
    len: usize,
    head: [u8; HEAD],
    /// All of a longer one.
    whole: Vec<u8>,
}

impl Snippet {
    pub fn new(text: &[u8]) -> Self {
        let mut snippet = Self::default();
        snippet.set(text);
        snippet
    }

    pub fn set(&mut self, text: &[u8]) {
        self.len = text.len();
        match self.head.get_mut(..text.len()) {
            Some(head) => head.copy_from_slice(text),
            None => text.clone_into(&mut self.whole),
        }
    }

    #[inline(always)]
    pub fn push_to(&self, out: &mut Vec<u8>) {
        if self.len > HEAD {
            return out.extend_from_slice(&self.whole);
        }
        let end = out.len() + self.len;
        out.extend_from_slice(&self.head);
        out.truncate(end);
    }
}
