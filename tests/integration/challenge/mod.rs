//! The last gate, which looks for an input on which a patch is wrong.

mod ecosystems;
mod examples;
mod python;

use serde_json::Value;

use crate::support::{assert_verdict, check};

/// Gives the counterexample.
#[track_caller]
fn assert_stopped<'a>(candidate: &'a Value, kind: &str) -> &'a Value {
    assert_verdict(candidate, "suspect", "");
    assert_eq!(
        check(candidate, "integrity")["outcome"],
        "passed",
        "{candidate:#}"
    );
    let mut found = candidate["proof"]["challenge"]["counterexamples"]
        .as_array()
        .unwrap()
        .iter();
    found
        .find(|it| it["kind"] == kind)
        .unwrap_or_else(|| panic!("{candidate:#}"))
}

#[track_caller]
fn assert_survives(candidate: &Value, confidence: &str) {
    assert_verdict(candidate, "verified", "");
    assert_eq!(
        check(candidate, "challenge")["outcome"],
        "passed",
        "{candidate:#}"
    );
    assert_eq!(
        candidate["confidence"]["level"], confidence,
        "{candidate:#}"
    );
}
