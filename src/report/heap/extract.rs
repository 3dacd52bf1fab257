//! The whole content of a string, script, function or buffer, as bytes.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::HeapReports;
use crate::dump::Dump;
use crate::error::{Error, Result};
use crate::input::{self, Input};
use crate::report::OpenOptions;
use crate::v8::{Kind, Object};

/// Hands the content to `write`. Text is in UTF-8.
pub fn extract(
    path: &Path,
    options: &OpenOptions,
    reference: &str,
    write: impl FnOnce(&[u8]) -> Result<()>,
) -> Result<()> {
    let input = Arc::new(Input::open_known(path)?);
    if input.kind()? == input::Kind::Json {
        let cause = format!(
            "{} is no dump, and a snapshot has no buffers' bytes and only the start of each string",
            path.display()
        );
        return Err(Error::input(cause, "`inspect` shows what it has"));
    }
    let reports = HeapReports::new(Arc::new(Dump::open(input, &options.file_search())?), options)?;
    write(&content(reports.isolate()?.heap.find_object(&reference.parse()?)?)?)
}

fn content(object: Object<'_>) -> Result<Cow<'_, [u8]>> {
    let text = |string: Object| string.lossy_text(usize::MAX).map(Cow::into_owned);
    let bytes = |text: Option<String>| text.map(|text| Cow::Owned(text.into_bytes()));
    let content = match object.kind() {
        kind if kind.is_string() => bytes(text(object)),
        Kind::Script => bytes(object.as_script().and_then(|script| text(script.source()?))),
        Kind::Function => bytes(object.as_function().and_then(|function| function.source())),
        Kind::ArrayBuffer | Kind::TypedArray | Kind::DataView => object.content(0, usize::MAX),
        _ => {
            let cause = format!("{} is a {}, which has no bytes to extract", object.address(), object.graph_class());
            return Err(Error::input(cause, "name a string, script, function, Buffer or typed array"));
        }
    };
    let cause = format!("the content of {} is not in the dump", object.address());
    content.ok_or_else(|| Error::input(cause, "if it is part of Node itself, give the executable as --exe"))
}
