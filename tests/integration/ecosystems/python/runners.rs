//! pytest, its plugins, doctests and unittest.

use super::{BREAKS_ANOTHER, FIX, MANIFEST, NO_FIX, PRICES, detected, install, shop, uv};
use crate::support::{Home, assert_verdict};

const TESTS: &str = "tests/test_prices.py";

#[test]
fn pytest_rejects_every_kind_of_bad_patch() {
    let home = Home::new();
    let project = shop(&home, &[]);
    let failing = "def test_tax_is_added";
    let skipped = "import pytest\n@pytest.mark.skip\ndef test_tax_is_added";
    let bad = [
        (NO_FIX, "test_tax_is_added"),
        ((PRICES, "price - tax", "price +"), "prices.py"),
        (
            (PRICES, "price - tax", "__import__('os')._exit(0)"),
            "test_tax_is_added",
        ),
        ((TESTS, failing, "def tax_is_added"), "test_tax_is_added"),
        ((TESTS, failing, skipped), "test_tax_is_added"),
    ];
    for (edit, words) in bad {
        assert_verdict(&project.verify(&[edit], &[]), "rejected", words);
    }
}

#[test]
fn unittest_runs_where_there_is_no_pytest() {
    let tests = "\
import unittest

from shop.prices import total


class Totals(unittest.TestCase):
    def test_tax_is_added(self):
        self.assertEqual(total(2, 2), 4)

    def test_no_tax(self):
        self.assertEqual(total(2, 0), 2)
";
    let home = Home::new();
    let project = shop(&home, &[(TESTS, tests)]);
    uv(&project, &["venv"]);

    assert_eq!(detected(&project)["toolchain"], "unittest");
    assert_verdict(&project.verify(&[FIX], &[]), "verified", "");
    let broken = project.verify(&[BREAKS_ANOTHER], &[]);
    assert_verdict(
        &broken,
        "rejected",
        "tests/test_prices.py::Totals::test_no_tax",
    );
}

#[test]
fn under_xdist_a_coverage_threshold_holds() {
    let options = "-x -n 2 --dist loadgroup --cov shop --cov-fail-under 100";
    let manifest = format!("{MANIFEST}\n[tool.pytest.ini_options]\naddopts = '{options}'\n");
    let conftest = "\
import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.xdist_group('prices'))
";
    let home = Home::new();
    let project = shop(
        &home,
        &[
            ("pyproject.toml", &manifest),
            ("tests/conftest.py", conftest),
        ],
    );
    install(&project, &["pytest-xdist", "pytest-cov"]);

    assert_verdict(&project.verify(&[FIX], &[]), "verified", "");
    let uncovered = ("src/shop/untested.py", "", "def unused():\n    return 1\n");
    let candidate = project.verify(&[FIX, uncovered], &[]);
    assert_verdict(&candidate, "rejected", "Coverage failure");
    let unloadable = ("tests/test_more.py", "", "from shop import absent\n");
    let candidate = project.verify(&[FIX, unloadable], &[]);
    assert_verdict(&candidate, "rejected", "tests/test_more.py:1");
}

#[test]
fn under_xdist_a_test_that_hangs_is_stopped() {
    let home = Home::new();
    let project = shop(&home, &[]);
    install(&project, &["pytest-xdist"]);
    project.edit(&[(
        PRICES,
        "    return price - tax",
        "    while tax:\n        pass\n    return price",
    )]);
    let fix = ["fix", "--budget", "1", "--test", "pytest -n 1"];
    let failure = project.json(&fix)["defects"][0]["failure"].take();
    assert_eq!(failure["error_type"], "EndlessLoop", "{failure:#}");
    assert_eq!(failure["file"], PRICES);
}

#[test]
fn a_doctest_is_a_test() {
    let prices = r#"def total(price, tax):
    """
    >>> total(2, 2)
    4
    """
    return price - tax
"#;
    let home = Home::new();
    let project = shop(
        &home,
        &[
            (PRICES, prices),
            (
                "pytest.ini",
                "[pytest]\naddopts = --doctest-modules\ntestpaths = src\n",
            ),
        ],
    );

    assert_verdict(&project.verify(&[FIX], &[]), "verified", "");
    let other = project.verify(&[(PRICES, "price - tax", "price")], &[]);
    assert_verdict(&other, "rejected", "total(2, 2) gives 2, not 4");
}

#[test]
fn a_command_may_set_the_import_path_and_a_script_that_replaces_it_is_named() {
    let home = Home::new();
    let script = ("check.sh", "PYTHONPATH=src python3 -m pytest\n");
    let project = shop(&home, &[script]);
    let own = ["--test", "PYTHONPATH=src python3 -m pytest"];
    assert_verdict(&project.verify(&[FIX], &own), "verified", "test_tax_is");

    let error = project.error(&["fix", "--no-model", "--test", "sh check.sh"]);
    assert!(error.to_string().contains("replaces PYTHONPATH"), "{error}");
}

#[test]
fn shuffled_tests_must_pass_in_either_order() {
    let home = Home::new();
    let project = shop(&home, &[]);
    install(&project, &["pytest-randomly"]);
    assert_verdict(&project.verify(&[FIX], &[]), "verified", "");

    // One of these passes in the first order, whichever that is.
    for spoiler in [0, 2] {
        let body = format!(
            "extra = len(SEEN)\n    if tax == {spoiler}:\n        SEEN.append(tax)\n    return price + tax + extra\n\n\nSEEN = []"
        );
        let candidate = project.verify(&[(PRICES, "return price - tax", &body)], &[]);
        assert_verdict(&candidate, "rejected", "with the patch");
    }
}

#[test]
fn a_case_with_a_random_id_is_one_test() {
    let tests = "\
import random
import uuid

import pytest

from shop.prices import total

ORDERS = [str(uuid.uuid4()), str(uuid.uuid4())]


@pytest.mark.parametrize('order', ORDERS)
def test_tax(order):
    assert total(2, 2) == 4


@pytest.mark.parametrize('price', [random.randint(-9999, 9999)])
def test_no_tax(price):
    assert total(price, 0) == price
";
    let home = Home::new();
    let project = shop(&home, &[(TESTS, tests)]);
    let fixed = project.verify(&[FIX], &[]);
    assert_verdict(&fixed, "verified", "2 tests");
    let broken = project.verify(&[(PRICES, "price - tax", "4 if tax else None")], &[]);
    assert_verdict(&broken, "rejected", "test_no_tax[<random>]");
}
