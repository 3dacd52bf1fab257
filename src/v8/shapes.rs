//! What each map says about its instances, read once. Checking a map takes longer than the rest of opening an object.

use std::sync::{Arc, OnceLock};

use super::layout::{Kind, SizeRule, TypeInfo};
use super::tagged::{Tagged, WORD};
use crate::dump::Address;

/// More than most heaps have maps.
const TREES: usize = 1 << 14;
const BRANCHES: usize = 4;

#[derive(Debug)]
pub struct Shape {
    /// After any forwarding.
    pub map: Address,
    pub instance_type: u16,
    /// That of `info`, a read nearer.
    pub kind: Kind,
    pub info: Arc<TypeInfo>,
    /// The offset of the first property in a JavaScript object itself.
    pub in_object_start: usize,
    pub(super) size: SizeRule,
}

/// By the word that points to the map. It only grows, so threads read it without a lock and objects borrow from it.
pub struct Shapes(Box<[Link; TREES]>);

type Link = OnceLock<Box<Node>>;

struct Node {
    map_word: Tagged,
    shape: Shape,
    /// Each level goes by the next bits of the word's hash. No two words have the same, which bounds the depth.
    below: [Link; BRANCHES],
}

impl Shapes {
    pub fn new() -> Self {
        let links: Box<[Link]> = (0..TREES).map(|_| Link::new()).collect();
        Self(links.try_into().ok().expect("there is a link for each tree"))
    }

    /// `read` is asked only if the word is not yet known to lead to a map.
    #[inline(always)]
    pub fn get(&self, map_word: Tagged, read: impl FnOnce() -> Option<Shape>) -> Option<&Shape> {
        let mut place = Place::first(self, map_word);
        while let Some(node) = place.link.get() {
            if node.map_word == map_word {
                return Some(&node.shape);
            }
            place = place.below(node);
        }
        Some(place.add(map_word, read()?))
    }
}

struct Place<'a> {
    link: &'a Link,
    hash: u64,
}

impl<'a> Place<'a> {
    #[inline(always)]
    fn first(shapes: &'a Shapes, map_word: Tagged) -> Self {
        let link = &shapes.0[map_word.0 as usize / WORD % TREES];
        Self { link, hash: map_word.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) }
    }

    #[inline(always)]
    fn below(self, node: &'a Node) -> Self {
        let hash = self.hash.rotate_left(BRANCHES.ilog2());
        Self { link: &node.below[hash as usize % BRANCHES], hash }
    }

    /// Another thread may fill the link first, with this map or another.
    #[cold]
    fn add(mut self, map_word: Tagged, shape: Shape) -> &'a Shape {
        let mut new = Some(Box::new(Node { map_word, shape, below: Default::default() }));
        loop {
            let node = self.link.get_or_init(|| new.take().expect("the loop ends once it is taken"));
            if node.map_word == map_word {
                return &node.shape;
            }
            self = self.below(node);
        }
    }
}
