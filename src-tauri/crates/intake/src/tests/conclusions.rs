use darner_domain::Conclusion::{self, *};

use super::*;

#[track_caller]
fn assert_all(conclusion: Conclusion, logs: &[&str]) {
    for log in logs {
        let reading = reading(log);
        assert_eq!(
            (reading.conclusion, reading.defects),
            (conclusion, vec![]),
            "{log}"
        );
    }
}

#[test]
fn green() {
    assert_all(
        Green,
        &[
            PASSED,
            "Ran 2 tests in 0.001s\n\nOK\n",
            "running 1 test\ntest a ... ok\n\ntest result: ok. 1 passed; 0 failed\n",
            "ok  \texample.com/lib\t0.01s\n",
            "Tests:       3 passed, 3 total\n",
            "[INFO] BUILD SUCCESS\n",
            "All checks passed!\n",
            "Job succeeded\n",
            "==== 1 passed, 2 subtests passed in 0.10s ====\n",
            "Passed!  - Failed:     0, Passed:     5, Skipped:     0, Total:     5\n",
            "3 examples, 0 failures, 1 pending\n",
            "[  PASSED  ] 2 tests.\n",
            "All tests passed (3 assertions in 2 test cases)\n",
            "100% tests passed, 0 tests failed out of 7\n",
            "  2 passed (6.9s)\n",
            "[         1 tests successful      ]\n[         0 tests failed          ]\n",
            "<testsuite><testcase name='a'/></testsuite>",
            r#"{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": []}]}"#,
        ],
    );
}

#[test]
fn what_passing_tests_and_steps_print_is_only_noted() {
    let job = github_step(TRACEBACK, false) + &github_step(PASSED, false);
    for log in [format!("{TRACEBACK}{PASSED}"), job] {
        assert_all(Green, &[&log]);
        assert!(reading(log).notes[0].ends_with("left out: 1."));
    }
}

#[test]
fn a_servers_ok_does_not_excuse_its_crash() {
    assert_eq!(found(format!("{TRACEBACK}OK\n")), [CRASH]);
}

#[test]
fn infrastructure() {
    let pip = TRACEBACK
        .replace("/app/", "/usr/lib/site-packages/pip/")
        .replace("KeyError", "ReadTimeoutError");
    assert_all(
        Infrastructure,
        &[
            &github_step(
                "fatal: unable to access 'https://git.example/': Could not resolve host\n",
                true,
            ),
            &github_step(&pip, true),
            "npm error code ECONNRESET\n",
            "a.c:9:1: fatal error: error writing to a.s: No space left on device\n",
            "ERROR: Job failed: exit code 137\n",
        ],
    );
    assert!(
        reading("No space left on device")
            .summary
            .contains("the disk is full")
    );
}

#[test]
fn network_words_in_the_projects_own_failure_are_no_outage() {
    for log in [
        &TRACEBACK.replace("KeyError", "ReadTimeoutError"),
        "a.c:9:1: error: 'ETIMEDOUT' undeclared",
    ] {
        assert_eq!(reading(log).conclusion, Failed, "{log}");
    }
}

#[test]
fn what_is_not_understood_is_never_green() {
    assert_all(
        NotUnderstood,
        &[
            "",
            "Dear diary,\nall is well.\n",
            "0 examples, 0 failures\n",
            "[         0 tests successful      ]\n[         0 tests failed          ]\n",
            "  1 interrupted\n  2 passed (6.9s)\n",
            "Ran 0 tests in 0.000s\n\nOK\n",
            &format!("{PASSED}running 3 tests\ntest a ... ok\n"),
            &format!("{PASSED}error: the deployment was refused\n"),
            &github_step(PASSED, true),
            r#"{"name": "library"}"#,
            "<?xml version='1.0'?><coverage/>",
            "<testsuite tests='0'/>",
            "<testsuite errors='1'><testcase name='a'/></testsuite>",
        ],
    );
}

