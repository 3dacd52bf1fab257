//! The calls that differ between operating systems.

use std::fs::File;
use std::ops::Range;

/// The first run of `range` that is not a hole. Where the file system cannot tell, all of it is data.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn next_data(file: &File, range: Range<usize>) -> Option<Range<usize>> {
    use rustix::fs::{SeekFrom, seek};

    let start = match seek(file, SeekFrom::Data(range.start as u64)) {
        Ok(start) => start as usize,
        Err(rustix::io::Errno::NXIO) => return None,
        Err(_) => range.start,
    };
    let end = seek(file, SeekFrom::Hole(start as u64)).map_or(range.end, |end| range.end.min(end as usize));
    (start < end).then_some(start..end)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn next_data(_: &File, range: Range<usize>) -> Option<Range<usize>> {
    (!range.is_empty()).then_some(range)
}

/// Why the process cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(unix), allow(dead_code))]
pub enum Ending {
    Interrupted,
    /// A mapped file no longer has the page that was read.
    FileShrank,
}

/// Has `last_words` run on a thread of its own before a signal ends the process.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn before_a_signal_ends_us(last_words: fn(Ending)) -> std::io::Result<()> {
    use signal_hook::consts::{SIGBUS, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

    // SAFETY: neither call installs a handler, so no code runs in a signal's context.
    let is_ignored = |signal| unsafe {
        let previous = libc::signal(signal, libc::SIG_DFL);
        previous == libc::SIG_IGN && libc::signal(signal, previous) != libc::SIG_ERR
    };
    // Under `nohup` a hangup stays ignored. Asking also removes Rust's own handler for SIGBUS, which would end the
    // process at once; without it the faulting read repeats until the thread below has had its say.
    let wanted = [SIGBUS, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(wanted)?;
    std::thread::Builder::new().spawn(move || {
        // Once SIGXFSZ is caught, the write that passed the limit fails like one to a full disk.
        match signals.forever().find(|&signal| signal != SIGXFSZ) {
            Some(SIGBUS) => last_words(Ending::FileShrank),
            Some(signal) => {
                last_words(Ending::Interrupted);
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
            None => {}
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub fn before_a_signal_ends_us(_: fn(Ending)) -> std::io::Result<()> {
    Ok(())
}

/// Stops the process, as Ctrl-Z does outside raw mode, until the shell continues it.
pub fn suspend() {
    #[cfg(unix)]
    let _ = signal_hook::low_level::raise(signal_hook::consts::SIGTSTP);
}
