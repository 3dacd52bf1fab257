//! An agent's question about a heap, from the server's start to its answer.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use serde_json::{Value, json};

use crate::timing::{Cost, heapgrok};

/// The slowest, since its answer has to be cut down until it fits.
const TOOL: &str = "dominators";

pub fn conversation(file: &Path) -> Cost {
    let started = Instant::now();
    let mut server = heapgrok("mcp", &[]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
    let mut requests = server.stdin.take().expect("it is piped");
    let mut answers = BufReader::new(server.stdout.take().expect("it is piped")).lines();
    let mut ask = |method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": params.to_string(), "method": method, "params": params});
        writeln!(requests, "{request}").expect("the server listens");
        let answer = answers.next().and_then(Result::ok).expect("the server answers");
        let answer: Value = serde_json::from_str(&answer).expect("the answer is JSON");
        assert!(answer["result"].is_object() && answer["result"]["isError"] != true, "{request}: {answer}");
    };
    let client = json!({"name": "benchmark", "version": "1"});
    ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    ask("tools/call", json!({"name": TOOL, "arguments": {"file": file}}));
    let time = started.elapsed();
    drop(requests);
    server.wait().expect("the server ends");
    time.into()
}
