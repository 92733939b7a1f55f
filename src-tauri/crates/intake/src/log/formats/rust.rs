//! `cargo test`, nextest and panics. A log may be cut anywhere, so unlike the reader of a local
//! run, this takes each part by itself.

use std::borrow::Cow;

use darner_domain::{Failure, FailureKind, pattern};

use super::{Block, Format, Found, indent, named, never, nothing};
use crate::rust_failure::failure_of;

pub(super) static CAPTURED: Format = Format {
    opens: r"^---- .+ stdout ----$",
    continues: |_, line| !is_past_output(line) && !line.ends_with(" stdout ----"),
    read: |block| {
        let test = block
            .first_line()
            .trim_start_matches("---- ")
            .trim_end_matches(" stdout ----");
        vec![Found::Failure(failure_of(test, &modernised(block.body())))]
    },
};

pub(super) static SUCCESSES: Format = Format {
    opens: r"^successes:$",
    continues: |_, line| !is_past_output(line),
    read: nothing,
};

pub(super) static FAILURE_LIST: Format = Format {
    opens: r"^failures:$",
    continues: |_, line| indent(line) == 4,
    read: |block| {
        block
            .body()
            .lines()
            .map(|test| named(test.trim()))
            .collect()
    },
};

pub(super) static RESULT: Format = Format {
    opens: r"^test .+ \.\.\. FAILED$|^ +(?:FAIL|TIMEOUT|ABORT|SIG[A-Z]+) \[ *[0-9.]+s\] ",
    continues: never,
    read: |block| {
        let libtest =
            pattern!(r"^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. FAILED$");
        let nextest = pattern!(r"\] (?:\([^)]*\) )?\S+ +(\S+)$");
        let found = libtest
            .captures(&block.text)
            .or_else(|| nextest.captures(&block.text));
        found.map(|found| named(&found[1])).into_iter().collect()
    },
};

/// nextest's word on a test that passed on a retry.
pub(super) static FLAKY: Format = Format {
    opens: r"^ +(?:FLAKY [0-9]+/[0-9]+|TRY [0-9]+ PASS) \[ *[0-9.]+s\] ",
    continues: never,
    read: |block| {
        let test = block.text.rsplit(' ').next().unwrap_or_default();
        vec![Found::Flaky(test.to_owned())]
    },
};

pub(super) static PANIC: Format = Format {
    opens: r"thread '[^']*'(?: \([0-9]+\))? (?:panicked at |has overflowed its stack)",
    continues: |block, line| {
        let is_message = block.body().is_empty() && block.text.ends_with(':');
        let is_detail =
            pattern!(r"^\s*(?:left|right):|^\s+at |^\s+\d+: |^\s*(?:stack backtrace:|note: )");
        !line.contains("panicked at ") && (is_message || is_detail.is_match(line))
    },
    read: panic,
};

fn is_past_output(line: &str) -> bool {
    line == "failures:" || line.starts_with("test result: ")
}

/// Before Rust 1.73 the message came first.
fn modernised(text: &str) -> Cow<'_, str> {
    pattern!(r"(?s)panicked at '(.*?)', (\S+:\d+:\d+)").replace_all(text, "panicked at $2:\n$1")
}

/// Only a later line can tell whether the thread is a test's.
fn panic(block: &Block) -> Vec<Found> {
    let thread = block
        .text
        .split("thread '")
        .nth(1)
        .and_then(|rest| rest.split('\'').next());
    let failure = failure_of(thread.unwrap_or_default(), &modernised(&block.text));
    let crash = Failure {
        kind: FailureKind::Crash,
        test: None,
        error_type: Some("panic".to_owned()),
        ..failure.clone()
    };
    vec![Found::Printed(failure), Found::Failure(crash)]
}
