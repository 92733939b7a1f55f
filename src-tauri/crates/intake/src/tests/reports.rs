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

#[test]
fn characters_that_xml_forbids_are_dropped() {
    let report = "<testsuite><testcase name='fee'><failure message='&#27;[31mgot&#x1B;[0m 5&#0;\x07 &#233;&#27;'/></testcase></testsuite>";
    assert_eq!(only(report).message, "got 5 é");
}

#[test]
fn an_error_of_a_whole_suite_is_a_failure() {
    let report =
        "<testsuites><testsuite name='lib.DeskTest'><error type='java.io.IOException'>no desk
        at lib.DeskTest.open(DeskTest.java:9)</error></testsuite></testsuites>";
    assert_eq!(
        found(report),
        ["lib.DeskTest lib/DeskTest.java:9 java.io.IOException"]
    );
}

#[test]
fn junit_keeps_a_place_that_is_not_in_a_trace() {
    for (case, place, message) in [
        (
            "<failure message='Loans.swift:48: no'/>",
            "Loans.swift:48",
            "Loans.swift:48: no",
        ),
        (
            "<failure>no\nFile: /ci/loans.cpp\nLine: 77</failure>",
            "/ci/loans.cpp:77",
            "no",
        ),
        (
            "<failure message='a.cc:5&#10;no'>a.cc:5\nno</failure>",
            "a.cc:5",
            "no",
        ),
        (
            "<failure>LoansTest::fee\nno\n\n/ci/a.php:3</failure>",
            "/ci/a.php:3",
            "no",
        ),
    ] {
        let failure = only(format!(
            "<testsuite><testcase name='fee'>{case}</testcase></testsuite>"
        ));
        assert_eq!(
            (brief(&failure), &*failure.message),
            (format!("fee {place}"), message)
        );
    }
}

#[test]
fn the_json_reports_of_test_runners() {
    let stack = "TypeError: no\n    at due (/ci/loans.js:1:9)";
    let jest = json!({"numTotalTests": 2, "success": false, "testResults": [
        {"name": "a.js", "status": "failed", "assertionResults": [
            {"ancestorTitles": ["loans"], "title": "due", "status": "failed", "failureMessages": [stack]}]},
        {"name": "b.js", "status": "failed", "message": "Cannot find module 'c'", "assertionResults": []}]});
    let place = "/ci/loans.js:1 TypeError";
    assert_eq!(
        found(jest.to_string()),
        [format!("a.js::loans > due {place}"), "build b.js".into()]
    );
    let mocha =
        json!({"stats": {}, "failures": [{"fullTitle": "loans due", "err": {"stack": stack}}]});
    assert_eq!(found(mocha.to_string()), [format!("loans due {place}")]);
    let spec = |title, status| json!({"title": title, "tests": [{"status": status, "results": [{"error": {"stack": stack}}]}]});
    let playwright = json!({"config": {}, "suites": [{"title": "a.js", "suites": [
        {"title": "loans", "specs": [spec("due", "unexpected"), spec("renews", "flaky")]}]}]});
    assert_eq!(
        found(playwright.to_string()),
        [format!("a.js::loans > due {place}")]
    );
    assert_eq!(
        found(sample("rspec.json"))[1],
        "spec/loans_spec.rb::Loans knows films /ci/library/lib/loans.rb:4 KeyError"
    );
}

#[test]
fn the_variables_of_the_applications_frames_are_kept_redacted() {
    let vars = json!({
        "days": "3", "loan": {"kind": "'film'", "by": "'ada.k@mailbox.org'", "due": "None"},
        "password": "'tr0ub4dor-horse'", "desk": "<Desk 1>", "token": "[Filtered]",
    });
    let frames = json!([
        {"filename": "loans.py", "lineno": 5, "in_app": true, "vars": vars},
        {"filename": "cache.py", "lineno": 80, "in_app": false, "vars": {"key": "'k'"}},
    ]);
    let event = json!({"exception": [{"type": "KeyError", "stacktrace": {"frames": frames}}]});
    let variables = only(event.to_string()).variables;
    assert_eq!(variables.len(), 3, "{variables:?}");
    let value = |name: &str| {
        &variables
            .iter()
            .find(|it| it.name == name && it.frame == 1)
            .unwrap()
            .value
    };
    assert_eq!(
        (value("days"), &value("loan")["kind"]),
        (&json!(3), &json!("film"))
    );
    for masked in [value("password"), &value("loan")["by"]] {
        assert!(
            masked.as_str().unwrap().starts_with("[REDACTED"),
            "{masked}"
        );
    }
    let with_locals = TRACEBACK.replace("KeyError", "    kind = 'film'\nKeyError");
    assert_eq!(only(with_locals).variables[0].value, "film");
}
