//! Native functions' names, as people read them.

use std::borrow::Cow;

const ANONYMOUS_NAMESPACES: [&str; 2] = ["(anonymous namespace)::", "`anonymous namespace'::"];

/// A C++ or Rust name in full; any other as it is.
pub fn demangle(name: &str) -> Cow<'_, str> {
    if let Ok(rust) = rustc_demangle::try_demangle(name) {
        return format!("{rust:#}").into();
    }
    let cpp = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()?.demangle().ok());
    cpp.flatten().map_or(name.into(), Cow::Owned)
}

/// A demangled name without its return type, parameters, template arguments and anonymous namespaces.
pub fn short_name(full: &str) -> String {
    // Objective-C methods, and Rust's `<T as Trait>::method`, are nothing without their brackets.
    if full.starts_with(['-', '+', '<']) {
        return full.to_owned();
    }
    let full = ANONYMOUS_NAMESPACES.iter().fold(full.to_owned(), |name, namespace| name.replace(namespace, ""));
    let full = full.split(" [clone ").next().unwrap_or_default();
    let (mut short, mut depth, mut rest) = (String::new(), 0_usize, full);
    while let Some(character) = rest.chars().next() {
        let operator = if depth == 0 && short.ends_with("operator") { operator_name(rest) } else { "" };
        match character {
            _ if !operator.is_empty() => short.push_str(operator),
            '<' | '(' => depth += 1,
            '>' | ')' => depth = depth.saturating_sub(1),
            ' ' if depth == 0 && rest.starts_with(" const") => rest = &rest[" const".len() - 1..],
            // What came before was the return type.
            ' ' if depth == 0 && rest[1..].starts_with(|next: char| next.is_alphabetic() || next == '_') => {
                short.clear()
            }
            _ if depth == 0 => short.push(character),
            _ => {}
        }
        rest = &rest[operator.len().max(character.len_utf8())..];
    }
    if short.trim().is_empty() { full.to_owned() } else { short.trim_end_matches([' ', '&']).to_owned() }
}

/// What follows `operator` at the start of `rest`: `()`, `<<`, ` new[]`.
fn operator_name(rest: &str) -> &str {
    match rest.find('(') {
        _ if rest.starts_with(|next: char| next.is_alphanumeric() || next == '_' || next == ':') => "",
        Some(0) => rest.get(..2).unwrap_or(rest),
        parameters => &rest[..parameters.unwrap_or(rest.len())],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_all_but_their_path() {
        let cases = [
            ("_ZN4node5AbortEv", "node::Abort"),
            ("_ZN2v88internal12_GLOBAL__N_16InvokeEPNS0_7IsolateERKNS1_12InvokeParamsE", "v8::internal::Invoke"),
            ("_ZN4core9panicking9panic_fmt17h1a2b3c4d5e6f7a8bE", "core::panicking::panic_fmt"),
            ("_Znwm", "operator new"),
            ("Handle<Object> a::Call<false>(std::vector<int> const&) const [clone .part.0]", "a::Call"),
            ("a::Run(int)::{lambda(void*)#1}::operator()(void*) const", "a::Run::{lambda#1}::operator()"),
            ("a::operator<<(std::ostream&, a::B)", "a::operator<<"),
            ("-[NSApplication run]", "-[NSApplication run]"),
            ("i", "i"),
        ];
        for (name, short) in cases {
            assert_eq!(short_name(&demangle(name)), short);
        }
    }
}
