//! What a user does in each view, on the samples.

use super::driver::User;

const CORE: &str = "shop.core.zst";
const SNAPSHOT: &str = "shop.heapsnapshot.zst";
const PROFILE: &str = "render.cpuprofile.zst";
const TIMELINE: &str = "render.heaptimeline.zst";

#[test]
fn every_tab_of_every_sample_leads_somewhere_and_back() {
    for sample in
        [CORE, "shop-oom.core.zst", "shop-stacks.dmp.zst", SNAPSHOT, PROFILE, "render.heapprofile.zst", TIMELINE]
    {
        let mut user = User::opening(&[sample]);
        for _ in 0..12 {
            let left = user.resize(80, 24).press("j").selected();
            user.press("⏎").sees_no("failed here").press("⎋");
            // Enter folds a row that leads nowhere, and zooms in a flame graph.
            let folds = left.contains(['▸', '▾']) || user.shows("▏(root)");
            assert!(folds || user.selected() == left, "{sample}: not back on {left:?}\n{}", user.screen());
            user.press("⇥");
        }
    }
}

#[test]
fn from_a_class_to_an_instance_its_fields_and_its_path() {
    for sample in [SNAPSHOT, CORE] {
        let mut user = User::opening(&[sample]);
        user.visits("Classes").follows("^Session$").sees("2,000").press("⏎").sees("globalThis.app.sessions");
        user.follows("^user$").sees("user-").press("⎋").is_on("user").press("→").sees("name");
        let reference = user.copies();
        user.visits("Summary").press(&format!(":{reference}⏎")).sees("User").follows("^Path").sees("sessions");
        user.press("⎋").follows("^Retainers").sees("Session");
    }
}

#[test]
fn from_a_suspect_the_dominators_and_the_strings_to_objects() {
    for sample in [SNAPSHOT, CORE] {
        let mut user = User::opening(&[sample]);
        user.visits("Leaks").is_on("Session").press("⏎").sees("basket");
        user.visits("Dominators")
            .sees("sessions")
            .press("v")
            .sees("▏Map")
            .press("v")
            .follows("^Session$")
            .sees("basket");
        user.visits("Strings").press("fSKU-7⏎").is_on("SKU-7").press("⏎").sees("SKU-7");
    }
}

#[test]
fn from_a_space_to_its_pages_and_from_a_type_to_its_objects() {
    let mut user = User::opening(&[CORE]);
    user.visits("Spaces").follows("^old_space$").is_on("0x").press("⏎").is_on("0x").press("⎋⎋").is_on("old_space");
    user.visits("Types").follows("^JS_DATE").is_on("0x").press("⏎").sees("2027-01-01");
}

#[test]
fn from_a_frame_to_its_arguments_and_from_a_register_to_memory() {
    let mut user = User::opening(&[CORE]);
    user.visits("Stacks").follows("^checkOut").sees("process.abort()").sees("/checkout").press("⎋").is_on("checkOut");
    user.press("++").sees("merge 2").sees("handleRequest").press("-").sees("merge 1");
    user.visits("Registers").follows("^rsp$").is_on("0x7ff").press("⇟").is_on("0x7ff");
    user.visits("Modules").press("flibc\\.so⏎").is_on("libc.so.6");
    user.visits("Memory").press(":/logologo⏎").is_on("logologo");
}

#[test]
fn a_profile_is_a_tree_a_flame_graph_and_a_list() {
    let mut user = User::opening(&[PROFILE]);
    user.sees("fibonacci, at /srv/app/render.js:22").visits("Calls").sees("renderPages");
    assert!(user.screen().matches("renderItem").count() > 1);
    assert_eq!(user.press("++").screen().matches("renderItem").count(), 1);
    user.visits("Flame")
        .press(&"↓".repeat(9))
        .is_on("renderPages")
        .press("⏎")
        .sees_no("(root)")
        .press("⎋")
        .sees("(root)");
    user.visits("Callers").press("j").is_on("fibonacci");
    user.visits("Functions").follows("^escapeHtml").sees("Calls in escapeHtml").sees_no("fibonacci");
}

#[test]
fn a_marked_range_of_a_timeline_filters_the_classes() {
    let mut user = User::opening(&[TIMELINE]);
    user.visits("Timeline").follows("^0.55").sees("Thumbnail").sees_no("Page ").press("⎋");
    user.press("m")
        .follows("^0.25")
        .sees("Thumbnail")
        .sees("Page ")
        .follows("^Thumbnail$")
        .press("⏎")
        .sees("makeThumbnails");
}

#[test]
fn two_files_open_as_their_comparison() {
    User::opening(&[TIMELINE, SNAPSHOT]).press("f^Session$⏎").is_on("+2,000");
    User::opening(&[PROFILE, PROFILE]).sees("Change by function").sees("fibonacci");
}
