//! Reports on call trees.

mod view;

pub use view::CallView;

use std::sync::Arc;

use super::session::{OpenOptions, Subject};
use crate::error::{Error, Result};
use crate::input::Input;

pub(super) fn open(_input: Arc<Input>, _options: &OpenOptions) -> Result<Box<dyn Subject>> {
    Err(Error::usage("this build reads no profiles"))
}

pub(super) fn is_profile(_input: &Input) -> bool {
    false
}
