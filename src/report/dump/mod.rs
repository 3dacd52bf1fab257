//! Reports on a core or minidump.

mod view;

pub use view::ProcessView;

use std::sync::Arc;

use super::session::{OpenOptions, Subject};
use crate::error::{Error, Result};
use crate::input::Input;

pub(super) fn open(_input: Arc<Input>, _options: &OpenOptions) -> Result<Box<dyn Subject>> {
    Err(Error::usage("this build reads no dumps"))
}
