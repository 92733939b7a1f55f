//! A test that fails and then passes on a rerun is no defect.

use darner_domain::Conclusion;

use super::*;

#[track_caller]
fn assert_flaky(log: &str) {
    let reading = reading(log);
    assert_eq!(
        (reading.conclusion, reading.defects),
        (Conclusion::Green, vec![])
    );
    assert_eq!(
        reading.notes.last().unwrap(),
        "Tests that failed and then passed on a rerun were left out: 1."
    );
}

#[test]
fn surefire() {
    let failed = |test: &str| {
        format!(
            "[ERROR] lib.LoansTest.{test} -- Time elapsed: 0.1 s <<< FAILURE!\njava.lang.AssertionError: late\n\tat lib.LoansTest.{test}(LoansTest.java:8)\n\n"
        )
    };
    let class = "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in lib.LoansTest\n";
    let flakes = "[WARNING] Flakes: \n[WARNING] lib.LoansTest.renews\n[ERROR]   Run 1: LoansTest.renews:8 late\n[INFO]   Run 2: PASS\n[INFO] \n";
    let (renews, lends) = (failed("renews"), failed("lends"));
    assert_flaky(&format!(
        "{class}{renews}{flakes}[WARNING] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1\n[INFO] BUILD SUCCESS\n"
    ));
    assert_eq!(
        found(format!(
            "{class}{renews}{lends}{flakes}[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Flakes: 1\n"
        )),
        ["lib.LoansTest::lends lib/LoansTest.java:8 java.lang.AssertionError"]
    );
    let report =
        "<testsuite failures='1'><testcase name='renews'><flakyFailure/></testcase></testsuite>";
    assert_eq!(reading(report).conclusion, Conclusion::Green);
}

#[test]
fn playwright_unless_it_fails_in_another_browser() {
    let title = |browser| format!("[{browser}] › a.spec.ts:6:3 › renews");
    let (one, other) = (title("chromium"), title("firefox"));
    let failure =
        format!("  1) {one} › a step ───\n\n    Error: late\n        at /ci/a.spec.ts:7:5\n\n");
    let flaky = format!("  1 flaky\n    {one} ───\n  1 passed (2.2s)\n");
    assert_flaky(&format!("{failure}{flaky}"));
    assert_eq!(
        found(format!("{failure}  1 failed\n    {other}\n{flaky}")),
        ["a.spec.ts::renews /ci/a.spec.ts:7 Error"]
    );
}

#[test]
fn ctest_but_not_in_a_second_run() {
    let failed = "1/1 Test #1: renews ....***Failed    0.01 sec\n";
    let passed =
        "Test #1: renews ....   Passed    0.01 sec\n100% tests passed, 0 tests failed out of 1\n";
    assert_flaky(&format!("{failed}    Start 1: renews\n    {passed}"));
    assert_eq!(found(format!("{failed}1/1 {passed}")), ["renews"]);
}

#[test]
fn nextest() {
    let log = "  TRY 1 FAIL [   0.005s] library renews
test renews ... FAILED
thread 'renews' panicked at src/loans.rs:11:5:
late

  TRY 2 PASS [   0.004s] library renews
     Summary [   0.010s] 1 test run: 1 passed (1 flaky), 0 skipped
";
    assert_flaky(log);
}
