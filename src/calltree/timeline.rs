//! When the live objects of a timeline were allocated. Ids rise with time, and V8 notes the last one every 50 ms.

use std::ops::Range;

use super::Weight;
use super::allocations::{damaged, records};
use crate::error::{Error, Result};
use crate::graph::{NodeIndex, WideColumn};
use crate::snapshot::Snapshot;

#[derive(Clone, Debug)]
pub struct Interval {
    /// In microseconds since tracking began.
    pub time: Range<u64>,
    /// The ids that were given out meanwhile.
    pub ids: Range<u64>,
    pub live: Weight,
}

impl Interval {
    /// In order of time, without what was there when tracking began.
    pub fn all_of(snapshot: &Snapshot, sizes: &WideColumn) -> Result<Vec<Self>> {
        let fields = &snapshot.header().meta.sample_fields;
        let mut samples =
            records(snapshot, "samples", fields, ["timestamp_us", "last_assigned_id"]).map_err(damaged)?;
        samples.sort_unstable();
        let between = |pair: &[[i64; 2]]| {
            let ([start, last_before], [end, last]) = (pair[0].map(i64::unsigned_abs), pair[1].map(i64::unsigned_abs));
            Self { time: start..end, ids: last_before + 1..last + 1, live: Weight::default() }
        };
        let mut intervals: Vec<Self> = samples.windows(2).map(between).collect();
        if intervals.is_empty() {
            return Err(Error::input(
                "the snapshot has no timeline",
                "record one in DevTools, with Allocations on timeline",
            ));
        }
        for node in (0..snapshot.graph().node_count() as u32).map(NodeIndex) {
            let id = snapshot.id(node);
            // Even ids are given to the embedder's objects as the snapshot is written, and say nothing of time.
            let index = intervals.partition_point(|interval| interval.ids.end <= id);
            if let Some(interval) =
                intervals.get_mut(index).filter(|interval| id % 2 == 1 && interval.ids.contains(&id))
            {
                interval.live += Weight::one(sizes.get(node.get()));
            }
        }
        Ok(intervals)
    }

    /// One interval for consecutive ones.
    pub fn joining(intervals: &[Self]) -> Option<Self> {
        let (first, last) = (intervals.first()?, intervals.last()?);
        let mut live = Weight::default();
        intervals.iter().for_each(|interval| live += interval.live);
        Some(Self { time: first.time.start..last.time.end, ids: first.ids.start..last.ids.end, live })
    }
}
