//! Damage that once caused a panic, or a partial result with no warning.

use crate::support::specimen::Specimen;
use crate::support::{json, sample, warning_codes};

#[test]
fn a_core_that_has_lost_a_block_of_its_headers_or_notes_says_so() {
    const BLOCK: usize = 4096;
    let core = Specimen::of(&sample("shop.core.zst"));
    let loss = |offset: usize, length| {
        let stacks = core.changed(&[(offset, vec![0; length])], || json("stacks", core.path(), &[]));
        (warning_codes(&stacks).contains(&"damaged"), stacks["threads"].as_array().unwrap().len())
    };
    assert_eq!(loss(0, 0), (false, 7));
    assert_eq!(loss(BLOCK, BLOCK / 8), (true, 7));
    assert_eq!(loss(5 * BLOCK, BLOCK), (true, 3));
}
