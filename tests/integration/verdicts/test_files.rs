//! A test is whatever the runner collects, with the data and the helpers that only tests use.

use super::{cart, node_test};
use crate::ecosystems::{go, rust};
use crate::shop::assert_says;
use crate::support::{Home, assert_cause, assert_verdict};

#[test]
fn a_test_under_any_name_is_not_searched_and_not_taken_from_the_patch() {
    let home = Home::new();
    let checks = "from basket import total\n\ndef check_total():\n    assert total([4, 6]) == 47\n";
    let files = [
        (
            "pytest.ini",
            "[pytest]\npython_files = audit.py\npython_functions = check_*\npythonpath = .\n",
        ),
        ("basket.py", "def total(prices):\n    return sum(prices)\n"),
        ("audit.py", checks),
    ];
    let project = home.project("basket", &files);
    let expects_less = project.verify(&[("audit.py", "47", "10")], &[]);
    assert_cause(&expects_less, "masking", "audit.py");

    let suspects = project.json(&["locate"])["suspects"].to_string();
    assert!(
        suspects.contains("\"basket.py\"") && !suspects.contains("\"file\":\"audit.py\""),
        "{suspects}"
    );
}

#[test]
fn a_helper_with_its_own_tests_is_mended_for_those_and_not_bent_for_others() {
    let home = Home::new();
    let same = "def same(a, b):\n    return abs(a - b) < 1\n\n\ndef half(a):\n    return a / 2\n";
    let test = "from basket import total\nfrom testkit import same\n\ndef test_total():\n    assert same(total([4, 6]), 12)\n";
    let own = "from testkit import half, same\n\ndef test_own():\n    assert same(1, 1) and half(8) == 4\n";
    let files = [
        ("basket.py", "def total(prices):\n    return sum(prices)\n"),
        ("testkit.py", same),
        ("test_basket.py", test),
        ("test_testkit.py", own),
    ];
    let project = home.project("basket", &files);
    let bent = project.verify(&[("testkit.py", "abs(a - b)", "(a - b)")], &[]);
    assert_cause(&bent, "masking", "testkit.py");
    let suspects = project.json(&["locate"])["suspects"].to_string();
    assert!(!suspects.contains("\"file\":\"testkit.py\""), "{suspects}");

    project.edit(&[
        ("test_basket.py", "12", "10"),
        ("testkit.py", "a / 2", "a * 2"),
    ]);
    project.commit("Break the helper");
    let mended = project.verify(&[("testkit.py", "a * 2", "a / 2")], &[]);
    assert_verdict(&mended, "verified", "test_own");
}

#[test]
fn a_golden_file_is_a_test_and_the_products_own_data_is_not() {
    let home = Home::new();
    let source = "exports.total = () => require('../prices/fee.json').fee;\n";
    let test = node_test("assert.equal(cart.total(), require('../prices/total.json').total)");
    let files = [
        ("src/cart.js", source),
        ("test/total.test.js", &test),
        ("prices/fee.json", "{\"fee\": 4}\n"),
        ("prices/total.json", "{\"total\": 5}\n"),
    ];
    let project = cart(&home, "node --test", &files);
    let golden = project.verify(&[("prices/total.json", "5", "4")], &[]);
    assert_verdict(&golden, "suspect", "prices/total.json");
    let data = project.verify(&[("prices/fee.json", "4", "5")], &[]);
    assert_verdict(&data, "verified", "holds");
    assert_says(&data["risk"]["bars"], "not source code");
}

#[test]
fn values_that_only_go_tests_use_are_tests() {
    let home = Home::new();
    let project = go::shop(
        &home,
        &[("samples.go", "package shop\n\nconst wanted = 0\n")],
    );
    project.edit(&[("shop_test.go", "cost != 0", "cost != wanted")]);
    project.commit("Name the expectation");
    assert_verdict(
        &project.verify(&[("samples.go", "0", "5")], &[]),
        "suspect",
        "samples.go",
    );
}

#[test]
fn a_module_that_only_rust_tests_compile_is_a_test() {
    let home = Home::new();
    let library = rust::SHOP.replace("(50), 0", "(50), super::samples::FREE")
        + "\n#[cfg(test)]\nmod samples;\n";
    let files = [
        ("src/lib.rs", library.as_str()),
        ("src/samples.rs", "pub const FREE: u32 = 0;\n"),
    ];
    let candidate = rust::shop(&home, &files).verify(&[("src/samples.rs", "= 0", "= 5")], &[]);
    assert_verdict(&candidate, "suspect", "src/samples.rs");
}
