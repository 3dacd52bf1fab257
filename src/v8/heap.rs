//! One isolate's heap, and the step from a pointer to the object behind it.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::inspect::Template;
use super::isolate::Isolate;
use super::layout::{Kind, Layout, SizeRule};
use super::objects::{Field, Object, Scope, ScriptLines};
use super::pages::{Page, Pages};
use super::per_class::PerClass;
use super::pointer_tables::PointerTables;
use super::shapes::{MapFields, Shape, Shapes};
use super::tagged::{CAGE_SIZE, Tagged, Tagging, WORD, number_at};
use crate::consts::Formula;
use crate::dump::{Address, Dump, Memory};

pub struct Heap {
    dump: Arc<Dump>,
    pub layout: Arc<Layout>,
    pub isolate: Isolate,
    pub pages: Arc<Pages>,
    pub tagging: Tagging,
    pub(super) pointer_tables: PointerTables,
    /// The lowest page of machine code, if that is outside the cage of compressed pointers.
    pub(super) code_range: Option<Address>,
    /// An address in the cage of trusted objects, if they have one.
    pub(super) trusted_cage: Option<Address>,
    pub(super) script_lines: ScriptLines,
    /// For long concatenated strings and a number of characters, the part that has those.
    pub(super) first_parts: Mutex<FxHashMap<(Address, usize), Address>>,
    shapes: Shapes,
    pub(super) fields: PerClass<[Field]>,
    pub(super) templates: PerClass<Template>,
    /// By ScopeInfo.
    pub(super) scopes: PerClass<Option<Scope>>,
    pub(super) native_contexts: OnceLock<Vec<Address>>,
    /// The first map of maps.
    meta_map: Tagged,
    /// The bytes of all pages that the dump holds.
    dumped: usize,
}

impl Heap {
    pub(super) fn new(dump: Arc<Dump>, layout: Arc<Layout>, isolate: Isolate, pages: Arc<Pages>) -> Self {
        let meta_map = isolate.root("meta_map").and_then(Tagged::strong).unwrap_or_default();
        let tagging = Tagging::around(meta_map, layout.slot_size);
        let outside_cage = |is_code: bool| {
            let is_outside = |page: &&Page| tagging.cage().is_some_and(|cage| page.address - cage >= CAGE_SIZE);
            pages.all().iter().filter(is_outside).find(|page| page.is_code() == is_code).map(|page| page.address)
        };
        let dumped = pages.all().iter().map(|page| page.in_file.len()).sum();
        Self {
            tagging,
            pointer_tables: PointerTables::new(dump.memory(), layout.table, isolate.place),
            code_range: outside_cage(true),
            trusted_cage: outside_cage(false),
            dump,
            layout,
            isolate,
            pages,
            script_lines: ScriptLines::default(),
            first_parts: Mutex::default(),
            shapes: Shapes::new(),
            fields: PerClass::new(),
            templates: PerClass::new(),
            scopes: PerClass::new(),
            native_contexts: OnceLock::new(),
            meta_map: Tagged::pointing_to(meta_map),
            dumped,
        }
    }

    /// More objects than the heap can have. A chain of pointers that is longer has a cycle.
    pub(super) fn object_limit(&self) -> usize {
        self.dumped / self.tagging.size()
    }

    pub fn dump(&self) -> &Dump {
        &self.dump
    }

    #[inline]
    pub fn memory(&self) -> &Memory {
        self.dump.memory()
    }

    /// The part of the page's area that the dump holds.
    #[inline]
    pub fn area_bytes(&self, page: &Page) -> &[u8] {
        &self.memory().file_bytes()[page.in_file.clone()]
    }

    /// From where an object starts to the end of its page.
    #[inline(always)]
    pub(super) fn bytes_from(&self, address: Address) -> Option<&[u8]> {
        self.memory().file_bytes().get(self.pages.in_file_from(address)?)
    }

    /// The address and bytes of the object, or of its new copy if the collector was moving it.
    #[inline(always)]
    pub(super) fn current_copy(&self, address: Address) -> Option<(Address, &[u8])> {
        let bytes = self.bytes_from(address)?;
        let has_map = bytes.first().is_some_and(|low| low % 2 == 1);
        match (!has_map).then(|| self.forwarding_address(address, bytes)).flatten() {
            Some(copy) => Some((copy, self.bytes_from(copy)?)),
            None => Some((address, bytes)),
        }
    }

    /// While the collector moves an object, the old copy says where the new one is in place of its map.
    #[cold]
    pub(super) fn forwarding_address(&self, address: Address, bytes: &[u8]) -> Option<Address> {
        let word = self.tagging.read(bytes, 0).filter(|word| word.0 % WORD as u64 == 0 && word.0 != 0)?;
        let Some(cage) = self.tagging.cage() else { return Some(Address(word.0)) };
        // With more than one cage, only the distance fits in a compressed word.
        let copy = match self.code_range {
            Some(_) => address + (i64::from(word.smi()?) * self.tagging.size() as i64) as u64,
            None => cage + u64::from((word.smi()? as u32) << 1),
        };
        // Any Smi looks like that, but no object moves within its page or to a read-only one.
        let page = self.pages.of_object(copy).filter(|&page| Some(page) != self.pages.of_object(address))?;
        (!self.pages.get(page).is_read_only()).then_some(copy)
    }

