//! `go test`, with or without `-v`, and panics.

use darner_domain::{Failure, FailureKind, pattern};

use super::{Block, Format, Found, failed_test, named, never, traced};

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
            || line.starts_with("panic: ")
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
        let crash = panic(FailureKind::Crash, &block.text);
        crash.map(Found::Failure).into_iter().collect()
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
