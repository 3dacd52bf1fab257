//! The calls that differ between operating systems.

use std::fs::File;
use std::ops::Range;

use memmap2::Mmap;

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

/// Stops counting `range` of a mapped file as our memory. It is read in again when needed.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn release(map: &Mmap, range: Range<usize>) {
    // SAFETY: the mapping is a read-only view of a file, so pages that are dropped come back unchanged.
    let _ = unsafe { map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len()) };
}

#[cfg(not(unix))]
pub fn release(_: &Mmap, _: Range<usize>) {}

pub const HUGE_PAGE: usize = 2 << 20;

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn prefer_huge_pages<T>(memory: &mut [T]) {
    let start = memory.as_mut_ptr().cast::<u8>();
    let lead = start.align_offset(HUGE_PAGE);
    let length = size_of_val(memory).saturating_sub(lead) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies inside `memory`, and this advice changes none of its bytes. A refusal costs only time.
        let _ = unsafe { rustix::mm::madvise(start.add(lead).cast(), length, rustix::mm::Advice::LinuxHugepage) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn prefer_huge_pages<T>(_: &mut [T]) {}

/// glibc clears and copies blocks of up to 32 MB under a lock that every thread may need for a small one. With the page
/// faults that can take 100 ms, so this has it map all large blocks apart.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn keep_allocator_locks_short() {
    const LARGE: libc::c_int = 1 << 20;
    // The second no longer follows the first by itself.
    for (option, bytes) in [(libc::M_MMAP_THRESHOLD, LARGE), (libc::M_TRIM_THRESHOLD, 16 * LARGE)] {
        // SAFETY: `mallopt` takes the allocator's lock, and these options only say where later blocks come from.
        unsafe { libc::mallopt(option, bytes) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn keep_allocator_locks_short() {}

/// Why the process cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(unix), allow(dead_code))]
pub enum Ending {
    Interrupted,
    /// A mapped file no longer has the page that was read.
    FileShrank,
    /// Which is what Rust does when an allocation fails.
    Aborted,
}

/// Has `last_words` run on a thread of its own before a signal ends the process.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn before_a_signal_ends_us(last_words: fn(Ending)) -> std::io::Result<()> {
    use signal_hook::consts::{SIGABRT, SIGBUS, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    const ABORT_DELAY_SECONDS: u32 = 5;

    // SAFETY: neither call installs a handler, so no code runs in a signal's context.
    let is_ignored = |signal| unsafe {
        let previous = libc::signal(signal, libc::SIG_DFL);
        previous == libc::SIG_IGN && libc::signal(signal, previous) != libc::SIG_ERR
    };
    // Under `nohup` a hangup stays ignored. Asking also removes Rust's own handler for SIGBUS, which would end the
    // process at once; without it the faulting read repeats until the thread below has had its say.
    let wanted = [SIGABRT, SIGBUS, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ];
    let mut signals = signal_hook::iterator::Signals::new(wanted.into_iter().filter(|&signal| !is_ignored(signal)))?;
    // `abort` ends the process as soon as its handlers return, so the last of them waits for the thread below.
    // SAFETY: `sleep` is async-signal-safe.
    unsafe { signal_hook::low_level::register(SIGABRT, || _ = libc::sleep(ABORT_DELAY_SECONDS)) }?;
    std::thread::Builder::new().spawn(move || {
        // Once SIGXFSZ is caught, the write that passed the limit fails like one to a full disk.
        match signals.forever().find(|&signal| signal != SIGXFSZ) {
            Some(SIGBUS) => last_words(Ending::FileShrank),
            Some(SIGABRT) => last_words(Ending::Aborted),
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
