//! Writes one part of a long output while the next is being made.

use std::io::{self, Write};

/// This thread writes `parts`, and the others do `work`.
pub fn while_writing<'a, T: Send>(
    out: &mut dyn Write,
    mut parts: impl Iterator<Item = &'a [u8]>,
    work: impl FnOnce() -> T + Send,
) -> io::Result<T> {
    let mut made = None;
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| made = Some(work()));
        parts.try_for_each(|part| out.write_all(part))
    })?;
    Ok(made.expect("a scope waits for its work"))
}
