//! A value for each of a profile's node ids.

use rustc_hash::FxHashMap;

pub type Id = u32;

/// V8 counts its nodes from 1, and an array by those numbers stays in the cache where a hash table would not. Other
/// writers may use any numbers.
pub struct ById<T> {
    low: Vec<Option<T>>,
    high: FxHashMap<Id, T>,
}

impl<T: Copy> ById<T> {
    pub fn for_nodes(count: usize) -> Self {
        Self { low: vec![None; count + 1], high: FxHashMap::default() }
    }

    /// Returns the value that it replaces.
    pub fn insert(&mut self, id: Id, value: T) -> Option<T> {
        match self.low.get_mut(id as usize) {
            Some(slot) => slot.replace(value),
            None => self.high.insert(id, value),
        }
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<T> {
        self.low.get(id as usize).copied().unwrap_or_else(|| self.high.get(&id).copied())
    }
}
