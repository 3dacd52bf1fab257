//! Examples of every type that the heap has objects of, from a walk of its pages.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::draft::FIRST_SURE_JS_TYPE;
use crate::dump::Address;
use crate::v8::heap::Heap;
use crate::v8::layout::Kind;
use crate::v8::objects::Object;
use crate::v8::pages::Page;
use crate::v8::shapes::Shape;
use crate::v8::tagged::number_at;

/// How many examples to keep from one page and in all, of one of V8's own types and of one variety of a type that has
/// many.
const OF_A_TYPE: Quota = Quota { a_page: 256, in_all: 4096 };
const OF_A_VARIETY: Quota = Quota { a_page: 8, in_all: 24 };
const SUSPECTS_A_TYPE: usize = 32;

struct Quota {
    a_page: usize,
    in_all: usize,
}

/// A type, and what else sets some of its objects apart.
type Variety = (u16, u64);

#[derive(Default)]
pub struct Survey {
    examples: BTreeMap<u16, Vec<Address>>,
    pub unreadable: u64,
}

#[derive(Default)]
struct Tally {
    /// With the page last seen, and how many examples there were before it.
    examples: FxHashMap<Variety, (Vec<Address>, Address, usize)>,
    /// Objects that have no size or that no other follows, which speak against their size rule.
    suspects: Vec<(u16, Address)>,
    unreadable: u64,
}

fn quota((_, variety): Variety) -> Quota {
    if variety == 0 { OF_A_TYPE } else { OF_A_VARIETY }
}

impl Survey {
    pub fn of(heap: &Heap, pages: &[&Page]) -> Self {
        let tally = pages.par_iter().fold(Tally::default, |mut tally, page| {
            tally.add_page(heap, page);
            tally
        });
        let tally = tally.reduce(Tally::default, Tally::merged);
        let mut examples = BTreeMap::<u16, Vec<Address>>::new();
        for (instance_type, suspect) in tally.suspects {
            let list = examples.entry(instance_type).or_default();
            list.extend((list.len() < SUSPECTS_A_TYPE).then_some(suspect));
        }
        for ((instance_type, _), (addresses, ..)) in tally.examples {
            examples.entry(instance_type).or_default().extend(addresses);
        }
        for list in examples.values_mut() {
            list.sort_unstable();
            list.dedup();
        }
        Self { examples, unreadable: tally.unreadable }
    }

    pub fn types(&self) -> impl Iterator<Item = u16> {
        self.examples.keys().copied()
    }

    pub fn addresses(&self, instance_type: u16) -> &[Address] {
        self.examples.get(&instance_type).map_or(&[], Vec::as_slice)
    }

    /// Of a type with very many varieties, an even spread.
    pub fn of_type<'h>(&self, heap: &'h Heap, instance_type: u16) -> impl Iterator<Item = Object<'h>> + Clone {
        let all = self.addresses(instance_type);
        all.iter()
            .step_by(all.len() / (OF_A_TYPE.in_all + SUSPECTS_A_TYPE + 1) + 1)
            .filter_map(|&address| heap.object_at(address))
    }

    pub fn matching<'h>(&self, heap: &'h Heap, wanted: impl Fn(Kind) -> bool) -> Vec<Object<'h>> {
        let types = self.types().filter(|&number| heap.layout.type_info(number).is_some_and(|info| wanted(info.kind)));
        types.flat_map(|number| self.of_type(heap, number)).collect()
    }

    pub fn of_kind<'h>(&self, heap: &'h Heap, kind: Kind) -> Vec<Object<'h>> {
        self.matching(heap, |found| found == kind)
    }

    pub fn named<'h>(&self, heap: &'h Heap, type_name: &str) -> Vec<Object<'h>> {
        let number = crate::consts::number_of(heap.layout.table.types, type_name);
        number.into_iter().flat_map(|number| self.of_type(heap, number as u16)).collect()
    }
}

impl Tally {
    fn add_page(&mut self, heap: &Heap, page: &Page) {
        let (bytes, fields) = (heap.area_bytes(page), &heap.layout);
        let rest = |address: Address| &bytes[(address - page.area.start) as usize..];
        let no_elements = heap.isolate.root("empty_fixed_array");
        // Maps differ in what they describe, and JavaScript objects in their map and in having elements.
        let variety = |address: Address, shape: Shape| match shape.kind {
            Kind::Map => number_at::<2>(rest(address), fields.map.instance_type).map_or(0, |described| described + 1),
            _ if shape.instance_type < FIRST_SURE_JS_TYPE => 0,
            _ => shape.map.0 + u64::from(heap.tagging.read(rest(address), fields.object.elements) == no_elements),
        };
        let census = heap.walk(page, |address, _, shape| {
            let key = (shape.instance_type, variety(address, shape));
            let (examples, last_page, before) = self.examples.entry(key).or_default();
            if *last_page != page.address {
                (*last_page, *before) = (page.address, examples.len());
            }
            if examples.len() < quota(key).in_all.min(*before + quota(key).a_page) {
                examples.push(address);
            }
        });
        self.unreadable += census.unreadable;
        let sizeless = census.first_unreadable.and_then(|address| heap.object_at(address));
        self.suspects.extend(sizeless.map(|object| (object.shape().instance_type, object.address())));
        if census.unreadable > 0 && !page.is_large() {
            heap.walk(page, |address, size, shape| {
                if !heap.is_boundary(address, rest(address), size) {
                    self.suspects.push((shape.instance_type, address));
                }
            });
        }
    }

    fn merged(mut self, later: Self) -> Self {
        for (key, (addresses, ..)) in later.examples {
            let (examples, ..) = self.examples.entry(key).or_default();
            examples.extend(addresses.into_iter().take(quota(key).in_all - examples.len()));
        }
        self.suspects.extend(later.suspects);
        Self { unreadable: self.unreadable + later.unreadable, ..self }
    }
}
