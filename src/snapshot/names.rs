//! Node names. Most are a string's index; a name with more to it is an entry in a table of its own.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::graph::{NameId, NodeIndex};

const FIRST_VARIANT: u32 = 1 << 31;

/// A place in a script, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub script_id: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub string: u32,
    pub extra: Extra,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extra {
    None,
    /// Where the function, or the object's constructor, is defined.
    Place(Place),
    /// Shown with `Detached ` before it.
    Detached,
    /// The file's number for a type that DevTools has no rule for.
    Type(u64),
}

#[inline]
pub fn plain(string: u64) -> NameId {
    NameId(string.min(u64::from(FIRST_VARIANT - 1)) as u32)
}

#[derive(Default)]
pub struct Names {
    variants: Vec<Name>,
    ids: FxHashMap<Name, NameId>,
    /// What `extend` was last asked, and its answer.
    latest: Option<((NameId, Extra), NameId)>,
    /// By id.
    pub scripts: FxHashMap<u32, Script>,
}

pub struct Script {
    /// One of its closures, which leads to its name.
    pub closure: NodeIndex,
    pub name: OnceLock<String>,
}

impl Names {
    #[inline]
    pub fn get(&self, id: NameId) -> Name {
        match id.0.checked_sub(FIRST_VARIANT) {
            Some(variant) => self.variants[variant as usize],
            None => Name { string: id.0, extra: Extra::None },
        }
    }

    /// Frees what only `extend` needs, before the analyses take their memory.
    pub fn finished(self) -> Self {
        Self { ids: FxHashMap::default(), ..self }
    }

    #[inline]
    pub fn extend(&mut self, id: &mut NameId, extra: Extra) {
        // Instances of one class come in runs.
        match self.latest {
            Some((asked, answer)) if asked == (*id, extra) => *id = answer,
            _ => {
                let asked = (*id, extra);
                *id = self.id_of(Name { extra, ..self.get(*id) });
                self.latest = Some((asked, *id));
            }
        }
    }

    #[inline]
    fn id_of(&mut self, name: Name) -> NameId {
        // Nearly every name has been seen before, and a lookup is much cheaper than `entry`.
        self.ids.get(&name).copied().unwrap_or_else(|| {
            let new = NameId(FIRST_VARIANT + self.variants.len() as u32);
            self.variants.push(name);
            self.ids.insert(name, new);
            new
        })
    }
}
