//! Files that are no dumps get one line that names the cause.

use std::fs;

use crate::support::{heapgrok, project_file, refusal};

#[test]
fn what_is_no_dump_is_named_for_what_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let empty = folder.path().join("core");
    fs::write(&empty, "").unwrap();
    for (file, cause) in [
        (empty, "is empty; its writer was probably killed"),
        (folder.path().to_owned(), "is a folder"),
        (env!("CARGO_BIN_EXE_heapgrok").into(), "is an executable"),
        (project_file("LICENSE-MIT"), "is a text file"),
        (folder.path().join("missing"), "cannot open"),
    ] {
        let message = refusal(&mut heapgrok("summary", &file, &[]), 1);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_input_is_never_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let (input, alias) = (folder.path().join("core"), folder.path().join("alias"));
    fs::write(&input, "precious").unwrap();
    fs::hard_link(&input, &alias).unwrap();
    assert!(refusal(heapgrok("summary", &input, &["-o"]).arg(&alias), 2).contains("is an input"));
    assert_eq!(fs::read(&input).unwrap(), b"precious");
}
