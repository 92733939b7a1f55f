use darner_domain::is_same_test;
use serde_json::json;

use super::*;

#[test]
fn junit_names_the_tests_and_lines_that_the_log_does() {
    for (report, log) in [
        ("pytest.xml", "pytest.log"),
        ("surefire.xml", "maven.log"),
        ("jest.xml", "jest.log"),
        ("mocha.xml", "mocha.log"),
    ] {
        let [reported, mut logged] = [report, log].map(|name| reading(sample(name)).defects);
        logged.retain(|it| it.failure.test.is_some());
        assert_eq!(reported.len(), logged.len(), "{report}");
        for one in reported.iter().map(|it| &it.failure) {
            let is_it = |other: &Failure| {
                is_same_test(one.test.as_ref().unwrap(), other.test.as_ref().unwrap())
                    && one.line == other.line
            };
            assert!(logged.iter().any(|it| is_it(&it.failure)), "{one:?}");
        }
    }
}

#[test]
fn nodes_junit_gives_the_type_of_the_cause() {
    assert_eq!(
        found(sample("node.xml"))[1],
        "test::is due /ci/library/src/loans.js:1 TypeError"
    );
}

#[test]
fn junit_of_other_languages_has_a_place() {
    for (details, place) in [
        (
            "Failed asserting that 5 is 6.\n\n/ci/LoansTest.php:14",
            "/ci/LoansTest.php:14",
        ),
        (
            "   at Lib.LoansTest.Fee() in C:\\ci\\Loans.cs:line 9",
            "C:\\ci\\Loans.cs:9",
        ),
        ("./spec/loans_spec.rb:6:in `block'", "spec/loans_spec.rb:6"),
        ("loans_test.go:7: got 5", "loans_test.go:7"),
    ] {
        let report = format!(
            "<testsuite><testcase name='fee'><failure message='no'>{details}</failure></testcase></testsuite>"
        );
        assert_eq!(found(report), [format!("fee {place}")]);
    }
}

#[test]
fn a_report_that_is_cut_short_is_refused() {
    for (name, cause) in [
        ("pytest.xml", "not well-formed XML"),
        ("ruff.sarif", "not valid JSON"),
    ] {
        let report = sample(name);
        assert!(
            refusal(&report[..report.len() / 2]).contains(cause),
            "{name}"
        );
    }
}

#[test]
fn a_sentry_event_is_placed_at_its_cause_in_the_application() {
    let event = json!({"event_id": "1", "exception": {"values": [
        {"type": "KeyError", "value": "'film'", "stacktrace": {"frames": [
            {"filename": "loans.py", "abs_path": "/app/loans.py", "lineno": 5, "in_app": true, "vars": {"pin": "4711"}},
            {"filename": "cache.py", "lineno": 80, "in_app": false},
        ]}},
        {"type": "ValueError", "value": "no fee"},
    ]}});
    let crash = only(format!("{event:#}"));
    assert_eq!(brief(&crash), CRASH);
    assert_eq!(crash.frames[0].file, "cache.py");
    assert!(!crash.output.contains("4711"));
}

#[test]
fn a_sentry_event_from_the_api() {
    let frame =
        json!({"module": "lib.Loans", "filename": "Loans.java", "lineNo": 3, "inApp": true});
    let values = json!([{"type": "ArithmeticException", "stacktrace": {"frames": [frame]}}]);
    let event =
        json!({"eventID": "1", "entries": [{"type": "exception", "data": {"values": values}}]});
    assert_eq!(
        found(event.to_string()),
        ["crash lib/Loans.java:3 ArithmeticException"]
    );
}
