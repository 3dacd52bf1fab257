//! A command's arguments as a tool's schema, and a call of the tool as a command line.

use std::any::TypeId;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Command};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

use super::paging::Page;
use crate::error::{Error, Result};

pub fn describe(command: &Command) -> Tool {
    let properties = command.get_arguments().map(|argument| (name(argument), schema(argument)));
    let required: Vec<_> = command.get_arguments().filter(|argument| argument.is_required_set()).map(name).collect();
    let properties: JsonObject = properties.chain(Page::schema()).collect();
    let schema = rmcp::model::object(json!({ "type": "object", "properties": properties, "required": required }));
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    Tool::new(command.get_name().to_owned(), about, schema).annotate(ToolAnnotations::new().read_only(true))
}

/// An option goes by its long name, and a REF by the name that it has in the answers.
fn name(argument: &Arg) -> String {
    match argument.get_long().unwrap_or(argument.get_id().as_str()) {
        "reference" => "ref".to_owned(),
        other => other.replace('-', "_"),
    }
}

fn parses_to<T: 'static>(argument: &Arg) -> bool {
    argument.get_value_parser().type_id() == TypeId::of::<T>()
}

fn schema(argument: &Arg) -> Value {
    let choices: Vec<_> = argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    let value = match argument.get_action() {
        ArgAction::SetTrue => json!({ "type": "boolean" }),
        _ if !choices.is_empty() => json!({ "type": "string", "enum": choices }),
        _ if parses_to::<usize>(argument) || parses_to::<u32>(argument) => json!({ "type": "integer" }),
        _ if parses_to::<f64>(argument) => json!({ "type": "number" }),
        _ => json!({ "type": "string" }),
    };
    let mut schema = if matches!(argument.get_action(), ArgAction::Append) {
        json!({ "type": "array", "items": value })
    } else {
        value
    };
    if let Some(help) = argument.get_help() {
        schema["description"] = help.to_string().into();
    }
    schema
}

/// No value can pass for an option: options are joined to theirs, and the rest come after `--`.
pub fn command_line(command: &Command, mut given: JsonObject) -> Result<Vec<String>> {
    let (mut line, mut operands) = (vec![command.get_name().to_owned()], vec!["--".to_owned()]);
    for argument in command.get_arguments() {
        let values = match given.remove(&name(argument)).unwrap_or_default() {
            Value::Null if argument.is_required_set() => {
                return Err(Error::usage(format!("`{}` is required", name(argument))));
            }
            Value::Null | Value::Bool(false) => Vec::new(),
            Value::Array(values) => values,
            value => vec![value],
        };
        for value in values {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            // A stream could block for ever, and standard input is the connection itself.
            let is_stream =
                text == "-" || Path::new(&text).metadata().is_ok_and(|file| !file.is_file() && !file.is_dir());
            match argument.get_long() {
                _ if is_stream && parses_to::<PathBuf>(argument) => {
                    return Err(Error::usage(format!("{text} is not a file")));
                }
                Some(long) if value == true => line.push(format!("--{long}")),
                Some(long) => line.push(format!("--{long}={text}")),
                None => operands.push(text),
            }
        }
    }
    match given.keys().next() {
        Some(unknown) => Err(Error::usage(format!("{} takes no `{unknown}`", command.get_name()))),
        None => Ok([line, operands].concat()),
    }
}
