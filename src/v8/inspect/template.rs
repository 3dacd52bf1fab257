//! What the previews of all objects of one hidden class have in common.

use std::cell::Ref;

use super::literals::property_label;
use crate::v8::objects::{Descriptor, ElementType, Object};
use crate::v8::per_class::Names;

pub struct Template {
    /// Unlike a snapshot, it asks only for the nearest `constructor`: a subclass of Map is no "Map".
    pub class: String,
    /// ` [Map]` for a subclass of Map.
    pub tag: String,
    /// What stands before an ordinary object's braces. `None` if the hidden class is not in the dump.
    pub heading: Option<String>,
    /// The properties that are shown, with their labels. `None` where each object has its own.
    pub fields: Option<Vec<(String, Descriptor)>>,
    /// Of a typed array.
    pub element_type: Option<ElementType>,
}

impl Names for Template {
    fn names(&self) -> impl Iterator<Item = &str> {
        [&self.class, &self.tag]
            .into_iter()
            .chain(self.fields.iter().flatten().map(|(label, _)| label))
            .map(String::as_str)
    }
}

impl<'h> Object<'h> {
    pub(super) fn template(&self) -> Ref<'h, Template> {
        self.heap().templates.get(self.shape().map, || Box::new(self.read_template()))
    }

    fn read_template(&self) -> Template {
        let prototypes = || self.prototype_chain().skip(1);
        let class = prototypes().find_map(|holder| holder.get_known("constructor_string")?.as_function()?.own_name());
        let class = class.unwrap_or_else(|| self.class_name()).into_owned();
        let tag = prototypes().find_map(|holder| holder.get_known("to_string_tag_symbol")?.name_text());
        let tag = tag.filter(|tag| *tag != class).map_or(String::new(), |tag| format!(" [{tag}]"));
        let heading = self.hidden_class().map(|map| match format!("{class}{tag}") {
            _ if map.prototype().is_none() => "[Object: null prototype]".to_owned(),
            heading if heading == "Object" => String::new(),
            heading => heading,
        });
        let fields = self.describing_class().map(|map| {
            let labelled =
                |field: Descriptor| Some((property_label(self.heap().key(field.key), field.is_enumerable)?, field));
            map.descriptors().filter_map(labelled).collect()
        });
        Template { class, tag, heading, fields, element_type: self.element_type() }
    }
}
