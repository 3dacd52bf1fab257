//! Names for the roots, from what they hold. Those that it says nothing of stay unnamed.

use heck::ToSnakeCase;

use super::Failure;
use super::draft::{Draft, TypeName};
use super::first_types::root_maps;
use super::survey::Survey;
use super::vote::commonest;
use crate::v8::layout::Kind;
use crate::v8::objects::Object;
use crate::v8::tagged::Tagged;

impl Draft {
    /// No root gets a second name, and no name goes to a second root.
    pub fn name_root(&mut self, root: Tagged, name: impl Into<String>) {
        let (index, name) = (self.roots.iter().position(|&found| found == root), name.into());
        if let Some(index) = index.filter(|_| !self.root_names.values().any(|taken| *taken == name)) {
            self.root_names.entry(index).or_insert(name);
        }
    }
}

/// Strings, symbols and the likes of `undefined`, by their text.
pub fn name_values(draft: &mut Draft) -> Result<(), Failure> {
    let heap = draft.heap()?;
    let is_word = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphabetic());
    let name_of = |root: Object| match root.kind() {
        Kind::Oddball => {
            let text = root.field(heap.layout.primitive.oddball_text)?.name_text()?;
            Some(if text == "hole" { "the_hole_value".to_owned() } else { format!("{text}_value") })
        }
        Kind::Symbol => Some(format!("{}_symbol", root.symbol_description().strip_prefix("Symbol.")?.to_snake_case())),
        _ => root.name_text().filter(|text| is_word(text)).map(|text| format!("{text}_string")),
    };
    for root in draft.roots.clone() {
        let name = heap.object(root).and_then(name_of).filter(|name| name.split('_').all(is_word));
        name.into_iter().for_each(|name| draft.name_root(root, name));
    }

    // The marker of an empty slot comes just before `null`. Newer versions have several, of a type of their own.
    let before_null =
        draft.root_names.iter().find(|(_, name)| *name == "null_value").and_then(|(index, _)| index.checked_sub(1));
    let the_hole = *before_null.and_then(|index| draft.roots.get(index)).ok_or(Failure::Lacks("`null`"))?;
    draft.name_root(the_hole, "the_hole_value");
    // All but its map can be inaccessible.
    let map_of = |root: Tagged| heap.tagging.read_at(heap.memory(), root.strong()?);
    if let Some(shape) = map_of(the_hole).and_then(|map| heap.shape(map)).filter(|shape| shape.kind != Kind::Oddball) {
        draft.name("HOLE", Some(shape.instance_type));
        for (index, root) in
            draft.roots.clone().into_iter().enumerate().filter(|&(_, root)| map_of(root) == map_of(the_hole))
        {
            draft.name_root(root, format!("root_{index}_hole_value"));
        }
    }
    Ok(())
}

/// Maps and empty arrays, by their types.
pub fn name_maps(draft: &mut Draft) -> Result<(), Failure> {
    let heap = draft.heap()?;
    let lower_case = |draft: &Draft, number: u16| match draft.types.get(&number)? {
        TypeName::Exact(name) => Some(name.to_lowercase()),
        TypeName::Family(_) => None,
    };
    let maps = root_maps(draft);
    for map in
        maps.iter().filter(|map| maps.iter().filter(|other| other.instance_type == map.instance_type).count() == 1)
    {
        lower_case(draft, map.instance_type)
            .into_iter()
            .for_each(|name| draft.name_root(draft.roots[map.index], name + "_map"));
    }
    for root in draft.roots.clone().into_iter().filter_map(|root| heap.object(root)) {
        if root.stored_length() == Some(0) && !root.kind().is_string() {
            lower_case(draft, root.shape().instance_type)
                .into_iter()
                .for_each(|name| draft.name_root(root.pointer(), format!("empty_{name}")));
        }
    }

    Ok(())
}

/// Private symbols, by what they are the keys of.
pub fn name_symbols(draft: &mut Draft, survey: &Survey) -> Result<(), Failure> {
    let heap = draft.heap()?;
    let private_properties = |kind: Kind| {
        let properties = survey.of_kind(&heap, kind).into_iter().flat_map(|holder| holder.properties());
        let of_v8 = properties
            .filter(|property| draft.roots.contains(&property.key) && heap.known_name(property.key).is_none());
        let keyed = of_v8.filter_map(|property| {
            Some((heap.object(property.key)?.of_kind(Kind::Symbol)?, heap.object(property.value.tagged()?)?))
        });
        keyed.map(|(key, value)| (key.pointer(), value)).collect::<Vec<_>>()
    };
    let (of_classes, of_errors) = (private_properties(Kind::Function), private_properties(Kind::Error));
    let is_extent =
        |value: &Object| value.size() == Some(3 * value.slot_size()) && value.range_at(value.slot_size()).is_some();
    let extent = commonest(
        of_classes
            .iter()
            .filter(|(_, value)| is_extent(value))
            .map(|(key, value)| (key.0, value.shape().instance_type)),
    );
    if let Some((key, number)) = extent {
        draft.name_root(Tagged(key), "class_positions_symbol");
        draft.name("CLASS_POSITIONS", Some(number));
    }
    let is_stack = |value: &Object| {
        !value.kind().is_js_value() || value.name_text().is_some_and(|text| text.contains("\n    at "))
    };
    if let Some(key) = commonest(of_errors.iter().filter(|(_, value)| is_stack(value)).map(|(key, _)| key.0)) {
        draft.name_root(Tagged(key), "error_stack_symbol");
        let holders = of_errors.iter().filter(|(found, value)| found.0 == key && value.kind() == Kind::Internal);
        draft.name("ERROR_STACK_DATA", commonest(holders.map(|(_, value)| value.shape().instance_type)));
    }
    Ok(())
}
