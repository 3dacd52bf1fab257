//! The class of a JavaScript object, named by the rules of V8's heap snapshots.

use std::borrow::Cow;

use super::Object;
use super::functions::Function;
use crate::v8::layout::Kind;

/// Real chains are a few links long; a damaged one can be a circle.
const MAX_PROTOTYPES: usize = 256;

pub struct Class<'h> {
    pub name: Cow<'h, str>,
    pub constructor: Option<Function<'h>>,
}

impl<'h> Class<'h> {
    /// Every object descends from `Object`, so that name is the last resort.
    fn of_constructor(constructor: Object<'h>) -> Option<Self> {
        let class = match constructor.as_function() {
            Some(function) => Self { name: function.name(), constructor: Some(function) },
            None => Self::named(
                constructor
                    .of_kind(Kind::FunctionTemplate)?
                    .name_at(constructor.layout().function.template_class_name)?,
            ),
        };
        (!class.name.is_empty() && class.name != "Object").then_some(class)
    }

    pub fn named(name: impl Into<Cow<'h, str>>) -> Self {
        Self { name: name.into(), constructor: None }
    }
}

impl<'h> Object<'h> {
    /// This object, then its prototypes.
    pub fn prototype_chain(&self) -> impl Iterator<Item = Object<'h>> + use<'h> {
        std::iter::successors(Some(*self), |object| object.hidden_class()?.prototype()).take(MAX_PROTOTYPES)
    }

    pub fn class_name(&self) -> Cow<'h, str> {
        self.class().name
    }

    pub fn class(&self) -> Class<'h> {
        self.named_class().unwrap_or_else(|| {
            Class::named(match self.kind() {
                Kind::Array => "Array",
                Kind::Function | Kind::BoundFunction => "Function",
                Kind::GlobalObject | Kind::GlobalProxy => "global",
                Kind::Proxy => "Proxy",
                _ => "Object",
            })
        })
    }

    fn named_class(&self) -> Option<Class<'h>> {
        let map = self.hidden_class().filter(|_| self.kind().is_js_object())?;
        // A class's prototype is no instance of that class, nor of the class that it extends.
        if map.is_prototype() && self.get_known("constructor_string").is_some() {
            return None;
        }
        let direct =
            (map.is_made_by_constructor() && !map.is_prototype()).then(|| Class::of_constructor(map.constructor()?));
        direct.flatten().or_else(|| {
            // Objects that share a hidden class must share a name, so what only one of them holds does not count.
            let is_alone = map.is_prototype() || self.kind() == Kind::GlobalObject;
            self.prototype_chain().skip(usize::from(!is_alone)).find_map(|holder| {
                let tag = holder.get_known("to_string_tag_symbol").and_then(|tag| tag.name_text());
                tag.map(Class::named).or_else(|| Class::of_constructor(holder.get_known("constructor_string")?))
            })
        })
    }
}
