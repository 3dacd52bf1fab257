//! Size rules, from what `HeapObject::SizeFromMap` answers for made-up objects.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::emulator::{Emulator, SCRATCH};
use super::image::Image;
use super::rules::Rules;
use crate::consts::{OTHER_TYPES, Table, number_of};

const SIZE_FROM_MAP: [&str; 2] = [
    "_ZNK2v88internal10HeapObject11SizeFromMapENS0_6TaggedINS0_3MapEEE",
    "_ZNK2v88internal10HeapObject11SizeFromMapENS0_3MapE",
];
const MAX_INSTRUCTIONS: usize = 1000;
const WORD: u64 = 8;

// Where the made-up map and object lie, and the handle to the object that is passed as `this`.
const HANDLE: u64 = SCRATCH;
const MAP: u64 = SCRATCH + 0x100;
const OBJECT: u64 = SCRATCH + 0x200;
const INSTANCE_TYPE_IN_MAP: u64 = 12;
const SIGN_OF_16_BITS: u64 = 0x8000;
const PROBED_BYTES: u16 = 96;

/// A `size` row for each type that has a hand-kept rule or a size that is linear in one of its fields.
pub fn rows(image: &Image, types: &BTreeMap<u16, String>, rules: &Rules) -> Result<String, String> {
    let probe = Probe::new(image)?;
    // In older versions the function's last case takes whatever is left, also the types of fixed size.
    let last_case = probe.fit(u16::MAX);
    let mut text = last_case.as_ref().map_or("\n".to_owned(), |formula| format!("\nsize {OTHER_TYPES} {formula}\n"));
    for (&number, name) in types {
        let derived = || probe.fit(number).filter(|fit| Some(fit) != last_case.as_ref());
        if let Some(formula) = rules.size(name).map(str::to_owned).or_else(derived) {
            let _ = writeln!(text, "size {name} {formula}");
        }
    }
    Ok(text)
}

/// Compares every rule with the executable on objects of pseudo-random content, so that a hand-kept rule that does
/// not fit this build is found here and not in a dump.
pub fn verify(image: &Image, table: &Table) -> Result<(), String> {
    let probe = Probe::new(image)?;
    let mut random = fastrand::Rng::with_seed(1);
    for rule in table.sizes {
        let Some(instance_type) = number_of(table.types, rule.name) else { continue };
        for _ in 0..200 {
            // Flags come first and need many bits; counts are kept small, as V8 computes in 32 bits.
            let limit = |offset: u16| if offset < 16 { 1 << 23 } else { 100 };
            let fields: Vec<_> = (8..PROBED_BYTES)
                .step_by(4)
                .map(|offset| (offset, random.u64(..limit(offset)) & !SIGN_OF_16_BITS))
                .collect();
            let emulator = probe.object(instance_type as u16, &fields);
            let ours = rule.evaluate(OBJECT, |address, width| emulator.read(address, width.into()));
            if let Some((ours, theirs)) = ours.zip(size(emulator))
                && (ours as u64).next_multiple_of(WORD) != theirs.next_multiple_of(WORD)
            {
                return Err(format!("the rule for {} gives {ours} bytes where its code gives {theirs}", rule.name));
            }
        }
    }
    Ok(())
}

struct Probe<'a> {
    image: &'a Image<'a>,
    function: u64,
}

fn size(emulator: Emulator) -> Option<u64> {
    emulator.finish(MAX_INSTRUCTIONS).map(|result| (result as u32).into())
}

impl<'a> Probe<'a> {
    fn new(image: &'a Image<'a>) -> Result<Self, String> {
        let function = SIZE_FROM_MAP.iter().find_map(|name| image.address_of(name));
        Ok(Self { image, function: function.ok_or("it has no symbol for HeapObject::SizeFromMap")? })
    }

    /// The call, ready to run, on an object that is zero but for the given 32-bit fields.
    fn object(&self, instance_type: u16, fields: &[(u16, u64)]) -> Emulator<'a> {
        let mut emulator = Emulator::call(self.image, self.function, [HANDLE, MAP + 1]);
        let headers = [
            (HANDLE, OBJECT + 1),
            (MAP, MAP + 1),
            (MAP + INSTANCE_TYPE_IN_MAP, instance_type.into()),
            (OBJECT, MAP + 1),
        ];
        for (address, value) in headers {
            emulator.write(address, 8, value);
        }
        for &(offset, value) in fields {
            emulator.write(OBJECT + u64::from(offset), 4, value);
        }
        emulator
    }

    /// The formula, where the size is constant or linear in one field.
    fn fit(&self, instance_type: u16) -> Option<String> {
        let size_with = |offset: u16, value: u64| size(self.object(instance_type, &[(offset, value)]));
        let empty = size_with(8, 0)?;
        let Some(offset) = (8..PROBED_BYTES).step_by(2).find(|&offset| size_with(offset, 64) != Some(empty)) else {
            return Some(empty.to_string());
        };
        let scale = size_with(offset, 64)?.checked_sub(empty)? / 64;
        let bits = if size_with(offset, 1 << 16) == Some(empty) { 16 } else { 32 };
        let fits = |base: &u64| {
            let rounded = |size: u64| size.next_multiple_of(WORD);
            (0..=WORD)
                .chain([1031, 30_001])
                .all(|length| size_with(offset, length).map(rounded) == Some(rounded(base + scale * length)))
        };
        let base = (empty.saturating_sub(WORD - 1)..=empty).rev().find(fits)?;
        Some(format!("{base} + {scale} * u{bits}[{offset}]"))
    }
}
