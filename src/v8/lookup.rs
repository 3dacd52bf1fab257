//! From a REF to the value that it names, read from memory with no graph.

use super::heap::Heap;
use super::layout::Kind;
use super::objects::{Object, Value};
use crate::dump::Address;
use crate::error::{Error, Result};
use crate::graph::{Origin, Reference, Step};

impl Heap {
    pub fn find(&self, reference: &Reference) -> Result<Value> {
        let (mut path, start) = match reference.origin {
            Origin::Global => {
                let missing = || Error::input("the global object is not in the dump", "name the object by its address");
                ("globalThis".to_owned(), self.global_object().ok_or_else(missing)?)
            }
            Origin::Address(address) => (format!("{address:#x}"), self.object_around(Address(address))?),
            Origin::Id(id) => {
                return Err(Error::input(
                    format!("@{id} is a snapshot id, and a dump has none"),
                    "name the object by its address or path",
                ));
            }
        };
        let mut value = Value::Tagged(start.pointer());
        for step in &reference.steps {
            let holder = value.tagged().and_then(|holder| self.object(holder));
            value = holder.and_then(|holder| holder.follow(step)).ok_or_else(|| {
                Error::input(
                    format!("{path} has no {}", step.to_string().trim_start_matches('.')),
                    format!("`inspect {path}` shows what it has"),
                )
            })?;
            path += &step.to_string();
        }
        Ok(value)
    }

    pub fn find_object(&self, reference: &Reference) -> Result<Object<'_>> {
        let value = self.find(reference)?;
        value.tagged().and_then(|value| self.object(value)).ok_or_else(|| {
            Error::input(
                "that is a number or an empty slot, which is stored in its holder and is no object",
                "name the holder",
            )
        })
    }

    /// The object that starts at `address`, tagged or not, or that has it among its bytes.
    fn object_around(&self, address: Address) -> Result<Object<'_>> {
        let aligned = Address(address.0 - address.0 % self.tagging.size() as u64);
        // The walk passes over what it cannot read, and over pages that a GC was emptying.
        self.object_containing(address).or_else(|| self.object_at(aligned)).ok_or_else(|| {
            let place = match self.pages.containing(address) {
                Some(page) => format!("is in {}, but in no object", self.pages.get(page).space),
                None => "is not in this isolate's heap".to_owned(),
            };
            Error::input(format!("{address} {place}"), format!("`heapgrok memory FILE {address}` shows what is there"))
        })
    }
}

impl<'h> Object<'h> {
    fn follow(self, step: &Step) -> Option<Value> {
        match step {
            Step::Index(index) => self.element(*index),
            Step::Entry(key) => {
                self.entries().find(|entry| self.heap().entry_key(entry.key) == *key)?.value.map(Value::Tagged)
            }
            Step::Property(name)
                if self.kind() == Kind::GlobalObject && name == "process" && self.heap().node_process().is_some() =>
            {
                self.heap().node_process().map(|process| Value::Tagged(process.pointer()))
            }
            Step::Property(name) => {
                let property = self.prototype_chain().find_map(|holder| holder.get(name));
                // Getters are never run, but a built-in one such as `buffer` or `source` only reads a field.
                let is_getter = |value: &Value| {
                    value.tagged().and_then(|value| self.heap().object(value)?.of_kind(Kind::AccessorPair)).is_some()
                };
                let found = property.filter(|value| !is_getter(value)).or_else(|| self.element(name.parse().ok()?));
                found.or_else(|| self.captured(name)).or_else(|| self.internal_field(name)).or(property)
            }
        }
    }

    fn internal_field(self, name: &str) -> Option<Value> {
        const HEADER_WORDS: usize = 16;
        let mut offsets = (0..HEADER_WORDS).map(|word| word * self.slot_size());
        self.tagged(offsets.find(|&offset| self.field_name(offset) == Some(name))?).map(Value::Tagged)
    }

    /// The variable that a closure or context sees under `name`.
    pub(super) fn captured(self, name: &str) -> Option<Value> {
        let context = self.as_function().map_or(Some(self), |function| function.context())?;
        context.enclosing_contexts().find_map(|context| {
            let variable =
                *context.variables().iter().find(|variable| self.heap().key(variable.name).into_text() == name)?;
            context.variable_value(variable.offset)
        })
    }
}
