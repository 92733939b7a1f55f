use super::*;

#[test]
fn pytest_in_its_long_and_short_styles() {
    assert_samples(
        &["pytest.log", "pytest-short.log"],
        &[
            "tests/test_loans.py::test_desk tests/test_loans.py:7 OSError",
            "tests/test_loans.py::test_fee[3] tests/test_loans.py:12 AssertionError",
            "tests/test_loans.py::TestCharge::test_film shop/loans.py:5 KeyError",
            "tests/test_loans.py::test_raises tests/test_loans.py:25 Failed",
        ],
    );
}

#[test]
fn pytest_on_several_workers_finds_the_same() {
    let [mut parallel, mut serial] = ["pytest-xdist.log", "pytest.log"].map(|it| found(sample(it)));
    parallel.sort();
    serial.sort();
    assert_eq!(parallel, serial);
}

#[test]
fn pytest_with_one_line_for_each_failure() {
    assert_eq!(
        found(sample("pytest-line.log"))[1..],
        [
            "tests/test_loans.py::test_fee[3] /ci/library/tests/test_loans.py:12 AssertionError",
            "tests/test_loans.py::TestCharge::test_film /ci/library/shop/loans.py:12 ValueError",
            "tests/test_loans.py::test_raises /ci/library/tests/test_loans.py:25 Failed",
        ]
    );
}

#[test]
fn python_tests_that_cannot_be_imported_do_not_build() {
    assert_samples(
        &["pytest-collect.log"],
        &[
            "build /ci/library/bad.py:1 SyntaxError",
            "build check_missing.py:1 ModuleNotFoundError",
        ],
    );
    assert_samples(
        &["unittest-import.log"],
        &["build /ci/library/check_missing.py:1 ModuleNotFoundError"],
    );
}

#[test]
fn unittest_with_subtests_and_documentation() {
    assert_samples(
        &["unittest.log"],
        &[
            "unit_loans.Fees::test_kinds /ci/library/shop/loans.py:5 KeyError",
            "unit_loans.Fees::test_book /ci/library/unit_loans.py:8 AssertionError",
        ],
    );
}

#[test]
fn cargo_test() {
    let found = found(sample("cargo-test.log"));
    assert_eq!(found[..2], ["parses", "two_days src/lib.rs:11"]);
    assert!(
        matches!(&found[2..], [doc] if doc.starts_with("src/lib.rs - fee (line 1) src/lib.rs"))
    );
}

#[test]
fn nextest() {
    let log = "        PASS [   0.004s] library loans::renews
        FAIL [   0.005s] library loans::two_days
--- STDERR:              library loans::two_days ---
thread 'loans::two_days' panicked at src/loans.rs:11:5:
too dear

     Summary [   0.010s] 2 tests run: 1 passed, 1 failed, 0 skipped
        FAIL [   0.005s] library loans::two_days
";
    assert_eq!(found(log), ["loans::two_days src/loans.rs:11"]);
    assert_eq!(only(log).message, "too dear");
}

#[test]
fn go_test_names_subtests_and_not_their_parents() {
    let expected = [
        "build bad/bad.go:3",
        "example.com/lib/loans::TestFee/two_days example.com/lib/loans/loans_test.go:7",
        "example.com/lib/loans::TestZero/none /ci/library/loans/loans.go:3 panic",
    ];
    assert_samples(&["go-test.log", "go-test.jsonl"], &expected);
    assert_samples(&["go-test-v.log"], &expected[1..]);
}

#[test]
fn jest() {
    assert_samples(
        &["jest.log"],
        &[
            "build j/b.test.js:1",
            "build /ci/library/j/c.test.js:1 SyntaxError",
            "j/a.test.js::loans > counts j/a.test.js:3",
            "j/a.test.js::loans > is due src/loans.js:1 TypeError",
        ],
    );
}

#[test]
fn vitest() {
    assert_samples(
        &["vitest.log"],
        &[
            "build v/b.test.mjs:1 Error",
            "v/a.test.mjs::loans > counts v/a.test.mjs:3 AssertionError",
            "v/a.test.mjs::loans > is due src/loans.js:1 TypeError",
        ],
    );
}

#[test]
fn mocha() {
    assert_samples(
        &["mocha.log"],
        &[
            "loans > counts m/a.js:3 AssertionError",
            "loans > is due src/loans.js:1 TypeError",
        ],
    );
    assert_samples(
        &["mocha-tap.log"],
        &[
            "loans counts m/a.js:3 AssertionError",
            "loans is due src/loans.js:1 TypeError",
        ],
    );
}

#[test]
fn node_test_with_a_file_that_does_not_load() {
    assert_samples(
        &["node-tap.log", "node-spec.log"],
        &[
            "build /ci/library/n/b.test.js:1 Error",
            "counts /ci/library/n/a.test.js:3 AssertionError",
            "is due /ci/library/src/loans.js:1 TypeError",
        ],
    );
}

#[test]
fn maven() {
    assert_samples(
        &["maven.log"],
        &[
            "lib.LoansTest::twoDays lib/LoansTest.java:4 org.opentest4j.AssertionFailedError",
            "lib.LoansTest::any(int)[1] lib/Loans.java:3 java.lang.ArithmeticException",
        ],
    );
}

#[test]
fn gradle_in_its_short_and_full_forms() {
    let log = "> Task :test FAILED

LoansTest > twoDays() FAILED
    org.opentest4j.AssertionFailedError at LoansTest.java:4

lib.LoansTest > none FAILED
    java.lang.ArithmeticException: / by zero
        at app//lib.Loans.fee(Loans.java:3)
        at app//lib.LoansTest.none(LoansTest.java:9)

3 tests completed, 2 failed

BUILD FAILED in 2s
";
    assert_eq!(
        found(log),
        [
            "LoansTest::twoDays LoansTest.java:4 org.opentest4j.AssertionFailedError",
            "lib.LoansTest::none lib/Loans.java:3 java.lang.ArithmeticException",
        ]
    );
}

