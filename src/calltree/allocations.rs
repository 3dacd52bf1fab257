//! Where the live objects of a snapshot were allocated, if V8 was tracking that.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::json::{Cursor, Flaw};
use super::{Builder, CallTree, Function, FunctionIndex, Node, Unit, Weight};
use crate::error::{Error, Result};
use crate::graph::{NodeIndex, WideColumn};
use crate::snapshot::Snapshot;

pub struct Allocations {
    /// Live bytes and objects by stack.
    pub tree: Arc<CallTree>,
    /// The objects that have no stack: most were there before tracking began.
    pub untracked: Weight,
    places: FxHashMap<u64, Node>,
}

impl Allocations {
    pub fn read(snapshot: &Snapshot, sizes: &WideColumn) -> Result<Self> {
        let mut builder = Builder::new(Unit::Bytes);
        let places = read_traces(snapshot, &mut builder).map_err(damaged)?;
        if places.is_empty() {
            let next_step = "record an allocation timeline with stack traces, or run node --track-heap-objects";
            return Err(Error::input("the snapshot has no allocation stacks", next_step));
        }
        let mut untracked = Weight::default();
        for node in (0..snapshot.graph().node_count() as u32).map(NodeIndex) {
            let weight = Weight::one(sizes.get(node.get()));
            match snapshot.trace_node(node).into() {
                0 => untracked += weight,
                id => builder.add(*places.get(&id).ok_or_else(|| damaged(Flaw::MissingNode(id)))?, weight),
            }
        }
        Ok(Self { tree: builder.finish().into(), untracked, places })
    }

    /// Innermost first; empty where it is not known.
    pub fn stack_of(&self, snapshot: &Snapshot, node: NodeIndex) -> Vec<Function> {
        let place = self.places.get(&snapshot.trace_node(node).into()).copied().unwrap_or(Node::ROOT);
        self.tree.stack(place).map(|call| self.tree.function(call).clone()).collect()
    }
}

pub(super) fn damaged(flaw: Flaw) -> Error {
    Error::input(format!("the snapshot's record of allocations {flaw}"), "record it again")
}

/// The wanted fields of each record in a member that is a flat array of numbers.
pub(super) fn records<const N: usize>(
    snapshot: &Snapshot,
    member: &str,
    fields: &[String],
    wanted: [&str; N],
) -> Result<Vec<[i64; N]>, Flaw> {
    let numbers: Vec<i64> = snapshot.member(member).map_or(Ok(Vec::new()), serde_json::from_slice)?;
    if numbers.is_empty() {
        return Ok(Vec::new());
    }
    let positions = positions(fields, wanted)?;
    Ok(numbers.chunks_exact(fields.len()).map(|record| positions.map(|position| record[position])).collect())
}

fn positions<const N: usize>(fields: &[String], wanted: [&str; N]) -> Result<[usize; N], Flaw> {
    let mut positions = [0; N];
    for (position, name) in positions.iter_mut().zip(wanted) {
        let missing = || Flaw::Malformed(format!("it lacks the field `{name}`"));
        *position = fields.iter().position(|field| field == name).ok_or_else(missing)?;
    }
    Ok(positions)
}

/// The declared number of functions can be too low, and is not used.
fn read_functions(snapshot: &Snapshot, builder: &mut Builder) -> Result<Vec<FunctionIndex>, Flaw> {
    let fields = &snapshot.header().meta.trace_function_info_fields;
    let functions = records(snapshot, "trace_function_infos", fields, ["name", "script_name", "line", "column"])?;
    let string = |index: i64| snapshot.string(index as u32);
    let index = |[name, file, line, column]: [i64; 4]| {
        builder.function(Function::at(&string(name), &string(file), line, column))
    };
    Ok(functions.into_iter().map(index).collect())
}

/// A list of nodes is their fields one after another, and the last field of each is the list of its children.
fn read_traces(snapshot: &Snapshot, builder: &mut Builder) -> Result<FxHashMap<u64, Node>, Flaw> {
    let mut places = FxHashMap::default();
    let functions = read_functions(snapshot, builder)?;
    let Some(text) = snapshot.member("trace_tree").filter(|_| !functions.is_empty()) else { return Ok(places) };
    let fields = snapshot.header().meta.trace_node_fields.split_last().map_or(&[][..], |(_, numbers)| numbers);
    let [id, function] = positions(fields, ["id", "function_info_index"])?;
    let (mut cursor, mut record) = (Cursor::new(text), vec![0u64; fields.len()]);
    let mut open: Vec<Option<Node>> = vec![None];
    cursor.expect(b'[')?;
    while let Some(&parent) = open.last() {
        if !cursor.has_element() {
            open.pop();
            continue;
        }
        for number in &mut record {
            *number = cursor.parse()?;
            cursor.expect(b',')?;
        }
        let missing = || Flaw::Malformed(format!("it names function {}, which is missing", record[function]));
        let function = *functions.get(record[function] as usize).ok_or_else(missing)?;
        let node = parent.map_or(Node::ROOT, |parent| builder.child(parent, function));
        places.insert(record[id], node);
        cursor.expect(b'[')?;
        open.push(Some(node));
    }
    Ok(places)
}
