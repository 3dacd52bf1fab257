//! Size rules, chosen so that each object ends where the next begins.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Failure;
use super::draft::{Draft, TypeName};
use super::survey::Survey;
use super::vote::{best, commonest};
use crate::consts::{CONVENTIONS, Formula};
use crate::dump::Address;
use crate::v8::heap::Heap;
use crate::v8::pages::Page;
use crate::v8::tagged::Tagged;

/// The first rounds walk only this many pages.
const SAMPLED_PAGES: usize = 32;
/// A round's rules let the next find better examples. Two or three settle it.
const MAX_ROUNDS: usize = 4;
const SCALES: [usize; 7] = [1, 2, 4, 8, 12, 16, 24];
const MAX_HEADER: usize = 256;
const EXAMPLES: usize = 128;
const CONVINCING_SIZES: usize = 3;
const MAX_FREE_SPACES: usize = 256;
/// The size of an object that reaches to the next.
const OPEN: &str = "0";

/// An object, and the rest of its page.
type Example<'h> = (Address, &'h [u8]);

/// A formula, and what it gives for each example.
struct Rule {
    text: String,
    sizes: Vec<Option<usize>>,
}

struct Fitter<'h> {
    heap: &'h Heap,
    to_try: &'h [Formula],
}

/// Returns a survey of the whole heap, by the rules that it has found.
pub fn settle(draft: &mut Draft) -> Result<Survey, Failure> {
    let to_try = CONVENTIONS.sizes_to_try(draft.tagging.size());
    let mut survey = Survey::default();
    for is_sample in [true, false] {
        for round in 1..=MAX_ROUNDS {
            let heap = draft.heap()?;
            let (fitter, pages) = (Fitter { heap: &heap, to_try: &to_try }, pages(&heap, is_sample));
            let before = draft.sizes.clone();
            survey = Survey::of(&heap, &pages);
            if is_sample || round < MAX_ROUNDS {
                fitter.fit_all(draft, &survey, &pages);
            }
            if draft.sizes == before {
                break;
            }
        }
        if is_sample {
            draft.choose(&["allocation_area"], |heap| {
                usize::MAX - Survey::of(heap, &pages(heap, true)).unreadable as usize
            });
        }
    }
    Ok(survey)
}

/// A sample takes from each space in turn, and those pages first that hold an allocation area.
fn pages(heap: &Heap, is_sample: bool) -> Vec<&Page> {
    let mut pages: Vec<&Page> = heap.pages.all().iter().filter(|page| page.is_in_use()).collect();
    if is_sample {
        pages.retain(|page| !page.is_large());
        pages.sort_by_key(|page| (page.space, page.unused.is_empty()));
        let spaces = pages.chunk_by(|a, b| a.space == b.space);
        let mut in_turn: Vec<(usize, &Page)> = spaces.flat_map(|space| space.iter().copied().enumerate()).collect();
        in_turn.sort_by_key(|&(turn, _)| turn);
        pages = in_turn.into_iter().take(SAMPLED_PAGES).map(|(_, page)| page).collect();
    }
    pages
}

impl<'h> Fitter<'h> {
    fn fit_all(&self, draft: &mut Draft, survey: &Survey, pages: &[&Page]) {
        if let Some(free_space) = draft.number_of("FREE_SPACE").filter(|number| !draft.sizes.contains_key(number)) {
            let rule = self.best_of("FREE_SPACE", &self.free_spaces(free_space, pages));
            draft.sizes.extend(rule.map(|rule| (free_space, rule.text)));
        }
        for number in survey.types() {
            let examples = self.examples(survey.addresses(number));
            let own_rule = match draft.types.get(&number) {
                Some(TypeName::Exact("FIXED_ARRAY")) => self.best_of("array", &examples),
                Some(TypeName::Exact(name)) => self.best_of(name, &examples),
                _ => None,
            };
            if !examples.is_empty() {
                let rule = own_rule.or_else(|| self.fit(&examples));
                draft.sizes.insert(number, rule.map_or(OPEN.to_owned(), |rule| rule.text));
            }
        }
    }