#[test]
fn pytest_counts_a_test_once_for_all_its_subtests() {
    assert_samples(
        &["pytest-subtests.log"],
        &[
            "tests/test_desk.py::test_kinds tests/test_desk.py:5 AssertionError",
            "tests/test_desk.py::Fees::test_each tests/test_desk.py:11 AssertionError",
            "tests/test_desk.py::test_waits tests/test_desk.py:18 Failed",
        ],
    );
    let case = "____ test_fee[a [b]] ____\nE   assert 1 == 2\n\na.py:3: AssertionError\n";
    assert_eq!(found(case), ["test_fee[a [b]] a.py:3 AssertionError"]);
}

#[test]
fn a_time_out_is_a_failure_of_the_test_that_hung() {
    let go = sample("go-timeout.log");
    assert_eq!(
        found(&go),
        ["example.com/l::TestDesk/late_night /ci/library/l_test.go:3"]
    );
    assert_eq!(only(&go).message, "test timed out after 1s");
    let unlisted = go
        .lines()
        .filter(|it| !it.ends_with("(1s)") && !it.starts_with("==="));
    assert_eq!(
        found(Vec::from_iter(unlisted).join("\n")),
        ["example.com/l::TestDesk /ci/library/l_test.go:3"]
    );
    let pytest = "tests/test_desk.py ++++++++ Timeout ++++++++
~~~~~~ Stack of MainThread (1399) ~~~~~~
  File \"/ci/tests/test_desk.py\", line 21, in test_waits
    wait()
  File \"/ci/desk.py\", line 18, in wait
    time.sleep(5)
++++++++ Timeout ++++++++
";
    assert_eq!(found(pytest), ["test_waits /ci/desk.py:18"]);
    assert_eq!(
        found("[ERROR] Crashed tests:\n[ERROR] lib.LoansTest\n[ERROR] -> [Help 1]\n"),
        ["lib.LoansTest"]
    );
}

#[test]
fn vitest_with_an_error_that_no_test_caught() {
    let crash = only(sample("vitest-unhandled.log"));
    assert_eq!(crash.kind, FailureKind::Crash);
    assert!(crash.line.is_some() && !crash.file.unwrap().contains("node_modules"));
}

#[test]
fn playwright_with_steps_retries_and_a_time_out() {
    assert_samples(
        &["playwright.log"],
        &[
            "e2e/loans.spec.js::loans > counts /ci/library/e2e/loans.spec.js:4 Error",
            "e2e/loans.spec.js::loans > waits e2e/loans.spec.js:7",
        ],
    );
    let passed = reading(sample("playwright.log")).passes.tests;
    assert!(passed.contains(&"e2e/loans.spec.js::loans > opens".to_owned()));
}

#[test]
fn rspec_without_its_pending_examples() {
    assert_samples(
        &["rspec.log"],
        &[
            "spec/loans_spec.rb::Loans charges by the day spec/loans_spec.rb:5",
            "spec/loans_spec.rb::Loans knows films lib/loans.rb:4 KeyError",
            "spec/loans_spec.rb::Loans rounds spec/loans_spec.rb:11",
        ],
    );
    let unloaded = "An error occurred while loading ./a_spec.rb.\nFailure/Error: require \"b\"\n\nLoadError:\n  cannot load such file -- b\n# ./a_spec.rb:1:in `<top (required)>'\nNo examples found.\n";
    assert_eq!(found(unloaded), ["build a_spec.rb:1 LoadError"]);
}

#[test]
fn junits_console_launcher_with_a_class_that_cannot_start() {
    assert_samples(
        &["junit-console.log"],
        &[
            "shop.LoansTest::twoDays shop/LoansTest.java:6 org.opentest4j.AssertionFailedError",
            "shop.LoansTest::none shop/LoansTest.java:5 java.lang.ArithmeticException",
            "shop.DeskTest shop/LoansTest.java:11 java.lang.IllegalStateException",
        ],
    );
}

#[test]
fn the_trace_of_a_failed_test_is_no_crash() {
    let java = "java.lang.ArithmeticException: / by zero\n\tat lib.Loans.fee(Loans.java:3)";
    let place = "lib/Loans.java:3 java.lang.ArithmeticException";
    for (log, expected) in [
        (
            format!("There was 1 failure:\n1) none(lib.LoansTest)\n{java}\n\nFAILURES!!!\n"),
            format!("lib.LoansTest::none {place}"),
        ),
        (
            format!("JUnit Jupiter > LoansTest > none() :: FAILED\n{}", prefixed("\t", java)),
            format!("LoansTest::none {place}"),
        ),
        (
            format!(
                "##teamcity[testFailed name='isn|'t free' message='java.lang.ArithmeticException: / by zero' details='{}']",
                java.replace('\n', "|n")
            ),
            format!("isn't free {place}"),
        ),
        (
            "Failures:\n1) loans is due\n  Message:\n    TypeError: no\n  Stack:\n        at due (/ci/loans.js:1:9)\n\n1 spec, 1 failure\n".to_owned(),
            "loans is due /ci/loans.js:1 TypeError".to_owned(),
        ),
        (
            "There was 1 error:\n\n1) LoansTest::testNone\nDivisionByZeroError: no\n\n/ci/Loans.php:3\n\nERRORS!\n".to_owned(),
            "LoansTest::testNone /ci/Loans.php:3 DivisionByZeroError".to_owned(),
        ),
    ] {
        assert_eq!(found(log), [expected]);
    }
}