    /// `None` unless `map_word` points to a Map, which is what tells an object from any other bytes.
    #[inline(always)]
    pub(super) fn shape(&self, map_word: Tagged) -> Option<Shape<'_>> {
        self.shapes.recent(map_word).or_else(|| self.read_shape(map_word))
    }

    #[cold]
    fn read_shape(&self, map_word: Tagged) -> Option<Shape<'_>> {
        let fields = &self.layout.map;
        let Some((map, bytes)) = self.current_copy(map_word.strong()?) else { return self.lost_shape(map_word) };
        if !self.is_meta_map(self.tagging.read(bytes, 0)?) {
            return None;
        }
        let instance_type = number_at::<2>(bytes, fields.instance_type)? as u16;
        let info = self.layout.type_info(instance_type)?;
        let in_bytes = |offset| Some(number_at::<1>(bytes, offset)? as usize * self.tagging.size());
        let size = Some(in_bytes(fields.instance_size_in_words)? as u32).filter(|&size| size > 0);
        let in_object_start = in_bytes(fields.inobject_start_in_words)?;
        self.shapes.add(map, MapFields { instance_type, size, in_object_start }, info)
    }

    /// The map of maps is its own map. Newer versions have one for each realm.
    fn is_meta_map(&self, word: Tagged) -> bool {
        let read = || {
            let (address, bytes) = self.current_copy(word.strong()?)?;
            let is_own_map = self
                .tagging
                .read(bytes, 0)
                .and_then(|map| self.current_copy(map.strong()?))
                .is_some_and(|(map, _)| map == address);
            Some(
                is_own_map && number_at::<2>(bytes, self.layout.map.instance_type) == Some(self.layout.map_type.into()),
            )
        };
        word == self.meta_map || read() == Some(true)
    }

    /// For a known map on a page that the dump lacks, what its name tells.
    fn lost_shape(&self, map_word: Tagged) -> Option<Shape<'_>> {
        let instance_type = self.layout.type_of_root_map(self.known_name(map_word)?)?;
        let info = self.layout.type_info(instance_type)?;
        let fixed = self
            .layout
            .table
            .list(&format!("fixed_size.{}", info.name))
            .and_then(|sizes| u32::try_from(*sizes.first()?).ok());
        let is_sized_by_rule = matches!(
            info.kind,
            Kind::FixedArray | Kind::DoubleArray | Kind::PropertyArray | Kind::OrderedMap | Kind::OrderedSet
        ) || self.layout.table.sizes.iter().any(|rule| rule.name == info.name);
        let fields = MapFields { instance_type, size: fixed, in_object_start: 0 };
        self.shapes.add(map_word.strong().filter(|_| fixed.is_some() || is_sized_by_rule)?, fields, info)
    }

    /// `None` if the size is absurd: less than a slot, or more than `bytes`, the rest of the page.
    #[inline(always)]
    pub(super) fn size(&self, shape: Shape, address: Address, bytes: &[u8]) -> Option<usize> {
        let size = match shape.size {
            SizeRule::Fixed(size) => size as usize,
            SizeRule::Linear(rule) => {
                self.tagging.aligned(u64::from(rule.base) + u64::from(rule.scale) * rule.length(bytes)?) as usize
            }
            SizeRule::Formula(formula) => self.tagging.aligned(self.evaluate(formula, address, bytes)? as u64) as usize,
            SizeRule::Open => self.distance_to_next(address, bytes),
        };
        (self.tagging.size()..=bytes.len()).contains(&size).then_some(size)
    }

    #[inline(never)]
    pub(super) fn evaluate(&self, formula: &Formula, object: Address, bytes: &[u8]) -> Option<usize> {
        let read = |address: u64, width: u8| {
            let own = bytes.get((Address(address) - object) as usize..);
            self.memory().encoding().number(own.or_else(|| self.bytes_from(Address(address)))?, 0, width.into())
        };
        formula.evaluate(object.0, read)?.try_into().ok()
    }

    /// The object that a strong pointer leads to.
    pub fn object(&self, pointer: Tagged) -> Option<Object<'_>> {
        self.object_at(pointer.strong()?)
    }

    pub fn object_at(&self, address: Address) -> Option<Object<'_>> {
        let (address, bytes) = self.current_copy(address)?;
        let shape = self.shape(self.tagging.read(bytes, 0)?).filter(|shape| shape.kind != Kind::Filler)?;
        Some(Object::new(self, address, bytes, shape))
    }

    /// V8's name for a map or object of its roots table, such as `fixed_array_map`.
    pub fn known_name(&self, pointer: Tagged) -> Option<&'static str> {
        self.isolate.root_name(pointer)
    }
}
