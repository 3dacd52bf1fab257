//! The environment that a process started with. It holds secrets, so no other report shows it.

use crate::dump::{Address, Dump};
use crate::error::{Error, Result};
use crate::report::{Report, Table, Value};

/// Linux's limit for one variable.
const MAX_VARIABLE_SIZE: usize = 128 * 1024;

pub fn report(dump: &Dump) -> Result<Report> {
    let missing = || {
        Error::input("the top of the main thread's stack, which has the environment, is not in the dump", "give a core")
    };
    let variables = variables(dump).ok_or_else(missing)?;
    let table = Table::of("environment", "Environment at the start", variables)
        .column("name", "Name", |variable| variable.split('=').next().unwrap_or_default().to_owned())
        .column("value", "Value", |variable| variable.split_once('=').map(|(_, value)| Value::private(value)))
        .when_empty("The process had no environment variables.")
        .top_rows(usize::MAX);
    Ok(Report::new("Environment at the start").with_main(table))
}

/// Above all frames the kernel puts the number of arguments, their addresses, a zero, those of the variables, and a zero.
fn variables(dump: &Dump) -> Option<Vec<String>> {
    let (memory, top) = (dump.memory(), dump.main_thread()?.sp()?);
    let (stack, encoding) = (memory.bytes_from(top), memory.encoding());
    let words: Vec<u64> = (0..).map_while(|index| encoding.word(stack, index)).collect();
    let is_on_stack = |word: &u64| Address(*word) - top < stack.len() as u64;
    // The last list like that: `main` and its callers have copies of the count, but not of the list.
    let list = (0..words.len()).rev().find_map(|index| {
        let after = &words[index + 1..];
        let count = usize::try_from(words[index]).ok().filter(|&count| count > 0 && after.get(count) == Some(&0))?;
        after[..count]
            .iter()
            .all(is_on_stack)
            .then(|| &after[count + 1..])
            .filter(|rest| rest.first().is_some_and(|next| *next == 0 || is_on_stack(next)))
    })?;
    Some(
        list.iter()
            .take_while(|word| is_on_stack(word))
            .filter_map(|&text| memory.c_string(Address(text), MAX_VARIABLE_SIZE))
            .collect(),
    )
}
