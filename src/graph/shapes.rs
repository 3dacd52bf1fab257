//! Names for plain objects, such as `{id, name}`, from the sets of properties that many of them share.

use std::borrow::Cow;
use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{NodeIndex, Source, quoted};

/// In UTF-16 code units. A name takes no further property once that would make it longer.
const MAX_NAME_LENGTH: usize = 120;
const MIN_OBJECTS: usize = 2;
/// A name must fit at least one in this many plain objects.
const MIN_SHARE: usize = 1000;

/// Plain objects with the same properties.
#[derive(Clone, Copy)]
pub struct Sample {
    pub first: NodeIndex,
    pub count: usize,
}

struct Shape {
    name: String,
    /// Sorted.
    properties: Vec<usize>,
}

pub struct Shapes {
    /// The most common first.
    shapes: Vec<Shape>,
    property_numbers: FxHashMap<String, usize>,
    /// For each property, the shapes in which it is the one with the highest number, and so the rarest.
    by_rarest_property: Vec<Vec<usize>>,
}

impl Shapes {
    pub fn infer(source: &dyn Source, samples: &[Sample]) -> Self {
        let proposals: Vec<_> =
            samples.par_iter().map(|sample| (propose(source.property_names(sample.first)).0, *sample)).collect();
        let mut merged = FxHashMap::<String, Sample>::default();
        for (name, sample) in proposals {
            let total = merged.entry(name).or_insert(Sample { count: 0, ..sample });
            *total = Sample { first: total.first.min(sample.first), count: total.count + sample.count };
        }
        let object_count: usize = samples.iter().map(|sample| sample.count).sum();
        let needed = MIN_OBJECTS.max(object_count.div_ceil(MIN_SHARE));
        let mut common: Vec<Sample> = merged.into_values().filter(|sample| sample.count >= needed).collect();
        common.sort_unstable_by_key(|sample| (Reverse(sample.count), sample.first));

        let mut shapes =
            Self { shapes: Vec::new(), property_numbers: FxHashMap::default(), by_rarest_property: Vec::new() };
        for sample in common {
            let (name, properties) = propose(source.property_names(sample.first));
            shapes.add(name, properties);
        }
        shapes
    }

    fn add(&mut self, name: String, properties: Vec<Cow<'_, str>>) {
        let number = |property: Cow<'_, str>| {
            let next = self.property_numbers.len();
            *self.property_numbers.entry(property.into_owned()).or_insert(next)
        };
        let mut properties: Vec<usize> = properties.into_iter().map(number).collect();
        properties.sort_unstable();
        let Some(&rarest) = properties.last() else { return };
        self.by_rarest_property.resize(self.property_numbers.len(), Vec::new());
        self.by_rarest_property[rarest].push(self.shapes.len());
        self.shapes.push(Shape { name, properties });
    }

    /// The shape with the most properties of those that the object has all of. The more common wins a tie.
    pub fn best_name(&self, properties: &[Cow<'_, str>]) -> Option<&str> {
        let mut own: Vec<usize> =
            properties.iter().filter_map(|property| self.property_numbers.get(&**property).copied()).collect();
        own.sort_unstable();
        let fits = |&&shape: &&usize| {
            let mut own = own.iter();
            self.shapes[shape].properties.iter().all(|needed| own.find(|&held| held >= needed) == Some(needed))
        };
        let candidates = own.chunk_by(usize::eq).flat_map(|same| &self.by_rarest_property[same[0]]).filter(fits);
        let best = candidates.min_by_key(|&&shape| (Reverse(self.shapes[shape].properties.len()), shape))?;
        Some(&self.shapes[*best].name)
    }
}

/// The name that an object with these properties would like, and the properties in it.
fn propose(mut properties: Vec<Cow<'_, str>>) -> (String, Vec<Cow<'_, str>>) {
    properties.retain(|property| property != "__proto__");
    let mut name = String::from("{");
    let mut taken = 0;
    for property in &properties {
        let spelled = if property.contains([',', '\'', '"', '{', '}']) { &quoted(property) } else { &**property };
        if name.len() > 1 {
            if name.encode_utf16().count() + spelled.encode_utf16().count() > MAX_NAME_LENGTH {
                break;
            }
            name.push_str(", ");
        }
        name.push_str(spelled);
        taken += 1;
    }
    properties.truncate(taken);
    (name + "}", properties)
}
