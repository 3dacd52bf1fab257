//! The heap decoder and JavaScript frames. An input is a choice of view, then a list of patches to the sample core,
//! or to the one that `HEAPGROK_CORE` names.
#![no_main]

use std::sync::LazyLock;

use heapgrok::report::Session;
use heapgrok_fuzz::specimen::{Patch, Specimen};
use heapgrok_fuzz::{project_file, tour, use_one_thread};

static CORE: LazyLock<Specimen> = LazyLock::new(|| {
    Specimen::of(&std::env::var_os("HEAPGROK_CORE").map_or(project_file("samples/shop.core.zst"), Into::into))
});

fn patch(&[a, b, c, d, manner, operand @ ..]: &[u8; 9]) -> Patch {
    Patch { place: u32::from_le_bytes([a, b, c, d]), manner, operand: u32::from_le_bytes(operand) }
}

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    let Some((&choice, patches)) = bytes.split_first() else { return };
    let mut random = fastrand::Rng::with_seed(choice.into());
    let changes: Vec<_> = patches.as_chunks().0.iter().map(|bytes| CORE.change(patch(bytes))).collect();
    CORE.changed(&changes, || {
        let Ok(session) = Session::open(CORE.path(), &tour::without_modules()) else { return };
        let views = tour::views(&session);
        let choice = usize::from(choice) % (views.len() + 2);
        match views.get(choice) {
            Some(view) => drop(tour::visit(&session, view, &mut random)),
            None if choice == views.len() => tour::export_heap(&session),
            None => drop(tour::infer_table(CORE.path())),
        }
    });
});
