use serde_json::{Value, json};

use super::*;

fn log_of(entries: impl IntoIterator<Item = Value>) -> String {
    entries.into_iter().map(|it| format!("{it}\n")).collect()
}

#[test]
fn a_trace_in_any_field() {
    for trace in [
        "python-chain.log",
        "java.log",
        "node-cause.log",
        "go-panic.log",
        "rust-panic.log",
    ]
    .map(sample)
    {
        let entries = [
            json!({"msg": "ready"}),
            json!({"level": 50, "err": {"stack": trace}}),
        ];
        assert_eq!(found(log_of(entries.clone())), found(&trace));
        assert_eq!(found(format!("{:#}", json!(entries))), found(&trace));
    }
}

#[test]
fn dockers_log_file_has_an_entry_for_each_line() {
    let lines = TRACEBACK.split_inclusive('\n');
    assert_eq!(
        found(log_of(
            lines.map(|line| json!({"log": line, "stream": "stderr"}))
        )),
        [CRASH]
    );
}

#[test]
fn a_go_logger_gives_the_frames_apart_from_the_error() {
    let entry = json!({"error": "no fee", "stacktrace": "main.fee\n\t/app/fee.go:8\nmain.main\n\t/app/main.go:3"});
    let crash = only(prefixed("api-1 | ", &log_of([entry])));
    assert_eq!(
        (brief(&crash).as_str(), crash.message.as_str()),
        ("crash /app/fee.go:8", "no fee")
    );
}

#[test]
fn go_packages_that_interleave_keep_their_own_tests() {
    let output = [
        ("a", "=== RUN   TestFee\n"),
        ("b", "=== RUN   TestFee\n"),
        ("a", "    a_test.go:1: no\n"),
        ("b", "    b_test.go:2: no\n"),
        ("b", "--- FAIL: TestFee (0.00s)\n"),
        ("a", "--- FAIL: TestFee (0.00s)\n"),
        ("a", "FAIL\ta\t0.1s\n"),
        ("b", "FAIL\tb\t0.1s\n"),
    ];
    let log = log_of(output.map(|(package, line)| json!({"Package": package, "Output": line})));
    assert_eq!(
        found(log),
        ["a::TestFee a/a_test.go:1", "b::TestFee b/b_test.go:2"]
    );
}
