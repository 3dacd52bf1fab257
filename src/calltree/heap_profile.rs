//! `.heapprofile`: nested nodes, each with the bytes that the sampling profiler puts down to it.

use super::json::{Cursor, Flaw};
use super::profile::Frames;
use super::{Builder, FunctionIndex, Node, Profile, Unit, Weight};
use crate::progress::Stage;

#[derive(Default)]
struct Listed {
    parent: Option<usize>,
    /// `Some(None)` for the root's frame.
    function: Option<Option<FunctionIndex>>,
    size: u64,
}

/// `cursor` is inside the file's object.
pub fn read(mut cursor: Cursor) -> Result<Profile, Flaw> {
    let mut builder = Builder::new(Unit::Bytes);
    let mut listed = Vec::new();
    while let Some(name) = cursor.member()? {
        if name == "head" {
            listed = read_nodes(&mut cursor, &mut builder)?;
        } else {
            cursor.skip()?;
        }
    }
    let mut nodes: Vec<Node> = Vec::with_capacity(listed.len());
    for Listed { parent, function, size } in listed {
        let parent = parent.map_or(Node::ROOT, |parent| nodes[parent]);
        let function = function.ok_or_else(|| Flaw::Malformed("a node has no `callFrame`".to_owned()))?;
        let node = function.map_or(parent, |function| builder.child(parent, function));
        builder.add(node, Weight { amount: size, count: 0 });
        nodes.push(node);
    }
    Ok(Profile { tree: builder.finish(), warnings: Vec::new() })
}

/// A node's members may follow its children, so the tree is built only when all are read.
fn read_nodes(cursor: &mut Cursor, builder: &mut Builder) -> Result<Vec<Listed>, Flaw> {
    let (stage, mut remaining) = (Stage::begin("Reading the profile", cursor.remaining() as u64), cursor.remaining());
    let (mut frames, mut listed, mut current) = (Frames::default(), vec![Listed::default()], 0);
    cursor.expect(b'{')?;
    loop {
        match cursor.member()?.as_deref() {
            Some("children") => cursor.expect(b'[')?,
            None => match listed[current].parent {
                Some(parent) => current = parent,
                None => return Ok(listed),
            },
            Some(name) => {
                match name {
                    "callFrame" => listed[current].function = Some(frames.function(cursor.parse()?, builder)),
                    "selfSize" => listed[current].size = cursor.parse::<f64>()? as u64,
                    _ => cursor.skip()?,
                }
                continue;
            }
        }
        // Either way, the cursor is now among the children of `current`.
        if cursor.has_element() {
            cursor.expect(b'{')?;
            listed.push(Listed { parent: Some(current), ..Listed::default() });
            current = listed.len() - 1;
            stage.advance((std::mem::replace(&mut remaining, cursor.remaining()) - remaining) as u64);
        }
    }
}
