//! Contexts, which hold the variables that closures capture, and the ScopeInfos that name them.

use std::cell::Ref;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Object;
use super::properties::{HASH_TABLE_HEADER, Value};
use crate::consts::Formula;
use crate::dump::Address;
use crate::v8::heap::Heap;
use crate::v8::layout::Kind;
use crate::v8::per_class::Names;
use crate::v8::tagged::{Tagged, WORD};

/// Deeper than the parser lets scopes nest.
const MAX_NESTING: usize = 10_000;

// A ContextCell has a tagged value, its dependent code, a state, and a number for these two states.
const CELL_STATE_SLOT: usize = 3;
const CELL_NUMBER_SLOT: usize = 4;
const CELL_HOLDS_INT32: u64 = 2;
const CELL_HOLDS_DOUBLE: u64 = 3;

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub name: Tagged,
    /// In the context.
    pub offset: usize,
}

pub(in crate::v8) struct Scope {
    variables: Arc<[Variable]>,
    pub(super) function_name: Option<Tagged>,
    pub(super) inferred_name: Option<Tagged>,
}

impl Names for Option<Scope> {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().flat_map(|scope| &*scope.variables).map(|_| "")
    }
}

impl<'h> Object<'h> {
    /// The offset of a ScopeInfo's optional part.
    pub(super) fn scope_part(&self, is_present: &Formula, offset: &Formula) -> Option<usize> {
        (!self.holds(self.layout().scope.is_empty) && self.holds(is_present)).then(|| self.evaluate(offset))?
    }

    /// The name of each local in a ScopeInfo, with its number.
    fn local_names(&self) -> Option<Vec<(usize, Tagged)>> {
        let fields = &self.layout().scope;
        let (count, start) =
            (self.scope_part(fields.local_count, fields.local_count)?, self.evaluate(fields.local_names)?);
        if self.holds(fields.has_inline_names) {
            return Some(
                (0..count)
                    .map_while(|number| Some((number, self.tagged(start + number * self.slot_size())?)))
                    .collect(),
            );
        }
        let table = self.field(start)?;
        let slots = (HASH_TABLE_HEADER..table.slot_count()).step_by(2);
        let mut names: Vec<_> =
            slots.filter_map(|slot| Some((table.slot(slot + 1)?.count()?, table.slot(slot)?))).collect();
        names.sort_by_key(|&(number, _)| number);
        Some(names)
    }

    /// What the ScopeInfo in the field at `offset` says. Its layout takes long to work out, and many objects share one.
    pub(super) fn scope_at(&self, offset: usize) -> Option<Ref<'h, Scope>> {
        let (heap, address) = (self.heap, self.tagged(offset)?.strong()?);
        let read =
            || heap.object_at(address).and_then(|scope| scope.of_kind(Kind::ScopeInfo)).map(|scope| scope.read_scope());
        Ref::filter_map(heap.scopes.get(address, || Box::new(read())), Option::as_ref).ok()
    }

    fn read_scope(&self) -> Scope {
        let fields = &self.layout().scope;
        let first =
            self.layout().context.extension + if self.holds(fields.has_extension_slot) { self.slot_size() } else { 0 };
        let variable = |(number, name)| Variable { name, offset: first + number * self.slot_size() };
        let word = |is_present, offset| self.tagged(self.scope_part(is_present, offset)?);
        Scope {
            variables: self.local_names().unwrap_or_default().into_iter().map(variable).collect(),
            function_name: word(fields.has_function_name, fields.function_name),
            inferred_name: word(fields.has_inferred_name, fields.inferred_name),
        }
    }

    /// A context's own variables, in the order of their slots.
    pub fn variables(&self) -> Arc<[Variable]> {
        let scope = self.of_kind(Kind::Context).and_then(|context| context.scope_at(self.layout().context.scope_info));
        scope.map(|scope| scope.variables.clone()).unwrap_or_default()
    }

    pub fn variable_value(&self, offset: usize) -> Option<Value> {
        let word = self.tagged(offset)?;
        let Some(cell) = self.heap.object(word).and_then(|cell| cell.of_kind(Kind::ContextCell)) else {
            return Some(Value::Tagged(word));
        };
        let [state, number] = [CELL_STATE_SLOT, CELL_NUMBER_SLOT].map(|slot| slot * self.slot_size());
        Some(match cell.number::<4>(state)? {
            CELL_HOLDS_INT32 => Value::Double((cell.number::<4>(number)? as i32).into()),
            CELL_HOLDS_DOUBLE => Value::Double(cell.double(number)?),
            _ => Value::Tagged(cell.tagged(self.slot_size())?),
        })
    }

    /// This context and those around it, without the native one that ends the chain.
    pub fn enclosing_contexts(self) -> impl Iterator<Item = Object<'h>> {
        let previous = |context: &Self| context.field(context.layout().context.previous)?.of_kind(Kind::Context);
        std::iter::successors(self.of_kind(Kind::Context), previous).take(MAX_NESTING)
    }
}

impl Heap {
    /// Each realm has one. The Heap keeps them in a list, the newest first; the Isolate also names the current one.
    fn native_contexts(&self) -> &[Address] {
        self.native_contexts.get_or_init(|| {
            let native = |word| self.object(word)?.of_kind(Kind::NativeContext);
            let next = |context: &Object| {
                native(context.tagged(context.native_slots_end().checked_sub(context.slot_size())?)?)
            };
            let mut seen = FxHashSet::default();
            let mut contexts = Vec::new();
            for head in self.isolate.place.rest(self.memory()).chain(self.isolate.place.data(self.memory())) {
                contexts.extend(
                    std::iter::successors(native(Tagged(head)), next)
                        .take_while(|context| seen.insert(context.address)),
                );
            }
            contexts.reverse();
            // Node's main realm is the oldest that has a `process`. A page's has more globals than a blank one's.
            let has_process =
                |context: &Object| context.global_object().is_some_and(|global| global.get("process").is_some());
            let globals = |&index: &usize| contexts[index].global_object().map(|global| global.properties().len());
            if let Some(main) =
                contexts.iter().position(has_process).or_else(|| (0..contexts.len()).max_by_key(globals))
            {
                contexts[..=main].rotate_right(1);
            }
            contexts.iter().map(Object::address).collect()
        })
    }

    /// That of the program's main realm.
    pub fn native_context(&self) -> Option<Object<'_>> {
        self.object_at(*self.native_contexts().first()?)
    }

    pub fn global_object(&self) -> Option<Object<'_>> {
        self.native_context()?.global_object()
    }

    /// Of every realm, the main one's first.
    pub fn global_objects(&self) -> Vec<Object<'_>> {
        self.native_contexts().iter().filter_map(|&context| self.object_at(context)?.global_object()).collect()
    }
}

impl<'h> Object<'h> {
    /// A NativeContext ends with its weak slots, the last of which is the next context, and then a raw pointer.
    pub(crate) fn native_slots_end(&self) -> usize {
        self.bytes.len().saturating_sub(self.layout().context.raw_bytes.unwrap_or(WORD))
    }

    pub(crate) fn global_object(&self) -> Option<Object<'h>> {
        self.field(self.layout().context.extension)?.of_kind(Kind::GlobalObject)
    }
}
