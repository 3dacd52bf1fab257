//! Annotations of words, for every view that shows some.

use super::ProcessView;
use crate::dump::Address;
use crate::report::{TableBuilder, Value, View};
use crate::stack::{Meaning, Site, Stacks};

pub struct Annotation {
    pub kind: &'static str,
    pub text: Value,
    pub link: Option<View>,
}

pub fn code_view(address: Address) -> View {
    const INSTRUCTIONS: usize = 400;
    View::Process(ProcessView::Disassembly { address: Some(address.0), count: INSTRUCTIONS })
}

/// `node::Abort+0x1c`, or else `node+0x8aeec`.
pub fn symbol_text(site: &Site) -> Option<String> {
    let offset = site.function_offset.filter(|&offset| offset > 0).map(|offset| format!("+{offset:#x}"));
    Some(site.label()? + &offset.unwrap_or_default())
}

pub fn annotate(word: u64, meaning: Meaning) -> Annotation {
    let memory = Some(View::memory(word));
    let (kind, text, link) = match meaning {
        Meaning::Code(site) => ("code", symbol_text(&site).into(), Some(code_view(Address(word)))),
        Meaning::Data(site) => ("data", symbol_text(&site).into(), memory),
        Meaning::Smi(number) => ("smi", Value::private(number.to_string()), None),
        Meaning::Object { address, offset, is_weak, type_name, preview } => {
            let within = if offset > 0 { format!("{offset} bytes into {address}, ") } else { String::new() };
            let text = Value::partly_private(format!("{within}{type_name}: {preview}"), within + &type_name);
            (if is_weak { "weak" } else { "object" }, text, Some(View::inspect(address.to_string())))
        }
        Meaning::Known { name, address } => {
            ("known", name.into(), address.map(|address| View::inspect(address.to_string())))
        }
        Meaning::Scrap { map } => ("object", format!("an object of {map}").into(), memory),
        Meaning::FrameMarker(name) => ("frame_marker", name.into(), None),
        Meaning::Stack { thread, from_top } => {
            let sign = if from_top < 0 { '-' } else { '+' };
            ("stack", format!("thread {thread}, sp{sign}{:#x}", from_top.unsigned_abs()).into(), memory)
        }
        Meaning::CString(text) => ("c_string", Value::private(format!("\"{text}\"")), memory),
        Meaning::Text(text) => ("text", Value::private(format!("\"{text}\"")), None),
        Meaning::Pointer(mapping) => ("pointer", mapping.into(), memory),
    };
    Annotation { kind, text, link }
}

pub fn of_word(stacks: &Stacks, word: u64, place: Option<Address>) -> Option<Annotation> {
    stacks.meaning(word, place).map(|meaning| annotate(word, meaning))
}

/// Adds the columns for a row's word and what it is, and lets Enter follow it.
pub fn with_word<T: Send + Sync + 'static>(
    table: TableBuilder<T>,
    stacks: &std::sync::Arc<Stacks>,
    word: impl Fn(&T) -> Option<u64> + Clone + Send + Sync + 'static,
    place: fn(&T) -> Option<Address>,
) -> TableBuilder<T> {
    let digits = 2 * stacks.dump().memory().encoding().word_size;
    let (stacks, value) = (stacks.clone(), word.clone());
    let annotation = move |row: &T| of_word(&stacks, word(row)?, place(row));
    let (kind, text) = (annotation.clone(), annotation.clone());
    table
        .column("value", "Value", move |row| {
            Value::or_unknown(value(row).map(|word| Value::private(format!("0x{word:0digits$x}"))))
        })
        .column("kind", "Kind", move |row| kind(row).map(|annotation| annotation.kind))
        .column("meaning", "Meaning", move |row| text(row).map(|annotation| annotation.text))
        .link(move |row| annotation(row)?.link)
}
