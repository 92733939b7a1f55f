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
    for log in ["pytest-short.log", "cargo-test.log", "go-test-v.log"].map(sample) {
        for (cut, _) in log.match_indices('\n') {
            assert_ne!(reading(&log[..cut]).conclusion, Green, "{}", &log[..cut]);
        }
    }
}
