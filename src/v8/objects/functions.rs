//! Functions: a closure, and the SharedFunctionInfo that all closures of one piece of source share.

use std::borrow::Cow;
use std::ops::{Deref, Range};

use super::Object;
use super::maps::HiddenClass;
use super::scripts::Script;
use crate::graph::Location;
use crate::v8::layout::Kind;

/// Stands for a distance from the `function` token that does not fit its field.
const TOKEN_OUT_OF_RANGE: u64 = 0xffff;

#[derive(Clone, Copy)]
pub struct Function<'h>(Object<'h>);

#[derive(Clone, Copy)]
pub struct Shared<'h>(Object<'h>);

impl<'h> Deref for Function<'h> {
    type Target = Object<'h>;

    fn deref(&self) -> &Object<'h> {
        &self.0
    }
}

impl<'h> Deref for Shared<'h> {
    type Target = Object<'h>;

    fn deref(&self) -> &Object<'h> {
        &self.0
    }
}

impl<'h> Object<'h> {
    pub fn as_function(self) -> Option<Function<'h>> {
        self.of_kind(Kind::Function).map(Function)
    }

    pub fn as_shared(self) -> Option<Shared<'h>> {
        self.of_kind(Kind::SharedFunctionInfo).map(Shared)
    }

    /// A start and an end, as two Smis.
    pub(crate) fn range_at(&self, offset: usize) -> Option<Range<usize>> {
        Some(self.tagged(offset)?.count()?..self.tagged(offset + self.slot_size())?.count()?)
    }
}

impl<'h> Function<'h> {
    pub fn shared(&self) -> Option<Shared<'h>> {
        self.field(self.layout().function.shared)?.as_shared()
    }

    pub fn context(&self) -> Option<Object<'h>> {
        self.field(self.layout().function.context).filter(|context| context.kind().is_context())
    }

    /// The hidden class that `new` starts its objects with.
    pub fn initial_map(&self) -> Option<HiddenClass<'h>> {
        self.field(self.layout().function.prototype_or_initial_map)?.as_hidden_class()
    }

    /// V8 marks a class's constructor with the extent of the class in its script.
    pub fn is_class(&self) -> bool {
        self.get_known("class_positions_symbol").is_some()
    }

    /// For a class, all of it.
    pub fn source(&self) -> Option<String> {
        let shared = self.shared()?;
        let Some(extent) = self.get_known("class_positions_symbol") else { return shared.source() };
        shared.script()?.excerpt(extent.range_at(self.slot_size())?)
    }

    /// Its `name` property, where the program has set one, or else the name that it was declared with.
    pub fn own_name(&self) -> Option<Cow<'h, str>> {
        let assigned = self.get_known("name_string").and_then(|name| name.name_text());
        assigned.or_else(|| self.shared()?.declared_name()).filter(|name| !name.is_empty())
    }

    /// As V8 names it in stack traces and snapshots. Empty for an anonymous function.
    pub fn name(&self) -> Cow<'h, str> {
        self.own_name().or_else(|| self.shared()?.inferred_name()).unwrap_or_default()
    }
}

impl<'h> Shared<'h> {
    fn scope_info(&self) -> Option<Object<'h>> {
        self.field(self.layout().shared.name_or_scope_info)?.of_kind(Kind::ScopeInfo)
    }

    /// Its bytecode, baseline code, or what stands in before it is compiled.
    pub fn data(&self) -> Option<Object<'h>> {
        let fields = &self.layout().shared;
        self.field(fields.data).or_else(|| self.field(fields.untrusted_data?))
    }

    fn uncompiled(&self) -> Option<Object<'h>> {
        self.data()?.of_kind(Kind::UncompiledData)
    }

    pub fn declared_name(&self) -> Option<Cow<'h, str>> {
        let offset = self.layout().shared.name_or_scope_info;
        self.heap.name(self.scope_at(offset).map_or_else(|| self.tagged(offset), |scope| scope.function_name)?)
    }

    /// What the parser made of `a.b = function () {}`.
    fn inferred_name(&self) -> Option<Cow<'h, str>> {
        let scope = self.scope_at(self.layout().shared.name_or_scope_info);
        let compiled = scope.and_then(|scope| self.heap.name(scope.inferred_name?));
        compiled.or_else(|| self.uncompiled()?.name_at(self.layout().uncompiled.inferred_name))
    }

    /// Empty for an anonymous function.
    pub fn name(&self) -> Cow<'h, str> {
        self.declared_name().or_else(|| self.inferred_name()).unwrap_or_default()
    }

    /// `None` for a built-in or native function.
    pub fn script(&self) -> Option<Script<'h>> {
        let holder = self.field(self.layout().shared.script)?;
        // While a debugger or coverage is on, older versions put an object with the script among its fields here.
        holder.as_script().or_else(|| {
            let debug_info = Some(holder).filter(|holder| holder.type_name() == "DEBUG_INFO_TYPE")?;
            debug_info.tagged_words().find_map(|(_, word)| self.heap.object(word)?.as_script())
        })
    }

    /// In its script, from the parameters' opening bracket to the end of the body.
    pub fn source_range(&self) -> Option<Range<usize>> {
        let (scope_fields, fields) = (&self.layout().scope, &self.layout().uncompiled);
        if let Some(scope) = self.scope_info()
            && let Some(offset) = scope.scope_part(scope_fields.has_positions, scope_fields.positions)
        {
            return scope.range_at(offset);
        }
        let data = self.uncompiled()?;
        Some(data.number::<4>(fields.start_position)? as usize..data.number::<4>(fields.end_position)? as usize)
    }

    pub fn location(&self) -> Option<Location> {
        self.script()?.locate(self.source_range()?.start)
    }

    /// Its text, from the `function` token or the method's name on.
    pub fn source(&self) -> Option<String> {
        let range = self.source_range()?;
        let to_token = self
            .number::<2>(self.layout().shared.function_token_offset)
            .filter(|&distance| distance != TOKEN_OUT_OF_RANGE);
        self.script()?.excerpt(range.start.saturating_sub(to_token.unwrap_or(0) as usize)..range.end)
    }
}
