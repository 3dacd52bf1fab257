//! One value, read from memory. It needs no graph, so it is as quick on a large core as on a small one.

use super::IsolateReports;
use super::members::members;
use crate::dump::Address;
use crate::error::Result;
use crate::graph::{Origin, Reference};
use crate::report::graph::{DEFAULT_DEPTH, GraphView};
use crate::report::{Facts, Report, Section, Table, Value, View};
use crate::text;
use crate::v8::{self, Detail, Kind, Object};

/// Of a string or script. `heapgrok extract` has no limit.
const SHOWN_CHARACTERS: usize = 4_000_000;

/// A longer one would push the members, which say the same, off the screen.
const SHORT_PREVIEW: usize = 300;

impl IsolateReports {
    pub(super) fn inspect(&self, reference: &str) -> Result<Report> {
        let parsed: Reference = reference.parse()?;
        let value = self.heap.find(&parsed)?;
        let preview = self.heap.preview(value, Detail::FULL);
        let report = Report::new("Inspect").with_warnings(&self.heap.isolate.warnings);
        let Some(object) = value.tagged().and_then(|value| self.heap.object(value)) else {
            let class = self.heap.number_value(value).map(|_| "(number)");
            let facts = Facts::new("").fact("ref", "REF", reference).fact("class", "Class", class).fact(
                "preview",
                "Preview",
                Value::private(preview),
            );
            return Ok(report
                .with(facts)
                .with_main(Table::of("children", "Fields", Vec::<()>::new()).when_empty("It is no object.")));
        };
        let offset = match (parsed.origin, &parsed.steps[..]) {
            (Origin::Address(address), []) => Some(Address(address) - object.address()),
            _ => None,
        };
        let mut report = report.with(self.standing(identity(object, preview, offset), object));
        report.sections.extend(listing(object));
        Ok(report.with_main(members(&self.heap, object)))
    }

    /// What the graph knows of the object, if that has been built anyway; otherwise the way there.
    fn standing(&self, facts: Facts, object: Object) -> Facts {
        let self_size = Value::or_unknown(object.size().map(|size| Value::Bytes(size as u64)));
        let is_read_only = page_of(object).is_some_and(|page| page.is_read_only());
        let reference = object.address().to_string();
        match self.live.get().and_then(|live| live.as_ref().ok()) {
            _ if is_read_only => facts.fact("self_size", "Self size", self_size),
            Some(live) => match live.objects.node_at(object.address()) {
                Some(node) => live.reports.standing(facts, node),
                None => {
                    facts.fact("self_size", "Self size", self_size).for_people("State", "garbage: nothing retains it")
                }
            },
            None => facts
                .fact("self_size", "Self size", self_size)
                .for_people("What it retains", "see `dominators`")
                .leading_to(View::from(GraphView::Dominators {
                    reference: Some(reference.clone()),
                    depth: DEFAULT_DEPTH,
                }))
                .for_people("What retains it", "see `paths`")
                .leading_to(View::from(GraphView::Paths { reference })),
        }
    }
}

fn page_of(object: Object<'_>) -> Option<&v8::Page> {
    let pages = &object.heap().pages;
    pages.containing(object.address()).map(|page| pages.get(page))
}

/// `offset` is that of the address that was asked for.
fn identity(object: Object, preview: String, offset: Option<u64>) -> Facts {
    let heap = object.heap();
    let map = object.shape().map;
    let function = object.as_function().or_else(|| object.class().constructor);
    let location =
        function.and_then(|function| function.shared()).or(object.as_shared()).and_then(|shared| shared.location());
    // A tagged pointer is one past the object's start, and means the object.
    let offset = offset.filter(|&offset| offset > 1 && offset < object.bytes().len() as u64);
    let is_damaged = object.size().is_none() || object.kind() == Kind::Array && !object.elements().has_sound_length();
    let short_preview = if preview.len() <= SHORT_PREVIEW { preview.clone() } else { object.preview(Detail::BRIEF) };
    let facts = Facts::new("")
        .fact("ref", "REF", Value::reference(object.address().to_string()))
        .leading_to(View::memory(object.address().0))
        .for_scripts("offset", offset.map(Value::Bytes))
        .for_people("Contains", offset.map(|offset| format!("the address, {offset} bytes in")))
        .fact("class", "Class", object.graph_class())
        .for_people("Preview", Value::private(short_preview))
        .for_scripts("preview", Value::private(preview))
        .fact("damaged", "Damaged", is_damaged.then_some(true))
        .fact("known_as", "Known as", heap.known_name(object.pointer()))
        .fact("location", "Defined at", location.map(|location| location.to_string()))
        .fact("type", "Type", object.type_name())
        .fact("space", "Space", page_of(object).map(|page| page.space))
        .for_scripts("map", Value::reference(map.to_string()));
    let Some(class) = object.as_hidden_class() else { return facts };
    let instance_type = class.instance_type().and_then(|number| heap.layout.type_info(number));
    facts
        .fact("instance_type", "Type of its objects", Value::or_unknown(instance_type.map(|info| info.name)))
        .fact(
            "instance_size",
            "Size of its objects",
            (class.instance_size() > 0).then(|| Value::Bytes(class.instance_size() as u64)),
        )
        .fact("is_dictionary", "Dictionary mode", class.is_dictionary())
}

fn listing(object: Object) -> Option<Section> {
    let whole = |string: Object| {
        let text = string.text(SHOWN_CHARACTERS)?;
        let note = format!(
            ", the first {} of {} characters (`extract` writes all)",
            text::count(text.units.len() as u64),
            text::count(text.length as u64)
        );
        Some((if text.units.len() < text.length { note } else { String::new() }, text.to_lossy()))
    };
    let (key, title, (note, text)) = match object.kind() {
        kind if kind.is_string() => ("text", "Text", whole(object)?),
        Kind::Script => ("source", "Source", whole(object.as_script()?.source()?)?),
        Kind::Function => ("source", "Source", (String::new(), object.as_function()?.source()?)),
        Kind::SharedFunctionInfo => ("source", "Source", (String::new(), object.as_shared()?.source()?)),
        Kind::Error => ("stack", "Stack", (String::new(), object.error_stack()?)),
        _ => return None,
    };
    Some(Section::Listing { key, title: format!("{title}{note}"), text })
}
