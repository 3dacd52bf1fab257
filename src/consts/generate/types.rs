//! The name of every instance type, from the code in the executable that prints them.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::emulator::{Emulator, SCRATCH};
use super::image::Image;

/// Whichever comes first does the work; the later ones only wrap it.
const PRINTERS: [&str; 3] = [
    "_ZN2v88internal8ToStringB5cxx11ENS0_12InstanceTypeE",
    "_ZN2v88internal8ToStringENS0_12InstanceTypeE",
    "_ZN2v88internallsERSoNS0_12InstanceTypeE",
];

/// Beyond the highest type of any V8 so far.
const TYPE_LIMIT: u16 = 4096;
const MAX_INSTRUCTIONS: usize = 150;

/// `v8dbg_*` names only two thirds of the types. So this interprets the printer for each number, until it has the
/// address of a name in hand.
pub fn names(image: &Image) -> Result<BTreeMap<u16, String>, String> {
    let printer =
        PRINTERS.iter().find_map(|name| image.address_of(name)).ok_or("it has no code that names instance types")?;
    let name_of = |number: u16| {
        let mut emulator = Emulator::call(image, printer, [SCRATCH, number.into()]);
        for _ in 0..MAX_INSTRUCTIONS {
            let before = emulator.registers();
            emulator.step()?;
            let mut changed = emulator.registers().zip(before).filter(|(now, before)| now != before);
            if let Some(name) = changed.find_map(|(value, _)| image.text_at(value).filter(|text| is_type_name(text))) {
                return Some((number, name.to_owned()));
            }
        }
        None
    };
    let mut names: BTreeMap<u16, String> = (0..TYPE_LIMIT).into_par_iter().filter_map(name_of).collect();
    // The embedder's types are printed by number.
    let first_of_embedder = image.debug_constants().find(|&(constant, _)| constant == "APIObjectType");
    names.extend(first_of_embedder.map(|(_, number)| (number as u16, "JS_API_OBJECT_TYPE".to_owned())));

    let declared = image.debug_constants().filter(|(constant, _)| constant.starts_with("type_"));
    for (constant, number) in declared {
        if !u16::try_from(number).is_ok_and(|number| names.contains_key(&number)) {
            return Err(format!("its code gives no name for v8dbg_{constant}"));
        }
    }
    Ok(names)
}

fn is_type_name(text: &str) -> bool {
    text.ends_with("_TYPE")
        && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}
