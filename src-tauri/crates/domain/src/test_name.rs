//! One test goes by different names in a log, a report and a local run.

use crate::masked::is_same_but_for_masking;

/// Stands in a test's id for a value that is new in every run.
pub const RANDOM_PART: &str = "<random>";

const EXTENSIONS: [&str; 11] = [
    "py", "js", "jsx", "cjs", "mjs", "ts", "tsx", "cts", "mts", "rs", "go",
];

/// Whether one name is the other with more of its path in front, however the parts are joined.
pub fn is_same_test(one: &str, other: &str) -> bool {
    if one.contains(RANDOM_PART) != other.contains(RANDOM_PART) {
        let (masked, raw) = if one.contains(RANDOM_PART) {
            (one, other)
        } else {
            (other, one)
        };
        let (name, case) = masked.split_at(without_parameters(masked).len());
        let masked_fits = |masked: &str, raw| {
            is_same_but_for_masking(&masked.replace(RANDOM_PART, "[REDACTED]"), raw)
        };
        let (raw_name, raw_case) = raw.split_at(without_parameters(raw).len());
        return masked_fits(masked, raw)
            || masked_fits(case, raw_case) && is_same_test(name, raw_name);
    }
    let mut shared = parts(one).zip(parts(other)).peekable();
    shared.peek().is_some()
        && (shared.all(|(one, other)| is_same_but_for_masking(one, other))
            || is_same_but_for_masking(one, other))
}

pub fn without_parameters(test: &str) -> &str {
    match test.split_once('[') {
        Some((name, _)) if test.ends_with(']') => name,
        _ => test,
    }
}

/// Last first. Parameters are one part, since their punctuation tells cases apart.
fn parts(test: &str) -> impl Iterator<Item = &str> {
    let name = without_parameters(test);
    let words = name.rsplit([':', '.', '/', '\\', ' ', '>', '›', '$', '(', ')']);
    std::iter::once(&test[name.len()..])
        .chain(words)
        .filter(|part| !part.is_empty() && !EXTENSIONS.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_across_tools() {
        for (one, other) in [
            ("tests.test_a::test_x", "tests/test_a.py::test_x"),
            ("Vat.test_x[a - b]", "tests\\test_a.py::Vat::test_x[a - b]"),
            (
                "tests.test_a::test_x[1b4e-7]",
                "tests/test_a.py::test_x[<random>-7]",
            ),
            ("CartTest > total()", "shop.CartTest::total"),
            ("cart › adds", "test/a.test.js::cart > adds"),
            ("example.com/shop/cart::TestAdd", "cart::TestAdd"),
        ] {
            assert!(is_same_test(one, other), "{one}");
        }
    }

    #[test]
    fn different_tests_do_not() {
        for (one, other) in [
            ("a.py::test_x", "b.py::test_x"),
            ("test_x[1]", "test_x[-1]"),
            ("test_x", "test_x[1]"),
            ("test_x[1b4e-8]", "test_x[<random>-7]"),
            ("cart adds", "cart never adds"),
            ("", "test_x"),
        ] {
            assert!(!is_same_test(one, other), "{one}");
        }
    }
}
