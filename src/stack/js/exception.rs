//! The exception that V8 or Node was reporting when it aborted.

use super::Isolate;
use crate::dump::Address;
use crate::v8::{Kind, Object, Tagged, WORD};

/// V8 allocates handles from blocks of this size.
const HANDLE_BLOCK: u64 = 1022 * WORD as u64;
/// The handles that reporting makes after the one for its message.
const RECENT_HANDLES: u64 = 24;
/// How far above the last exit frame its arguments can be.
const ARGUMENT_WORDS: u64 = 16;

impl<'r> Isolate<'r> {
    /// What was thrown, from the message that V8 has just made about it. That is among the newest handles, and the
    /// Isolate has the next free handle beside the end of its block.
    pub fn thrown(&self) -> Option<Tagged> {
        let words: Vec<u64> = self.heap.isolate.place.data(self.memory()).collect();
        let scopes =
            words.windows(2).filter(|pair| pair[1].wrapping_sub(pair[0]) <= HANDLE_BLOCK).map(|pair| Address(pair[0]));
        let handles = scopes.filter(|&next| self.heap.pages.containing(next - 1).is_none());
        let mut objects = handles
            .flat_map(|next| (1..=RECENT_HANDLES).filter_map(move |back| self.object_in(next - back * WORD as u64, 0)));
        objects
            .find(|object| object.type_name() == "JS_MESSAGE_OBJECT_TYPE")?
            .tagged(self.layout.frame.message_argument)
    }

    /// The Error among the arguments of the last call to C++, as when Node reports a rejection.
    pub fn passed_error(&self, sp: Address) -> Option<Tagged> {
        let (.., fp) = self.last_exit(sp)?;
        let mut arguments = (0..ARGUMENT_WORDS)
            .filter_map(|index| self.object_in(fp + index * WORD as u64, self.layout.frame.arguments));
        arguments.find(|object: &Object| object.kind() == Kind::Error).map(|error| error.pointer())
    }
}
