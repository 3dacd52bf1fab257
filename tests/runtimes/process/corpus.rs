//! Other people's dumps, against minidump-stackwalk.

use std::process::Command;

use serde_json::Value;

use super::{address, frames};
use crate::support::runtime::{corpus, peer};
use crate::support::{heapgrok, json, refusal, rows, stdout, warning_codes};

/// How the crashing stack compares; `docs/stacks.md` gives the reasons for each difference.
enum Agreement {
    /// In every frame.
    Whole,
    /// In every frame that the peer did not find by scanning.
    UpToScanning,
    /// In the first frame. Then comes this caller, which the peer passes over.
    Caller(u64),
}

const MINIDUMPS: [(&str, Agreement); 9] = [
    ("breakpad/thread_name_list.dmp", Agreement::Whole),
    ("breakpad/tiny-exe-fastfail.dmp", Agreement::Whole),
    ("chrome/chrome.20210406.155226.62533.9042.dmp", Agreement::UpToScanning),
    ("electron/mac.dmp", Agreement::Whole),
    ("electron/windows.dmp", Agreement::Caller(0x7ff7_215d_5ad9)),
    ("rust-minidump/linux-mini.dmp", Agreement::Caller(0x7f51_4017_d830)),
    ("rust-minidump/pipeline-inlines-macos-segv.dmp", Agreement::UpToScanning),
    ("rust-minidump/simple-crashpad.dmp", Agreement::UpToScanning),
    ("rust-minidump/test.dmp", Agreement::Whole),
];

/// The address, function and line of each frame, inlined ones included. The peer gives the address of the call.
fn peers_frames(report: &Value, with_scanned: bool) -> Vec<(u64, Value, Value)> {
    let frames =
        rows(&report["crashing_thread"]["frames"]).iter().take_while(|frame| with_scanned || frame["trust"] != "scan");
    let calls = frames.flat_map(|frame| {
        let returns_to = address(&frame["offset"]) + u64::from(frame["trust"] != "context");
        let calls = frame["inlines"].as_array().into_iter().flatten().chain([frame]);
        calls.map(move |call| (returns_to, call["function"].clone(), call["line"].clone()))
    });
    calls.collect()
}

#[test]
fn minidumps_agree_with_minidump_stackwalk() {
    let symbols = corpus("dumps/rust-minidump/symbols");
    for (name, agreement) in MINIDUMPS {
        let (dump, options) = (corpus("dumps").join(name), ["--symbols", symbols.to_str().unwrap()]);
        let mut stackwalk = Command::new(peer("stackwalk-debug", "minidump-stackwalk-debug"));
        let theirs: Value =
            serde_json::from_str(&stdout(stackwalk.args(["--json", "--symbols-path"]).arg(&symbols).arg(&dump)))
                .unwrap();
        let (summary, stacks) = (json("summary", &dump, &options), json("stacks", &dump, &options));

        assert_eq!(theirs["thread_count"], rows(&stacks["threads"]).len(), "{name}");
        if theirs["crash_info"]["type"] == "unknown 0x00000000 / 0x00000000" {
            assert_eq!(summary["crash"]["cause"], "on_request", "{name}");
        } else {
            assert_eq!(summary["crash"]["reason"], theirs["crash_info"]["type"], "{name}");
            assert_eq!(address(&summary["crash"]["address"]), address(&theirs["crash_info"]["address"]), "{name}");
        }
        let ours: Vec<_> = frames(&stacks)
            .iter()
            .map(|frame| (address(&frame["address"]), frame["function"].clone(), frame["line"].clone()))
            .collect();
        let expected = peers_frames(&theirs, matches!(agreement, Agreement::Whole));
        match agreement {
            Agreement::Whole => assert_eq!(ours, expected, "{name}"),
            Agreement::UpToScanning => assert_eq!(ours[..expected.len()], expected, "{name}"),
            Agreement::Caller(caller) => assert_eq!((&ours[0], ours[1].0), (&expected[0], caller), "{name}"),
        }
        assert!(warning_codes(&summary).contains(&"no_heap"), "{name}");
    }
}

#[test]
fn crash_keys_are_read_even_where_the_peer_rejects_their_stream() {
    let keys = |name: &str| json("summary", corpus("dumps").join(name), &[])["annotations"].clone();
    assert_eq!(keys("rust-minidump/simple-crashpad.dmp")["hello"], "world");
    assert_eq!(
        keys("chrome/chrome.20210406.155226.62533.9042.dmp")
            .as_object()
            .unwrap()
            .keys()
            .filter(|key| key.starts_with("v8_"))
            .count(),
        4
    );
    assert_eq!(keys("electron/mac.dmp")["prod"], "Electron");
}

#[test]
fn cores_of_other_processors_show_their_process() {
    for (name, cpu, id) in
        [("linux-x86_64", "x64", 32259), ("linux-i386", "x86", 32306), ("linux-s390x", "s390x", 1045)]
    {
        let summary = json("summary", corpus(&format!("dumps/lldb/{name}.core")), &[]);
        assert_eq!(
            (&summary["cpu"], &summary["pid"], &summary["crash"]["reason"]),
            (&cpu.into(), &id.into(), &"SIGSEGV / SEGV_MAPERR".into())
        );
        assert!(warning_codes(&summary).contains(&"no_heap"), "{name}");
    }
}

#[test]
fn a_minidump_of_registers_alone_shows_them_and_a_microdump_is_refused() {
    assert_eq!(frames(&json("stacks", corpus("dumps/lldb/arm64-macos.dmp"), &[]))[0]["address"], "0x1000");
    assert!(
        refusal(&mut heapgrok("summary", corpus("dumps/breakpad/microdump-arm64.dmp"), &[]), 1).contains("microdump")
    );
}
