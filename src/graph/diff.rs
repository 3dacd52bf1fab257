//! How the classes of one heap differ from those of another.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::analysis::side_by_side;
use super::{Analysis, ClassId, ClassName, Classes, Ids, NodeIndex};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Amount {
    pub count: u64,
    pub size: u64,
}

impl Amount {
    /// As in a class table, a node without a size of its own is not counted.
    fn add(&mut self, size: u64) {
        self.count += u64::from(size > 0);
        self.size += size;
    }

    fn without(self, part: Self) -> Self {
        Self { count: self.count - part.count, size: self.size - part.size }
    }
}

pub struct ClassChange {
    pub name: ClassName,
    /// In the later heap, if that has the class.
    pub class: Option<ClassId>,
    pub before: Amount,
    pub after: Amount,
    /// Known only for snapshots of one process.
    pub turnover: Option<Turnover>,
}

#[derive(Clone, Copy)]
pub struct Turnover {
    pub new: Amount,
    pub freed: Amount,
}

impl ClassChange {
    pub fn count_delta(&self) -> i64 {
        self.after.count as i64 - self.before.count as i64
    }

    pub fn size_delta(&self) -> i64 {
        self.after.size as i64 - self.before.size as i64
    }
}

/// The classes that changed, the most grown first. `ids` are those of the two heaps, if they are of one process.
pub fn by_class(before: &Analysis, after: &Analysis, ids: Option<&[Ids]>) -> Vec<ClassChange> {
    let own_sizes = || (before.own_sizes(), after.own_sizes());
    let classes = || (Classes::like(after.classes(), before.graph(), before.source()), after.classes());
    let ((old_classes, new_classes), _) = side_by_side(classes, own_sizes);

    let mut changes = Vec::new();
    let mut known = FxHashMap::default();
    let mut rows_of = |classes: &Classes, is_later: bool| -> Vec<usize> {
        let row = |class| {
            // Each process numbers its scripts in its own way.
            let mut key = classes.name(class).clone();
            key.location.iter_mut().filter(|_| ids.is_none()).for_each(|location| location.script_id = 0);
            *known.entry(key).or_insert_with(|| {
                let (name, class) = (classes.name(class).clone(), is_later.then_some(class));
                changes.push(ClassChange {
                    name,
                    class,
                    before: Amount::default(),
                    after: Amount::default(),
                    turnover: None,
                });
                changes.len() - 1
            })
        };
        classes.ids().map(row).collect()
    };
    let (new_rows, old_rows) = (rows_of(new_classes, true), rows_of(&old_classes, false));
    let old = |node: NodeIndex| (old_rows[old_classes.of(node).get()], before.own_size(node));
    let new = |node: NodeIndex| (new_rows[new_classes.of(node).get()], after.own_size(node));

    let nodes = |heap: &Analysis| (0..heap.graph().node_count() as u32).map(NodeIndex);
    nodes(before).map(old).for_each(|(row, size)| changes[row].before.add(size));
    nodes(after).map(new).for_each(|(row, size)| changes[row].after.add(size));
    if let Some([old_ids, new_ids]) = ids {
        // As in DevTools, an object that changed its class was freed in one and is new in the other.
        let mut kept = vec![(Amount::default(), Amount::default()); changes.len()];
        for ((row, old_size), (new_row, new_size)) in old_ids.common(new_ids).map(|(a, b)| (old(a), new(b))) {
            if row == new_row && old_size > 0 && new_size > 0 {
                kept[row].0.add(old_size);
                kept[row].1.add(new_size);
            }
        }
        for (change, (before, after)) in changes.iter_mut().zip(kept) {
            change.turnover = Some(Turnover { new: change.after.without(after), freed: change.before.without(before) });
        }
    }
    changes.retain(|change| change.before != change.after || change.turnover.is_some_and(|all| all.new.count > 0));
    changes.sort_by(|a, b| (Reverse(a.size_delta()), &a.name).cmp(&(Reverse(b.size_delta()), &b.name)));
    changes
}
