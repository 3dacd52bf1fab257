//! `.cpuprofile`: a flat list of nodes, and the node that each sample found running.

use rayon::prelude::*;
use serde::Deserialize;
use smallvec::SmallVec;

use super::by_id::{ById, Id};
use super::json::{Cursor, Flaw};
use super::profile::{CallFrame, Frames};
use super::{Builder, FunctionIndex, Node, Profile, Unit, Weight};
use crate::error::Warning;
use crate::progress::Stage;

const SAMPLES_AT_ONCE: usize = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written<'a> {
    id: Id,
    #[serde(borrow)]
    call_frame: CallFrame<'a>,
    #[serde(default)]
    hit_count: u32,
    #[serde(default)]
    children: Vec<Id>,
    /// Profiles taken out of a trace link their nodes this way.
    parent: Option<Id>,
}

struct Listed {
    id: Id,
    function: Option<FunctionIndex>,
    hits: u32,
}

#[derive(Default)]
struct Members {
    nodes: Vec<Listed>,
    /// Parents and children.
    links: Vec<(Id, Id)>,
    samples: Vec<Id>,
    deltas: Vec<f64>,
    start: f64,
    end: f64,
}

/// `cursor` is inside the file's object.
pub fn read(cursor: Cursor) -> Result<Profile, Flaw> {
    let mut builder = Builder::new(Unit::Microseconds);
    let members = Members::read(cursor, &mut builder)?;
    let _stage = Stage::begin("Building the call tree", 0);
    let nodes = members.place_nodes(&mut builder)?;
    let mut warnings = Vec::new();
    if members.deltas.is_empty() && members.nodes.iter().any(|node| node.hits > 0) {
        members.spread_hits(&nodes, &mut builder);
        let message = "the profile has no timed samples, so times are estimated from its hit counts";
        warnings.push(Warning::new("estimated", message));
    } else {
        members.add_samples(&nodes, &mut builder)?;
    }
    Ok(Profile { tree: builder.finish(), warnings })
}

impl Members {
    fn read(mut cursor: Cursor, builder: &mut Builder) -> Result<Self, Flaw> {
        let stage = Stage::begin("Reading the profile", cursor.remaining() as u64);
        let mut members = Self::default();
        while let Some(name) = cursor.member()? {
            let before = cursor.remaining();
            match &*name {
                "nodes" => {
                    members.read_nodes(&mut cursor, builder, &stage)?;
                    continue;
                }
                "samples" => members.samples = cursor.parse()?,
                "timeDeltas" => members.deltas = cursor.parse()?,
                "startTime" => members.start = cursor.parse()?,
                "endTime" => members.end = cursor.parse()?,
                _ => cursor.skip()?,
            }
            stage.advance((before - cursor.remaining()) as u64);
        }
        if members.nodes.is_empty() { Err(Flaw::Malformed("it has no nodes".to_owned())) } else { Ok(members) }
    }

    fn read_nodes(&mut self, cursor: &mut Cursor, builder: &mut Builder, stage: &Stage) -> Result<(), Flaw> {
        let mut frames = Frames::default();
        cursor.expect(b'[')?;
        while cursor.has_element() {
            let before = cursor.remaining();
            let Written { id, call_frame, hit_count, children, parent } = cursor.parse()?;
            self.nodes.push(Listed { id, function: frames.function(call_frame, builder), hits: hit_count });
            self.links.extend(children.into_iter().map(|child| (id, child)).chain(parent.map(|parent| (parent, id))));
            stage.advance((before - cursor.remaining()) as u64);
        }
        Ok(())
    }

    /// The place in the tree of each id.
    fn place_nodes(&self, builder: &mut Builder) -> Result<ById<Node>, Flaw> {
        let parents = self.parents()?;
        builder.reserve(parents.len());
        let mut places: Vec<Option<Node>> = vec![None; parents.len()];
        for index in 0..parents.len() {
            // V8 lists a parent before its children, but other writers need not.
            let mut unplaced: SmallVec<usize, 2> = SmallVec::new();
            let mut next = Some(index);
            while let Some(node) = next.filter(|&node| places[node].is_none()) {
                if unplaced.len() > parents.len() {
                    return Err(Flaw::Cycle(self.nodes[node].id.into()));
                }
                unplaced.push(node);
                next = parents[node];
            }
            let mut place = next.and_then(|node| places[node]).unwrap_or(Node::ROOT);
            for &node in unplaced.iter().rev() {
                place = self.nodes[node].function.map_or(place, |function| builder.child(place, function));
                places[node] = Some(place);
            }
        }
        let mut by_id = ById::for_nodes(self.nodes.len());
        for (node, place) in self.nodes.iter().zip(places.into_iter().flatten()) {
            by_id.insert(node.id, place);
        }
        Ok(by_id)
    }

    /// By position in the list.
    fn parents(&self) -> Result<Vec<Option<usize>>, Flaw> {
        let mut positions = ById::for_nodes(self.nodes.len());
        for (position, node) in self.nodes.iter().enumerate() {
            if positions.insert(node.id, position).is_some() {
                return Err(Flaw::Malformed(format!("two nodes have the id {}", node.id)));
            }
        }
        let position = |id: Id| positions.get(id).ok_or(Flaw::MissingNode(id.into()));
        let mut parents = vec![None; self.nodes.len()];
        for &(parent, id) in &self.links {
            let (parent, child) = (position(parent)?, position(id)?);
            if parents[child].replace(parent).is_some_and(|earlier| earlier != parent) {
                let mut callers = std::iter::successors(Some(parent), |&node| parents[node]).take(parents.len());
                let twice = Flaw::Malformed(format!("node {id} has two parents"));
                return Err(if callers.any(|node| node == child) { Flaw::Cycle(id.into()) } else { twice });
            }
        }
        Ok(parents)
    }

    /// A sample weighs the time since the one before it. Samples come from several threads, and so out of order.
    fn add_samples(&self, nodes: &ById<Node>, builder: &mut Builder) -> Result<(), Flaw> {
        if self.samples.len() != self.deltas.len() {
            return Err(Flaw::Malformed(format!(
                "it has {} samples but {} times",
                self.samples.len(),
                self.deltas.len()
            )));
        }
        let times = self.deltas.iter().scan(0.0, |time, delta| {
            *time += delta;
            Some(f64::round(*time) as u64)
        });
        let mut samples: Vec<(u64, Id)> = times.zip(self.samples.iter().copied()).collect();
        samples.par_sort_by_key(|&(time, _)| time);
        // Both steps miss the cache in a large profile. Apart, their waits overlap.
        let node_of = |&(_, id): &(u64, Id)| nodes.get(id).ok_or(Flaw::MissingNode(id.into()));
        let mut previous = 0;
        for batch in samples.chunks(SAMPLES_AT_ONCE) {
            let sampled: Vec<Node> = batch.iter().map(node_of).collect::<Result<_, _>>()?;
            for (&(time, _), node) in batch.iter().zip(sampled) {
                builder.add(node, Weight::one(time - std::mem::replace(&mut previous, time)));
            }
        }
        Ok(())
    }

    fn spread_hits(&self, nodes: &ById<Node>, builder: &mut Builder) {
        let interval = (self.end - self.start) / self.nodes.iter().map(|node| f64::from(node.hits)).sum::<f64>();
        for (node, hits) in self.nodes.iter().filter_map(|listed| Some((nodes.get(listed.id)?, listed.hits))) {
            builder.add(node, Weight { amount: (f64::from(hits) * interval).round() as u64, count: hits.into() });
        }
    }
}
