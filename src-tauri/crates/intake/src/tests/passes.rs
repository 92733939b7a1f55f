use darner_domain::MemoryTree;

use super::*;
use crate::{shows_check_passing, shows_test_passing};

fn shows(log: &str, test: &str) -> bool {
    let files = MemoryTree::of(&[
        (
            "test_cart.py",
            "def test_adds():\n    pass\n\ndef test_sums():\n    pass\n",
        ),
        (
            "w.test.mjs",
            "describe('cart', () => {\n  test('adds', () => {});\n});\n",
        ),
        (
            "src/shop/CartTest.java",
            "class CartTest {\n  @Test\n  void adds() {}\n  @Test\n  void sums() {}\n}\n",
        ),
    ]);
    let failure = Failure {
        test: Some(test.to_owned()),
        ..Failure::default()
    };
    shows_test_passing(&reading(log).passes, &failure, &files)
}

#[test]
fn a_test_that_is_named_as_passed_has_passed_and_no_other() {
    let go = "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n--- SKIP: TestB (0.00s)\nPASS\nok  \tshop/cart\t0.1s\n";
    #[rustfmt::skip]
    let cases: [(&str, &str, &[&str]); 9] = [
        (&sample("pytest-passed.log"), "test_shop.py::T::test_a", &["test_shop.py::T::test_b", "test_other.py::T::test_a"]),
        (&sample("unittest-passed.log"), "test_shop.py::T::test_a", &["test_shop.T::test_b"]),
        (&sample("node-passed.log"), "n.test.js::adds", &["later", "n.test.js::never adds"]),
        (&sample("tsc-after-tests.log"), "adds", &["later"]),
        (go, "cart::TestA", &["cart::TestB", "shop/tax::TestA"]),
        ("test cart::adds ... ok\ntest cart::sums ... ignored\n", "cart::adds", &["cart::sums", "tax::adds"]),
        ("CartTest > adds() PASSED\nCartTest > sums() SKIPPED\n", "shop.CartTest::adds", &["shop.CartTest::sums"]),
        (" ✓ a.test.ts > cart > adds 3ms\n", "a.test.ts::cart > adds", &["b.test.ts::cart > adds"]),
        ("<testsuite><testcase classname='A' name='b'/><testcase classname='A' name='c'><skipped/></testcase></testsuite>", "A::b", &["A::c"]),
    ];
    for (log, passed, others) in cases {
        assert!(shows(log, passed), "{log}");
        for other in others {
            assert!(!shows(log, other), "{other} in {log}");
        }
    }
}

#[test]
fn a_file_speaks_for_a_test_only_if_it_still_has_the_test_and_ran_whole() {
    let surefire = |count| {
        format!(
            "[INFO] Tests run: {count}, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s -- in shop.CartTest\n"
        )
    };
    #[rustfmt::skip]
    let cases: [(&str, &str, bool); 11] = [
        ("test_cart.py ..      [100%]\n", "test_cart.py::test_adds", true),
        ("test_cart.py ..      [100%]\n", "test_cart.py::test_deleted", false),
        ("test_cart.py .       [100%]\n", "test_cart.py::test_adds", false),
        ("test_cart.py s.      [100%]\n", "test_cart.py::test_adds", false),
        (&sample("vitest-passed.log"), "w.test.mjs::cart > adds", true),
        (" ✓ w.test.mjs (2 tests | 1 skipped) 2ms\n", "w.test.mjs::cart > adds", false),
        ("PASS ./w.test.mjs\nTests:       1 passed, 1 total\n", "w.test.mjs::cart > adds", true),
        ("PASS ./w.test.mjs\nTests:       1 skipped, 1 passed, 2 total\n", "w.test.mjs::cart > adds", false),
        (&surefire(2), "shop.CartTest::adds", true),
        (&surefire(1), "shop.CartTest::adds", false),
        ("ok  \tshop/cart\t0.1s\n", "shop/cart::TestA", false),
    ];
    for (log, test, expected) in cases {
        assert_eq!(shows(log, test), expected, "{test} in {log}");
    }
}

#[test]
fn a_pass_in_one_step_does_not_outweigh_a_failure_in_another() {
    let passed = github_step("test_a.py::test_b PASSED\n", false);
    let failed = github_step("FAILED test_a.py::test_b - assert 0\n", false);
    assert!(shows(&passed, "test_a.py::test_b"));
    assert!(!shows(&(failed + &passed), "test_a.py::test_b"));
}

#[test]
fn only_its_own_tool_or_the_whole_job_speaks_for_another_failure() {
    use FailureKind::*;
    let sarif =
        r#"{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "Ruff"}}, "results": []}]}"#;
    let eslint = r#"[{"filePath": "/ci/src/a.js", "messages": []}]"#;
    for (log, kind, tool, file, expected) in [
        ("All checks passed!\n", Finding, "ruff", "a.py", true),
        ("All checks passed!\n", Finding, "mypy", "a.py", false),
        (PASSED, Finding, "ruff", "a.py", false),
        (sarif, Finding, "ruff", "a.py", true),
        (sarif, Finding, "CodeQL", "a.py", false),
        (eslint, Finding, "eslint", "src/a.js", true),
        (eslint, Finding, "eslint", "src/b.js", false),
        ("[INFO] BUILD SUCCESS\n", BuildError, "", "A.java", true),
        (
            "Tests:       3 passed, 3 total\n",
            BuildError,
            "",
            "a.ts",
            false,
        ),
        (PASSED, Crash, "", "a.py", false),
        ("Job succeeded\n", Crash, "", "a.py", true),
        ("Job succeeded\n", TestFailure, "", "a.py", false),
    ] {
        let failure = Failure {
            kind,
            tool: Some(tool.to_owned()),
            file: Some(file.to_owned()),
            ..Failure::default()
        };
        assert_eq!(
            shows_check_passing(&reading(log).passes, &failure),
            expected,
            "{tool} {file} in {log}"
        );
    }
}