#[test]
fn a_failing_log_is_not_green_wherever_it_is_cut() {
    for log in [
        "pytest-short.log",
        "cargo-test.log",
        "go-test-v.log",
        "googletest.log",
        "rspec.log",
    ]
    .map(sample)
    {
        for (cut, _) in log.match_indices('\n') {
            assert_ne!(reading(&log[..cut]).conclusion, Green, "{}", &log[..cut]);
        }
    }
}

#[test]
fn a_run_whose_tests_pass_and_whose_other_check_fails_is_not_green() {
    for name in [
        "pytest-threshold.log",
        "coverage-threshold.log",
        "jest-threshold.log",
        "nyc-threshold.log",
        "vitest-unhandled.log",
        "node-unhandled.log",
        "tsc-after-tests.log",
        "go-race.log",
        "make-error.log",
    ] {
        for log in [
            sample(name),
            sample(name) + PASSED,
            github_step(&sample(name), false) + &github_step(PASSED, false),
        ] {
            assert_ne!(reading(&log).conclusion, Green, "{log}");
        }
    }
}

#[test]
fn no_pass_before_or_after_it_excuses_a_line_that_reports_a_failure() {
    let failures = [
        r#"Jest: "global" coverage threshold for lines (100%) not met: 66.66%"#,
        "ERROR: Coverage for lines (50%) does not meet global threshold (90%)",
        "ℹ Error: 75.00% line coverage does not meet threshold of 90%.",
        "[WARNING] Rule violated for bundle shop: lines covered ratio is 0.50, but expected minimum is 0.80",
        "Error: \"Coverage is below the failure threshold 50.00% < 80.00%\"",
        "Total coverage threshold (95%) satisfied:\tFAIL",
        "(node:7) UnhandledPromiseRejectionWarning: late",
        "WARNING: DATA RACE",
        "==7==ERROR: LeakSanitizer: detected memory leaks",
        "panic: test timed out after 10m0s",
        "2 errors, 0 warnings, 0 informations",
        "ESLint found too many warnings (maximum: 0).",
        "[warn] Code style issues found in 2 files. Run Prettier with --write to fix.",
        "Would reformat: shop.py",
        "Diff in /ci/shop/src/lib.rs:1:",
        "mypy.....................................................................Failed",
        "error: could not compile `shop` (bin \"shop\") due to 1 previous error",
        "error: test failed, to rerun pass `--lib`",
        "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-jar-plugin:3.3.0:jar",
        "> Task :jacocoTestCoverageVerification FAILED",
        "gmake[1]: *** [Makefile:3: lint] Error 2",
        "make: [Makefile:3: lint] Error 1 (ignored)",
        "error Command failed with exit code 1.",
        " ELIFECYCLE  Test failed. See above for more details.",
        "  lint: FAIL code 1 (0.52 seconds)",
        "ERROR: script returned exit code 2",
        "The command \"make lint\" exited with 2.",
        "!!!!!!!! KeyboardInterrupt !!!!!!!!",
    ];
    for passed in [
        PASSED,
        "Tests:       3 passed, 3 total\n",
        "ok  \texample.com/lib\t0.01s\n",
        "test result: ok. 1 passed; 0 failed\n",
        "[INFO] BUILD SUCCESS\n",
    ] {
        for failure in failures {
            let log = format!("{passed}{failure}\n{passed}");
            assert_ne!(reading(&log).conclusion, Green, "{log}");
        }
    }
}

#[test]
fn only_the_tests_that_logged_an_error_can_excuse_it() {
    let (error, start) = ("error: no such user\n", "=== test session starts ===\n");
    assert_all(
        Green,
        &[
            &format!("{start}{error}{PASSED}"),
            &format!("ERROR: pip's dependency resolver has a conflict\n{start}{PASSED}"),
            "test fails_with_exit status 1 ... ok\ntest result: ok. 1 passed; 0 failed\n",
        ],
    );
    assert_all(
        NotUnderstood,
        &[
            &format!("{error}{start}{PASSED}"),
            &format!("{TRACEBACK}{start}{PASSED}"),
            &format!("{PASSED}{error}All checks passed!\n"),
            r#"{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}}]}"#,
            r#"{"version": "2.1.0", "runs": []}"#,
        ],
    );
}