    /// Of those that have a size of their own: an even spread, one of each size, and some that the rule so far fails on.
    fn examples(&self, addresses: &[Address]) -> Vec<Example<'h>> {
        let first = addresses.first().and_then(|&first| self.heap.object_at(first));
        if first.is_none_or(|first| first.kind().is_string() || !first.has_own_size()) {
            return Vec::new();
        }
        let all = addresses.iter().filter_map(|&address| Some((address, self.heap.bytes_from(address)?)));
        let (mut sizes, mut failures) = (FxHashSet::default(), 0);
        let is_example = |(index, example): &(usize, Example)| {
            let size = self.heap.object_at(example.0).and_then(|object| object.size());
            let is_new = sizes.len() < EXAMPLES / 4 && sizes.insert(size);
            let is_failure = failures < EXAMPLES / 16 && !self.ends_at_boundary(example, size);
            failures += usize::from(is_failure);
            is_new || is_failure || index.is_multiple_of(addresses.len() / EXAMPLES + 1)
        };
        all.enumerate().filter(is_example).map(|(_, example)| example).collect()
    }

    /// The walk reports none, and their stale contents look like objects.
    fn free_spaces(&self, instance_type: u16, pages: &[&Page]) -> Vec<Example<'h>> {
        let is_map = |root: &Tagged| self.heap.shape(*root).is_some_and(|shape| shape.instance_type == instance_type);
        let map = self.heap.isolate.place.data(self.heap.memory()).map(Tagged).find(is_map);
        let on_page = |page: &&Page| {
            let (start, bytes) = (page.area.start, self.heap.area_bytes(page));
            let offsets = (0..bytes.len()).step_by(self.heap.tagging.size());
            offsets
                .filter(move |&offset| self.heap.tagging.read(bytes, offset) == map)
                .map(move |offset| (start + offset as u64, &bytes[offset..]))
        };
        pages.iter().flat_map(on_page).take(MAX_FREE_SPACES).collect()
    }

    fn family(&self, name: &str) -> impl Iterator<Item = &'h Formula> {
        self.to_try.iter().filter(move |rule| rule.name == name)
    }

    fn ends_at_boundary(&self, &(address, rest): &Example, size: Option<usize>) -> bool {
        let size = size.map_or(0, |size| self.heap.tagging.aligned(size as u64) as usize);
        (1..=rest.len()).contains(&size) && self.heap.is_boundary(address, rest, size)
    }

    /// A number that is no length can lead to a later object by chance. Those in between then show their raw fields.
    fn has_only_values(&self, (_, rest): &Example, size: Option<usize>) -> bool {
        let (tagging, slot) = (self.heap.tagging, self.heap.tagging.size());
        let slots = (2 * slot..size.unwrap_or(0).min(MAX_HEADER)).step_by(slot);
        slots.filter_map(|offset| tagging.read(rest, offset)).all(|value| {
            value.smi().is_some() || value.is_cleared() || self.heap.pages.containing(Address(value.0)).is_some()
        })
    }

    fn applied(&self, rule: &Formula, examples: &[Example]) -> Rule {
        let sizes = examples.iter().map(|&(address, rest)| self.heap.evaluate(rule, address, rest)).collect();
        Rule { text: rule.text.to_owned(), sizes }
    }

    fn fitting(&self, rule: &Rule, examples: &[Example]) -> usize {
        examples.iter().zip(&rule.sizes).filter(|&(example, &size)| self.ends_at_boundary(example, size)).count()
    }

    fn best_of(&self, family: &str, examples: &[Example]) -> Option<Rule> {
        best(self.family(family).map(|rule| self.applied(rule, examples)), |rule| self.fitting(rule, examples))
    }

    /// A few examples may be none, or be followed by damage. So a rule may fail on some, if it holds for many sizes.
    fn holds(&self, rule: &Rule, examples: &[Example]) -> bool {
        let fitting = examples.iter().zip(&rule.sizes).filter(|&(example, &size)| self.ends_at_boundary(example, size));
        let sizes: Vec<_> = fitting.map(|(_, size)| size).collect();
        let failures = examples.len() - sizes.len();
        failures == 0 || failures * 8 <= examples.len() && BTreeSet::from_iter(sizes).len() >= CONVINCING_SIZES
    }

    fn fit(&self, examples: &[Example]) -> Option<Rule> {
        let (pages, holds) = (&self.heap.pages, |rule: &Rule| self.holds(rule, examples));
        if examples.iter().any(|example| pages.of_object(example.0).is_some_and(|page| pages.get(page).is_code())) {
            return self.best_of("instructions", examples).filter(holds);
        }
        // Half of a pointer can pass for a length. After an object that is only a map, that pointer is the next one's map.
        let tagging = self.heap.tagging;
        let starts_with_pointer =
            |(_, rest): &Example| tagging.read(rest, tagging.size()).and_then(|word| self.heap.object(word)).is_some();
        // An array can hold maps, which look like the start of the next object. Most others end at the first.
        let array = self.best_of("array", examples).filter(|_| !examples.iter().all(starts_with_pointer));
        let is_array = |(example, &size)| self.ends_at_boundary(example, size) && self.has_only_values(example, size);
        if array.as_ref().is_some_and(|array| examples.iter().zip(&array.sizes).all(is_array)) {
            return array;
        }
        let distances: Vec<usize> =
            examples.iter().map(|&(address, rest)| self.heap.distance_to_next(address, rest)).collect();
        let exact = |rule: &Rule| {
            let sizes = rule.sizes.iter().map(|size| size.map(|size| self.heap.tagging.aligned(size as u64) as usize));
            sizes.zip(&distances).filter(|&(size, &distance)| size == Some(distance)).count()
        };
        let irregular = self.family("irregular").map(|rule| self.applied(rule, examples));
        best(array.into_iter().chain(self.linear_rules(examples, &distances)).chain(irregular), exact).filter(holds)
    }

    /// Those with the shortest header first: examples that are all of one length fit many.
    fn linear_rules(&self, examples: &[Example], distances: &[usize]) -> impl Iterator<Item = Rule> {
        let (slot, mut rules) = (self.heap.tagging.size(), Vec::new());
        for length in self.family("length").map(|length| self.applied(length, examples)) {
            for scale in SCALES {
                let rests = length
                    .sizes
                    .iter()
                    .zip(distances)
                    .filter_map(|(length, distance)| distance.checked_sub(scale * (*length)?));
                let Some(rest) = commonest(rests.filter(|rest| (slot..=MAX_HEADER).contains(rest))) else { continue };
                // Rounding up hides the exact size of the header in most objects.
                let uncertain = if scale < slot { slot - 1 } else { 0 };
                for base in (rest - uncertain..=rest).rev() {
                    let sizes = length.sizes.iter().map(|length| length.map(|length| base + scale * length)).collect();
                    rules.push((
                        (base.next_multiple_of(slot), scale),
                        Rule { text: format!("{base} + {scale} * {}", length.text), sizes },
                    ));
                }
            }
        }
        rules.sort_by_key(|&(order, _)| order);
        rules.into_iter().map(|(_, rule)| rule)
    }
}
