//! Single objects of the sample core.

use super::unpacked;
use crate::support::{heapgrok, json, named, refusal, rows, text};

const SESSION: &str = r#"globalThis.app.sessions.get("k7")"#;

#[test]
fn an_object_is_found_by_path_by_address_and_by_an_address_inside_it() {
    let (_folder, core) = unpacked();
    let user = json("inspect", &core, &[&format!("{SESSION}.user")]);
    assert_eq!(
        (&user["class"], &user["preview"]),
        (&"User".into(), &"User { id: 7, name: 'user-7', credit: 7.5 }".into())
    );
    assert_eq!(user["location"], "/srv/app/shop.js:8:14");
    let address = u64::from_str_radix(&user["ref"].as_str().unwrap()[2..], 16).unwrap();
    for offset in [0, 1, 20] {
        let found = json("inspect", &core, &[&format!("{:#x}", address + offset)]);
        assert_eq!(
            (&found["ref"], found["offset"].as_u64()),
            (&user["ref"], Some(offset).filter(|&offset| offset > 1))
        );
    }
    let name = named(&user["children"], "name")["ref"].as_str().unwrap();
    assert_eq!(json("inspect", &core, &[name])["text"], "user-7");
}

#[test]
fn a_hidden_class_shows_its_descriptors_transitions_and_prototype() {
    let (_folder, core) = unpacked();
    let map = json("inspect", &core, &[&format!("{SESSION}.user.map")]);
    assert_eq!(named(&map["children"], "credit")["preview"], "a field at +40");
    assert!(named(&map["children"], "(prototype)")["ref"].is_string());
    let parent = json("inspect", &core, &[&format!("{SESSION}.user.map.constructor_or_back_pointer")]);
    assert_eq!(named(&parent["children"], "(transition for credit)")["ref"], map["ref"]);
}

#[test]
fn objects_are_filtered_by_value_type_and_space() {
    let (_folder, core) = unpacked();
    let count = |arguments: &[&str]| rows(&json("objects", &core, arguments)["objects"]).len();
    assert_eq!(count(&["--class", "User", "--where", "name~^user-19..$"]), 100);
    assert_eq!(count(&["--type", "JSDate"]), 2000);
    assert_eq!(
        count(&["--class", "User", "--space", "old"]) + count(&["--class", "User", "--space", "new_space"]),
        2000
    );
    assert!(refusal(&mut heapgrok("objects", &core, &["--space", "outer"]), 2).contains("old_space"));
}

#[test]
fn strings_and_buffers_are_extracted_whole() {
    let (_folder, core) = unpacked();
    assert_eq!(text("extract", &core, &["globalThis.app.name"]), "café ☕");
    assert!(text("extract", &core, &["globalThis.app.logo"]) == "logo".repeat(25_000));
    assert!(text("extract", &core, &[&format!("{SESSION}.constructor")]).starts_with("class Session {\n"));
}

#[test]
fn the_reference_of_a_buffers_bytes_can_be_inspected() {
    let (_folder, core) = unpacked();
    let largest = json("objects", &core, &["--class", "system / JSArrayBufferData", "--limit", "1"]);
    assert_eq!(json("inspect", &core, &[largest["objects"][0]["ref"].as_str().unwrap()])["self_size"], 100_000);
}

#[test]
fn a_wrong_reference_says_where_it_went_wrong() {
    let (_folder, core) = unpacked();
    assert!(
        refusal(&mut heapgrok("inspect", &core, &["globalThis.app.nothing.here"]), 1)
            .contains("globalThis.app has no nothing")
    );
    assert!(refusal(&mut heapgrok("inspect", &core, &["0x10"]), 1).contains("not in this isolate's heap"));
}
