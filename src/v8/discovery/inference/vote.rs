//! Lets many objects decide, since any one of them may be dead, damaged or odd.

use std::collections::BTreeMap;

/// The lowest of the values that occur most often.
pub fn commonest<T: Ord>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::<T, usize>::new();
    values.into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().rev().max_by_key(|&(_, count)| count).map(|(value, _)| value)
}

/// The first of the candidates with the highest score, unless that is 0.
pub fn best<T>(candidates: impl IntoIterator<Item = T>, mut score: impl FnMut(&T) -> usize) -> Option<T> {
    let scored = candidates.into_iter().map(|candidate| (score(&candidate), candidate));
    let leader = scored.reduce(|leader, next| if next.0 > leader.0 { next } else { leader });
    leader.filter(|&(score, _)| score > 0).map(|(_, candidate)| candidate)
}
