//! The types of JavaScript objects, and of what holds their contents.

use std::collections::BTreeMap;

use super::{API_OBJECTS, ONLY_API_OBJECT, SPECIAL_API_OBJECT, fields, maps, targets, type_of};
use crate::v8::discovery::inference::draft::{Draft, FIRST_SURE_JS_TYPE, UNKNOWN_JS};
use crate::v8::discovery::inference::survey::Survey;
use crate::v8::heap::Heap;
use crate::v8::layout::Kind;
use crate::v8::objects::{HiddenClass, Object, Place};
use crate::v8::tagged::{Tagged, WORD};

/// Built-in constructors, and the type of their instances.
const CONSTRUCTORS: [(&str, &str); 17] = [
    ("Array", "JS_ARRAY"),
    ("ArrayBuffer", "JS_ARRAY_BUFFER"),
    ("DataView", "JS_DATA_VIEW"),
    ("Date", "JS_DATE"),
    ("Error", "JS_ERROR"),
    ("FinalizationRegistry", "JS_FINALIZATION_REGISTRY"),
    ("Map", "JS_MAP"),
    ("Number", "JS_PRIMITIVE_WRAPPER"),
    ("Object", "JS_OBJECT"),
    ("Promise", "JS_PROMISE"),
    ("RegExp", "JS_REG_EXP"),
    ("Set", "JS_SET"),
    ("Uint8Array", "JS_TYPED_ARRAY"),
    ("WeakMap", "JS_WEAK_MAP"),
    ("WeakRef", "JS_WEAK_REF"),
    ("WeakSet", "JS_WEAK_SET"),
    ("Arguments", "JS_ARGUMENTS_OBJECT"),
];
/// The two kinds of elements that are unboxed doubles, in the upper six bits of a map's second bit field.
const DOUBLE_ELEMENTS: [u64; 2] = [4, 5];

pub(super) fn maps_and_contexts(draft: &mut Draft, heap: &Heap, survey: &Survey) {
    let (maps, fields) = (maps(heap, survey), &heap.layout.map);
    let of_js = || maps.iter().filter(|map| map.instance_type() >= Some(FIRST_SURE_JS_TYPE));
    // Each votes once: the empty one, which many maps share, can be of another type.
    let descriptors = of_js().filter_map(|map| map.field(fields.descriptors));
    let descriptors: BTreeMap<_, _> = descriptors.map(|array| (array.address(), array)).collect();
    draft.name_commonest("DESCRIPTOR_ARRAY", descriptors.into_values());
    let (of_prototypes, of_others): (Vec<&HiddenClass>, Vec<&HiddenClass>) =
        of_js().partition(|map| map.is_prototype());
    draft.name_commonest("PROTOTYPE_INFO", of_prototypes.iter().filter_map(|map| map.field(fields.transitions)));
    draft.name_commonest(
        "TRANSITION_ARRAY",
        of_others.iter().filter_map(|map| map.field(fields.transitions)).filter(Object::has_own_size),
    );

    // A context's map has the realm where that of a JavaScript object has its constructor.
    let made_by = |test: &dyn Fn(Object) -> bool| -> Vec<u16> {
        let made = maps.iter().filter(|map| map.field(fields.constructor_or_back_pointer).is_some_and(test));
        made.filter_map(HiddenClass::instance_type).collect()
    };
    draft.name_family("CONTEXT", made_by(&|realm| realm.kind() == Kind::NativeContext));
    let first_js = made_by(&|constructor| type_of(constructor) >= FIRST_SURE_JS_TYPE).into_iter().min();
    draft.name("JS_PROXY", first_js);

    let highest = |limit: u16| {
        maps.iter().filter_map(HiddenClass::instance_type).filter(|&number| number < limit).max().unwrap_or(0)
    };
    let (last_special, last) = (highest(FIRST_SURE_JS_TYPE), highest(u16::MAX));
    let has_api_range = last > *API_OBJECTS.end();
    draft.name("JS_SPECIAL_API_OBJECT", Some(SPECIAL_API_OBJECT));
    draft.name("JS_API_OBJECT", Some(if has_api_range { *API_OBJECTS.start() } else { ONLY_API_OBJECT }));
    if draft.symbols.is_none() {
        let is_api =
            |number: u16| has_api_range && API_OBJECTS.contains(&(number - 1)) && API_OBJECTS.contains(&number);
        draft.types.retain(|&number, _| {
            number <= last_special || (SPECIAL_API_OBJECT..=last).contains(&number) && !is_api(number)
        });
        draft
            .types
            .range_mut(first_js.map_or(u16::MAX, |proxy| proxy + 1)..)
            .take_while(|(number, _)| **number <= last_special)
            .for_each(|(_, name)| *name = UNKNOWN_JS);
    }
}

