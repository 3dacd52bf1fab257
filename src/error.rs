//! What can go wrong, in words for the person at the terminal.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, as one line that names the cause and the next step.
///
/// It is `Clone` so that the outcome of a computation that runs once can be kept and handed out again.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The file cannot answer the question.
    #[error("{cause}; {next_step}")]
    Input { cause: String, next_step: String },
    /// The question is malformed.
    #[error("{0}")]
    Usage(String),
    #[error("cannot {action} {}: {reason}", path.display())]
    File { action: &'static str, path: PathBuf, reason: String },
    /// The answer was given, and is over the limit that `--fail-above` set.
    #[error("{0}")]
    Exceeded(String),
    /// Whoever read our output has stopped, as `head` does.
    #[error("the output was closed")]
    OutputClosed,
}

impl Error {
    pub fn input(cause: impl Display, next_step: impl Display) -> Self {
        Self::Input { cause: cause.to_string(), next_step: next_step.to_string() }
    }

    pub fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string())
    }

    /// A bug of ours, caught so that the session can go on.
    pub fn from_panic(payload: &(dyn std::any::Any + Send)) -> Self {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::input(format!("heapgrok failed here ({})", message.unwrap_or("a panic")), "please report it as a bug")
    }

    /// For `map_err`: `action` completes "cannot …".
    pub fn file(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::File { action, path: path.to_owned(), reason: error.to_string() },
        }
    }
}

/// Something missing, approximate or partial in a result that is still worth giving.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Warning {
    /// A stable `snake_case` name for scripts.
    pub code: &'static str,
    pub message: String,
}

impl Warning {
    pub fn new(code: &'static str, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }
}
