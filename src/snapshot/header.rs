//! The `snapshot` member: how many nodes and edges there are, and what their fields mean.

use serde::Deserialize;
use serde_json::Value;

use super::members::Members;
use crate::error::{Error, Result};
use crate::graph::{EdgeKind, Graph, NodeKind};
use crate::input::Input;
use crate::text;

/// Far more than any writer has.
const MAX_FIELDS: usize = 64;

#[derive(Deserialize)]
struct Declared {
    meta: Meta,
    node_count: u64,
    edge_count: u64,
    #[serde(default)]
    extra_native_bytes: u64,
    #[serde(default)]
    root_index: usize,
}

#[derive(Deserialize)]
pub struct Meta {
    node_fields: Vec<String>,
    node_types: Vec<Value>,
    edge_fields: Vec<String>,
    edge_types: Vec<Value>,
    #[serde(default)]
    location_fields: Vec<String>,
    #[serde(default)]
    pub trace_function_info_fields: Vec<String>,
    #[serde(default)]
    pub trace_node_fields: Vec<String>,
    #[serde(default)]
    pub sample_fields: Vec<String>,
}

pub struct Header {
    pub node_count: usize,
    pub edge_count: usize,
    pub meta: Meta,
    pub(super) extra_native_bytes: u64,
    pub(super) root: usize,
    pub(super) node: NodeFields,
    pub(super) edge: EdgeFields,
    pub(super) location: Option<LocationFields>,
    /// By the file's number for each type.
    pub(super) node_types: Vec<(NodeKind, String)>,
    pub(super) edge_types: Vec<EdgeKind>,
}

pub(super) struct NodeFields {
    pub count: usize,
    pub kind: usize,
    pub name: usize,
    pub id: usize,
    pub size: usize,
    pub edge_count: usize,
    pub trace_node: Option<usize>,
    pub detachedness: Option<usize>,
}

pub(super) struct EdgeFields {
    pub count: usize,
    pub kind: usize,
    pub name: usize,
    pub target: usize,
}

pub(super) struct LocationFields {
    pub count: usize,
    pub node: usize,
    pub script_id: usize,
    pub line: usize,
    pub column: usize,
}

impl Header {
    pub fn read(input: &Input) -> Result<Self> {
        let path = input.path().display();
        let cut_short = || {
            let cause = format!("{path} ends or is damaged before it says what it holds");
            Error::input(cause, "its writer was probably killed; write it again")
        };
        let foreign = |what: String| {
            Error::input(format!("{path} is JSON, but no heap snapshot: {what}"), "give a .heapsnapshot or a profile")
        };
        let mut members = Members::new(input.bytes());
        while let Some(name) = members.next_name() {
            if name != "snapshot" {
                members.skip(&name).ok_or_else(cut_short)?;
                continue;
            }
            let declared: Declared = match members.parse() {
                Err(error) if !error.is_data() => return Err(cut_short()),
                declared => declared.map_err(|error| foreign(error.to_string()))?,
            };
            if declared.node_count.max(declared.edge_count) > Graph::MAX_COUNT as u64 {
                let cause = format!("{path} claims over {} nodes or edges", text::count(Graph::MAX_COUNT as u64));
                return Err(Error::input(cause, "it is probably damaged; write it again"));
            }
            return Self::interpret(declared).ok_or_else(|| foreign("its nodes or edges lack a field".to_owned()));
        }
        Err(if members.is_at_end() { foreign("it has no `snapshot` member".to_owned()) } else { cut_short() })
    }

    fn interpret(Declared { meta, node_count, edge_count, extra_native_bytes, root_index }: Declared) -> Option<Self> {
        let at = |fields: &[String], name: &str| {
            fields.iter().position(|field| field == name).filter(|_| fields.len() <= MAX_FIELDS)
        };
        let node = NodeFields {
            count: meta.node_fields.len(),
            kind: at(&meta.node_fields, "type")?,
            name: at(&meta.node_fields, "name")?,
            id: at(&meta.node_fields, "id")?,
            size: at(&meta.node_fields, "self_size")?,
            edge_count: at(&meta.node_fields, "edge_count")?,
            trace_node: at(&meta.node_fields, "trace_node_id"),
            detachedness: at(&meta.node_fields, "detachedness"),
        };
        let edge = EdgeFields {
            count: meta.edge_fields.len(),
            kind: at(&meta.edge_fields, "type")?,
            name: at(&meta.edge_fields, "name_or_index")?,
            target: at(&meta.edge_fields, "to_node")?,
        };
        let location = || {
            Some(LocationFields {
                count: meta.location_fields.len(),
                node: at(&meta.location_fields, "object_index")?,
                script_id: at(&meta.location_fields, "script_id")?,
                line: at(&meta.location_fields, "line")?,
                column: at(&meta.location_fields, "column")?,
            })
        };
        let node_types = Vec::<String>::deserialize(meta.node_types.get(node.kind)?).ok()?;
        let edge_types = Vec::<String>::deserialize(meta.edge_types.get(edge.kind)?).ok()?;
        Some(Self {
            node_count: node_count as usize,
            edge_count: edge_count as usize,
            extra_native_bytes: extra_native_bytes.min(super::MAX_SIZE),
            root: root_index / node.count,
            location: location(),
            node,
            edge,
            node_types: node_types
                .into_iter()
                .map(|name| (named(&NodeKind::ALL, &name, NodeKind::Other), name))
                .collect(),
            edge_types: edge_types.iter().map(|name| named(&EdgeKind::ALL, name, EdgeKind::Internal)).collect(),
            meta,
        })
    }
}

fn named<T: Copy>(kinds: &[(T, &str)], name: &str, otherwise: T) -> T {
    kinds.iter().find(|kind| kind.1 == name).map_or(otherwise, |kind| kind.0)
}
