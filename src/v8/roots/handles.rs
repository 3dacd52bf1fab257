//! Handles, through which C++ code holds objects.

use super::Search;
use crate::v8::tagged::WORD;

const NODES_A_BLOCK: u64 = 256;
/// A global handle is the object, a word of flags, and a callback with its parameter. A traced one may lack the last.
const NODE_WORDS: [u64; 2] = [4, 3];
const OWNER_WORDS: u64 = 8;
const GLOBAL_SPACE: usize = 0;
const TRACED_SPACE: usize = 1;
const STATE_SHIFT: u32 = 24;
const STRONG_STATE: u64 = 1;
const TRACED_STATE_MASK: u64 = 3;
/// How many of a block's first nodes show that it is one.
const NUMBERED_NODES: u64 = 4;
const HANDLES_A_SCOPE_BLOCK: u64 = 1022;

impl<'h> Search<'h> {
    /// The strong ones. A weak handle is how Node lets a wrapper object be collected.
    pub(super) fn global_handles(self) -> Vec<u64> {
        let state = self.heap.layout.global_handle.state_mask;
        let nodes = self.owned_objects().flat_map(|owner| self.nodes_of(owner, GLOBAL_SPACE));
        self.bounded(
            nodes.filter(|&(_, flags)| state.of(flags >> STATE_SHIFT) == STRONG_STATE).map(|(object, _)| object),
        )
    }

    /// The object and flags of each node in the first or second node space of `owner`, if it has those.
    fn nodes_of(self, owner: u64, ordinal: usize) -> impl Iterator<Item = (u64, u64)> + 'h {
        let first_block = self
            .words(owner, OWNER_WORDS)
            .filter(|&space| self.word(space, 0) == Some(owner))
            .nth(ordinal)
            .and_then(|space| self.word(space, 1));
        // After its nodes a block has the next block and the owner.
        let is_block =
            move |block: u64, node_words: u64| self.word(block, NODES_A_BLOCK * node_words + 1) == Some(owner);
        let found =
            first_block.and_then(|block| Some((block, NODE_WORDS.into_iter().find(|&words| is_block(block, words))?)));
        found.into_iter().flat_map(move |(first, node_words)| {
            let blocks = self.chain(first, move |block| self.word(block, NODES_A_BLOCK * node_words));
            blocks.take_while(move |&block| is_block(block, node_words)).flat_map(move |block| {
                (0..NODES_A_BLOCK).filter_map(move |node| {
                    self.word(block, node * node_words).zip(self.word(block, node * node_words + 1))
                })
            })
        })
    }

    /// All that are in use. Which of them a C++ object still needs, only the embedder's own collector knows.
    pub(super) fn traced_handles(self) -> Vec<u64> {
        // Older versions keep them in a second node space beside the global handles.
        let beside_global = self.owned_objects().flat_map(|owner| self.nodes_of(owner, TRACED_SPACE));
        let beside_global =
            beside_global.filter(|&(_, flags)| flags >> STATE_SHIFT & TRACED_STATE_MASK == STRONG_STATE);
        // Later their list is a member of the Isolate, or of an object that it points to.
        let place = self.heap.isolate.place;
        let members = place
            .rest(self.heap.memory())
            .zip(0..)
            .flat_map(|(word, index)| [word, (place.heap + index * WORD as u64).0]);
        self.bounded(beside_global.map(|(object, _)| object).chain(members.flat_map(|owner| self.traced_blocks(owner))))
    }

    /// A block has two or three pairs of links, its owner, its counts, and nodes of two words: the object, which is zapped in a
    /// free one, and the node's number.
    fn traced_blocks(self, owner: u64) -> impl Iterator<Item = u64> + 'h {
        let owner_index = move |block: u64| [4, 6].into_iter().find(|&index| self.word(block, index) == Some(owner));
        // The first links back to nothing, or to the list's head.
        let is_first = |&block: &u64| self.word(block, 0).is_some_and(|previous| previous == 0 || previous == owner);
        let first = self.word(owner, 0).filter(|block| owner != 0 && is_first(block));
        let blocks = self.chain(first.unwrap_or(0), move |block| self.word(block, 1));
        let nodes = blocks.map_while(move |block| {
            let counts_index = owner_index(block)? + 1;
            let capacity = self.word(block, counts_index)? >> 16 & 0xffff;
            let is_numbered = move |first: u64, node: u64| {
                self.word(block, first + 2 * node + 1).is_some_and(|word| word >> 16 & 0xffff == node)
            };
            // The counts take one word or two.
            let first = [1, 2]
                .map(|words| counts_index + words)
                .into_iter()
                .find(|&first| (0..NUMBERED_NODES).all(|node| is_numbered(first, node)))?;
            Some(
                (0..capacity)
                    .take_while(move |&node| is_numbered(first, node))
                    .filter_map(move |node| self.word(block, first + 2 * node)),
            )
        });
        nodes.flatten()
    }

    /// A count, then a vector of as many blocks as that takes.
    pub(super) fn eternal_handles(self) -> Vec<u64> {
        let blocks_of = |object: u64| {
            let (count, first, end) =
                (self.word(object, 0)? & u64::from(u32::MAX), self.word(object, 1)?, self.word(object, 2)?);
            let blocks = count.div_ceil(NODES_A_BLOCK);
            (count > 0 && end.wrapping_sub(first) == blocks * WORD as u64).then(|| (count, self.words(first, blocks)))
        };
        let handles =
            self.heap.isolate.place.rest(self.heap.memory()).filter_map(blocks_of).flat_map(|(count, blocks)| {
                let handles = blocks.flat_map(move |block| self.words(block, NODES_A_BLOCK)).take(count as usize);
                handles.take_while(move |&handle| self.heap.object(super::Tagged(handle)).is_some())
            });
        self.bounded(handles)
    }

    /// Every block is full but the last, in which the Isolate has the next free handle and the limit, side by side.
    pub(super) fn handle_scopes(self) -> Vec<u64> {
        let isolate: Vec<u64> = self.isolate_words().collect();
        let handles_of = |object: u64| {
            let (list, capacity, count) = (self.word(object, 1)?, self.word(object, 2)?, self.word(object, 3)?);
            let full = count.checked_sub(1).filter(|_| count <= capacity && capacity <= u32::MAX.into())?;
            let last = self.word(list, full).filter(|&last| last != 0)?;
            let end = last.checked_add(HANDLES_A_SCOPE_BLOCK * WORD as u64)?;
            let next = isolate
                .windows(2)
                .find(|pair| [last, pair[0], pair[1], end].is_sorted() && (pair[1] == end || pair[1] == pair[0]))?[0];
            let in_full = self.words(list, full).flat_map(move |block| self.words(block, HANDLES_A_SCOPE_BLOCK));
            Some(in_full.chain(self.words(last, (next - last) / WORD as u64)))
        };
        self.bounded(self.owned_objects().find_map(handles_of).into_iter().flatten())
    }
}
