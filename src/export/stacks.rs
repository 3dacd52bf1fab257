//! A call tree in the formats of other tools: folded stacks, speedscope's, and that of macOS's `sample`.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde_json::json;

use super::outline;
use crate::calltree::{CallTree, Function, Node, Step, Unit};
use crate::text;

/// `sample` lists a function at the top of stacks only from this weight on.
const MIN_TOP_WEIGHT: u64 = 5;

fn label(function: &Function) -> String {
    let label =
        function.location().map_or_else(|| function.name.clone(), |place| format!("{} ({place})", function.name));
    text::printable(&label).into_owned()
}

/// A line for each stack that has weight: its frames from the outermost, with `;` between them.
pub fn folded(tree: &CallTree, out: &mut dyn Write) -> io::Result<()> {
    let labels: Vec<String> = tree.functions().iter().map(|function| label(function).replace(';', ",")).collect();
    let (mut stack, mut lengths) = (String::new(), Vec::new());
    for step in tree.walk() {
        let Step::Enter(node) = step else {
            stack.truncate(lengths.pop().unwrap_or(0));
            continue;
        };
        lengths.push(stack.len());
        if node != Node::ROOT {
            stack.extend([if stack.is_empty() { "" } else { ";" }, &labels[tree.function_index(node).get()]]);
        }
        if tree.own(node).amount > 0 {
            writeln!(out, "{} {}", if node == Node::ROOT { Function::ROOT } else { &stack }, tree.own(node).amount)?;
        }
    }
    Ok(())
}

/// An evented profile, whose size does not grow with the depth of the stacks.
pub fn speedscope(tree: &CallTree, name: &str, out: &mut dyn Write) -> io::Result<()> {
    let frame = |function: &Function| {
        let mut frame =
            json!({ "name": function.name, "file": function.file, "line": function.line, "col": function.column });
        frame
            .as_object_mut()
            .into_iter()
            .for_each(|members| members.retain(|_, value| !value.is_null() && value != ""));
        frame
    };
    let unit = if tree.unit == Unit::Threads { "none" } else { tree.unit.name() };
    write!(
        out,
        r#"{{"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"heapgrok","shared":{{"frames":"#
    )?;
    super::json::write_value(out, &tree.functions().iter().map(frame).collect::<Vec<_>>())?;
    write!(out, r#"}},"profiles":[{{"type":"evented","name":{},"unit":"{unit}","startValue":0,"#, json!(name))?;
    write!(out, r#""endValue":{},"events":["#, tree.total(Node::ROOT).amount)?;
    let (mut at, mut separator) = (0u64, "");
    for step in tree.walk() {
        let (kind, node) = match step {
            Step::Enter(node) => ('O', node),
            Step::Leave(node) => {
                at = at.saturating_add(tree.own(node).amount);
                ('C', node)
            }
        };
        let (separator, frame) = (std::mem::replace(&mut separator, ","), tree.function_index(node).get());
        write!(out, "{separator}\n{{\"type\":\"{kind}\",\"frame\":{frame},\"at\":{at}}}")?;
    }
    writeln!(out, "]}}]}}")
}

pub fn sample(tree: &CallTree, out: &mut dyn Write) -> io::Result<()> {
    let labels: Vec<String> = tree.functions().iter().map(label).collect();
    let line = |out: &mut dyn Write, depth, weight: u64, node| {
        let mut indentation = String::new();
        outline::push_indentation(&mut indentation, depth, "  ");
        writeln!(out, "    {indentation}{weight} {}", labels[tree.function_index(node).get()])
    };
    writeln!(out, "Call graph:")?;
    let mut depth = 0;
    for step in tree.walk() {
        match step {
            Step::Enter(node) => {
                line(out, depth, tree.total(node).amount, node)?;
                depth += 1;
            }
            Step::Leave(node) => {
                if tree.own(node).amount > 0 && !tree.children(node).is_empty() {
                    line(out, depth, tree.own(node).amount, node)?;
                }
                depth -= 1;
            }
        }
    }
    let by_weight = tree.totals();
    let mut by_nodes = by_weight.clone();
    by_nodes.sort_by_key(|totals| Reverse(totals.nodes));
    writeln!(out, "\nTotal number in stack:")?;
    by_nodes
        .iter()
        .try_for_each(|totals| writeln!(out, "        {:<8}{}", totals.nodes, labels[totals.function.get()]))?;
    writeln!(out, "\nSort by top of stack, same collapsed (when >= {MIN_TOP_WEIGHT}):")?;
    let mut tops = by_weight.iter().take_while(|totals| totals.own.amount >= MIN_TOP_WEIGHT);
    tops.try_for_each(|totals| writeln!(out, "        {}        {}", labels[totals.function.get()], totals.own.amount))
}