pub(super) fn built_in_objects(draft: &mut Draft, heap: &Heap, survey: &Survey) {
    let of_realms = survey.of_kind(heap, Kind::NativeContext).into_iter().flat_map(|realm| targets(&realm));
    for function in
        maps(heap, survey).iter().filter_map(HiddenClass::constructor).chain(of_realms).filter_map(Object::as_function)
    {
        let name =
            function.shared().filter(|shared| shared.script().is_none()).and_then(|shared| shared.declared_name());
        if let Some((_, type_name)) = CONSTRUCTORS.iter().find(|(constructor, _)| name.as_deref() == Some(constructor))
        {
            draft.name(type_name, function.initial_map().and_then(|map| map.instance_type()));
        }
    }
    let generators = survey.of_kind(heap, Kind::Object).into_iter().filter(|object| {
        let (fields, kind_at) = (&heap.layout.generator, |offset| object.field(offset).map(|field| field.kind()));
        fields.registers < object.shape().in_object_start
            && [fields.function, fields.registers].map(kind_at) == [Some(Kind::Function), Some(Kind::FixedArray)]
            && kind_at(fields.context).is_some_and(Kind::is_context)
    });
    draft.name_family("JS_GENERATOR_OBJECT", generators.map(type_of));

    // A descriptor's key is a name. It has an accessor as its value exactly if its details say that it has no field, and
    // fields are given out in order.
    let is_name =
        |key: Tagged| heap.object(key).is_some_and(|key| key.kind().is_string() || key.kind() == Kind::Symbol);
    draft.choose(&["descriptor_entries", "property_location", "field_index"], |heap| {
        let sound = |map: &HiddenClass| {
            let mut fields = (map.in_object_start()..map.instance_size())
                .step_by(heap.tagging.size())
                .map(Place::InObject)
                .chain((0..).map(Place::OutOfObject));
            let is_sound = |place| match place {
                Place::Constant(value) => heap.object(value).is_some_and(|value| value.kind() != Kind::Map),
                field => fields.next() == Some(field),
            };
            map.descriptors()
                .filter(|descriptor| is_name(descriptor.key))
                .map(|descriptor| descriptor.place)
                .map(is_sound)
                .take_while(|&is_sound| is_sound)
                .count()
        };
        survey.of_kind(heap, Kind::Map).into_iter().filter_map(Object::as_hidden_class).map(|map| sound(&map)).sum()
    });
}

