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
