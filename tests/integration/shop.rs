//! The broken pytest project that most tests start from.

use serde_json::Value;

use crate::support::{Edit, Home, Project, SHIPPING, SHIPPING_TESTS, assert_verdict};

pub(crate) const FIX: Edit<'_> = ("shipping.py", "total > FREE_FROM", "total >= FREE_FROM");
pub(crate) const FAILING_TEST: &str = "test_shipping.py::test_free_from_the_threshold";

pub(crate) fn shop<'a>(home: &'a Home, more: &[(&str, &str)]) -> Project<'a> {
    home.project("shop", &[&[SHIPPING, SHIPPING_TESTS], more].concat())
}

/// Verifies the right fix, and gives its id.
pub(crate) fn verified_fix(project: &Project<'_>) -> String {
    let candidate = project.verify(&[FIX], &[]);
    assert_verdict(&candidate, "verified", FAILING_TEST);
    id(&candidate).to_owned()
}

pub(crate) fn id(item: &Value) -> &str {
    item["id"].as_str().unwrap()
}

/// Everything about a checkout that only landing may change: each file with its content, `.git` too.
pub(crate) fn contents(project: &Project<'_>) -> String {
    let listing = "find . -type f -exec cksum {} + | sort";
    project.succeed("sh", &["-c", listing])
}

#[track_caller]
pub(crate) fn assert_says(value: &Value, words: &str) {
    assert!(
        value.to_string().contains(words),
        "{words:?} is not in {value:#}"
    );
}