pub(super) fn backing_stores(draft: &mut Draft, heap: &Heap, survey: &Survey) {
    let (objects, offsets) = (survey.matching(heap, Kind::is_js_object), &heap.layout.object);
    let of_kind = |kind| survey.of_kind(heap, kind);
    let having = |test: &dyn Fn(HiddenClass) -> bool, offset: usize| -> Vec<Object> {
        let holders = objects.iter().filter(|object| object.hidden_class().is_some_and(test));
        holders.filter_map(|object| object.field(offset)).filter(Object::has_own_size).collect()
    };
    let globals: Vec<Object> = fields(&of_kind(Kind::GlobalObject), offsets.properties).collect();
    draft.name_commonest("GLOBAL_DICTIONARY", globals.iter().copied());
    draft.name_commonest("PROPERTY_CELL", globals.iter().flat_map(targets).filter(|cell| !cell.has_own_size()));
    draft.name_commonest("NAME_DICTIONARY", having(&|map| map.is_dictionary(), offsets.properties));
    draft.name_commonest("PROPERTY_ARRAY", having(&|map| !map.is_dictionary(), offsets.properties));
    draft.name_commonest("BYTE_ARRAY", fields(&of_kind(Kind::TypedArray), offsets.elements));
    let has_doubles = |map: HiddenClass| {
        map.number::<1>(heap.layout.map.bit_field2).is_some_and(|bits| DOUBLE_ELEMENTS.contains(&(bits >> 2)))
    };
    draft.name_commonest("FIXED_DOUBLE_ARRAY", having(&has_doubles, offsets.elements));
    let is_mapping = |store: &Object| store.field(store.slot_offset(0)).is_some_and(|first| first.kind().is_context());
    if let Some(mapping) = fields(&of_kind(Kind::Arguments), offsets.elements).find(is_mapping) {
        draft.name("SLOPPY_ARGUMENTS_ELEMENTS", Some(type_of(mapping)));
        // Old versions have no type for it, only a map.
        let map = Tagged::pointing_to(mapping.shape().map);
        if heap.isolate.root("empty_fixed_array").and_then(|empty| heap.object(empty)?.tagged(0)) != Some(map) {
            draft.name_root(map, "sloppy_arguments_elements_map");
        }
    }
    for (name, kind) in [
        ("ORDERED_HASH_MAP", Kind::JsMap),
        ("ORDERED_HASH_SET", Kind::JsSet),
        ("EPHEMERON_HASH_TABLE", Kind::WeakMap),
        ("EPHEMERON_HASH_TABLE", Kind::WeakSet),
    ] {
        draft.name_commonest(name, fields(&of_kind(kind), offsets.collection_table).filter(Object::has_own_size));
    }
    // The empty one has its three counts, one slot of its own, and room for one entry of three.
    let is_empty_dictionary = |root: &Object| {
        root.slot_count() == 7
            && [0, 1, 2].map(|slot| root.slot(slot).and_then(Tagged::count)) == [Some(0), Some(0), Some(1)]
    };
    let roots: Vec<Object> = draft.roots.iter().filter_map(|&root| heap.object(root)).collect();
    draft.name_commonest("NUMBER_DICTIONARY", roots.iter().copied().filter(is_empty_dictionary).take(1));

    let maps = of_kind(Kind::Map).into_iter().filter_map(Object::as_hidden_class);
    let constants = maps.flat_map(|map| map.descriptors()).filter_map(|descriptor| match descriptor.place {
        Place::Constant(value) => heap.object(value),
        _ => None,
    });
    let (pairs, native): (Vec<Object>, Vec<Object>) = constants.partition(|accessor| {
        accessor.size() == Some(3 * accessor.slot_size())
            && accessor.first_field().is_some_and(|getter| getter.kind() == Kind::Function)
    });
    draft.name_commonest("ACCESSOR_PAIR", pairs);
    draft.name_commonest("ACCESSOR_INFO", native);
    let descriptors = of_kind(Kind::DescriptorArray);
    draft.name_commonest("ENUM_CACHE", descriptors.iter().filter_map(|array| targets(array).next()));
    // A cell for a captured variable has its value, its dependent code, a state and a double.
    let is_context_cell = |root: &Object| {
        root.size() == Some(4 * root.slot_size() + WORD)
            && root.tagged(root.slot_size()) == Some(heap.isolate.undefined)
            && root.field(2 * root.slot_size()).is_some_and(|list| list.has_own_size() && !list.kind().is_string())
    };
    draft.name_commonest("CONTEXT_CELL", roots.iter().copied().filter(is_context_cell));
}

pub(super) fn weak_lists(draft: &mut Draft, heap: &Heap, survey: &Survey) {
    let holds_weakly = |list: &Object, kind| {
        list.tagged_words().any(|(_, word)| word.upgraded().and_then(|word| heap.object(word)?.of_kind(kind)).is_some())
    };
    let roots: Vec<Object> = draft.roots.iter().filter_map(|&root| heap.object(root)).collect();
    draft.name_commonest("WEAK_ARRAY_LIST", roots.iter().copied().filter(|root| holds_weakly(root, Kind::Script)));
    let scripts = survey.of_kind(heap, Kind::Script);
    draft.name_commonest(
        "WEAK_FIXED_ARRAY",
        scripts.iter().flat_map(targets).filter(|list| holds_weakly(list, Kind::SharedFunctionInfo)),
    );
    let registries = survey.named(heap, "JS_FINALIZATION_REGISTRY_TYPE");
    let cells = registries.iter().flat_map(|registry| {
        targets(registry).filter(|cell| cell.tagged(cell.slot_size()) == Some(registry.pointer()))
    });
    draft.name_commonest("WEAK_CELL", cells.filter(|cell| cell.kind() == Kind::Internal));
}
