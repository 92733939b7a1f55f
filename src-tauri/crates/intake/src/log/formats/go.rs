//! `go test`, with or without `-v`, and panics.

use darner_domain::{Failure, FailureKind, pattern};

use super::{Block, Format, Found, failed_test, named, never, traced};

const TIMED_OUT: &str = "panic: test timed out after ";

/// With `-v`, what a test reports comes before its result.
pub(super) static RUNNING: Format = Format {
    opens: r"^=== (?:RUN|CONT|NAME) +[^ ]+$",
    continues: |_, line| {
        !pattern!(r"^(?:=== |\s*--- [A-Z]+: |panic: |fatal error: |FAIL|PASS$|ok |exit status )")
            .is_match(line)
    },
    read: |block| {
        let test = block.first_line().rsplit(' ').next().unwrap_or_default();
        described(test, block.body())
            .map(Found::Printed)
            .into_iter()
            .collect()
    },
};

pub(super) static RESULT: Format = Format {
    opens: r"^ *--- FAIL: [^ ]+ \(",
    continues: |block, line| {
        let is_output = line.starts_with([' ', '\t']) && !line.trim_start().starts_with("--- ");
        is_output
            || line.starts_with("panic: ") && !line.starts_with(TIMED_OUT)
            || block.text.contains("\npanic: ") && continues_panic(block, line)
    },
    read: |block| {
        let test = block
            .first_line()
            .split_whitespace()
            .nth(2)
            .unwrap_or_default();
        let failure = described(test, block.body()).map(Found::Failure);
        failure.into_iter().chain([named(test)]).collect()
    },
};

pub(super) static PACKAGE: Format = Format {
    opens: r"^FAIL(?:\t| {2,})[^ \t]+[ \t]+(?:[0-9.]+s|\[[a-z ]+\])$",
    continues: never,
    read: |block| {
        let package = block.text.split_whitespace().nth(1).unwrap_or_default();
        vec![Found::Package(package.to_owned())]
    },
};

pub(super) static PANIC: Format = Format {
    opens: r"^(?:panic|fatal error): |http: panic serving ",
    continues: continues_panic,
    read: |block| {
        let mut failures = timed_out(&block.text);
        if failures.is_empty() {
            failures.extend(panic(FailureKind::Crash, &block.text));
        }
        failures.into_iter().map(Found::Failure).collect()
    },
};

fn continues_panic(_: &Block, line: &str) -> bool {
    line.is_empty()
        || pattern!(r"^(?:\s|goroutine \d|created by |\[signal |runtime stack:|\.\.\.|\S+\(.*\)$)")
            .is_match(line)
}

fn panic(kind: FailureKind, text: &str) -> Option<Failure> {
    let said =
        pattern!(r"(?m)(?:^panic|^fatal error|panic serving \S+): (.*?)(?: \[recovered.*)?$")
            .captures(text)?;
    let failure = Failure {
        error_type: Some("panic".to_owned()),
        message: said[1].to_owned(),
        ..traced(kind, text)
    };
    (!failure.frames.is_empty()).then_some(failure)
}

/// The goroutine that panics is the timer's. Each test that was running has one of its own.
fn timed_out(text: &str) -> Vec<Failure> {
    if !text.starts_with(TIMED_OUT) {
        return Vec::new();
    }
    let waits_for_others = pattern!(r"testing\.\(\*T\)\.(?:Run|Parallel)\(");
    let busy = Vec::from_iter(
        text.split("\n\n")
            .filter(|it| !waits_for_others.is_match(it)),
    );
    let listed = pattern!(r"(?m)^\s+(\S+) \(\d[\w.]*\)$").captures_iter(text);
    let mut tests = Vec::from_iter(listed.map(|it| it[1].to_owned()));
    // Before Go 1.20 there is no list.
    if tests.is_empty() {
        let function = pattern!(r"(?m)^\S+\.(Test\w*)[.(].*\n.*\ntesting\.tRunner");
        tests.extend(
            busy.iter()
                .filter_map(|it| Some(function.captures(it)?[1].to_owned())),
        );
    }
    let describe = |test: String| {
        let function = test.split('/').next().unwrap_or_default();
        let calls = [format!(".{function}("), format!(".{function}.func")];
        let own = busy
            .iter()
            .find(|it| calls.iter().any(|call| it.contains(call)));
        let said = text.lines().next().unwrap_or_default();
        Failure {
            message: said.trim_start_matches("panic: ").to_owned(),
            test: Some(test),
            ..traced(FailureKind::TestFailure, own.unwrap_or(&""))
        }
    };
    tests.into_iter().map(describe).collect()
}

fn described(test: &str, output: &str) -> Option<Failure> {
    // Most tests print nothing.
    if output.is_empty() {
        return None;
    }
    let reported = || {
        let last = pattern!(r"(?m)^ +\S+\.go:\d+:(?: |$)")
            .find_iter(output)
            .last()?;
        // testify puts its message in a table below.
        let said = output[last.end()..].split("Error:").last()?;
        Some(Failure {
            message: failed_test(test, said).message,
            ..traced(FailureKind::TestFailure, output)
        })
    };
    let failure = panic(FailureKind::TestFailure, output).or_else(reported)?;
    Some(Failure {
        test: Some(test.to_owned()),
        ..failure
    })
}
