//! One test goes by different names in a log, a report and a local run.

use crate::masked::is_same_but_for_masking;

const EXTENSIONS: [&str; 11] = [
    "py", "js", "jsx", "cjs", "mjs", "ts", "tsx", "cts", "mts", "rs", "go",
];

/// Whether one name is the other with more of its path in front, however the parts are joined.
pub fn is_same_test(one: &str, other: &str) -> bool {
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
            ("cart adds", "cart never adds"),
            ("", "test_x"),
        ] {
            assert!(!is_same_test(one, other), "{one}");
        }
    }
}
