//! The files that stay open between calls.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use crate::error::Result;
use crate::report::{OpenOptions, Session};

/// Each may hold gigabytes.
const MAX_OPEN: usize = 3;

/// The one used last comes last.
#[derive(Default)]
pub struct Shelf(Mutex<Vec<(Key, Arc<Session>)>>);

/// A file that was written again is another file.
#[derive(PartialEq)]
struct Key {
    files: Vec<(PathBuf, Option<(u64, SystemTime)>)>,
    isolate: usize,
    exe: Option<PathBuf>,
}

impl Shelf {
    pub fn session(&self, files: &[PathBuf], options: &OpenOptions) -> Result<Arc<Session>> {
        let version = |path: &PathBuf| path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
        let versions = files.iter().map(|path| (path.clone(), version(path))).collect();
        let key = Key { files: versions, isolate: options.isolate, exe: options.exe.clone() };
        let mut open = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let session = match open.iter().position(|(known, _)| *known == key) {
            Some(index) => open.remove(index).1,
            None => Arc::new(Session::of_files(files, options)?),
        };
        open.push((key, session.clone()));
        if open.len() > MAX_OPEN {
            open.remove(0);
        }
        Ok(session)
    }
}
