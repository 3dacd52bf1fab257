//! The exception that V8 or Node was reporting when it aborted.

use super::Isolate;
use crate::dump::Address;
use crate::v8::{Kind, Object, Tagged, WORD};

/// V8 allocates handles from blocks of this size.
const HANDLE_BLOCK: u64 = 1022 * WORD as u64;
/// How far above the last exit frame its arguments can be.
const ARGUMENT_WORDS: u64 = 16;

impl<'r> Isolate<'r> {
    /// What was thrown, from the message that V8 has just made about it. That is among the newest handles, and the
    /// Isolate has the next free handle beside the end of its block. If that block is newer still, the frames above
    /// `sp` have the handle.
    pub fn thrown(&self, sp: Address) -> Option<Tagged> {
        let words: Vec<Address> = self.heap.isolate.place.all(self.memory()).map(Address).collect();
        let is_scope =
            |pair: &&[Address]| pair[1] - pair[0] <= HANDLE_BLOCK && self.heap.pages.containing(pair[0] - 1).is_none();
        let scopes = words.windows(2).filter(|pair| self.memory().region_at(pair[0]).is_some()).filter(is_scope);
        let newest = scopes.flat_map(|pair| {
            let used = (HANDLE_BLOCK - (pair[1] - pair[0])) / WORD as u64;
            (1..=used).map(|back| pair[0] - back * WORD as u64)
        });
        let native_size = self.last_exit(sp).map_or(0, |(_, exit_sp, _)| exit_sp - sp);
        let held = (0..native_size).step_by(WORD).filter_map(|offset| self.memory().u64(sp + offset)).map(Address);
        let mut objects = newest.chain(held.clone()).filter_map(|handle| self.object_in(handle, 0));
        match objects.find(|object| object.type_name() == "JS_MESSAGE_OBJECT_TYPE") {
            Some(message) => message.tagged(self.layout.frame.message_argument),
            None => held
                .filter_map(|handle| self.object_in(handle, 0)?.of_kind(Kind::Error))
                .map(|error| error.pointer())
                .next(),
        }
    }

    /// The Error among the arguments of the last call to C++, as when Node reports a rejection.
    pub fn passed_error(&self, sp: Address) -> Option<Tagged> {
        let (.., fp) = self.last_exit(sp)?;
        let mut arguments = (0..ARGUMENT_WORDS)
            .filter_map(|index| self.object_in(fp + index * WORD as u64, self.layout.frame.arguments));
        arguments.find(|object: &Object| object.kind() == Kind::Error).map(|error| error.pointer())
    }
}
