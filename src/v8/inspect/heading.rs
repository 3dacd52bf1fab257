//! What `util.inspect` calls an object. It takes a walk along the prototypes, so each hidden class's is kept.

use std::sync::{Arc, PoisonError};

use crate::v8::objects::Object;

pub struct Heading {
    /// Unlike a snapshot, it asks only for the nearest `constructor`: a subclass of Map is no "Map".
    pub class: String,
    /// ` [Map]` for a subclass of Map.
    pub tag: String,
}

impl Object<'_> {
    pub(super) fn heading(&self) -> Arc<Heading> {
        let (headings, map) = (&self.heap().headings, self.shape().map);
        let known = headings.read().unwrap_or_else(PoisonError::into_inner).get(&map).cloned();
        known.unwrap_or_else(|| {
            let heading = Arc::new(self.read_heading());
            headings.write().unwrap_or_else(PoisonError::into_inner).entry(map).or_insert(heading).clone()
        })
    }

    fn read_heading(&self) -> Heading {
        let prototypes = || self.prototype_chain().skip(1);
        let class = prototypes().find_map(|holder| holder.get_known("constructor_string")?.as_function()?.own_name());
        let class = class.unwrap_or_else(|| self.class_name()).into_owned();
        let tag = prototypes().find_map(|holder| holder.get_known("to_string_tag_symbol")?.name_text());
        Heading { tag: tag.filter(|tag| *tag != class).map_or(String::new(), |tag| format!(" [{tag}]")), class }
    }
}
